// A valid value that shows a reader what a schema offers: the smallest one, with as much added as stays valid.
import type { Schema } from '../../lib/validator/crd.js';
import { getOwn, isJsonObject, setOwn, type JsonObject, type JsonValue } from '../../lib/core/json.js';
import { NOTES, type LoweredSchema } from '../model/schema.js';
import { isValid } from './judge.js';
import { firstKey, isUsable, repair, smallestValue } from './make.js';
import { listedValues } from './scalars.js';
import { isComposite, relatesParts, requiredOf } from './schema-parts.js';
import { stockValue } from './stock.js';

/** Optional fields are shown down to the depth at which there would be more fields than this. */
const MAX_FIELDS_SHOWN = 40;
const TRIES_FOR_EXAMPLES = 200;

/** The schema of a list's items or a map's values. */
function memberOf({ items, additionalProperties }: Schema): Schema | undefined {
  return items ?? (typeof additionalProperties === 'object' ? additionalProperties : undefined);
}

function fieldsBelow(schema: Schema): Schema[] {
  const member = memberOf(schema);
  return member ? fieldsBelow(member) : Object.values(schema.properties ?? {});
}

/** A built-in type shows little, however many fields it has. */
function shownBelow(schema: Schema): Schema[] {
  return stockValue(memberOf(schema) ?? schema) ? [] : fieldsBelow(schema);
}

/** How many levels of fields fit. */
export function depthToShow(schema: Schema): number {
  let [depth, count] = [0, 0];
  for (let level = fieldsBelow(schema); level.length > 0; level = level.flatMap(shownBelow)) {
    count += level.length;
    if (count > MAX_FIELDS_SHOWN) break;
    depth++;
  }
  return depth;
}

const examples = new WeakMap<Schema, boolean>();

function hasExample(schema: Schema): boolean {
  if (schema.example !== undefined) return true;
  if (!isComposite(schema)) return false;
  let found = examples.get(schema);
  if (found === undefined) {
    const member = memberOf(schema);
    found = member ? hasExample(member) : Object.values(schema.properties ?? {}).some(hasExample);
    examples.set(schema, found);
  }
  return found;
}

function isDeprecated(schema: LoweredSchema): boolean {
  return schema[NOTES]?.deprecated === true || /(^|\n)\s*deprecated\b/i.test(schema.description ?? '');
}

/** `{}`, `[{}]` and the like, which tell a reader nothing. */
function isEmpty(value: JsonValue): boolean {
  return typeof value === 'object' && value !== null && Object.values(value).every(isEmpty);
}

/** `depth` is how many levels of optional fields to show. Those with an example or a default are shown anyway. */
export function showcase(schema: Schema, name: string, depth: number): JsonValue | undefined {
  if (isUsable(schema, schema.example)) return schema.example;
  if (!isComposite(schema) || listedValues(schema)) return smallestValue(schema, name);
  if (isUsable(schema, schema.default) && !isEmpty(schema.default) && !hasExample(schema)) return schema.default;
  const smallest = smallestValue(schema, name);
  const member = memberOf(schema);
  if (smallest === undefined) return undefined;
  if (!member && !isJsonObject(smallest)) return smallest;
  if (!member) {
    const stocked = withStock(schema, smallest as JsonObject);
    return stocked ? withFields(schema, stocked, 0, true) : withFields(schema, smallest as JsonObject, depth);
  }

  for (const shown of [showcase(member, name, depth), smallestValue(member, name)]) {
    if (shown === undefined) continue;
    const alike = Array.isArray(smallest) && smallest.length > 1 ? smallest.map(() => shown) : undefined;
    if (alike && fits(schema, alike)) return alike;
    const fuller = Array.isArray(smallest)
      ? [shown, ...smallest.slice(1)]
      : { ...(smallest as JsonObject), [Object.keys(smallest!)[0] ?? firstKey(schema, '')]: shown };
    if (fits(schema, fuller)) return fuller;
  }
  return smallest;
}

/** Whether a value whose parts are valid is valid too. */
function fits(schema: Schema, value: JsonValue): boolean {
  const mayRefuse =
    relatesParts(schema) || (schema.maxItems ?? schema.maxProperties) !== undefined || (schema.minItems ?? 0) > 1;
  return !mayRefuse || isValid(schema, value);
}

function withStock(schema: Schema, smallest: JsonObject): JsonObject | undefined {
  const stock = stockValue(schema);
  const value = stock && { ...smallest, ...stock };
  return isUsable(schema, value) ? value : undefined;
}

/** Of a type that `isStocked`, only the examples are added. */
function withFields(schema: Schema, smallest: JsonObject, depth: number, isStocked = false): JsonObject {
  const required = requiredOf(schema);
  const additions: JsonObject = {};
  for (const [key, field] of Object.entries(schema.properties ?? {})) {
    if (isStocked && !hasExample(field)) continue;
    const isWanted = hasExample(field) || ((depth > 0 || field.default !== undefined) && !isDeprecated(field));
    if (!isWanted && !required.includes(key) && !Object.hasOwn(smallest, key)) continue;
    const value = showcase(field, key, depth - 1);
    if (value !== undefined && !(isEmpty(value) && fieldsBelow(field).length > 0)) setOwn(additions, key, value);
  }
  return inSchemaOrder(schema, extended(schema, smallest, additions));
}

/** `valid` with those of `additions` that leave it valid. */
export function extended(schema: Schema, valid: JsonObject, additions: JsonObject): JsonObject {
  const whole = { ...valid, ...additions };
  if (fits(schema, whole)) return whole;
  // What has an example goes in first, so that it wins over the fields that it excludes.
  const examples = Object.fromEntries(
    Object.entries(additions).filter(([key]) => hasExample(getOwn(schema.properties, key) ?? {})),
  );
  const keepsExamples = (value: JsonValue): boolean =>
    Object.keys(examples).every((key) => getOwn(value as JsonObject, key) === examples[key]);
  let object =
    (repair(schema, { ...valid, ...examples }, keepsExamples, TRIES_FOR_EXAMPLES) as JsonObject | undefined) ?? valid;
  for (const [key, value] of Object.entries(additions)) {
    const fuller = { ...object, [key]: value };
    if (getOwn(object, key) !== value && isValid(schema, fuller)) object = fuller;
  }
  return object;
}

export function inSchemaOrder(schema: Schema, object: JsonObject): JsonObject {
  const declared = Object.keys(schema.properties ?? {}).filter((key) => Object.hasOwn(object, key));
  return { ...Object.fromEntries(declared.map((key) => [key, null])), ...object };
}
