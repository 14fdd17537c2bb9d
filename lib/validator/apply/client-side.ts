// What plain `kubectl apply` makes of a manifest before the server sees it.
import { Buffer } from 'node:buffer';
import { isJsonObject, stringifyJson, type JsonObject, type JsonValue } from '../../core/json.js';
import { fieldError, required, type FieldError } from '../field-error.js';
import { MAX_ANNOTATION_BYTES } from '../metadata.js';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export const objectAt = (value: JsonValue | undefined): JsonObject => (isJsonObject(value) ? value : {});

/** Go writes `<`, `>`, `&` and the two Unicode line breaks as escapes of six bytes. */
export function encodedSize(value: unknown): number {
  return Buffer.byteLength(stringifyJson(value).replace(/[<>&\u2028\u2029]/g, '\\u0000'));
}

/** A null in a list stays. */
export function withoutNulls(value: JsonValue): JsonValue {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isJsonObject(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null && item !== undefined);
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutNulls(item)]));
}

export function checkNamed({ metadata }: JsonObject): FieldError[] {
  const { name, generateName } = objectAt(metadata);
  // Without either, every kind of write is refused.
  if (name || !generateName) return [];
  return [required(['metadata', 'name'], 'is required, since an apply cannot use generateName')];
}

/** kubectl keeps a copy of the manifest in an annotation, which counts towards the limit on all of them. */
function checkCopyFits(given: JsonObject, metadata: JsonObject, annotations: JsonObject): FieldError[] {
  const copy = encodedSize({ ...given, metadata: { ...metadata, annotations } }) + '\n'.length;
  const texts = Object.entries(annotations).flatMap((entry) => entry.filter((part) => typeof part === 'string'));
  const size = LAST_APPLIED.length + copy + Buffer.byteLength(texts.join(''));
  if (size <= MAX_ANNOTATION_BYTES) return [];
  const message = `must have at most ${MAX_ANNOTATION_BYTES} bytes in all, and kubectl apply's copy of the object makes them ${size}`;
  return [fieldError('FieldValueTooLong', ['metadata', 'annotations'], message, 'Use kubectl apply --server-side.')];
}

export interface Sent {
  object: JsonObject;
  errors: FieldError[];
  /** kubectl sends nothing when nothing has changed, so no rule can refuse it. */
  isSkipped?: boolean;
}

/** The manifest as kubectl reads it, less its copy in an annotation. */
export function readByKubectl(given: JsonObject, isNamespaced: boolean): Sent {
  const { namespace, ...metadata } = objectAt(given.metadata);
  if (isNamespaced) metadata.namespace = namespace || 'default';
  const { [LAST_APPLIED]: _, ...annotations } = objectAt(metadata.annotations);
  for (const key of Object.keys(annotations)) annotations[key] ??= '';
  const errors = [...checkNamed(given), ...checkCopyFits(given, metadata, annotations)];
  const hasAnnotations = isJsonObject(metadata.annotations);
  const object = hasAnnotations ? { ...given, metadata: { ...objectAt(given.metadata), annotations } } : given;
  return { object, errors };
}
