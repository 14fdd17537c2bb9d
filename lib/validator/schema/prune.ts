import { unknownField, type FieldError } from '../field-error.js';
import { cloneJson, isOwn, setOwn, type JsonObject, type JsonValue } from '../../core/json.js';
import { RESOURCE_FIELDS, type SchemaNode } from './node.js';

export interface Pruned {
  /** A copy that shares nothing with the input. */
  value: JsonValue;
  unknown: FieldError[];
}

class Pruner {
  readonly unknown: FieldError[] = [];
  private readonly at: (string | number)[] = [];

  /** `isFree` says that a list above keeps unknown fields, which holds for its items too. */
  copy(node: SchemaNode | undefined, value: JsonValue, isFree: boolean, isResource: boolean): JsonValue {
    if (typeof value !== 'object' || value === null) return value ?? null;
    const keepsUnknown = isFree || node?.preservesUnknown === true;
    if (Array.isArray(value)) {
      const items: JsonValue[] = [];
      for (let i = 0; i < value.length; i++) items.push(this.copyChild(node?.items, value[i]!, i, keepsUnknown));
      return items;
    }

    const copy: JsonObject = {};
    for (const key in value) {
      const item = value[key];
      if (item === undefined || !isOwn(value, key)) continue;
      const child = node?.field(key);
      if (item === null && child && !child.nullable && child.default === undefined) continue;
      if (isResource && RESOURCE_FIELDS.has(key)) copy[key] = cloneJson(item);
      else if (child || node?.isMap) setOwn(copy, key, this.copyChild(child, item, key, false));
      else if (keepsUnknown) setOwn(copy, key, cloneJson(item));
      else this.refuse(node, key, value, isResource);
    }
    return copy;
  }

  private copyChild(node: SchemaNode | undefined, value: JsonValue, step: string | number, isFree: boolean): JsonValue {
    if (typeof value !== 'object') return value ?? null;
    this.at.push(step);
    const copy = this.copy(node, value, isFree, node?.isEmbedded === true);
    this.at.pop();
    return copy;
  }

  private refuse(node: SchemaNode | undefined, key: string, siblings: JsonObject, isResource: boolean): void {
    const known = [...(node?.properties.keys() ?? []), ...(isResource ? RESOURCE_FIELDS : [])];
    const unused = known.filter((name) => !Object.hasOwn(siblings, name));
    this.unknown.push(unknownField([...this.at, key], unused));
  }
}

/** Drops the fields that the schema does not declare, and the nulls that it neither allows nor has a default for. */
export function prune(node: SchemaNode, value: JsonValue, isResource = node.isEmbedded): Pruned {
  const pruner = new Pruner();
  return { value: pruner.copy(node, value, false, isResource), unknown: pruner.unknown };
}
