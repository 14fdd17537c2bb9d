// The settings of a manager's cache.
import type { Selectors } from '../client/types.js';
import type { Resource } from '../resource.js';
import type { Backoff } from '../timing.js';
import type { ShardOptions } from './shard.js';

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
