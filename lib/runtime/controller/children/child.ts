// How a reconciler describes a child.
import { getOwn, isJsonObject, setOwn, type JsonPath } from '../../../core/json.js';
import type { Applied } from '../../client/types.js';
import type { KubeObject, ObjectMetaInput } from '../../meta.js';
import { apiVersionOf, type ReadOf, type Resource } from '../../resource.js';

/** A manifest for `applyChildren`. `child()` makes one with its fields checked. */
export interface Child<Read = KubeObject> {
  apiVersion: string;
  kind: string;
  metadata: ObjectMetaInput;
  /** Carries the type of the result. It is never set. */
  readonly types?: { read: Read };
}

/** What `condition && child` gives when the condition does not hold. */
export type NoChild = false | null | undefined | '' | 0 | 0n;

type Stored<Item> = Item extends Child<infer Read> ? (unknown extends Read ? KubeObject : Read) : undefined;

/** The children as they are stored, in the order given. */
export type StoredChildren<List> = { -readonly [Position in keyof List]: Stored<List[Position]> };

/** `adopt` takes over an existing object that has no controller. */
export interface ChildrenOptions {
  adopt?: boolean | undefined;
  /** The kinds whose unlisted children are deleted. Defaults to all in `owns`. */
  prune?: readonly Resource[] | undefined;
}

/**
 * A manifest of that kind, for `applyChildren`.
 *
 * @example
 * ```ts
 * import { ConfigMap } from 'crdgen/k8s/core/v1';
 * import { child } from 'crdgen/runtime';
 *
 * const settings = child(ConfigMap, { metadata: { name: 'settings' }, data: { mode: 'fast' } });
 * ```
 */
export function child<R extends Resource>(resource: R, fields: Applied<R>): Applied<R> & Child<ReadOf<R>> {
  return { ...fields, apiVersion: apiVersionOf(resource), kind: resource.kind };
}

/** A symbol's property survives a spread, and no JSON can have one. */
const INITIAL = Symbol('initial value');

interface HandedOver {
  [INITIAL]: unknown;
}

/**
 * Stands for a child's field that someone else sets, such as an autoscaler. The field keeps whatever value it has, and
 * gets `initial` if it has none. Only `applyChildren` and `applyOwned` understand it.
 *
 * @example
 * ```ts
 * import { handOver } from 'crdgen/runtime';
 *
 * const replicasFor = (replicas: number, isAutoscaled: boolean) => (isAutoscaled ? handOver(replicas) : replicas);
 * ```
 */
export function handOver<Value = never>(initial?: Value): Value {
  const toJSON = (): never => {
    throw new TypeError('handOver() works only in applyChildren and applyOwned.');
  };
  return { [INITIAL]: initial, toJSON } as Value;
}

/** Converts a value, or the initial value of a handed-over one. */
export function converted(value: unknown, convert: (value: unknown) => unknown): unknown {
  return isHandedOver(value) ? handOver(convert(value[INITIAL])) : convert(value);
}

function isHandedOver(value: unknown): value is HandedOver {
  return typeof value === 'object' && value !== null && INITIAL in value;
}

/** The entry of `stored` that a list's item stands for: by name where it has one, as others may add entries. */
export function positionIn(stored: unknown, item: unknown, position: number): number {
  if (!Array.isArray(stored) || !isJsonObject(item) || typeof item.name !== 'string') return position;
  const isNamesake = (entry: unknown): boolean => isJsonObject(entry) && entry.name === item.name;
  return isNamesake(stored[position]) ? position : stored.findIndex(isNamesake);
}

/** A copy of `wanted` in which `valueFor` decides each handed-over field. Its path leads through `stored`. */
export function settle(
  wanted: unknown,
  stored: unknown,
  valueFor: (current: unknown, initial: unknown, path: JsonPath) => unknown,
  path: JsonPath = [],
): unknown {
  if (isHandedOver(wanted)) return valueFor(stored, wanted[INITIAL], path);
  if (Array.isArray(wanted)) {
    return wanted.map((item, index) => {
      const position = positionIn(stored, item, index);
      return settle(item, Array.isArray(stored) ? stored[position] : undefined, valueFor, [...path, position]);
    });
  }
  if (!isJsonObject(wanted) || typeof (wanted.toJSON as unknown) === 'function') return wanted;
  const copy: Record<string, unknown> = {};
  for (const [key, item] of Object.entries(wanted)) {
    const value = settle(item, isJsonObject(stored) ? getOwn(stored, key) : undefined, valueFor, [...path, key]);
    if (value !== undefined) setOwn(copy, key, value);
  }
  return copy;
}
