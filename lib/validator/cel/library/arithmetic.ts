import { Buffer } from 'node:buffer';
import { A, BOOL, BYTES, DOUBLE, DURATION, INT, listOf, STRING, TIMESTAMP, type Type, UINT } from '../types.js';
import { eitherEntries, scanCost, sumOf } from './size.js';
import { List } from '../values/collections.js';
import { allowSize } from '../values/meter.js';
import { Duration, Failure, NO_OVERLOAD, type Result, sizeOf, Timestamp, Uint, type Value } from '../values/values.js';
import { type Costs, operator, type Overload, planned, unitCost } from './overload.js';
import { checkedTimestamp } from './timestamp-text.js';

const INT_MIN = -(2n ** 63n);
const INT_MAX = 2n ** 63n - 1n;
export const INT_OVERFLOW = new Failure('integer overflow');
export const UINT_OVERFLOW = new Failure('unsigned integer overflow');

export const checkedInt = (value: bigint): bigint | Failure =>
  value >= INT_MIN && value <= INT_MAX ? value : INT_OVERFLOW;
export const checkedUint = (value: bigint): Result =>
  BigInt.asUintN(64, value) === value ? new Uint(value) : UINT_OVERFLOW;
const checkedDuration = (nanoseconds: bigint): Result =>
  checkedInt(nanoseconds) instanceof Failure ? INT_OVERFLOW : new Duration(nanoseconds);

type Binary = (a: Value, b: Value) => Result;

function numeric(
  onIntegers: (a: bigint, b: bigint) => bigint | Failure,
  onDoubles?: (a: number, b: number) => number,
  otherwise?: Binary,
): Binary {
  return (a, b) => {
    if (typeof a === 'bigint' && typeof b === 'bigint') {
      const result = onIntegers(a, b);
      return typeof result === 'bigint' ? checkedInt(result) : result;
    }
    if (typeof a === 'number' && typeof b === 'number' && onDoubles) return onDoubles(a, b);
    if (!(a instanceof Uint && b instanceof Uint)) return otherwise ? otherwise(a, b) : NO_OVERLOAD;
    const result = onIntegers(a.value, b.value);
    return typeof result === 'bigint' ? checkedUint(result) : result;
  };
}

function addOthers(a: Value, b: Value): Result {
  if (typeof a === 'string' && typeof b === 'string') {
    allowSize(a.length + b.length);
    return a + b;
  }
  if (a instanceof List && b instanceof List) return a.concat(b);
  if (a instanceof Uint8Array && b instanceof Uint8Array) {
    allowSize(a.length + b.length);
    return Buffer.concat([a, b]);
  }
  if (a instanceof Duration && b instanceof Duration) return checkedDuration(a.nanoseconds + b.nanoseconds);
  if (a instanceof Duration && b instanceof Timestamp) return addOthers(b, a);
  if (!(a instanceof Timestamp && b instanceof Duration)) return NO_OVERLOAD;
  return checkedTimestamp(a.nanoseconds + b.nanoseconds, a.offsetMinutes);
}

function subtractTimes(a: Value, b: Value): Result {
  if (a instanceof Timestamp && b instanceof Duration) {
    return checkedTimestamp(a.nanoseconds - b.nanoseconds, a.offsetMinutes);
  }
  const areAlike =
    (a instanceof Timestamp && b instanceof Timestamp) || (a instanceof Duration && b instanceof Duration);
  return areAlike ? checkedDuration(a.nanoseconds - b.nanoseconds) : NO_OVERLOAD;
}

const plus = <T extends bigint | number>(a: T, b: T): T => ((a as number) + (b as number)) as T;
const minus = <T extends bigint | number>(a: T, b: T): T => (a - b) as T;
const times = <T extends bigint | number>(a: T, b: T): T => (a * b) as T;

function quotient(a: bigint, b: bigint): bigint | Failure {
  return b === 0n ? new Failure('division by zero') : a / b;
}

function remainder(a: bigint, b: bigint): bigint | Failure {
  if (b === 0n) return new Failure('modulus by zero');
  return a === INT_MIN && b === -1n ? INT_OVERFLOW : a % b;
}

function negate(value: Value): Result {
  if (typeof value === 'bigint') return checkedInt(-value);
  if (typeof value === 'number') return -value;
  return value instanceof Duration ? checkedDuration(-value.nanoseconds) : NO_OVERLOAD;
}

export const add = numeric(plus, plus, addOthers);
const subtract = numeric(minus, minus, subtractTimes);

const JOINING_TEXT: Costs = {
  estimate: (a, b) => ({ cost: scanCost(sumOf(a, b).max), size: sumOf(a, b) }),
  actual: (a, b) => scanCost(sizeOf(a) + sizeOf(b)),
  whenAmbiguous: unitCost,
};
const JOINING_LISTS: Costs = {
  estimate: (a, b) => ({ cost: 1, size: sumOf(a, b), entries: eitherEntries(a.entries, b.entries) }),
};

const NUMBERS = [DOUBLE, INT, UINT];

function onTwoOf(types: Type[], name: string, invoke: Binary, costs?: Costs): Overload[] {
  return types.map((type) => operator(name, [type, type], type, invoke, costs));
}

export const arithmetic: Overload[] = [
  ...onTwoOf([BYTES, STRING], '_+_', add, JOINING_TEXT),
  ...onTwoOf([...NUMBERS, DURATION], '_+_', add),
  ...onTwoOf([listOf(A)], '_+_', add, JOINING_LISTS),
  operator('_+_', [DURATION, TIMESTAMP], TIMESTAMP, add),
  operator('_+_', [TIMESTAMP, DURATION], TIMESTAMP, add),
  ...onTwoOf([...NUMBERS, DURATION], '_-_', subtract),
  operator('_-_', [TIMESTAMP, DURATION], TIMESTAMP, subtract),
  operator('_-_', [TIMESTAMP, TIMESTAMP], DURATION, subtract),
  ...onTwoOf(NUMBERS, '_*_', numeric(times, times)),
  ...onTwoOf(
    NUMBERS,
    '_/_',
    numeric(quotient, (a, b) => a / b),
  ),
  ...onTwoOf([INT, UINT], '_%_', numeric(remainder)),
  ...[DOUBLE, INT].map((type) => operator('-_', [type], type, negate)),

  operator('!_', [BOOL], BOOL, planned),
  operator('_?_:_', [BOOL, A, A], A, planned),
  operator('@not_strictly_false', [BOOL], BOOL, planned),
];
