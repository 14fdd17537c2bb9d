import { Buffer, isUtf8 } from 'node:buffer';
import { A, BOOL, BYTES, DOUBLE, DURATION, DYN, INT, STRING, TIMESTAMP, typeOf, UINT } from '../types.js';
import { capped, scanCost } from './size.js';
import { Duration, Failure, Timestamp, typeNameOf, TypeValue, Uint } from '../values/values.js';
import type { Result, Value } from '../values/values.js';
import { checkedInt, checkedUint, INT_OVERFLOW, UINT_OVERFLOW } from './arithmetic.js';
import { formatDouble, formatPlain, parseDouble } from './number-text.js';
import { type Costs, func, operator, type Overload, scanOfFirst, unitCost } from './overload.js';
import { formatTimestamp, NANOSECONDS_PER_SECOND, unixSeconds } from './timestamp-text.js';

const BOOLEAN_WORDS = new Map([
  ...['1', 't', 'T', 'true', 'True', 'TRUE'].map((word) => [word, true] as const),
  ...['0', 'f', 'F', 'false', 'False', 'FALSE'].map((word) => [word, false] as const),
]);

export const notConvertible = (to: string): Failure => new Failure(`type conversion error from 'string' to '${to}'`);

function parseInteger(text: string, syntax: RegExp, check: (value: bigint) => Result, name: string): Result {
  const value = syntax.test(text) && Math.abs(Number(text)) < 2 ** 65 ? check(BigInt(text)) : INT_OVERFLOW;
  return value instanceof Failure ? notConvertible(name) : value;
}

function formatDuration({ nanoseconds }: Duration): string {
  const seconds = Number(nanoseconds / NANOSECONDS_PER_SECOND) + Number(nanoseconds % NANOSECONDS_PER_SECOND) / 1e9;
  return `${formatPlain(seconds)}s`;
}

/** `string()` of CEL's own types. Undefined for the others. */
export function toText(value: Value): string | Failure | undefined {
  if (typeof value === 'number') return formatDouble(value);
  if (typeof value !== 'object') return String(value);
  if (value instanceof Uint) return String(value.value);
  if (value instanceof Timestamp) return formatTimestamp(value);
  if (value instanceof Duration) return formatDuration(value);
  if (!(value instanceof Uint8Array)) return undefined;
  return isUtf8(value)
    ? Buffer.from(value).toString()
    : new Failure('invalid UTF-8 in bytes, cannot convert to string');
}

const ENCODING: Costs = {
  estimate: ({ min, max }) => ({ cost: scanCost(max), size: { min, max: capped(max * 4) } }),
  actual: scanOfFirst,
  whenAmbiguous: unitCost,
};
const DECODING: Costs = {
  ...ENCODING,
  estimate: ({ min, max }) => ({ cost: scanCost(max), size: { min: Math.floor(min / 4), max } }),
};

const unchanged = (value: Value): Value => value;
const asText = (value: Value): Result => toText(value)!;

export const conversions: Overload[] = [
  ...[BOOL, BYTES, DOUBLE, INT, UINT, STRING].map((type) => func(type.name, [type], type, unchanged)),
  operator('dyn', [A], DYN, unchanged),
  operator('type', [A], typeOf(A), (value: Value) => new TypeValue(typeNameOf(value))),

  func('bool', [STRING], BOOL, (text: string) => BOOLEAN_WORDS.get(text) ?? notConvertible('bool')),
  func('bytes', [STRING], BYTES, (text: string) => Buffer.from(text), ENCODING),

  func('double', [INT], DOUBLE, (value: bigint) => Number(value)),
  func('double', [UINT], DOUBLE, ({ value }: Uint) => Number(value)),
  func('double', [STRING], DOUBLE, (text: string) => parseDouble(text) ?? notConvertible('double')),

  func('int', [UINT], INT, ({ value }: Uint) => checkedInt(value)),
  func('int', [DOUBLE], INT, (value: number) => (Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : INT_OVERFLOW)),
  func('int', [STRING], INT, (text: string) => parseInteger(text, /^[+-]?\d+$/, checkedInt, 'int')),
  func('int', [DURATION], INT, ({ nanoseconds }: Duration) => nanoseconds),
  func('int', [TIMESTAMP], INT, ({ nanoseconds }: Timestamp) => unixSeconds(nanoseconds)),

  func('uint', [INT], UINT, checkedUint),
  func('uint', [DOUBLE], UINT, (value: number) => {
    return value >= 0 && value < 2 ** 64 ? new Uint(BigInt(Math.trunc(value))) : UINT_OVERFLOW;
  }),
  func('uint', [STRING], UINT, (text: string) => parseInteger(text, /^\d+$/, checkedUint, 'uint')),

  ...[BOOL, DOUBLE, DURATION, INT, TIMESTAMP, UINT].map((type) => func('string', [type], STRING, asText)),
  func('string', [BYTES], STRING, asText, DECODING),
];
