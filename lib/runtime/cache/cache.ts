// What reconcilers see of the informers.
import { cloneJson } from '../../core/json.js';
import type { Target } from '../client/types.js';
import { keyText, type KubeObject, type ObjectKey } from '../meta.js';
import { isSameResource, type ReadOf, type Resource } from '../resource.js';
import type { Indexer, Store } from './store.js';

/** What `defineIndex` gives, and `cache.lookUp` takes. */
export interface CacheIndex<R extends Resource> {
  readonly resource: R;
  values(object: ReadOf<R>): readonly string[];
}

/**
 * Lets `cache.lookUp` find cached objects by values of your choosing, in all cached namespaces. `values` gets a frozen
 * object. Define an index once, outside any reconciler.
 *
 * @example
 * ```ts
 * import { Pod } from 'crdgen/k8s/core/v1';
 * import { defineIndex, type Cache } from 'crdgen/runtime';
 *
 * const byNode = defineIndex(Pod, ({ spec }) => (spec?.nodeName ? [spec.nodeName] : []));
 * const podsOn = (node: string, cache: Cache) => cache.lookUp(byNode, node);
 * ```
 */
export function defineIndex<R extends Resource>(
  resource: R,
  values: (object: ReadOf<R>) => readonly string[],
): CacheIndex<R> {
  return { resource, values };
}

/**
 * Reads the kinds in a controller's `for`, `owns` and `watches`, without a request. Any other kind throws. Results are
 * copies. They show all that reconciles have written, and may lag the writes of others.
 */
export interface Cache {
  /** A bare name is looked for in the namespace of the object at hand. */
  get<R extends Resource>(resource: R, target: Target<R>): ReadOf<R> | undefined;
  /** In every cached namespace, unless one is given. */
  list<R extends Resource>(resource: R, options?: { namespace?: string | undefined }): ReadOf<R>[];
  lookUp<R extends Resource>(index: CacheIndex<R>, value: string): ReadOf<R>[];
}

/** What a reconcile needs of an informer. */
export interface CachedKind {
  readonly resource: Resource;
  readonly store: Store;
  /** An optional kind that the server does not serve. */
  readonly isAbsent: boolean;
  /** Shows a write until the watch brings it. The object has no `managedFields`, and nobody will change it. */
  noteWritten(written: KubeObject): void;
}

export class CacheView implements Cache {
  readonly #informers: readonly CachedKind[];
  readonly #namespace: string;

  constructor(informers: readonly CachedKind[], namespace: string) {
    this.#informers = informers;
    this.#namespace = namespace;
  }

  has(resource: Resource): boolean {
    return this.#informers.some((informer) => isSameResource(informer.resource, resource));
  }

  get<R extends Resource>(resource: R, target: string | ObjectKey): ReadOf<R> | undefined {
    const { name, namespace = this.#namespace } = typeof target === 'string' ? { name: target } : target;
    const key = resource.scope === 'Cluster' ? name : keyText({ name, namespace });
    return cloneJson(this.#store(resource).objects.get(key));
  }

  list<R extends Resource>(resource: R, { namespace }: { namespace?: string | undefined } = {}): ReadOf<R>[] {
    const store = this.#store(resource);
    return cloneJson(namespace === undefined ? [...store.objects.values()] : store.lookUp(byNamespace, namespace));
  }

  lookUp<R extends Resource>(index: CacheIndex<R>, value: string): ReadOf<R>[] {
    return cloneJson(this.#store(index.resource).lookUp(index.values as Indexer, value));
  }

  #store(resource: Resource): Store {
    const informer = this.#informers.find((candidate) => isSameResource(candidate.resource, resource));
    if (informer) return informer.store;
    throw new Error(
      `${resource.kind} is not cached: add it to this controller's "owns" or "watches", or use a client.`,
    );
  }
}

function byNamespace({ metadata }: KubeObject): string[] {
  return metadata.namespace === undefined ? [] : [metadata.namespace];
}
