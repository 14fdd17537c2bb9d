// Small questions about one schema node.
import type { Schema, SchemaType, ValidationRule } from '../../lib/validator/crd.js';
import { getOwn } from '../../lib/core/json.js';

/** A node and the `allOf` arms that hold wherever it does. */
export function conjuncts(schema: Schema): Schema[] {
  return schema.allOf ? [schema, ...schema.allOf.flatMap(conjuncts)] : [schema];
}

export function armsOf({ allOf = [], anyOf = [], oneOf = [], not }: Schema): Schema[] {
  return [...allOf, ...anyOf, ...oneOf, ...(not ? [not] : [])];
}

export function rulesOf(schema: Schema): ValidationRule[] {
  return schema['x-kubernetes-validations'] ?? [];
}

/** Whether a value can be refused although each of its parts is fine. */
export function relatesParts(schema: Schema): boolean {
  return rulesOf(schema).length > 0 || armsOf(schema).length > 0 || schema.enum !== undefined;
}

export function requiredOf(schema: Schema): readonly string[] {
  const { required = [], allOf } = schema;
  return allOf ? required.concat(allOf.flatMap(requiredOf)) : required;
}

/** Any value at all, kept as it is. */
export const FREE_FORM: Schema = { 'x-kubernetes-preserve-unknown-fields': true, nullable: true };
/** A value of `additionalProperties: true`, of which only the scalars are kept. */
const UNDESCRIBED: Schema = { nullable: true };

/** The schema of an object's undeclared keys, if it keeps them. */
export function valuesOf(schema: Schema): Schema | undefined {
  const { additionalProperties, type = 'object' } = schema;
  if (type !== 'object' || additionalProperties === false || schema['x-kubernetes-int-or-string']) return undefined;
  if (additionalProperties !== undefined) return additionalProperties === true ? UNDESCRIBED : additionalProperties;
  return schema['x-kubernetes-preserve-unknown-fields'] ? FREE_FORM : undefined;
}

export function childOf(schema: Schema, step: string | number): Schema | undefined {
  return typeof step === 'number' ? schema.items : (getOwn(schema.properties, step) ?? valuesOf(schema));
}

export function typesOf(schema: Schema): SchemaType[] {
  if (schema['x-kubernetes-int-or-string']) return ['integer', 'string'];
  return schema.type ? [schema.type] : ['object', 'string', 'integer', 'number', 'boolean', 'array'];
}

export function isComposite({ type }: Schema): boolean {
  return type === 'object' || type === 'array';
}

export function leastCount(schema: Schema): number {
  const keyword = schema.type === 'array' ? 'minItems' : 'minProperties';
  return Math.max(...conjuncts(schema).map((part) => Number(part[keyword] ?? 0)));
}

/** Remembers a result for each node and field name. */
export function perField<T>(make: (schema: Schema, name: string) => T): (schema: Schema, name: string) => T {
  const results = new WeakMap<Schema, Map<string, T>>();
  return (schema, name) => {
    let byName = results.get(schema);
    if (!byName) results.set(schema, (byName = new Map<string, T>()));
    if (!byName.has(name)) {
      // The search for a value may ask for that same value, and is told that there is none.
      byName.set(name, undefined as T);
      byName.set(name, make(schema, name));
    }
    return byName.get(name)!;
  };
}
