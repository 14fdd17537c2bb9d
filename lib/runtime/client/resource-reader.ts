// The reading half of a client: get, list and watch.
import type { KubeObject, ObjectKey, ObjectList } from '../meta.js';
import { apiVersionOf, qualifiedName, type Resource, type Subresource } from '../resource.js';
import { backoffDelay, pause, type Signal } from '../timing.js';
import { ApiError, ConnectionError, hasCode, isMissingObject } from './errors.js';
import { collectionPath, objectPath, selectorQuery, withQuery } from './paths.js';
import type { Request, Transport } from './transport.js';
import type { CallOptions, ListOptions, WatchEvent, WatchOptions } from './types.js';
import type { ObjectEvent } from './watch-parser.js';
import { DEFAULT_STALL_TIMEOUT_MS, readWatch, serverTimeoutSeconds } from './watch-stream.js';

const DEFAULT_PAGE_SIZE = 500;
const HEALTHY_WATCH_MS = 1000;
const SHORT_WATCH_BACKOFF = { initialMs: 100, maxMs: 5000 };

/** What all calls through one connection share. A reconcile gets its own, bound to its lifetime. */
export interface Session {
  transport: Transport;
  namespace: string;
  timeoutMs: number;
  fieldManager: string;
  signal?: Signal | undefined;
  /** Runs before each request, and throws to prevent it. */
  guard?: (() => void) | undefined;
  /** Sees the server's answer to each write of an object. */
  onWrite?: ((resource: Resource, object: KubeObject) => void) | undefined;
}

export type AnyTarget = string | Partial<ObjectKey>;

export interface Namespaces {
  namespace?: string | undefined;
  allNamespaces?: boolean | undefined;
}

type Payload = Pick<Request, 'body' | 'contentType'>;

export class ResourceReader {
  readonly resource: Resource;
  protected readonly session: Session;

  constructor(session: Session, resource: Resource) {
    this.session = session;
    this.resource = resource;
  }

  get(target: AnyTarget, options: CallOptions = {}): Promise<KubeObject> {
    return this.callObject('GET', target, undefined, '', options);
  }

  async find(target: AnyTarget, options?: CallOptions): Promise<KubeObject | undefined> {
    try {
      return await this.get(target, options);
    } catch (error) {
      if (isMissingObject(error)) return undefined;
      throw error;
    }
  }

  async list(options: ListOptions & Namespaces = {}): Promise<ObjectList<KubeObject>> {
    const list: ObjectList<KubeObject> = { metadata: { resourceVersion: '' }, items: [] };
    for await (const page of this.#pages(options, this.sharingDeadline(options))) {
      list.metadata.resourceVersion = page.metadata.resourceVersion;
      for (const item of page.items) list.items.push(item);
    }
    return list;
  }

  pages(options: ListOptions & Namespaces = {}): AsyncGenerator<ObjectList<KubeObject>> {
    return this.#pages(options, () => options);
  }

  async *watch(options: WatchOptions & Namespaces = {}): AsyncGenerator<WatchEvent<KubeObject>> {
    let { resourceVersion } = options;
    // The server's own first events come in no order of version, so a watch could not resume from them.
    if (!resourceVersion || resourceVersion === '0') {
      const list = await this.list(options);
      for (const object of list.items) yield { type: 'ADDED', object };
      resourceVersion = list.metadata.resourceVersion;
    }
    for await (const events of this.watchBatches({ ...options, resourceVersion })) {
      for (const { type, object } of events) if (type !== 'BOOKMARK') yield { type, object };
    }
  }

  /** Events as they arrive, bookmarks included. Each stream that the server opens starts with an empty batch. */
  async *watchBatches(options: WatchOptions & Namespaces): AsyncGenerator<ObjectEvent[]> {
    const { stallTimeoutMs = DEFAULT_STALL_TIMEOUT_MS } = options;
    const { transport } = this.session;
    const signals = [transport.closed, ...this.#signals(options)];
    const timeoutMs = Math.min(options.timeoutMs ?? this.session.timeoutMs, stallTimeoutMs);
    let { resourceVersion } = options;
    for (let shortWatches = 0; ;) {
      const started = performance.now();
      const path = withQuery(this.#collection(options), {
        ...selectorQuery(options),
        watch: true,
        allowWatchBookmarks: true,
        resourceVersion,
        timeoutSeconds: serverTimeoutSeconds(stallTimeoutMs),
      });
      const response = await transport
        .stream(this.#request('GET', path, { ...options, timeoutMs }))
        .catch((error: unknown) => Promise.reject(this.#explained(error)));
      try {
        yield [];
        for await (const events of readWatch(response, stallTimeoutMs, signals)) {
          resourceVersion = events.at(-1)?.object.metadata.resourceVersion;
          yield events;
        }
      } catch (error) {
        if (error instanceof ConnectionError) transport.dropIdleSockets();
        if (!hasCode(error, 429)) throw error;
      } finally {
        response.destroy();
      }
      shortWatches = performance.now() - started < HEALTHY_WATCH_MS ? shortWatches + 1 : 0;
      if (shortWatches > 0) await pause(backoffDelay(SHORT_WATCH_BACKOFF, shortWatches), ...signals);
    }
  }

  /** Gives options for each of several requests, so that one deadline covers them all. */
  protected sharingDeadline<Options extends CallOptions>(options: Options): () => Options {
    const deadline = performance.now() + (options.timeoutMs ?? this.session.timeoutMs);
    return () => ({ ...options, timeoutMs: deadline - performance.now() });
  }

  protected async call<T>(
    method: Request['method'],
    path: string,
    options: CallOptions,
    payload?: Payload,
  ): Promise<T> {
    try {
      return (await this.session.transport.json(this.#request(method, path, options, payload))) as T;
    } catch (error) {
      throw this.#explained(error);
    }
  }

  /** `query` is empty, or starts with a question mark. */
  protected async callObject<T = KubeObject>(
    method: Request['method'],
    target: AnyTarget,
    subresource: Subresource | undefined,
    query: string,
    options: CallOptions,
    payload?: Payload,
  ): Promise<T> {
    const { name, namespace = this.session.namespace } = typeof target === 'string' ? { name: target } : target;
    const path = objectPath(this.resource, namespace, name);
    if (!subresource) return this.call(method, path + query, options, payload);
    const started = performance.now();
    try {
      return await this.call(method, `${path}/${subresource}${query}`, options, payload);
    } catch (error) {
      if (!isMissingObject(error)) throw error;
      // The server says the same of a missing subresource as of a missing object.
      const timeoutMs = (options.timeoutMs ?? this.session.timeoutMs) - (performance.now() - started);
      if (!(await this.find(target, { ...options, timeoutMs }).catch(() => undefined))) throw error;
      const message = `${qualifiedName(this.resource)} "${name}" exists, but has no ${subresource} subresource. Is the installed CRD out of date?`;
      throw new ApiError({ code: 404, reason: 'NotFound', message });
    }
  }

  async *#pages(
    options: ListOptions & Namespaces,
    callOptions: () => CallOptions,
  ): AsyncGenerator<ObjectList<KubeObject>> {
    const query = { ...selectorQuery(options), limit: options.pageSize ?? DEFAULT_PAGE_SIZE };
    let token: string | undefined;
    do {
      const path = withQuery(this.#collection(options), { ...query, continue: token });
      const { metadata, items } = await this.call<ObjectList<KubeObject>>('GET', path, callOptions());
      token = metadata.continue || undefined;
      yield { metadata, items: (items ?? []).map((item) => (item.kind ? item : this.withTypeMeta(item))) };
    } while (token);
  }

  /** Items in lists of built-in kinds come without these two fields, and writers may leave them out. */
  protected withTypeMeta<T extends object>(object: T): T {
    const { apiVersion = apiVersionOf(this.resource), kind = this.resource.kind } = object as Partial<KubeObject>;
    return Object.assign({ apiVersion, kind }, object, { apiVersion, kind });
  }

  #collection({ namespace, allNamespaces }: Namespaces): string {
    if (allNamespaces && namespace !== undefined) throw new TypeError('Give a namespace or allNamespaces, not both.');
    return collectionPath(this.resource, allNamespaces ? undefined : (namespace ?? this.session.namespace));
  }

  #signals({ signal }: CallOptions): Signal[] {
    const signals = this.session.signal ? [this.session.signal] : [];
    if (signal) signals.push(signal);
    return signals;
  }

  #request(method: Request['method'], path: string, options: CallOptions, payload?: Payload): Request {
    return {
      method,
      path,
      body: payload?.body,
      contentType: payload?.contentType,
      signals: this.#signals(options),
      deadline: performance.now() + (options.timeoutMs ?? this.session.timeoutMs),
      guard: this.session.guard,
    };
  }

  #explained(error: unknown): unknown {
    if (!hasCode(error, 404) || isMissingObject(error)) return error;
    const kind = `${qualifiedName(this.resource)} in version ${this.resource.version}`;
    const message = `The server does not serve ${kind}. Is its CRD installed?`;
    return new ApiError({ code: 404, reason: 'NotFound', message });
  }
}
