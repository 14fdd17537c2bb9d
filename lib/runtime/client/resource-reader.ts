// The reading half of a client: get, list and watch.
import type { Readable } from 'node:stream';
import type { KubeObject, ObjectKey, ObjectList, ObjectMetaInput } from '../meta.js';
import { apiVersionOf, qualifiedName, type Resource, type Subresource } from '../resource.js';
import { backoffDelay, pause, type Signal } from '../timing.js';
import { ApiError, ConnectionError, hasCode, isMissingObject } from './errors.js';
import { ListParser, type ListMeta } from './list-parser.js';
import { collectionPath, objectPath, selectorQuery, withQuery } from './paths.js';
import type { Guard, Request, Transport } from './transport.js';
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
  guard?: Guard | undefined;
  /** Makes every write a dry run. */
  dryRun?: boolean | undefined;
  writes?: WriteObserver | undefined;
}

/** Hears what a session's writes have done. Dry runs are left out. */
export interface WriteObserver {
  stored(resource: Resource, answer: KubeObject): void | Promise<void>;
  deleted(resource: Resource, metadata: ObjectKey & { uid: string }): void;
  /** The answer did not show the object as it now is. */
  changed(resource: Resource, metadata: ObjectKey & { uid: string }): Promise<void>;
  /** A create may have happened, under a name that only the server knows. */
  uncertain(resource: Resource, metadata: ObjectMetaInput): void;
}

interface Extent {
  metadataOnly?: boolean | undefined;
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
    const items: KubeObject[] = [];
    const resourceVersion = await this.scan(
      options,
      (item) => items.push(item),
      () => (items.length = 0),
      this.sharingDeadline(options),
    );
    return { metadata: { resourceVersion }, items };
  }

  async *pages(options: ListOptions & Namespaces & Extent = {}): AsyncGenerator<ObjectList<KubeObject>> {
    let token: string | undefined;
    do {
      const items: KubeObject[] = [];
      const metadata = await this.#page(options, options.pageSize ?? DEFAULT_PAGE_SIZE, token, (item) =>
        items.push(item),
      );
      token = metadata.continue || undefined;
      yield { metadata, items };
    } while (token);
  }

  /**
   * Hands over each item as it arrives, and gives the list's version. If the list breaks off or its continue token
   * expires, it starts over once, in a single request, which cannot expire.
   */
  async scan(
    options: ListOptions & Namespaces & Extent,
    onItem: (item: KubeObject) => void,
    onRestart: () => void,
    pageOptions = () => options,
  ): Promise<string> {
    let token: string | undefined;
    try {
      for (;;) {
        const metadata = await this.#page(pageOptions(), options.pageSize ?? DEFAULT_PAGE_SIZE, token, onItem);
        if (!metadata.continue) return metadata.resourceVersion;
        token = metadata.continue;
      }
    } catch (error) {
      if (!(token && hasCode(error, 410)) && !(error instanceof ConnectionError && error.code === 'ECONNRESET'))
        throw error;
      onRestart();
      return (await this.#page(pageOptions(), undefined, undefined, onItem)).resourceVersion;
    }
  }

  async *watch(options: WatchOptions & Namespaces = {}): AsyncGenerator<WatchEvent<KubeObject>> {
    let { resourceVersion } = options;
    // The server's own first events come in no order of version, so a watch could not resume from them.
    if (!resourceVersion || resourceVersion === '0') {
      const list = await this.list(options);
      for (const object of list.items) yield { type: 'ADDED', object };
      resourceVersion = list.metadata.resourceVersion;
    }
    const signals = [this.session.transport.closed, ...this.#signals(options)];
    for (let shortWatches = 0; ;) {
      const started = performance.now();
      let isOpen = false;
      try {
        for await (const events of await this.watchOnce({ ...options, resourceVersion })) {
          isOpen = true;
          for (const { type, object } of events) {
            resourceVersion = object.metadata.resourceVersion;
            if (type !== 'BOOKMARK') yield { type, object };
          }
        }
      } catch (error) {
        if (!isOpen || !hasCode(error, 429)) throw error;
      }
      shortWatches = performance.now() - started < HEALTHY_WATCH_MS ? shortWatches + 1 : 0;
      if (shortWatches > 0) await pause(backoffDelay(SHORT_WATCH_BACKOFF, shortWatches), ...signals);
    }
  }

  /** Opens one request, whose events must then be read. They come as they arrive, bookmarks included. */
  async watchOnce(
    options: WatchOptions & Namespaces & Extent & { timeoutSeconds?: number | undefined },
  ): Promise<AsyncGenerator<ObjectEvent[]>> {
    const { stallTimeoutMs = DEFAULT_STALL_TIMEOUT_MS, resourceVersion } = options;
    const { transport } = this.session;
    const timeoutMs = Math.min(options.timeoutMs ?? this.session.timeoutMs, stallTimeoutMs);
    const path = withQuery(this.#collection(options), {
      ...selectorQuery(options),
      watch: true,
      allowWatchBookmarks: true,
      resourceVersion,
      timeoutSeconds: options.timeoutSeconds ?? serverTimeoutSeconds(stallTimeoutMs),
    });
    const response = await this.#open(path, { ...options, timeoutMs }, 'endless');
    const signals = [transport.closed, ...this.#signals(options)];
    return readWatch(response, stallTimeoutMs, signals, () => transport.doubtSockets());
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
    const request = this.#request(method, `${path}${subresource ? `/${subresource}` : ''}${query}`, options, payload);
    try {
      return (await this.session.transport.json(request)) as T;
    } catch (error) {
      if (!subresource || !isMissingObject(error)) throw this.#explained(error);
      // The server says the same of a missing subresource as of a missing object.
      const timeoutMs = request.deadline - performance.now();
      if (!(await this.find(target, { ...options, timeoutMs }).catch(() => undefined))) throw error;
      const message = `${qualifiedName(this.resource)} "${name}" exists, but has no ${subresource} subresource. Is the installed CRD out of date?`;
      throw new ApiError({ code: 404, reason: 'NotFound', message });
    }
  }

  async #page(
    options: ListOptions & Namespaces & Extent,
    limit: number | undefined,
    token: string | undefined,
    onItem: (item: KubeObject) => void,
  ): Promise<ListMeta> {
    const path = withQuery(this.#collection(options), { ...selectorQuery(options), limit, continue: token });
    const parser = new ListParser();
    for await (const chunk of await this.#open(path, options, 'stream')) {
      for (const item of parser.push(chunk)) onItem(item.kind ? item : this.withTypeMeta(item));
    }
    return parser.end();
  }

  async #open(path: string, options: CallOptions & Extent, reading: 'stream' | 'endless'): Promise<Readable> {
    const kind = reading === 'stream' ? 'PartialObjectMetadataList' : 'PartialObjectMetadata';
    const accept = options.metadataOnly ? `application/json;as=${kind};g=meta.k8s.io;v=v1,application/json` : undefined;
    try {
      return await this.session.transport.stream({ ...this.#request('GET', path, options), accept }, reading);
    } catch (error) {
      throw this.#explained(error);
    }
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
