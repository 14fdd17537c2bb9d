// Values on their way to the API server, which must arrive as they are.
import { getOwn, isJsonObject, stringifyJson } from '../../core/json.js';

/** The text of a request or a reply. NaN would be written as null, which a merge patch reads as "remove this field". */
export function encodeJson(body: unknown): string {
  return stringifyJson(body, (key, value) => {
    if (typeof value === 'number') throw new RangeError(`The field "${key}" is ${value}, which JSON cannot hold.`);
    if (BigInt.asIntN(64, value) !== value) {
      throw new RangeError(`The field "${key}" is ${value}, which the server would round: it is beyond 64 bits.`);
    }
  });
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
