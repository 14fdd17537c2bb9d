// JSON Schema written inside a tag, such as the arms of `@oneOf`.
import { getOwn, isJsonObject, type JsonObject, type JsonValue } from '../../../../lib/core/json.js';
import type { SourceLocation } from '../../../model/diagnostic.js';
import { NOTES, type SourceSchema } from '../../../model/schema.js';
import { ArgumentError } from './arguments.js';

type Reader = (value: JsonValue, keyword: string, at: SourceLocation) => unknown;

const TYPES: unknown[] = ['object', 'array', 'string', 'integer', 'number', 'boolean', 'null'];

function must(expected: string, holds: (value: JsonValue) => boolean): Reader {
  return (value, keyword) => {
    if (!holds(value)) throw new ArgumentError(`needs ${expected} for "${keyword}"`);
    return value;
  };
}

function listOf(read: Reader): Reader {
  return (value, keyword, at) => (list(value, keyword, at) as JsonValue[]).map((item) => read(item, keyword, at));
}

function mapOf(read: Reader): Reader {
  return (value, keyword, at) => {
    const entries = Object.entries(object(value, keyword, at) as JsonObject);
    return Object.fromEntries(entries.map(([key, item]) => [key, read(item, keyword, at)]));
  };
}

const anything: Reader = (value) => value;
const text = must('a string', (value) => typeof value === 'string');
const flag = must('true or false', (value) => typeof value === 'boolean');
const number = must('a number', (value) => typeof value === 'number' || typeof value === 'bigint');
const count = must('a whole number', (value) => Number.isSafeInteger(value) && (value as number) >= 0);
const list = must('a list that is not empty', (value) => Array.isArray(value) && value.length > 0);
const object = must('an object', isJsonObject);

const schema: Reader = (value, keyword, at) => {
  if (typeof value === 'boolean') return value ? {} : { not: {} };
  const entries = Object.entries(object(value, keyword, at) as JsonObject);
  return {
    ...Object.fromEntries(entries.map(([key, item]) => [key, readKeyword(key, item, at)])),
    [NOTES]: { at },
  } satisfies SourceSchema;
};

const each = (keywords: string, read: Reader): Record<string, Reader> =>
  Object.fromEntries(keywords.split(' ').map((keyword) => [keyword, read]));

const READERS: Record<string, Reader> = {
  ...each('minimum maximum exclusiveMinimum exclusiveMaximum', number),
  ...each('minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains', count),
  ...each('pattern format title description', text),
  ...each('items contains propertyNames not if then else', schema),
  ...each('allOf anyOf oneOf prefixItems', listOf(schema)),
  ...each('properties patternProperties dependentSchemas', mapOf(schema)),
  multipleOf: must('a number above 0', (value) => typeof value === 'number' && value > 0),
  type: must('a JSON type', (value) => [value].flat().every((name) => TYPES.includes(name))),
  const: anything,
  enum: list,
  uniqueItems: flag,
  required: listOf(text),
  dependentRequired: mapOf(listOf(text)),
  externalDocs: mapOf(text),
  additionalProperties: (value, keyword, at) => (typeof value === 'boolean' ? value : schema(value, keyword, at)),
};

export function isKeyword(keyword: string): boolean {
  return Object.hasOwn(READERS, keyword);
}

/** Checks the value of a JSON Schema keyword, and gives each schema in it a position. */
export function readKeyword(keyword: string, value: JsonValue, at: SourceLocation): unknown {
  const read = getOwn(READERS, keyword);
  if (!read) throw new ArgumentError(`cannot hold the keyword "${keyword}"`);
  return read(value, keyword, at);
}
