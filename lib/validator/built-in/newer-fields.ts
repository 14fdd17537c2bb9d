// Fields that a server may have gained since the schemas were made.
import { cloneJson, isJsonObject, setOwn, type JsonObject } from '../../core/json.js';
import { valueAt } from '../../core/path.js';
import type { FieldError } from '../field-error.js';
import { DEFAULT_VERSION } from '../versions.js';
import { decodeObject } from './decode.js';

/** A near miss of a known field is a typo, and neither an object's top level nor its metadata gains fields. */
function mayBeNewer({ type, hint, segments }: FieldError): boolean {
  const isFixed = segments.length === 1 ? segments[0] !== 'status' : segments.at(-2) === 'metadata';
  return type === 'UnknownField' && hint === undefined && !isFixed;
}

/** `given` without the unknown fields that this server may know, and a warning for each. */
export function setAsideNewer(
  given: JsonObject,
  type: string,
  minor: number,
): { known: JsonObject; newer: FieldError[] } {
  const found = minor > DEFAULT_VERSION ? decodeObject(given, type, true).errors.filter(mayBeNewer) : [];
  const known = found.length > 0 ? cloneJson(given) : given;
  for (const { segments } of found) delete (valueAt(known, segments.slice(0, -1)) as JsonObject)[segments.at(-1)!];
  const message = `is not checked: Kubernetes 1.${DEFAULT_VERSION} has no such field, and 1.${minor} may`;
  return { known, newer: found.map((error) => ({ ...error, message })) };
}

/** Puts them back, so that policies see them. */
export function restoreNewer(stored: JsonObject, given: JsonObject, newer: readonly FieldError[]): void {
  for (const { segments } of newer) {
    const parent = valueAt(stored, segments.slice(0, -1));
    if (isJsonObject(parent)) setOwn(parent, String(segments.at(-1)), cloneJson(valueAt(given, segments) ?? null));
  }
}
