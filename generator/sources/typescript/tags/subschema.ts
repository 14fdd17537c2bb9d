// JSON Schema written inside a tag, such as the arms of `@oneOf`.
import type { JsonValue } from '../../../../lib/core/json.js';
import { shapeCheck } from '../../../files/shape.js';
import type { SourceLocation } from '../../../model/diagnostic.js';
import { LIST_OF_SCHEMAS, MAP_OF_SCHEMAS, NOTES, ONE_SCHEMA } from '../../../model/schema.js';
import { ArgumentError } from './arguments.js';

// Each description ends the sentence "The tag needs ...".
const text = { description: 'a string', type: 'string' };
const count = { description: 'a whole number', type: 'integer', minimum: 0, maximum: Number.MAX_SAFE_INTEGER };
const schema = { description: 'an object', type: ['object', 'boolean'] };
const type = { description: 'a JSON type', enum: 'object array string integer number boolean null'.split(' ') };
const listOf = (items: object): object => ({
  description: 'a list that is not empty',
  type: 'array',
  minItems: 1,
  items,
});
const mapOf = (values: object): object => ({ description: 'an object', type: 'object', additionalProperties: values });
const each = (keywords: string[], shape: object): object =>
  Object.fromEntries(keywords.map((keyword) => [keyword, shape]));

const BOUNDS = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'];
const COUNTS = ['Length', 'Items', 'Properties', 'Contains'].flatMap((what) => [`min${what}`, `max${what}`]);

const SHAPES = {
  ...each(BOUNDS, { description: 'a number', type: 'number' }),
  ...each(COUNTS, count),
  ...each(['pattern', 'format', 'title', 'description'], text),
  ...each(ONE_SCHEMA, schema),
  ...each(LIST_OF_SCHEMAS, listOf(schema)),
  ...each(MAP_OF_SCHEMAS, mapOf(schema)),
  multipleOf: { description: 'a number above 0', type: 'number', exclusiveMinimum: 0 },
  type: { if: { type: 'array' }, then: { items: type }, else: type },
  const: {},
  enum: listOf({}),
  uniqueItems: { description: 'true or false', type: 'boolean' },
  required: listOf(text),
  dependentRequired: mapOf(listOf(text)),
  externalDocs: mapOf(text),
};

const check = shapeCheck({ properties: SHAPES });

export function isKeyword(keyword: string): boolean {
  return Object.hasOwn(SHAPES, keyword);
}

/** Checks the value of a JSON Schema keyword, and gives each schema in it a position. */
export function readKeyword(keyword: string, value: JsonValue, at: SourceLocation): unknown {
  if (!isKeyword(keyword)) throw new ArgumentError(`cannot hold the keyword "${keyword}"`);
  const [misfit] = check({ [keyword]: typeof value === 'bigint' && BOUNDS.includes(keyword) ? Number(value) : value });
  if (misfit) throw new ArgumentError(`needs ${misfit.schema.description} for "${keyword}"`);

  const read = (inner: JsonValue): unknown => {
    if (typeof inner === 'boolean') return keyword === 'additionalProperties' ? inner : inner ? {} : { not: {} };
    return { ...mapValues(inner, (item, key) => readKeyword(key, item, at)), [NOTES]: { at } };
  };
  if (LIST_OF_SCHEMAS.includes(keyword)) return (value as JsonValue[]).map(read);
  if (MAP_OF_SCHEMAS.includes(keyword)) return mapValues(value, read);
  return ONE_SCHEMA.includes(keyword) ? read(value) : value;
}

function mapValues(object: JsonValue, change: (value: JsonValue, key: string) => unknown): object {
  return Object.fromEntries(Object.entries(object!).map(([key, value]) => [key, change(value as JsonValue, key)]));
}
