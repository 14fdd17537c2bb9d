/**
 * A value as the API server holds it. A whole `number` counts as an integer, as it does once kubectl has
 * encoded it. A `bigint` stands only for an int64 that a `number` cannot hold exactly.
 */
export type JsonValue = null | boolean | number | bigint | string | JsonValue[] | JsonObject;

export interface JsonObject {
  [key: string]: JsonValue;
}

/** Keys and indexes from a document's root to one of its values. */
export type JsonPath = readonly (string | number)[];

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Reads a user's key without finding `constructor` and its kin on the prototype. */
export function getOwn<T>(object: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return object !== undefined && Object.hasOwn(object, key) ? object[key] : undefined;
}

/** For `for…in`, which reads values faster than a list of keys does. V8 makes only this spelling free there. */
export function isOwn(object: object, key: string): boolean {
  return Object.prototype.hasOwnProperty.call(object, key);
}

/** Writes a user's key, `__proto__` included. */
export function setOwn<T>(object: Record<string, T>, key: string, value: T): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** An integer as the server decodes it: exact within int64, a float beyond. */
export function decodedInteger(value: bigint): number | bigint {
  const asNumber = Number(value);
  return Number.isSafeInteger(asNumber) || BigInt.asIntN(64, value) !== value ? asNumber : value;
}

export function cloneJson<T>(value: T): T {
  if (Array.isArray(value)) return value.map(cloneJson) as T;
  if (!isJsonObject(value)) return value;
  const copy: JsonObject = {};
  for (const key of Object.keys(value)) if (value[key] !== undefined) setOwn(copy, key, cloneJson(value[key]));
  return copy as T;
}

export function hasNull(value: JsonValue): boolean {
  if (typeof value !== 'object' || value === null) return value === null;
  if (Array.isArray(value)) return value.some(hasNull);
  for (const key in value) if (hasNull(value[key]!)) return true;
  return false;
}

/** Deep equality that ignores the order of keys. `onStep` is called for each pair that is not identical. */
export function equalJson(a: unknown, b: unknown, onStep?: () => void): boolean {
  if (a === b) return true;
  onStep?.();
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, i) => equalJson(item, b[i], onStep));
  if (!isJsonObject(a) || !isJsonObject(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => equalJson(a[key], getOwn(b, key), onStep));
}

/** Whether two objects are equal outside some of their own keys. */
export function equalExcept(ignored: ReadonlySet<string>, a: object, b: object, onStep?: () => void): boolean {
  const isEqualAt = (key: string): boolean =>
    equalJson(getOwn(a as JsonObject, key), getOwn(b as JsonObject, key), onStep);
  return (
    Object.keys(a).every((key) => ignored.has(key) || isEqualAt(key)) &&
    Object.keys(b).every((key) => ignored.has(key) || Object.hasOwn(a, key) || isEqualAt(key))
  );
}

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
  const marker = crypto.randomUUID();
  const marked = text.replace(STRING_OR_NUMBER, (token) => (LONG_INTEGER.test(token) ? `"${marker}${token}"` : token));
  if (marked.length === text.length) return rounded;
  return JSON.parse(marked, (_key, value: unknown) =>
    typeof value === 'string' && value.startsWith(marker) ? decodedInteger(BigInt(value.slice(marker.length))) : value,
  );
}

/** Compact JSON text, with bigints written exactly. `check` may refuse a bigint, or a NaN or Infinity, which becomes null. */
export function stringifyJson(value: unknown, check?: (key: string, value: number | bigint) => void): string {
  try {
    const text = JSON.stringify(value) ?? 'null';
    if (!check || !text.includes('null')) return text;
  } catch {
    // A bigint, most likely. Anything else is thrown again below.
  }
  const marker = crypto.randomUUID();
  const text = JSON.stringify(value, (key, item: unknown) => {
    if (typeof item === 'bigint' || (typeof item === 'number' && !Number.isFinite(item))) check?.(key, item);
    return typeof item === 'bigint' ? `${marker}${item}${marker}` : item;
  });
  return text.replaceAll(`"${marker}`, '').replaceAll(`${marker}"`, '');
}
