// Indexes, membership and size.
import { A, B, BOOL, BYTES, INT, listOf, mapOf, optionalOf, STRING } from '../types.js';
import { type BuiltMap, List, Mapping } from '../values/collections.js';
import { Failure, NO_OVERLOAD, type Result, sizeOf, type Value } from '../values/values.js';
import { type Costs, func, operator, operatorMethod, type Overload, planned, unitCost } from './overload.js';

function isIn(value: Value, container: Value): Result {
  if (container instanceof List) return container.contains(value);
  if (!(container instanceof Mapping)) return NO_OVERLOAD;
  const found = container.find(value);
  return found instanceof Failure ? found : found !== undefined;
}

/** Making a bigint takes longer than all else that `size` does. */
const SMALL_INTEGERS = Array.from({ length: 64 }, (_, number) => BigInt(number));

export const countAsInt = (count: number): bigint => SMALL_INTEGERS[count] ?? BigInt(count);

function size(value: Value): Result {
  const isSized = typeof value === 'string' || value instanceof List || value instanceof Mapping;
  if (isSized || value instanceof Uint8Array) return countAsInt(sizeOf(value));
  return new Failure(`${NO_OVERLOAD.message}: size`);
}

function insert(map: BuiltMap, key: Value, value: Result): Result {
  if (map.find(key) !== undefined) return new Failure(`insert failed: key ${String(key)} already exists`);
  map.set(key, value);
  return map;
}

function insertAll(map: BuiltMap, entries: Mapping): Result {
  for (const key of entries.keys()) {
    const inserted = insert(map, key, entries.find(key) as Result);
    if (inserted instanceof Failure) return inserted;
  }
  return map;
}

const SEARCHING_LIST: Costs = {
  estimate: (_value, list) => ({ cost: list.max }),
  actual: (_value, list) => sizeOf(list),
  whenAmbiguous: unitCost,
};

const [LIST, MAP] = [listOf(A), mapOf(A, B)];

export const containers: Overload[] = [
  operator('_[_]', [LIST, INT], A, planned, { indexStep: '@items' }),
  operator('_[_]', [MAP, A], B, planned, { indexStep: '@values' }),
  operator('_[_]', [optionalOf(LIST), INT], optionalOf(A), planned),
  operator('_[_]', [optionalOf(MAP), A], optionalOf(B), planned),
  ...[LIST, optionalOf(LIST)].map((list) => operator('_[?_]', [list, INT], optionalOf(A), planned)),
  ...[MAP, optionalOf(MAP)].map((map) => operator('_[?_]', [map, A], optionalOf(B), planned)),
  operator('@in', [A, LIST], BOOL, isIn, SEARCHING_LIST),
  operator('@in', [A, MAP], BOOL, isIn),
  ...[BYTES, LIST, MAP, STRING].flatMap((type) => [
    operator('size', [type], INT, size),
    operatorMethod('size', [type], INT, size),
  ]),
  func('cel.@mapInsert', [MAP, A, B], MAP, insert),
  func('cel.@mapInsert', [MAP, MAP], MAP, insertAll),
];
