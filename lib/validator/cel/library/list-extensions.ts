// CEL's own extension for lists: slicing, flattening, ordering and ranges.
import { A, BYTES, DYN, INT, listOf, STRING, type Type } from '../types.js';
import { ArrayList, List } from '../values/collections.js';
import { allowSize } from '../values/meter.js';
import { equalAsLeft, Failure, NO_OVERLOAD, type Result, sizeOf, typeNameOf, type Value } from '../values/values.js';
import { compare, ORDERED_TYPES } from './comparisons.js';
import { type CallEstimate, type Costs, func, method, type Operand, type Overload } from './overload.js';
import { capped, exactly, type Size, UNBOUNDED } from './size.js';

/** The call, and the list that it makes. */
const BASE_COST = 11;

const making = (size: Size, perItem = 1): CallEstimate => ({
  cost: capped(Math.ceil(size.max * perItem) + BASE_COST),
  size,
});
const literalOr = ({ literal }: Operand, unknown: number): number =>
  typeof literal === 'bigint' ? Math.max(Number(literal), 0) : unknown;
const ofResult = (result: Result): number => sizeOf(result) + BASE_COST;

/** The server takes the number of pairs for the size of the result too. */
const everyPair = ({ min, max }: Size, perPair: number): CallEstimate =>
  making({ min: capped(min * min), max: capped(max * max) }, perPair);
const costPerPair = (isText: boolean): number => (isText ? 2.1 : 2);

function pairsCost(list: Result | undefined): number {
  if (!(list instanceof List) || list.size === 0) return BASE_COST;
  const first = list.at(0);
  return Math.floor(list.size ** 2 * costPerPair(typeof first === 'string' || first instanceof Uint8Array)) + BASE_COST;
}

function slice(list: List, start: bigint, end: bigint): Result {
  const refusal = (cause: string): Failure => new Failure(`cannot slice(${start}, ${end}), ${cause}`);
  if (start < 0n || end < 0n) return refusal('negative indexes not supported');
  if (start > end) return refusal('start index must be less than or equal to end index');
  if (end > list.size) return refusal(`list is length ${list.size}`);
  return new ArrayList(Array.from({ length: Number(end - start) }, (_, i) => list.at(Number(start) + i)));
}

function flattened(list: List, depth: bigint): Result[] {
  return list.toArray().flatMap((item) => (depth > 0n && item instanceof List ? flattened(item, depth - 1n) : [item]));
}

function flatten(list: List, depth = 1n): Result {
  return depth < 0n ? new Failure('level must be non-negative') : new ArrayList(flattened(list, depth));
}

function range(count: bigint): List {
  allowSize(Number(count));
  return new ArrayList(Array.from({ length: Number(count) }, (_, i) => BigInt(i)));
}

function distinct(list: List): List {
  const kept: Result[] = [];
  const isSame = (a: Result, b: Result): boolean =>
    !(a instanceof Failure || b instanceof Failure) && equalAsLeft(a, b) === true;
  for (const item of list.toArray()) if (!kept.some((earlier) => isSame(item, earlier))) kept.push(item);
  return new ArrayList(kept);
}

function sortByKeys(list: List, keyList: List): Result {
  const keys = keyList.toArray();
  const [first] = keys;
  if (first === undefined) return list;
  if (first instanceof Failure || compare(first, first) === NO_OVERLOAD) {
    return new Failure('list elements must be comparable');
  }
  if (keys.some((key) => key instanceof Failure || typeNameOf(key) !== typeNameOf(first))) {
    return new Failure('list elements must have the same type');
  }
  const order = [...keys.keys()].sort((i, j) => Number(compare(keys[i] as Value, keys[j] as Value)) || 0);
  return new ArrayList(order.map((i) => list.at(i)));
}

const LIST = listOf(A);

const SLICING: Costs = {
  estimate(list, start, end) {
    const length = literalOr(end, list.max) - literalOr(start, 0);
    // The server subtracts without a sign, so a negative length wraps around.
    return making(exactly(length < 0 ? UNBOUNDED : length));
  },
  ofResult,
};

const FLATTENING: Costs = {
  estimate: ({ min, max }, depth) => making({ min, max }, depth ? literalOr(depth, UNBOUNDED) : 1),
  actual: (list, depth) => sizeOf(list) * (typeof depth === 'bigint' ? Math.max(Number(depth), 0) : 1) + BASE_COST,
};

function sorting(key: Type): Overload[] {
  const perPair = costPerPair(key === STRING || key === BYTES);
  return [
    method('sort', [listOf(key)], listOf(key), (list: List) => sortByKeys(list, list), {
      estimate: (list) => everyPair(list, perPair),
      actual: pairsCost,
    }),
    method('@sortByAssociatedKeys', [LIST, listOf(key)], LIST, sortByKeys, {
      estimate: (_list, keys) => everyPair(keys, perPair),
      actual: (_list, keys) => pairsCost(keys),
    }),
  ];
}

export const listExtensions: Overload[] = [
  method('slice', [LIST, INT, INT], LIST, slice, SLICING),
  method('flatten', [listOf(LIST)], LIST, flatten, FLATTENING),
  method('flatten', [listOf(DYN), INT], listOf(DYN), flatten, FLATTENING),
  method('reverse', [LIST], LIST, (list: List) => new ArrayList(list.toArray().reverse()), {
    estimate: ({ min, max }) => making({ min, max }),
    ofResult,
  }),
  method('distinct', [LIST], LIST, distinct, { estimate: (list) => everyPair(list, 2), actual: pairsCost }),
  func('lists.range', [INT], listOf(INT), range, {
    estimate: (count) => making(exactly(literalOr(count, UNBOUNDED))),
    actual: (count) => (typeof count === 'bigint' ? Math.max(Number(count), 0) : 1) + BASE_COST,
  }),
  ...ORDERED_TYPES.flatMap(sorting),
];
