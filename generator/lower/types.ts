// Which kinds of value a schema admits. Null is kept apart: the server runs no checks on it but `enum`.
import type { SchemaType } from '../../lib/validator/crd.js';
import type { JsonValue } from '../../lib/core/json.js';
import type { SourceSchema } from '../model/schema.js';

/** A set of the flags below. */
export type Types = number;

export const OBJECT = 1;
export const ARRAY = 2;
export const STRING = 4;
export const INTEGER = 8;
export const FRACTION = 16;
export const BOOLEAN = 32;
export const NUMBER = INTEGER | FRACTION;
export const ANY = OBJECT | ARRAY | STRING | NUMBER | BOOLEAN;

export const TYPE_FLAGS: Record<SchemaType | 'null', Types> = {
  object: OBJECT,
  array: ARRAY,
  string: STRING,
  number: NUMBER,
  integer: INTEGER,
  boolean: BOOLEAN,
  null: 0,
};

export const NEVER: SourceSchema = { not: {} };

export function isNever(schema: SourceSchema): boolean {
  return schema.not !== undefined && Object.keys(schema.not).length === 0;
}

export function typeNames(types: Types): SchemaType[] {
  const numeric: SchemaType = types & FRACTION ? 'number' : 'integer';
  const names: SchemaType[] = ['object', 'array', numeric, 'string', 'boolean'];
  return names.filter((name) => types & TYPE_FLAGS[name]);
}

export function typeOfValue(value: JsonValue): Types {
  if (value === null) return 0;
  if (typeof value === 'string') return STRING;
  if (typeof value === 'boolean') return BOOLEAN;
  if (typeof value === 'object') return Array.isArray(value) ? ARRAY : OBJECT;
  return typeof value === 'bigint' || Number.isInteger(value) ? INTEGER : FRACTION;
}

/** What `type` and the int-or-string flag say. */
export function statedTypes({ type, 'x-kubernetes-int-or-string': intOrString }: SourceSchema): Types {
  if (type === undefined) return intOrString ? INTEGER | STRING : ANY;
  return typeof type === 'string' ? TYPE_FLAGS[type] : type.reduce((types, name) => types | TYPE_FLAGS[name], 0);
}

/** The types to store for a flattened schema: one that lists fields or items is taken to mean an object or a list. */
export function storedTypes(flat: SourceSchema): Types {
  const stated = statedTypes(flat);
  const isFixed = flat['x-kubernetes-int-or-string'] || flat['x-kubernetes-preserve-unknown-fields'];
  if (isFixed || typeNames(stated).length === 1) return stated;
  if (flat.enum) {
    const listed = flat.enum.reduce<Types>((types, value) => types | typeOfValue(value), 0);
    return stated & (listed & FRACTION ? listed | INTEGER : listed);
  }
  if (flat.type !== undefined) return stated;
  const hasFields = flat.properties ?? flat.additionalProperties ?? flat.patternProperties ?? flat.propertyNames;
  const hasItems = flat.items ?? flat.prefixItems;
  return (hasFields === undefined ? 0 : OBJECT) | (hasItems === undefined ? 0 : ARRAY) || ANY;
}

/** Remembers the answers, since a node may be reached along very many paths. */
function remembered(question: (schema: SourceSchema) => boolean): (schema: SourceSchema) => boolean {
  const answers = new WeakMap<SourceSchema, boolean>();
  return (schema) => {
    if (!(schema.allOf ?? schema.anyOf ?? schema.oneOf ?? schema.not ?? schema.if)) return question(schema);
    if (!answers.has(schema)) answers.set(schema, question(schema));
    return answers.get(schema)!;
  };
}

function typeHasNull({ type }: SourceSchema): boolean {
  return Array.isArray(type) ? type.includes('null') : type === 'null';
}

export const acceptsNull: (schema: SourceSchema) => boolean = remembered((schema) => {
  if (schema.nullable) return true;
  if (schema.type === undefined ? schema['x-kubernetes-int-or-string'] : !typeHasNull(schema)) return false;
  const branch = schema.if && (acceptsNull(schema.if) ? schema.then : schema.else);
  return (
    (schema.const === undefined || schema.const === null) &&
    (schema.enum?.includes(null) ?? true) &&
    (schema.allOf?.every(acceptsNull) ?? true) &&
    (schema.anyOf?.some(acceptsNull) ?? true) &&
    (schema.oneOf === undefined || schema.oneOf.filter(acceptsNull).length === 1) &&
    (schema.not === undefined || !acceptsNull(schema.not)) &&
    (branch === undefined || acceptsNull(branch))
  );
});

const mentionsNull: (schema: SourceSchema) => boolean = remembered(
  (schema) =>
    schema.nullable === true ||
    schema.const === null ||
    typeHasNull(schema) ||
    schema.enum?.includes(null) === true ||
    [schema.allOf, schema.anyOf, schema.oneOf].some((members) => members?.some(mentionsNull)),
);

/** Whether to store null: where the source asks for it, and for a value of which it says no type at all. */
export function isNullable(source: SourceSchema, flat: SourceSchema): boolean {
  if (!acceptsNull(source)) return false;
  return mentionsNull(source) || (storedTypes(flat) === ANY && !flat['x-kubernetes-preserve-unknown-fields']);
}
