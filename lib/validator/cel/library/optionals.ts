import { A, BOOL, listOf, optionalOf } from '../types.js';
import { ArrayList, BuiltMap, type List } from '../values/collections.js';
import { Duration, Failure, numberIn, Optional, type Result, Timestamp, type Value } from '../values/values.js';
import { FIRST_VERSION } from '../../versions.js';
import { func, method, type Overload, planned, since } from './overload.js';
import { FIRST_SECOND, NANOSECONDS_PER_SECOND } from './timestamp-text.js';

/** A resource's own lists and maps never count as zero, even when they are empty. */
function isZero(value: Value): boolean {
  if (value instanceof ArrayList || value instanceof BuiltMap) return value.size === 0;
  if (value instanceof Uint8Array) return value.length === 0;
  if (value instanceof Duration) return value.nanoseconds === 0n;
  if (value instanceof Timestamp) return value.nanoseconds === FIRST_SECOND * NANOSECONDS_PER_SECOND;
  return value === null || value === '' || value === false || Number(numberIn(value)) === 0;
}

function itemAt(list: List, index: number): Result {
  if (list.size === 0) return Optional.NONE;
  const item = list.at(index);
  return item instanceof Failure ? item : new Optional(item);
}

function unwrap(list: List): Result {
  const items = list.toArray();
  if (!items.every((item) => item instanceof Optional)) return new Failure('value is not optional');
  return new ArrayList(items.map((item) => item.value).filter((value) => value !== undefined));
}

const OPTIONAL = optionalOf(A);

export const optionals: Overload[] = [
  func('optional.of', [A], OPTIONAL, (value: Value) => new Optional(value)),
  func('optional.ofNonZeroValue', [A], OPTIONAL, (value: Value) => new Optional(isZero(value) ? undefined : value)),
  func('optional.none', [], OPTIONAL, () => Optional.NONE),
  method('hasValue', [OPTIONAL], BOOL, ({ value }: Optional) => value !== undefined),
  method('value', [OPTIONAL], A, ({ value }: Optional) => {
    return value === undefined ? new Failure('optional.none() dereference') : value;
  }),
  method('or', [OPTIONAL, OPTIONAL], OPTIONAL, planned),
  method('orValue', [OPTIONAL, A], A, planned),
  ...since(FIRST_VERSION.listOptionals, [
    method('first', [listOf(A)], OPTIONAL, (list: List) => itemAt(list, 0)),
    method('last', [listOf(A)], OPTIONAL, (list: List) => itemAt(list, list.size - 1)),
    func('optional.unwrap', [listOf(OPTIONAL)], listOf(A), unwrap),
    method('unwrapOpt', [listOf(OPTIONAL)], listOf(A), unwrap),
  ]),
];
