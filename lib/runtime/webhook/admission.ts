// Answers AdmissionReviews.
import { cloneJson, isJsonObject, parseJson, type JsonObject } from '../../core/json.js';
import { encodeJson } from '../client/json.js';
import { ResourceClient } from '../client/resource-client.js';
import type { Session } from '../client/resource-reader.js';
import type { Client } from '../client/types.js';
import type { Logger } from '../log.js';
import type { KubeObject } from '../meta.js';
import { apiVersionOf, type Resource } from '../resource.js';
import { runChecks } from './checks.js';
import { DEFAULT_TIMEOUT_SECONDS } from './configuration.js';
import type { ConnectedRequest, AdmissionWebhook } from './define.js';
import { isFinalizerRemoval } from './finalizer-removal.js';
import { patchBetween } from './patch.js';
import { BadRequestError, causeOf, type Call, type Route } from './review.js';
import { editBehindScale, replicasIn } from './scale.js';

/** Room for an object and its old state, each at the API server's limit of 3 MiB. */
const MAX_ADMISSION_BYTES = 8 * 1024 * 1024;

interface Cause {
  reason: 'FieldValueInvalid';
  field: string;
  message: string;
}

type Change =
  | { operation: 'CREATE'; object: KubeObject; old?: undefined }
  | { operation: 'UPDATE'; object: KubeObject; old: KubeObject }
  | { operation: 'DELETE'; object?: undefined; old: KubeObject };

export function admissionRoute(webhook: AdmissionWebhook, session?: Session): Route {
  // A validator that cannot be prepared fails again, and is reported, on the first request.
  for (const { validator } of webhook.checks ?? []) validator.prepare?.().catch(() => {});
  return {
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    maxBodyBytes: MAX_ADMISSION_BYTES,
    timeoutSeconds: DEFAULT_TIMEOUT_SECONDS,
    answer: (request, call) =>
      request.subResource === 'scale'
        ? admitScale(webhook, request, call, session)
        : admit(webhook, changeIn(request, webhook), request, call, session),
  };
}

/** A write to `/scale` is judged as the edit that it amounts to. */
async function admitScale(
  webhook: AdmissionWebhook,
  review: JsonObject,
  call: Call,
  session?: Session,
): Promise<object> {
  const replicas = replicasIn(review, webhook);
  if (!webhook.update && !webhook.checks) return { allowed: true };
  if (!session) return { allowed: true, warnings: ['the webhook has no connection, so it did not check this scale'] };
  try {
    const bound = { ...session, signal: call.signal };
    const edit = await call.withinDeadline(() => editBehindScale(webhook, review, replicas, bound));
    return await admit(webhook, { operation: 'UPDATE', ...edit }, review, call, session);
  } catch (error) {
    return failure(webhook, error, call.log);
  }
}

async function admit(
  webhook: AdmissionWebhook,
  change: Change,
  review: JsonObject,
  call: Call,
  session: Session | undefined,
): Promise<object> {
  if (
    change.operation === 'UPDATE' &&
    !webhook.settings?.guardFinalizers &&
    isFinalizerRemoval(change.object, change.old)
  ) {
    return { allowed: true };
  }

  const { name, namespace, generateName } = (change.object ?? change.old).metadata;
  const causes: Cause[] = [];
  const warnings: string[] = [];
  const request: ConnectedRequest = {
    user: isJsonObject(review.userInfo) ? review.userInfo : {},
    dryRun: review.dryRun === true,
    get signal(): AbortSignal {
      return call.signal;
    },
    get log(): Logger {
      return call.log.child({ operation: change.operation, namespace, name });
    },
    client<R extends Resource>(resource: R): Client<R> {
      if (!session) throw new Error('request.client() needs a connection: give one to startWebhookServer.');
      // A Namespace's own name is sent as the request's namespace, so the object is asked instead.
      const bound = {
        ...session,
        namespace: namespace ?? session.namespace,
        signal: call.signal,
        dryRun: request.dryRun,
      };
      return new ResourceClient(bound, resource) as unknown as Client<R>;
    },
    reject: (field, message) => void causes.push({ reason: 'FieldValueInvalid', field, message: causeOf(message) }),
    // A warning travels in an HTTP header, and the API server drops one that holds a control character.
    warn: (message) => void warnings.push(causeOf(message).replace(/\p{Cc}+/gu, ' ')),
  };

  try {
    const original = webhook.type === 'mutating' ? cloneJson(change.object) : undefined;
    // Handlers may count on what the checks demand, as they do on the CRD.
    const handle = (): void | Promise<void> =>
      causes.length === 0 ? callHandler(webhook, change, request) : undefined;
    await call.withinDeadline(() =>
      webhook.checks && change.object
        ? runChecks(webhook.checks, change.object, change.old, request).then(handle)
        : handle(),
    );
    if (causes.length > 0) return { allowed: false, warnings, status: invalid(webhook, name ?? generateName, causes) };
    return { allowed: true, warnings, ...(original && patchFields(original, change.object)) };
  } catch (error) {
    return { ...failure(webhook, error, request.log), warnings };
  }
}

function failure({ type }: AdmissionWebhook, error: unknown, log: Logger): object {
  log.error('The webhook failed, so the request is denied', { error });
  const message = `the ${type} webhook failed: ${causeOf(error)}`;
  return { allowed: false, status: { status: 'Failure', code: 500, reason: 'InternalError', message } };
}

function changeIn(review: JsonObject, webhook: AdmissionWebhook): Change {
  const objectAt = (key: 'object' | 'oldObject'): KubeObject => {
    const object = review[key];
    const apiVersion = apiVersionOf(webhook.for);
    const isExpected = isJsonObject(object) && object.apiVersion === apiVersion && object.kind === webhook.for.kind;
    if (isExpected && isWellFormed(object.metadata)) return object as unknown as KubeObject;
    throw new BadRequestError(400, `request.${key} must be a ${webhook.for.kind} of ${apiVersion}, with metadata.`);
  };
  const { operation } = review;
  if (operation === 'CREATE') return { operation, object: objectAt('object') };
  if (operation === 'UPDATE') return { operation, object: objectAt('object'), old: objectAt('oldObject') };
  if (operation === 'DELETE') return { operation, old: objectAt('oldObject') };
  throw new BadRequestError(400, 'request.operation must be CREATE, UPDATE or DELETE.');
}

function isWellFormed(metadata: unknown): boolean {
  return isJsonObject(metadata) && Array.isArray(metadata.finalizers ?? []);
}

function callHandler(webhook: AdmissionWebhook, change: Change, request: ConnectedRequest): void | Promise<void> {
  if (change.operation === 'CREATE') return webhook.create?.(change.object, request);
  if (change.operation === 'UPDATE') return webhook.update?.(change.object, change.old, request);
  return webhook.delete?.(change.old, request);
}

/** Shaped like the server's own validation errors, so that kubectl and clients show each field. */
function invalid({ for: { group, kind } }: AdmissionWebhook, name: string | undefined, causes: Cause[]): object {
  const message = causes.map(({ field, message }) => (field ? `${field}: ${message}` : message)).join('; ');
  return { status: 'Failure', code: 422, reason: 'Invalid', message, details: { group, kind, name, causes } };
}

function patchFields(original: KubeObject, edited: unknown): object {
  // Through text, so that a Date or an `undefined` in the edit means what it would in any other write.
  const patch = patchBetween(original, parseJson(encodeJson(edited)));
  return patch.length === 0 ? {} : { patchType: 'JSONPatch', patch: Buffer.from(encodeJson(patch)).toString('base64') };
}
