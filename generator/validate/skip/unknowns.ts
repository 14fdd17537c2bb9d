// Documents with parts that cannot be judged: variables, encrypted values and skipped fields.
import { cloneJson, isJsonObject, type JsonPath, type JsonValue } from '../../../lib/core/json.js';
import { valueAt } from '../../../lib/core/path.js';
import { shown } from '../../../lib/core/words.js';
import type { Document } from '../../files/documents.js';
import type { Finding } from '../findings.js';

/** What Flux, envsubst and Argo CD's Vault plugin replace. `$${NAME}` is Flux's way to keep one. */
export const VARIABLE = /(?<!\$)\$\{[A-Za-z_][^}\n]*\}|<path:[^#>\n]+#[^>\n]+>/;
export const ENCRYPTED = /^ENC\[\w+,data:/;

const startsWith = (path: JsonPath, start: JsonPath): boolean => start.every((step, i) => path[i] === step);

/** The placeholders that an error is about. Text of several lines is a script, whose variables are its own. */
export function placeholdersBehind({ cause, message }: Finding, root: JsonValue, placeholder: RegExp): JsonPath[] {
  if (!cause) return [];
  const { segments, type } = cause;
  const isOne = (text: unknown): boolean => typeof text === 'string' && placeholder.test(text) && !text.includes('\n');
  if (isOne(segments.at(-1))) return [segments];
  if (type === 'UnknownField') return [];
  const value = valueAt(root, segments);
  // The server has moved a Secret's stringData into its data by the time it looks.
  if (value === undefined && segments[0] === 'data') {
    const texts = Object.values(valueAt(root, ['stringData']) ?? {});
    return texts.some((text) => typeof text === 'string' && placeholder.test(text)) ? [segments] : [];
  }
  const isAboutKey = typeof value === 'string' && message.includes(`: ${shown(segments.at(-1))} `);
  if (isAboutKey) return [];
  const isOfType = type === 'Malformed' || type === 'FieldValueTypeInvalid';
  // Words around a variable stay a string, whatever it holds.
  if (isOfType && typeof value === 'string' && /\s/.test(value.replace(/\$\{.*?\}/g, ''))) return [];
  if (typeof value !== 'object' || value === null) return isOne(value) ? [segments] : [];

  // A rule on an object or a list reads its members, and the values that its message quotes.
  const within = (parent: object, at: JsonPath): JsonPath[] =>
    Object.entries(parent).flatMap(([key, child]: [string, JsonValue]) => {
      const place = [...at, Array.isArray(parent) ? Number(key) : key];
      const isRead = (text: unknown): boolean => isOne(text) && (at === segments || message.includes(text as string));
      if (isRead(key) || isRead(child)) return [place];
      return typeof child === 'object' && child !== null ? within(child, place) : [];
    });
  return isOfType ? [] : within(value, segments);
}

/** Whether an error might go away with another value at one of `unknowns`. */
export function restsOn({ cause }: Finding, root: JsonValue, unknowns: readonly JsonPath[]): boolean {
  if (!cause) return false;
  const { segments, type } = cause;
  if (unknowns.some((unknown) => startsWith(segments, unknown))) return true;
  if (type === 'UnknownField' || type === 'Malformed' || type === 'FieldValueTypeInvalid') return false;
  // Whether a field is needed, and its default, often depend on the fields beside it.
  // Whether it is allowed may also depend on one further up, such as a Service's type.
  const reach = type === 'FieldValueForbidden' ? Infinity : valueAt(root, segments) === undefined ? 1 : 0;
  const isBeside = (unknown: JsonPath): boolean =>
    startsWith(segments, unknown.slice(0, -1)) &&
    segments.length - unknown.length < (unknown.length > 1 ? reach : Math.min(reach, 1));
  return unknowns.some((unknown) => startsWith(unknown, segments) || isBeside(unknown));
}

/** The document without some fields. Items of lists stay, so that the others keep their places. */
export function without(document: Document, places: readonly JsonPath[]): Document {
  if (places.length === 0) return document;
  const value = cloneJson(document.value);
  for (const place of places) {
    const parent = valueAt(value, place.slice(0, -1));
    if (isJsonObject(parent)) delete parent[place.at(-1)!];
  }
  return { ...document, value };
}
