// The types of strings, numbers and booleans.
import type { Schema } from '../../../lib/validator/crd.js';
import { equalJson, type JsonValue } from '../../../lib/core/json.js';
import { valueLiteral } from '../identifiers.js';
import { code, primitive, type Shape, unionOf } from './shape.js';

/** Undefined for a schema that is not a scalar. */
export function scalarShape(schema: Schema): Shape | undefined {
  const types = scalarTypesOf(schema);
  if (!types) return undefined;
  const isOfType = (value: JsonValue): boolean => types.some((type) => type === typeOfValue(value));
  const values = allowedValues(schema)?.filter(isOfType);
  if (values?.length) return unionOf(values.map((value) => code(valueLiteral(value))));
  return unionOf([...types.map(primitive), ...(mayExceedNumber(schema) ? [code('bigint')] : [])]);
}

function scalarTypesOf(schema: Schema): ('string' | 'number' | 'boolean')[] | undefined {
  if (schema['x-kubernetes-int-or-string']) return ['number', 'string'];
  if (schema.type === 'integer' || schema.type === 'number') return ['number'];
  return schema.type === 'string' || schema.type === 'boolean' ? [schema.type] : undefined;
}

const typeOfValue = (value: JsonValue): string => (typeof value === 'bigint' ? 'number' : typeof value);

/** The client gives a `bigint` for an integer that a `number` would round. */
function mayExceedNumber({ type, format, minimum = -Infinity, maximum = Infinity }: Schema): boolean {
  const isBounded = minimum >= Number.MIN_SAFE_INTEGER && maximum <= Number.MAX_SAFE_INTEGER;
  return type === 'integer' && format === 'int64' && !isBounded;
}

/** The values that `enum` leaves, wherever it stands: a nullable enum has it under `anyOf`. Undefined for any value. */
function allowedValues(schema: Schema): JsonValue[] | undefined {
  const lists = [
    schema.enum?.length ? schema.enum : undefined,
    allowedByAny(schema.anyOf),
    allowedByAny(schema.oneOf),
    ...(schema.allOf ?? []).map(allowedValues),
  ].filter((list) => list !== undefined);
  const [first, ...others] = lists;
  return first?.filter((value) => others.every((list) => list.some((other) => equalJson(value, other))));
}

function allowedByAny(arms: Schema[] | undefined): JsonValue[] | undefined {
  const lists = arms?.map(allowedValues);
  return lists?.length && lists.every((list) => list !== undefined) ? lists.flat() : undefined;
}
