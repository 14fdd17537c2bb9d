// The cache of one kind in one form: a store, and a reflector for each namespace.
import { cloneJson } from '../../core/json.js';
import { hasCode } from '../client/errors.js';
import { selectorQuery } from '../client/paths.js';
import { serves } from '../client/raw-request.js';
import { ResourceReader, type Session } from '../client/resource-reader.js';
import type { Logger } from '../log.js';
import { isNewerVersion, keyText, type KubeObject } from '../meta.js';
import { isSameResource, qualifiedName, type Resource } from '../resource.js';
import type { CachedKind } from './cache.js';
import { metadataOf, transformed, withoutManagedFields, type CacheForm } from './forms.js';
import type { CacheOptions } from './options.js';
import { Reflector, type Sight } from './reflector.js';
import { selectorTest } from './selectors.js';
import { shardSelector } from './shard.js';
import { Store } from './store.js';

const DEFAULT_WATCH_BACKOFF = { initialMs: 250, maxMs: 10_000 };
const WORST_FIRST: readonly Sight[] = ['unlisted', 'blind', 'absent', 'current'];

export class Informer implements CachedKind {
  readonly form: CacheForm;
  readonly resource: Resource;
  readonly store: Store;
  /** Called after each list. An object that came and went since the last event has left no trace. */
  readonly onListed = new Set<() => void>();
  readonly onSightChanged = new Set<() => void>();
  /** What the controllers ask of it. It is settled before the start. */
  readonly needs = { allShards: false, optional: false, required: false };
  reflectors: Reflector[] = [];
  readonly #log: Logger;
  #selects: (object: KubeObject) => boolean = () => false;

  constructor(form: CacheForm, log: Logger) {
    this.form = form;
    this.resource = form.resource;
    this.#log = log.child({ resource: qualifiedName(form.resource) });
    this.store = new Store((error, key) => this.#reportFailure(error, key));
  }

  get sight(): Sight {
    return WORST_FIRST.find((worst) => this.reflectors.some(({ sight }) => sight === worst)) ?? 'unlisted';
  }

  get isAbsent(): boolean {
    return this.sight === 'absent';
  }

  /** Starts it, or starts it again with a new list. */
  start(session: Session, options: CacheOptions): void {
    if (this.reflectors.length === 0) this.reflectors = this.#makeReflectors(session, options);
    for (const reflector of this.reflectors) reflector.start();
  }

  noteWritten(written: KubeObject): void {
    const { namespace, resourceVersion } = written.metadata;
    const reflector = this.reflectors.find((candidate) => (candidate.namespace ?? namespace) === namespace);
    // The watch can be quicker than a write's answer, and may already have told of the object's deletion.
    if (!reflector || !isNewerVersion(resourceVersion, reflector.resourceVersion)) return;
    const kept = this.#selects(written) ? this.#prepare(this.form.transform ? cloneJson(written) : written) : undefined;
    this.store.assume(keyText(written.metadata), resourceVersion, kept);
  }

  #makeReflectors(session: Session, options: CacheOptions): Reflector[] {
    const { resource, store, needs } = this;
    const { selectors, stallTimeoutMs, watchBackoff = DEFAULT_WATCH_BACKOFF } = options;
    const selector = selectors?.find((candidate) => isSameResource(candidate.resource, resource));
    const namespaces = resource.scope === 'Cluster' ? undefined : (selector?.namespaces ?? options.namespaces);
    const { labelSelector: labels, fieldSelector } = selectorQuery(selector ?? {}) as Record<
      string,
      string | undefined
    >;
    const labelSelector = [labels, !needs.allShards && shardSelector(options)].filter(Boolean).join(',') || undefined;
    this.#selects = selectorTest(labelSelector, fieldSelector);

    // RBAC comes before routing, so an absent kind may also be a 403.
    const isExcused = async (error: unknown): Promise<boolean> =>
      needs.optional &&
      (hasCode(error, 404) || (hasCode(error, 403) && !(await serves(session, resource).catch(() => true))));
    return [...new Set(namespaces ?? [undefined])].map(
      (namespace) =>
        new Reflector({
          reader: new ResourceReader(session, resource),
          store,
          namespace,
          query: { labelSelector, fieldSelector, metadataOnly: this.form.metadataOnly, stallTimeoutMs },
          backoff: watchBackoff,
          log: this.#log.child({ namespace }),
          isExcused,
          prepare: (object) => this.#prepare(withoutManagedFields(object)),
          onListed: () => this.onListed.forEach((listener) => listener()),
          onSightChanged: () => this.onSightChanged.forEach((listener) => listener()),
        }),
    );
  }

  #prepare(received: KubeObject): KubeObject {
    const { metadataOnly, transform } = this.form;
    const object = metadataOnly ? metadataOf(received, this.resource) : received;
    try {
      return transform ? transformed(object, transform) : object;
    } catch (error) {
      this.#reportFailure(error, keyText(object.metadata));
      return object;
    }
  }

  #reportFailure(error: unknown, key: string): void {
    this.#log.error('A predicate, map, transform or index function failed', { key, error });
  }
}
