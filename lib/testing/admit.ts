// One write through webhooks without a cluster, in the server's order: decode, mutate, validate, ask the validators.
import { randomUUID } from 'node:crypto';
import { applyPatch, type Operation as PatchStep } from 'rfc6902';
import { cloneJson, parseJson, type JsonObject } from '../core/json.js';
import { SessionConnection } from '../runtime/client/connect.js';
import { encodeJson } from '../runtime/client/json.js';
import type { Connection, Writable } from '../runtime/client/types.js';
import { createLogger, type Logger } from '../runtime/log.js';
import { apiVersionOf, isSameResource, type ReadOf, type Resource } from '../runtime/resource.js';
import { endsWithin } from '../runtime/timing.js';
import { admissionRoute } from '../runtime/webhook/admission.js';
import { DEFAULT_TIMEOUT_SECONDS } from '../runtime/webhook/configuration.js';
import type { AdmissionRequest, AdmissionWebhook, Webhook } from '../runtime/webhook/define.js';
import { SHARE_OF_TIMEOUT } from '../runtime/webhook/exchange.js';
import type { Call } from '../runtime/webhook/review.js';
import type { FieldError } from '../validator/field-error.js';
import { generatedName } from '../validator/metadata.js';
import type { Resource as Stored } from '../validator/resource/write.js';
import type { Review } from './admit-match.js';
import type { CrdSource } from './crds.js';

/** Which write `admit` tries. Without options, it is a create. */
export interface AdmitOptions<R extends Resource = Resource> {
  /** The stored object, which makes this an update. */
  old?: Writable<R> | ReadOf<R> | undefined;
  /** The object is the stored one, and is being deleted. */
  delete?: boolean | undefined;
  /** Who asks. Default: `admin`, in `system:masters`. */
  user?: AdmissionRequest['user'] | undefined;
  dryRun?: boolean | undefined;
  /** Where the kind's CRD is. Default: `generated/crds`. */
  crds?: CrdSource[] | undefined;
  /** What the cluster holds: for `request.client`, and Namespaces whose labels a `namespaceSelector` reads. */
  objects?: readonly object[] | undefined;
  /** A real cluster for `request.client`, in place of `objects`. */
  connection?: Connection | undefined;
  /** Default: none. */
  log?: Logger | undefined;
}

/** What the API server would answer. */
export interface AdmitResult<R extends Resource = Resource> {
  allowed: boolean;
  /** As it would be stored, with the webhooks' edits. Undefined after a refusal or a delete. */
  object: ReadOf<R> | undefined;
  /** Why it was refused, by a webhook or by the kind's schema. The path is empty where no field is at fault. */
  errors: { path: string; message: string }[];
  warnings: string[];
}

interface Response {
  allowed: boolean;
  warnings?: string[];
  patch?: string;
  status?: { message: string; details?: { causes: { field: string; message: string }[] } };
}

const ADMIN = { username: 'admin', uid: 'admin', groups: ['system:masters', 'system:authenticated'] };

/**
 * Sends one write through a webhook, or through those of a list that are for the object's kind, with no cluster. As on
 * a server, handlers see the defaults, and what a mutating one leaves must pass the schema and its rules.
 *
 * @example
 * ```ts
 * import assert from 'node:assert/strict';
 * import { admit } from 'crdgen/testing';
 * import webhook from './webhooks/math.io/v1/simplemath.js';
 *
 * const spec = { number1: 6, operation: 'divide', number2: 0 } as const;
 * const { errors } = await admit(webhook, { metadata: { name: 'six' }, spec });
 * assert.equal(errors[0]?.path, 'spec.number2');
 * ```
 */
export async function admit<R extends Resource>(
  webhooks: AdmissionWebhook<R> | readonly Webhook[],
  object: Writable<R> | ReadOf<R>,
  options: AdmitOptions<R> = {},
): Promise<AdmitResult<R>> {
  const chain = chainFor([webhooks].flat() as Webhook[], object as JsonObject);
  const resource = chain[0]!.for;
  const [{ validatorFor }, { isCalled }] = await Promise.all([import('./admit-kinds.js'), import('./admit-match.js')]);
  const validator = await validatorFor(resource, options.crds);
  const log = options.log ?? (await createLogger({ level: 'silent' }));
  const session = options.connection
    ? SessionConnection.sessionOf(options.connection)
    : await (await import('./simulated/set-up.js')).sessionWith(options.objects ?? [], options.crds);
  const result: AdmitResult<R> = { allowed: false, object: undefined, errors: [], warnings: [] };
  const refuse = (errors: FieldError[]): AdmitResult<R> => ({
    ...result,
    errors: errors.map(({ path, message }) => ({ path, message })),
  });

  const stored = options.delete ? object : options.old;
  const given = options.delete ? undefined : asSent(object, resource, stored);
  const old = stored === undefined ? undefined : asSent(stored, resource);
  const oldObject = old && withServerFields(validator.decode(old), old);
  const reviewOf = (incoming: Stored | undefined): Review => reviewFor(resource, incoming, oldObject, options);

  /** Gives the object with the webhook's edits. */
  const ask = async (webhook: AdmissionWebhook, incoming: Stored | undefined): Promise<Stored | undefined> => {
    const review = reviewOf(incoming);
    const verdict = isCalled(webhook, review, options.objects ?? []);
    if (typeof verdict === 'string') result.errors.push({ path: '', message: verdict });
    if (verdict !== true) return incoming;
    const answering = admissionRoute(webhook, session).answer(cloneJson(review) as JsonObject, callOf(webhook, log));
    const { allowed, warnings = [], patch, status } = (await answering) as Response;
    result.warnings.push(...warnings);
    const causes = allowed ? [] : (status!.details?.causes ?? [{ field: '', message: status!.message }]);
    result.errors.push(...causes.map(({ field, message }) => ({ path: field, message })));
    if (!patch) return incoming;
    const edited = cloneJson(incoming!);
    applyPatch(edited, parseJson(Buffer.from(patch, 'base64').toString()) as PatchStep[]);
    return edited;
  };

  let incoming: Stored | undefined;
  if (given) {
    const { errors } = validator.validate(given, { old: oldObject });
    const undecodable = errors.filter(({ type }) => type === 'UnknownField' || type === 'Malformed');
    if (undecodable.length > 0) return refuse(undecodable);
    incoming = validator.decode(given);
    if (oldObject) incoming = withServerFields(incoming, oldObject);
    for (const webhook of chain.filter(({ type }) => type === 'mutating')) {
      incoming = (await ask(webhook, incoming))!;
      if (result.errors.length > 0) return result;
    }
    const verdict = validator.validate(incoming, { old: oldObject, fieldValidation: 'Ignore' });
    if (!verdict.stored) return refuse(verdict.errors);
    incoming = withServerFields(verdict.stored as Stored, oldObject);
  }
  for (const webhook of chain.filter(({ type }) => type === 'validating')) await ask(webhook, incoming);
  return result.errors.length > 0 ? result : { ...result, allowed: true, object: incoming as ReadOf<R> | undefined };
}

function chainFor(webhooks: readonly Webhook[], { apiVersion, kind }: JsonObject): AdmissionWebhook[] {
  const chain = webhooks
    .filter((webhook) => webhook.type !== 'conversion')
    .filter(
      ({ for: own }) => (kind ?? own.kind) === own.kind && (apiVersion ?? apiVersionOf(own)) === apiVersionOf(own),
    );
  if (chain.length === 0)
    throw new TypeError("No validating or mutating webhook is for the object's kind and version.");
  if (chain.every((webhook) => isSameResource(webhook.for, chain[0]!.for))) return chain;
  throw new TypeError('The webhooks are for several kinds, so the object needs its apiVersion and kind.');
}

/** A copy as a client would send it: as JSON, with its type and its namespace. */
function asSent(object: unknown, resource: Resource, old?: unknown): Stored {
  const { metadata = {}, ...rest } = parseJson(encodeJson(object)) as Partial<Stored>;
  if (resource.scope === 'Cluster') delete metadata.namespace;
  else metadata.namespace ??= (old as Partial<Stored> | undefined)?.metadata?.namespace ?? 'default';
  return { ...rest, apiVersion: apiVersionOf(resource), kind: resource.kind, metadata } as Stored;
}

function withServerFields(object: Stored, old: Stored | undefined): Stored {
  const { name = generatedName(object.metadata.generateName ?? '') } = object.metadata;
  const now = new Date().toISOString().replace(/\.\d+/, '');
  const { uid = randomUUID(), creationTimestamp = now, resourceVersion } = (old?.metadata ?? {}) as JsonObject;
  const metadata = {
    ...object.metadata,
    name,
    uid,
    creationTimestamp,
    ...(old && { resourceVersion: resourceVersion ?? '1' }),
  };
  return { ...object, metadata } as Stored;
}

function reviewFor(
  { group, version, kind, plural }: Resource,
  object: Stored | undefined,
  oldObject: Stored | undefined,
  { user = ADMIN, dryRun = false }: Pick<AdmitOptions, 'user' | 'dryRun'>,
): Review {
  const { name = '', namespace } = (object ?? oldObject)!.metadata;
  const [asKind, asResource] = [
    { group, version, kind },
    { group, version, resource: plural },
  ];
  return {
    ...{ kind: asKind, requestKind: asKind, resource: asResource, requestResource: asResource },
    ...(name && { name }),
    ...(namespace && { namespace }),
    operation: !object ? 'DELETE' : oldObject ? 'UPDATE' : 'CREATE',
    userInfo: parseJson(encodeJson(user)) as JsonObject,
    dryRun,
    object: object ?? null,
    oldObject: oldObject ?? null,
  };
}

function callOf({ settings }: AdmissionWebhook, log: Logger): Call {
  const milliseconds = Math.round((settings?.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000 * SHARE_OF_TIMEOUT);
  const overdue = new AbortController();
  return {
    log,
    signal: overdue.signal,
    async withinDeadline<T>(work: () => T | Promise<T>): Promise<T> {
      const working = Promise.resolve(work());
      if (await endsWithin(Promise.allSettled([working]), milliseconds)) return working;
      overdue.abort(new Error(`the handler did not finish within ${milliseconds} ms`));
      throw overdue.signal.reason;
    },
  };
}
