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
  return Object.keys({ ...a, ...b }).every((key) => ignored.has(key) || isEqualAt(key));
}

/** Compact JSON text, with bigints written exactly. */
export function stringifyJson(value: unknown): string {
  try {
    return JSON.stringify(value) ?? 'null';
  } catch {
    return stringifyWithBigints(value);
  }
}

function stringifyWithBigints(value: unknown): string {
  if (typeof value === 'bigint') return value.toString();
  if (Array.isArray(value)) return `[${value.map(stringifyWithBigints).join(',')}]`;
  if (!isJsonObject(value)) return JSON.stringify(value) ?? 'null';
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return `{${entries.map(([key, item]) => `${JSON.stringify(key)}:${stringifyWithBigints(item)}`).join(',')}}`;
}
