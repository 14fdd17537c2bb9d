import { fieldError, type FieldError } from './field-error.js';
import { stringifyJson } from '../core/json.js';

/** Our own limit, which keeps every later walk within the stack. Real documents stay under 50. */
export const MAX_NESTING = 500;
/** The server's limit on a request's body. */
export const MAX_REQUEST_BYTES = 3 * 1024 * 1024;

/** The most bytes that JSON spends on one UTF-16 unit, and on a number with its comma. */
const MAX_BYTES_PER_UNIT = 6;
const MAX_BYTES_PER_VALUE = 26;

interface Size {
  values: number;
  /** Of keys and text. */
  units: number;
}

/** Adds what is inside `value` to `size`, and gives false where it is too deep. */
function measure(value: object, depth: number, size: Size): boolean {
  if (size.values > MAX_REQUEST_BYTES) return true;
  if (depth > MAX_NESTING) return false;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) if (!measureChild(value[i], depth, size)) return false;
    return true;
  }
  for (const key in value) {
    size.units += key.length;
    if (!measureChild((value as Record<string, unknown>)[key], depth, size)) return false;
  }
  return true;
}

function measureChild(child: unknown, depth: number, size: Size): boolean {
  size.values++;
  if (typeof child === 'string') size.units += child.length;
  return typeof child !== 'object' || child === null || measure(child, depth + 1, size);
}

/** Refuses a document that is too deep or too large. It ends quickly on cycles and on shared subtrees too. */
export function checkLimits(document: unknown): FieldError | undefined {
  const size = { values: 0, units: 0 };
  if (!measureChild(document, 0, size)) {
    return fieldError('Malformed', [], `the document is nested deeper than the limit of ${MAX_NESTING} levels`);
  }
  const { values, units } = size;
  const mayBeTooLarge = values * MAX_BYTES_PER_VALUE + units * MAX_BYTES_PER_UNIT > MAX_REQUEST_BYTES;
  const isTooLarge =
    values + units > MAX_REQUEST_BYTES ||
    (mayBeTooLarge && Buffer.byteLength(stringifyJson(document)) > MAX_REQUEST_BYTES);
  if (!isTooLarge) return undefined;
  return fieldError('Malformed', [], `the document is over the server's limit of ${MAX_REQUEST_BYTES} bytes of JSON`);
}
