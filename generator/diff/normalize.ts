// One spelling for each meaning, so that only real changes are left to compare.
import type { Schema } from '../../lib/validator/crd.js';
import { equalJson, isJsonObject, setOwn, type JsonValue } from '../../lib/core/json.js';
import { compareText, valueKey } from '../model/order.js';

export type Keyword = keyof Schema;

const PRESERVE = 'x-kubernetes-preserve-unknown-fields';
const INT_OR_STRING_ARMS = [{ type: 'integer' }, { type: 'string' }];
/** Values that say the same as leaving the keyword out. */
const IMPLIED: Partial<Record<Keyword, JsonValue>> = {
  minLength: 0,
  minItems: 0,
  minProperties: 0,
  'x-kubernetes-list-type': 'atomic',
  'x-kubernetes-map-type': 'granular',
};
/** Keywords for which `false`, an empty string or an empty list is a value like any other. */
const KEEPS_EMPTY = ['default', 'example', 'additionalProperties'];

export function pick(schema: Schema, keywords: readonly Keyword[]): Schema {
  return Object.fromEntries(keywords.filter((key) => schema[key] !== undefined).map((key) => [key, schema[key]]));
}

export function without(schema: Schema, keywords: readonly Keyword[]): Schema {
  return Object.fromEntries(Object.entries(schema).filter(([key]) => !keywords.includes(key as Keyword)));
}

function saysNothing(keyword: string, value: unknown): boolean {
  if (value === null || value === undefined) return true;
  if (KEEPS_EMPTY.includes(keyword)) return false;
  return value === false || value === '' || equalJson(value, []) || value === IMPLIED[keyword as Keyword];
}

export function normalized(given: Schema, isInFreeList = false): Schema {
  const schema: Schema = Object.fromEntries(Object.entries(given).filter((entry) => !saysNothing(...entry)));
  if (schema.minimum === undefined) delete schema.exclusiveMinimum;
  if (schema.maximum === undefined) delete schema.exclusiveMaximum;
  // A list that keeps unknown fields keeps those of its items.
  if (isInFreeList && (schema.type === 'object' || schema.type === 'array')) schema[PRESERVE] = true;
  if (schema['x-kubernetes-int-or-string']) dropIntOrStringArms(schema);

  if (schema.items) schema.items = normalized(schema.items, schema[PRESERVE]);
  if (isJsonObject(schema.additionalProperties)) schema.additionalProperties = normalized(schema.additionalProperties);
  if (schema.not) schema.not = normalized(schema.not);
  for (const union of ['allOf', 'anyOf', 'oneOf'] as const)
    schema[union] &&= schema[union].map((arm) => normalized(arm));
  const properties: Record<string, Schema> = {};
  for (const [name, field] of Object.entries(schema.properties ?? {}))
    setOwn(properties, name, normalized(field ?? {}));
  if (Object.keys(properties).length > 0) schema.properties = properties;
  else delete schema.properties;
  if (schema['x-kubernetes-embedded-resource']) addResourceFields(schema);
  return schema;
}

function dropIntOrStringArms(schema: Schema): void {
  if (equalJson(schema.anyOf, INT_OR_STRING_ARMS)) delete schema.anyOf;
  const others = schema.allOf?.filter((arm) => !equalJson(arm, { anyOf: INT_OR_STRING_ARMS }));
  if (others?.length) schema.allOf = others;
  else delete schema.allOf;
}

/** An embedded resource keeps these, and all of its metadata, whatever its schema says. */
function addResourceFields(schema: Schema): void {
  const metadata: Schema = { type: 'object', ...schema.properties?.metadata, [PRESERVE]: true };
  schema.properties = { apiVersion: { type: 'string' }, kind: { type: 'string' }, ...schema.properties, metadata };
  schema.required = [...new Set([...(schema.required ?? []), 'apiVersion', 'kind'])];
}

function schemaKey(schema: Schema): string {
  const keywords = (Object.keys(schema) as Keyword[]).sort(compareText);
  return `{${keywords.map((keyword) => `${keyword}:${canonical(schema, keyword)}`).join()}}`;
}

/** Text that is the same for two nodes whose `keyword` differs only in order. */
export function canonical(schema: Schema, keyword: Keyword): string {
  if (schema[keyword] === undefined) return '';
  switch (keyword) {
    case 'enum':
    case 'required':
    case 'x-kubernetes-list-map-keys':
      return [...new Set(schema[keyword]!.map(valueKey))].sort(compareText).join();
    case 'allOf':
    case 'anyOf':
    case 'oneOf':
      return schema[keyword]!.map(schemaKey).sort(compareText).join();
    case 'not':
    case 'items':
      return schemaKey(schema[keyword]!);
    case 'properties':
      return valueKey(
        Object.fromEntries(Object.entries(schema.properties!).map(([name, field]) => [name, schemaKey(field)])),
      );
    default:
      return valueKey(schema[keyword]);
  }
}

export function differs(old: Schema, next: Schema, ...keywords: Keyword[]): boolean {
  return keywords.some(
    (keyword) => old[keyword] !== next[keyword] && canonical(old, keyword) !== canonical(next, keyword),
  );
}
