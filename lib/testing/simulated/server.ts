// Answers the real client's requests from memory, in place of its transport.
import { Readable } from 'node:stream';
import { cloneJson, parseJson, stringifyJson, type JsonObject, type JsonValue } from '../../core/json.js';
import { valueAt } from '../../core/path.js';
import { selectorTest } from '../../runtime/cache/selectors.js';
import { ApiError } from '../../runtime/client/errors.js';
import type { Request, Transport } from '../../runtime/client/transport.js';
import type { DeleteOptions } from '../../runtime/client/types.js';
import type { SimulatedRequest, SimulatedWrite } from '../reconcile-types.js';
import type { Kind } from './kinds.js';
import { jsonPatched, mergePatched } from './patches.js';
import { withoutUndefined, type Storage, type Stored, type WriteSettings } from './storage.js';

const API_PATH = /^\/(?:api\/(v1)|apis\/([^/]+\/[^/]+))(?:\/namespaces\/([^/]+)(?=\/(?!status$)))?(?:\/(.+))?$/;
const PATCH_VERBS: Record<string, SimulatedRequest['verb']> = {
  'application/apply-patch+yaml': 'apply',
  'application/merge-patch+json': 'patch',
  'application/json-patch+json': 'patch',
};
const REASONS: Record<number, string> = {
  400: 'BadRequest',
  401: 'Unauthorized',
  403: 'Forbidden',
  404: 'NotFound',
  409: 'Conflict',
  422: 'Invalid',
  429: 'TooManyRequests',
  500: 'InternalError',
  503: 'ServiceUnavailable',
  504: 'Timeout',
};

type Fail = (request: SimulatedRequest) => unknown;

export class SimulatedServer implements Pick<Transport, 'server' | 'closed' | 'json' | 'content' | 'stream' | 'close'> {
  readonly server = 'memory:';
  readonly writes: SimulatedWrite[] = [];
  readonly #closing = new AbortController();
  readonly closed: AbortSignal = this.#closing.signal;
  readonly #kinds: readonly Kind[];
  readonly #storage: Storage;
  readonly #fail: Fail | undefined;

  constructor(kinds: readonly Kind[], storage: Storage, fail: Fail | undefined) {
    this.#kinds = kinds;
    this.#storage = storage;
    this.#fail = fail;
  }

  async json(request: Request): Promise<unknown> {
    for (const signal of [this.closed, ...request.signals]) signal.throwIfAborted();
    return cloneJson(this.#route(request));
  }

  content(request: Request): Promise<unknown> {
    return this.json(request);
  }

  async stream(request: Request): Promise<Readable> {
    return Readable.from([Buffer.from(stringifyJson(await this.json(request)))]);
  }

  close(): void {
    this.#closing.abort(new Error('The reconcile has ended. Is an "await" missing?'));
  }

  #route(request: Request): unknown {
    const [path = '', search] = request.path.split('?');
    const query = new URLSearchParams(search);
    const [, core, apiVersion = core, namespace, rest] = API_PATH.exec(path) ?? [];
    const [plural, name, subresource] = rest?.split('/').map(decodeURIComponent) ?? [];
    const verb = verbOf(request, name);
    if (!apiVersion || !verb || query.has('watch') || ![undefined, 'status', 'scale'].includes(subresource)) {
      throw new Error(`reconcileOnce cannot answer ${request.method} ${request.path}. Use startControlPlane.`);
    }
    const kinds = this.#kinds.filter((kind) => kind.apiVersion === apiVersion);
    if (!plural) return { resources: kinds.map((kind) => ({ name: kind.plural })) };
    const kind = kinds.find((candidate) => candidate.plural === plural);
    if (!kind || (subresource && !(subresource === 'status' ? kind.hasStatus : kind.scale))) {
      throw new ApiError({ code: 404, reason: 'NotFound', message: `The server has nothing at ${path}.` });
    }
    const body = request.body ? (parseJson(Buffer.from(request.body).toString()) as Stored) : undefined;
    const call = withoutUndefined({
      verb,
      kind: kind.kind,
      namespace,
      name: name ?? body?.metadata?.name,
      subresource: subresource as SimulatedRequest['subresource'],
      body,
    });
    const write: SimulatedWrite = cloneJson(call);
    if (request.method !== 'GET' && !query.has('dryRun') && !body?.dryRun) this.writes.push(write);
    try {
      this.#injectFailure(call);
      return this.#answer(kind, call, query);
    } catch (error) {
      throw (write.error = error);
    }
  }

  #injectFailure(call: SimulatedRequest): void {
    const failure = this.#fail?.(cloneJson(call));
    if (failure instanceof Error) throw failure;
    if (!failure) return;
    if (typeof failure !== 'number') throw new TypeError('"fail" must give an HTTP status, an Error or nothing.');
    const reason = failure === 409 && call.verb === 'create' ? 'AlreadyExists' : REASONS[failure];
    const message = `The test made this ${call.verb} of a ${call.kind} fail with ${failure}.`;
    throw new ApiError({ code: failure, reason, message, details: { name: call.name } });
  }

  #answer(kind: Kind, call: SimulatedRequest, query: URLSearchParams): unknown {
    const { verb, namespace, name = '', subresource } = call;
    const storage = this.#storage;
    const body = (call.body ?? {}) as Stored;
    if (verb === 'list' || verb === 'deletecollection') {
      const isSelected = selectorTest(query.get('labelSelector') ?? '', query.get('fieldSelector') ?? '');
      const items = storage
        .list(kind)
        .filter((item) => (!namespace || item.metadata.namespace === namespace) && isSelected(item));
      if (verb === 'deletecollection') for (const item of items) storage.delete(kind, item, body as DeleteOptions);
      return { metadata: { resourceVersion: storage.version }, items };
    }
    const settings: WriteSettings = {
      manager: query.get('fieldManager') ?? 'crdgen',
      subresource,
      manifest: verb === 'apply' ? body : undefined,
      force: query.get('force') === 'true',
      dryRun: query.has('dryRun'),
      fieldValidation: (query.get('fieldValidation') ?? 'Warn') as WriteSettings['fieldValidation'],
    };
    const write = (sent: Stored, old?: Stored): Stored =>
      storage.write(
        kind,
        { ...sent, metadata: withoutUndefined({ ...sent.metadata, namespace }) } as Stored,
        old,
        settings,
      );
    const isNew = verb === 'create' || (verb === 'apply' && !subresource && !storage.find(kind, { name, namespace }));
    if (isNew) return write(body);

    const old = storage.get(kind, { name, namespace });
    if (verb === 'delete') {
      return storage.delete(kind, old, body as DeleteOptions) ?? { details: { name, uid: old.metadata.uid } };
    }
    const current = subresource === 'scale' ? scaleOf(kind, old) : old;
    if (verb === 'get') return current;
    const patched = Array.isArray(body) ? jsonPatched : mergePatched;
    const sent = (verb === 'patch' ? patched(current, body) : body) as Stored;
    if (subresource === 'scale') return scaleOf(kind, write(scaled(kind, old, sent), old));
    if (verb === 'update' && kind.isCustom && !sent.metadata.resourceVersion) {
      const causes = [{ field: 'metadata.resourceVersion', message: 'must be specified for an update' }];
      throw new ApiError({ code: 422, reason: 'Invalid', message: 'An update needs a version.', details: { causes } });
    }
    return write(sent, old);
  }
}

function verbOf({ method, contentType = '' }: Request, name: string | undefined): SimulatedRequest['verb'] | undefined {
  const verbs: Record<string, SimulatedRequest['verb'] | undefined> = name
    ? { GET: 'get', PUT: 'update', PATCH: PATCH_VERBS[contentType], DELETE: 'delete' }
    : { GET: 'list', POST: 'create', DELETE: 'deletecollection' };
  return verbs[method];
}

const stepsOf = (path: string): string[] => path.split('.').slice(1);

function scaleOf({ scale }: Kind, object: Stored): JsonObject {
  const { name, namespace, uid, resourceVersion } = object.metadata;
  return {
    apiVersion: 'autoscaling/v1',
    kind: 'Scale',
    metadata: withoutUndefined({ name, namespace, uid, resourceVersion }) as JsonObject,
    spec: { replicas: valueAt(object, stepsOf(scale!.specReplicasPath)) ?? 0 },
    status: { replicas: valueAt(object, stepsOf(scale!.statusReplicasPath)) ?? 0 },
  };
}

function scaled({ scale }: Kind, object: Stored, sent: Stored): Stored {
  const replicas = valueAt(sent, ['spec', 'replicas']) ?? 0;
  const patch = stepsOf(scale!.specReplicasPath).reduceRight<JsonValue>((inner, step) => ({ [step]: inner }), replicas);
  const metadata = { resourceVersion: sent.metadata.resourceVersion ?? null };
  return mergePatched(object, { ...(patch as JsonObject), metadata }) as Stored;
}
