// Kubernetes' list functions, and CEL's functions on lists as sets.
import { Buffer } from 'node:buffer';
import { A, BOOL, BYTES, DOUBLE, DURATION, INT, listOf, STRING, type Type, UINT } from '../types.js';
import { scanCost } from './size.js';
import { List, Mapping } from '../values/collections.js';
import {
  Duration,
  equalAsLeft,
  Failure,
  NO_OVERLOAD,
  type Result,
  sizeOf,
  Uint,
  type Value,
} from '../values/values.js';
import { add } from './arithmetic.js';
import { compare, ORDERED_TYPES } from './comparisons.js';
import { type Costs, func, method, type Overload } from './overload.js';

/** Short text is free here: the server rounds down. */
function traversalCost(value: Result | undefined): number {
  if (typeof value === 'string') return Math.floor(Buffer.byteLength(value) * 0.1);
  if (value instanceof Uint8Array) return Math.floor(value.length * 0.1);
  if (value instanceof List) return value.toArray().reduce((sum: number, item) => sum + traversalCost(item), 0);
  if (!(value instanceof Mapping)) return 1;
  return value.keys().reduce((sum: number, key) => sum + traversalCost(key) + traversalCost(value.find(key)), 0);
}

/** Also for `indexOf` and `lastIndexOf` on strings. */
export const TRAVERSING: Costs = {
  estimate: (target) => {
    const item = target.type.parameters[0];
    if (!item) return { cost: scanCost(target.max) };
    return { cost: target.max * (1 + (item === STRING || item === BYTES ? scanCost(target.itemSize().max) : 0)) };
  },
  actual: traversalCost,
};

/** Items that have an order, though perhaps not with each other. */
function orderedItems(list: List): Value[] | Failure {
  const items = list.toArray();
  const odd = items.find((item) => item instanceof Failure || compare(item, item) === NO_OVERLOAD);
  if (odd === undefined) return items as Value[];
  return odd instanceof Failure ? odd : NO_OVERLOAD;
}

function isAfter(a: Value, b: Value): boolean {
  const order = compare(a, b);
  return typeof order === 'number' && order > 0;
}

function isSorted(list: List): Result {
  const items = orderedItems(list);
  if (items instanceof Failure) return items;
  return items.every((item, i) => i === 0 || !isAfter(items[i - 1] as Value, item));
}

function extreme(name: 'min' | 'max'): (list: List) => Result {
  return (list) => {
    const items = orderedItems(list);
    if (items instanceof Failure) return items;
    if (items.length === 0) return new Failure(`${name} called on empty list`);
    return items.reduce((best, item) => ((name === 'min' ? isAfter(best, item) : isAfter(item, best)) ? item : best));
  };
}

function sum(list: List, zero: Value): Result {
  let total: Result = zero;
  for (const item of list.toArray()) {
    total = item instanceof Failure ? item : add(total, item);
    if (total instanceof Failure) break;
  }
  return total;
}

const matching = (wanted: Value) => (item: Result) => !(item instanceof Failure) && equalAsLeft(item, wanted) === true;
const indexOf = (list: List, value: Value): bigint => BigInt(list.toArray().findIndex(matching(value)));
const lastIndexOf = (list: List, value: Value): bigint => BigInt(list.toArray().findLastIndex(matching(value)));

function containsAll(list: List, wanted: List): Result {
  for (let i = 0; i < wanted.size; i++) {
    const item = wanted.at(i);
    const isFound = item instanceof Failure ? item : list.contains(item);
    if (isFound !== true) return isFound;
  }
  return true;
}

function areEquivalent(a: List, b: List): Result {
  const oneWay = containsAll(a, b);
  return oneWay === true ? containsAll(b, a) : oneWay;
}

function intersect(a: List, b: List): boolean {
  return b.size > 0 && a.toArray().some((item) => !(item instanceof Failure) && b.contains(item) === true);
}

function everyPair(times: number): Costs {
  return {
    estimate: (a, b) => ({ cost: 1 + a.max * b.max * times }),
    actual: (a, b) => 1 + sizeOf(a) * sizeOf(b) * times,
  };
}

const ZEROS: [Type, Value][] = [
  [INT, 0n],
  [UINT, new Uint(0n)],
  [DOUBLE, 0],
  [DURATION, new Duration(0n)],
];
const LIST = listOf(A);

export const lists: Overload[] = [
  ...ORDERED_TYPES.flatMap((type) => [
    method('isSorted', [listOf(type)], BOOL, isSorted, TRAVERSING),
    method('min', [listOf(type)], type, extreme('min'), TRAVERSING),
    method('max', [listOf(type)], type, extreme('max'), TRAVERSING),
  ]),
  ...ZEROS.map(([type, zero]) => method('sum', [listOf(type)], type, (list: List) => sum(list, zero), TRAVERSING)),
  method('indexOf', [LIST, A], INT, indexOf, TRAVERSING),
  method('lastIndexOf', [LIST, A], INT, lastIndexOf, TRAVERSING),
  func('sets.contains', [LIST, LIST], BOOL, containsAll, everyPair(1)),
  func('sets.equivalent', [LIST, LIST], BOOL, areEquivalent, everyPair(2)),
  func('sets.intersects', [LIST, LIST], BOOL, intersect, everyPair(1)),
];
