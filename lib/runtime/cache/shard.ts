// Which objects a manager reconciles, where several share an operator's work by a label.
import type { KubeObject } from '../meta.js';

/** The label whose value names an object's shard. */
export const SHARD_LABEL = 'crdgen.io/shard';

export interface ShardOptions {
  /** Takes the objects labelled `crdgen.io/shard` with this value. Without it, the manager takes unlabelled ones. */
  shard?: string | undefined;
  /** All the shards that run. The manager without a `shard` then also takes objects whose label names none of them. */
  shards?: readonly string[] | undefined;
}

export function shardSelector({ shard, shards }: ShardOptions): string {
  if (shard !== undefined) return `${SHARD_LABEL}=${shard}`;
  return shards?.length ? `${SHARD_LABEL} notin (${shards.join(',')})` : `!${SHARD_LABEL}`;
}

/** Agrees with `shardSelector`. */
export function isInShard({ metadata }: KubeObject, { shard, shards }: ShardOptions): boolean {
  const label = metadata.labels?.[SHARD_LABEL];
  return label === shard || (shard === undefined && !!shards?.length && !shards.includes(label!));
}
