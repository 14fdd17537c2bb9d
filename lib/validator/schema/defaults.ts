import { cloneJson, setOwn, type JsonObject, type JsonValue } from '../../core/json.js';
import type { SchemaNode } from './node.js';

/** Fills in defaults for absent fields and for nulls that are not allowed. It changes `value`, and returns it. */
export function fillDefaults(node: SchemaNode | undefined, given: JsonValue): JsonValue {
  if (!node?.hasDefaults) return given;
  const value = given === null && !node.nullable ? cloneJson(node.default ?? null) : given;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) value[i] = fillDefaults(node.items, value[i]!);
    return value;
  }
  for (const key in value) {
    const item = value[key]!;
    if (typeof item !== 'object') continue;
    const filled = fillDefaults(node.field(key), item);
    if (filled !== item) setOwn(value, key, filled);
  }
  return addMissing(node, value);
}

/** Gives `object` the fields that it lacks and that have a default. Those that it has stay as they are. */
export function addMissing({ defaulted }: SchemaNode, object: JsonObject): JsonObject {
  for (let i = 0; i < defaulted.length; i++) {
    const { name, node } = defaulted[i]!;
    if (!Object.hasOwn(object, name)) setOwn(object, name, fillDefaults(node, cloneJson(node.default!)));
  }
  return object;
}
