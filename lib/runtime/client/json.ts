// JSON with exact 64-bit integers. Ordinary bodies cost one search on top of the native functions.
import { randomUUID } from 'node:crypto';
import { decodedInteger, getOwn, isJsonObject } from '../../core/json.js';

/** 2^53 has sixteen digits. Written out and not as a repeat, so that the search can skip ahead. */
const SIXTEEN_DIGITS = new RegExp('\\d'.repeat(16));
/** Rules out long fractions, which are common. */
const MAYBE_LARGE_INTEGER = /(?:^|[:,[\s])-?\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const LONG_INTEGER = /^-?[1-9]\d{15,18}$/;

/** Like `JSON.parse`, but an int64 that a number cannot hold exactly becomes a bigint. */
export function parseJson(text: string): unknown {
  const rounded: unknown = JSON.parse(text);
  if (!SIXTEEN_DIGITS.test(text) || !MAYBE_LARGE_INTEGER.test(text)) return rounded;

  // Large integers pass through the native parser as strings, behind a prefix that no data can predict.
  const marker = randomUUID();
  const marked = text.replace(STRING_OR_NUMBER, (token) => (LONG_INTEGER.test(token) ? `"${marker}${token}"` : token));
  if (marked.length === text.length) return rounded;
  return JSON.parse(marked, (_key, value: unknown) =>
    typeof value === 'string' && value.startsWith(marker) ? decodedInteger(BigInt(value.slice(marker.length))) : value,
  );
}

/** Like `JSON.stringify`, but it writes bigints exactly, and refuses a number that would not arrive as it is. */
export function encodeJson(value: unknown): string {
  try {
    const text = JSON.stringify(value);
    // NaN and Infinity are written as null, which a merge patch reads as "remove this field".
    if (!text.includes('null')) return text;
  } catch {
    // A bigint, most likely. Anything else is thrown again below.
  }
  return encodeCarefully(value);
}

/** Whether writing `value` would leave `stored` as it is. A large number is read back as a bigint of its digits. */
export function isStoredAs(value: unknown, stored: unknown): boolean {
  if (value === stored) return true;
  if (typeof value === 'bigint' || typeof stored === 'bigint') {
    return (typeof value === 'number' || typeof stored === 'number') && String(value) === String(stored);
  }
  if (Array.isArray(value)) {
    return (
      Array.isArray(stored) && value.length === stored.length && value.every((item, i) => isStoredAs(item, stored[i]))
    );
  }
  if (!isJsonObject(value) || !isJsonObject(stored)) return false;
  return (
    Object.keys(value).every((key) => isStoredAs(value[key], getOwn(stored, key))) &&
    Object.keys(stored).every((key) => Object.hasOwn(value, key))
  );
}

function encodeCarefully(root: unknown): string {
  const marker = randomUUID();
  const text = JSON.stringify(root, (key, value: unknown) => {
    if (typeof value === 'number' && !Number.isFinite(value)) {
      throw new RangeError(`The field "${key}" is ${value}, which JSON cannot hold.`);
    }
    if (typeof value !== 'bigint') return value;
    if (BigInt.asIntN(64, value) !== value) {
      throw new RangeError(`The field "${key}" is ${value}, which the server would round: it is beyond 64 bits.`);
    }
    return `${marker}${value}${marker}`;
  });
  return text.replaceAll(`"${marker}`, '').replaceAll(`${marker}"`, '');
}
