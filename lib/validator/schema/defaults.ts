import { cloneJson, setOwn, type JsonValue } from '../../core/json.js';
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
  for (const [name, child] of node.defaulted) {
    if (!Object.hasOwn(value, name)) setOwn(value, name, cloneJson(child.default!));
  }
  for (const key of Object.keys(value)) {
    const item = value[key]!;
    if (typeof item !== 'object') continue;
    const filled = fillDefaults(node.field(key), item);
    if (filled !== item) setOwn(value, key, filled);
  }
  return value;
}
