// The keywords that look at one value and not at what is inside it.
import type { Schema } from '../crd.js';
import { counted, described, shown } from '../../core/words.js';
import { fieldError, invalid, NO_PATH, notSupported, required } from '../field-error.js';
import { withArticle } from '../../core/words.js';
import type { FieldError } from '../field-error.js';
import { equalJson, type JsonObject, type JsonPath, type JsonValue } from '../../core/json.js';
import { compileRegex } from '../regex.js';
import { knownFormat } from '../formats/index.js';
import { isInt64, isNearlyWhole, limitsOutOfRange, numberProblems, rangeOf, truncated } from './numbers.js';
import { FIRST_VERSION, NEWEST_VERSION } from '../versions.js';

/** One walk over a value: where it is now, and what it has found. */
export interface Walk {
  readonly at: (string | number)[];
  readonly errors: FieldError[];
  /** The server's minor version. */
  readonly minor: number;
}

export type ValueCheck<T = JsonValue> = (value: T, walk: Walk) => void;

const isNumeric = (value: JsonValue): value is number | bigint =>
  typeof value === 'number' || typeof value === 'bigint';
const isInteger = (value: JsonValue): boolean => isNumeric(value) && (isInt64(value) || isNearlyWhole(Number(value)));

const TYPES = ['string', 'object', 'array', 'boolean', 'integer', 'number', 'integer or a string'];

function isOfType(value: JsonValue, type: string | undefined): boolean {
  if (typeof value === 'string') return type === 'string' || type === 'integer or a string';
  if (typeof value === 'object') return type === (Array.isArray(value) ? 'array' : 'object');
  if (typeof value === 'boolean') return type === 'boolean';
  if (type === 'number') return isNumeric(value);
  return (type === 'integer' || type === 'integer or a string') && isInteger(value);
}

function typeHint(type: string, value: JsonValue): string | undefined {
  if (value === null) return 'Give it a value, or leave it out.';
  if (type === 'string' && typeof value !== 'object') return 'Put it in quotes.';
  if (type === 'integer or a string' && typeof value === 'number') {
    return `A custom resource takes a fraction only as text: write "${value}", in quotes.`;
  }
  const looksRight = type === 'boolean' ? /^(?:true|false)$/ : /^-?\d+(?:\.\d+)?$/;
  const isQuoted = type !== 'array' && type !== 'object' && typeof value === 'string' && looksRight.test(value);
  return isQuoted ? 'Remove the quotes.' : undefined;
}

export function typeCheck(schema: Schema): ValueCheck | undefined {
  const type = schema['x-kubernetes-int-or-string'] ? 'integer or a string' : schema.type;
  const format = knownFormat(schema.format, NEWEST_VERSION);
  // Our own string compares faster than one that was read from a file.
  const known = TYPES.find((name) => name === type);
  const hasType = known !== undefined;
  if (!hasType && !format) return undefined;
  // Beside a string format, the server lets any string or list through in place of a type that is not numeric.
  const formatExcuses = !/^(?:integer|number)/.test(type ?? '');
  const nullable = schema.nullable === true || !hasType;
  return (value, { at, errors, minor }) => {
    if (value === null ? nullable : isOfType(value, known)) return;
    const hasFormat = format !== undefined && (format.since ?? 0) <= minor;
    if (!hasType && !hasFormat) return;
    if (hasFormat && formatExcuses && (typeof value === 'string' || Array.isArray(value))) return;
    const message = `must be ${withArticle(type ?? 'string')}, not ${described(value)}`;
    errors.push(fieldError('FieldValueTypeInvalid', at, message, typeHint(type ?? 'string', value)));
  };
}

/** The server converts a value to each entry's type first, so 1.5 matches 1, and 65 matches "A". */
function matchesEntry(value: JsonValue, entry: JsonValue): boolean {
  if (!isNumeric(value)) return value !== null && equalJson(value, entry);
  if (isNumeric(entry)) return isInt64(entry) && !isInt64(value) ? truncated(value) === entry : value === entry;
  if (typeof entry !== 'string' || !isInt64(value)) return false;
  const isCodePoint = value >= 0 && value <= 0x10ffff && (value < 0xd800 || value > 0xdfff);
  return entry === (isCodePoint ? String.fromCodePoint(Number(value)) : '\ufffd');
}

export function enumCheck({ enum: entries }: Schema): ValueCheck | undefined {
  if (!entries?.length) return undefined;
  const strings = new Set(entries.filter((entry) => typeof entry === 'string'));
  return (value, { at, errors }) => {
    if (typeof value === 'string' ? strings.has(value) : entries.some((entry) => matchesEntry(value, entry))) return;
    const error = notSupported(at, value, entries);
    if (value === null && entries.includes(null)) error.hint = 'The server refuses null beside enum, even if listed.';
    errors.push(error);
  };
}

function codePointCount(text: string): number {
  return text.length - (text.match(/[\ud800-\udbff][\udc00-\udfff]/g)?.length ?? 0);
}

function patternError(pattern: string, text: string, at: JsonPath): FieldError | undefined {
  const { regex, error } = compileRegex(pattern);
  if (!regex) return invalid(at, `cannot be checked, since the schema's pattern is broken: ${error}`);
  return regex.test(text) ? undefined : invalid(at, `${shown(text)} must match the pattern ${pattern}`);
}

export function stringCheck({ minLength = 0, maxLength, pattern, format }: Schema): ValueCheck<string> | undefined {
  const known = knownFormat(format, NEWEST_VERSION);
  if (!minLength && maxLength === undefined && !pattern && !known) return undefined;
  const firstError = (text: string, at: JsonPath): FieldError | undefined => {
    if (maxLength !== undefined && text.length > maxLength && codePointCount(text) > maxLength) {
      const message = `must have at most ${counted(maxLength, 'character')}, not ${codePointCount(text)}`;
      return fieldError('FieldValueTooLong', at, message);
    }
    if (text.length / 2 < minLength && codePointCount(text) < minLength) {
      return invalid(at, `must have at least ${counted(minLength, 'character')}, not ${codePointCount(text)}`);
    }
    return pattern ? patternError(pattern, text, at) : undefined;
  };
  // Many objects have the same text in a field, and a default always is.
  let lastPassed: string | undefined;
  return (text, { at, errors, minor }) => {
    const error = text === lastPassed ? undefined : firstError(text, at);
    if (error) errors.push(error);
    else lastPassed = text;
    if (!known || minor < (known.since ?? 0) || known.test(text)) return;
    const message = `${shown(text)} does not have the format ${format}`;
    errors.push(fieldError('FieldValueTypeInvalid', at, message, `Write it like ${shown(known.example)}.`));
  };
}

export function numberCheck(schema: Schema): ValueCheck<number | bigint> | undefined {
  const fits = rangeOf(schema);
  if ((schema.minimum ?? schema.maximum ?? schema.multipleOf ?? fits) === undefined) return undefined;
  const [badLimit] = limitsOutOfRange(schema);
  return (value, { at, errors, minor }) => {
    if (fits && minor >= FIRST_VERSION.numberFormats && (badLimit || !fits(value))) {
      const message = badLimit
        ? `can have no value, since its ${badLimit} ${schema[badLimit]} does not fit the format ${schema.format}`
        : `${value} does not fit the format ${schema.format}`;
      errors.push({ ...invalid(at, message), path: NO_PATH });
    }
    for (const { message, hint } of numberProblems(schema, value)) errors.push(invalid(at, message, hint));
  };
}

export function sizeCheck(noun: string, least = 0, most = Infinity): ValueCheck<number> | undefined {
  if (least === 0 && most === Infinity) return undefined;
  return (size, { at, errors }) => {
    if (size < least) errors.push(invalid(at, `must have at least ${counted(least, noun)}, not ${size}`));
    if (size <= most) return;
    errors.push(fieldError('FieldValueTooMany', at, `must have at most ${counted(most, noun)}, not ${size}`));
  };
}

export function requiredCheck({ required: names = [] }: Schema): ValueCheck<JsonObject> | undefined {
  if (names.length === 0) return undefined;
  return (object, { at, errors }) => {
    for (let i = 0; i < names.length; i++) {
      const name = names[i]!;
      if (!Object.hasOwn(object, name)) errors.push(required([...at, name], 'is required'));
    }
  };
}
