// One informer for each kind, shared by all of a manager's controllers.
import { selectorQuery } from '../client/paths.js';
import { ResourceReader, type Session } from '../client/resource-reader.js';
import type { Selectors } from '../client/types.js';
import type { Logger } from '../log.js';
import { isSameResource, qualifiedName, type Resource } from '../resource.js';
import { sharedAbortController, type Backoff } from '../timing.js';
import { Reflector } from './reflector.js';
import { shardSelector, type ShardOptions } from './shard.js';
import { Store } from './store.js';

const DEFAULT_WATCH_BACKOFF = { initialMs: 250, maxMs: 10_000 };

/** Narrows what is cached of one kind. */
export interface CacheSelector extends Selectors {
  resource: Resource;
  /** In place of the manager's. */
  namespaces?: readonly string[] | undefined;
}

export interface CacheOptions extends ShardOptions {
  /** Defaults to all. Cluster-scoped kinds are not affected. */
  namespaces?: readonly string[] | undefined;
  selectors?: readonly CacheSelector[] | undefined;
  /** The longest that a dead watch goes unnoticed. Defaults to 60 seconds. */
  stallTimeoutMs?: number | undefined;
  /** Between attempts to list and watch. Defaults to 250 ms, doubling up to 10 seconds. */
  watchBackoff?: Backoff | undefined;
}

export interface Informer {
  readonly resource: Resource;
  readonly store: Store;
  /** Resolves when the first list of every namespace is in the store. */
  readonly synced: Promise<void>;
  isSynced: boolean;
  /** Called after each later list. An object that came and went since the last event has left no trace. */
  readonly onRelisted: Set<() => void>;
}

export class Informers {
  readonly #session: Session;
  readonly #options: CacheOptions;
  readonly #log: Logger;
  readonly #watched: readonly Resource[];
  readonly #informers: Informer[] = [];
  readonly #stopping = sharedAbortController();

  /** `watched` kinds are cached whole, whatever their shard. */
  constructor(session: Session, options: CacheOptions, log: Logger, watched: readonly Resource[]) {
    for (const selector of options.selectors ?? []) selectorQuery(selector); // A bad one fails now, not on each retry.
    this.#session = session;
    this.#options = options;
    this.#log = log;
    this.#watched = watched;
  }

  get sharding(): ShardOptions {
    return this.#options;
  }

  get unsynced(): string[] {
    return this.#informers.filter(({ isSynced }) => !isSynced).map(({ resource }) => qualifiedName(resource));
  }

  find(resource: Resource): Informer | undefined {
    return this.#informers.find((informer) => isSameResource(informer.resource, resource));
  }

  /** Starts the kind's informer, unless it already runs. */
  ensure(resource: Resource): Informer {
    return this.find(resource) ?? this.#start(resource);
  }

  stop(): void {
    this.#stopping.abort();
  }

  #start(resource: Resource): Informer {
    const { selectors, stallTimeoutMs, watchBackoff = DEFAULT_WATCH_BACKOFF } = this.#options;
    const selector = selectors?.find((candidate) => isSameResource(candidate.resource, resource));
    const namespaces = resource.scope === 'Cluster' ? undefined : (selector?.namespaces ?? this.#options.namespaces);
    const log = this.#log.child({ resource: qualifiedName(resource) });
    const store = new Store((error, key) => log.error('A predicate, map or index function failed', { key, error }));

    const isWhole = this.#watched.some((other) => isSameResource(other, resource));
    const terms = [selectorQuery(selector ?? {}).labelSelector, !isWhole && shardSelector(this.#options)];

    const reflect = (namespace: string | undefined): Promise<void> =>
      new Promise((resolve) => {
        void new Reflector({
          reader: new ResourceReader(this.#session, resource),
          store,
          namespace,
          labelSelector: terms.filter(Boolean).join(',') || undefined,
          fieldSelector: selector?.fieldSelector,
          stallTimeoutMs,
          backoff: watchBackoff,
          log: log.child({ namespace }),
          signal: this.#stopping.signal,
          onListed: () => {
            resolve();
            for (const listener of informer.onRelisted) listener();
          },
        }).run();
      });
    const synced = Promise.all([...new Set(namespaces ?? [undefined])].map(reflect)).then(() => {
      informer.isSynced = true;
    });
    const informer: Informer = { resource, store, synced, isSynced: false, onRelisted: new Set() };
    this.#informers.push(informer);
    return informer;
  }
}
