import type { JsonPath } from '../core/json.js';
import { pathText } from '../core/path.js';
import { didYouMeanValue } from '../core/suggest.js';
import { shown } from '../core/words.js';

/** The server's reason for a cause. The last two are refusals to decode the request, which have none. */
export type FieldErrorType =
  | 'FieldValueRequired'
  | 'FieldValueInvalid'
  | 'FieldValueTypeInvalid'
  | 'FieldValueNotSupported'
  | 'FieldValueForbidden'
  | 'FieldValueDuplicate'
  | 'FieldValueTooLong'
  | 'FieldValueTooMany'
  | 'UnknownField'
  | 'Malformed';

/** One reason for which the server refuses an object: where it is, what is wrong, and often how to mend it. */
export interface FieldError {
  /** The field as the server spells it, which is `<nil>` where it names none. */
  path: string;
  /** The way to the value in the given document. Its last steps are absent there if the value is. */
  segments: JsonPath;
  type: FieldErrorType;
  /** The cause, without the path. */
  message: string;
  /** The fix. */
  hint?: string;
}

export const NO_PATH = '<nil>';

/** The path as the server spells it. */
export function dottedPath(segments: JsonPath): string {
  return pathText(segments) || NO_PATH;
}

export function fieldError(type: FieldErrorType, segments: JsonPath, message: string, hint?: string): FieldError {
  return { path: dottedPath(segments), segments: [...segments], type, message, ...(hint !== undefined && { hint }) };
}

const errorOf =
  (type: FieldErrorType) =>
  (segments: JsonPath, message: string, hint?: string): FieldError =>
    fieldError(type, segments, message, hint);

export const required = errorOf('FieldValueRequired');
export const invalid = errorOf('FieldValueInvalid');
export const forbidden = errorOf('FieldValueForbidden');

const MAX_SHOWN_CHOICES = 20;

export function notSupported(segments: JsonPath, value: unknown, choices: readonly unknown[]): FieldError {
  const listed = choices.slice(0, MAX_SHOWN_CHOICES).map(shown);
  if (choices.length > listed.length) listed.push(`${choices.length - listed.length} more`);
  const words = choices.filter((choice) => typeof choice === 'string');
  const message = `must be one of ${listed.join(', ')}, not ${shown(value)}`;
  return fieldError('FieldValueNotSupported', segments, message, didYouMeanValue(value, words));
}

export function unknownField(segments: JsonPath, known: Iterable<string>): FieldError {
  const name = segments.at(-1);
  return fieldError('UnknownField', segments, `unknown field ${shown(name)}`, didYouMeanValue(name, known));
}
