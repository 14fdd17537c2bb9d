// The built-in types, read from their schemas as values reach them.
import { getOwn, isJsonObject, type JsonObject, type JsonPath, type JsonValue } from '../../core/json.js';
import { SCHEMAS } from '../../k8s/schemas.js';

/** What is used here of a node of `lib/k8s/schemas.ts`. */
export interface TypeSchema {
  ref?: string;
  wellKnown?: 'Quantity' | 'IntOrString';
  type?: string;
  format?: string;
  enum?: string[];
  default?: JsonValue;
  required?: string[];
  items?: TypeSchema;
  properties?: Record<string, TypeSchema>;
  additionalProperties?: TypeSchema;
  'x-kubernetes-list-type'?: 'atomic' | 'set' | 'map';
  'x-kubernetes-list-map-keys'?: string[];
  'x-kubernetes-map-type'?: string;
}

export type StructSchema = TypeSchema & { properties: Record<string, TypeSchema> };

const parsed = new Map<string, StructSchema>();

/** The schema of a type such as `core/v1/Container`. */
export function schemaOfType(type: string): StructSchema {
  let schema = parsed.get(type);
  if (!schema) {
    const slash = type.lastIndexOf('/');
    schema = JSON.parse(SCHEMAS[type.slice(0, slash)]![type.slice(slash + 1)]!) as StructSchema;
    parsed.set(type, schema);
  }
  return schema;
}

export const resolved = (schema: TypeSchema): TypeSchema => (schema.ref ? schemaOfType(schema.ref) : schema);

/** Returns false to leave out what is inside the object. */
export type Visitor = (object: JsonObject, type: string, path: JsonPath) => boolean | void;

/** Visits a decoded object and every typed object in it, parents first, so that a visitor may add or drop children. */
export function visitObjects(object: JsonObject, type: string, visit: Visitor, path: JsonPath = []): void {
  if (visit(object, type, path) === false) return;
  const { properties } = schemaOfType(type);
  for (const [field, value] of Object.entries(object)) {
    const { ref, items } = getOwn(properties, field) ?? {};
    if (ref && isJsonObject(value)) visitObjects(value, ref, visit, [...path, field]);
    if (!items?.ref || !Array.isArray(value)) continue;
    for (const [i, item] of value.entries()) visitObjects(item as JsonObject, items.ref, visit, [...path, field, i]);
  }
}
