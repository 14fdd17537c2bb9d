// The schemas of tuples, maps and cut recursion.
import { equalJson } from '../../../../lib/core/json.js';
import { childSchemas } from '../../../../lib/core/walk.js';
import type { SourceLocation } from '../../../model/diagnostic.js';
import { NOTES, type SourceSchema } from '../../../model/schema.js';
import { WELL_KNOWN } from '../../../model/well-known.js';
import { alternativesOf, coreOf } from '../types/structure.js';
import { FALSE, NULL, NUMBER, STRING, TRUE, UNDEFINED, type Type } from '../types/type.js';

const sizes = new WeakMap<SourceSchema, number>();

/** The number of values that a built-in schema describes. */
export function sizeOf(schema: SourceSchema): number {
  let size = sizes.get(schema);
  if (size === undefined) {
    size = childSchemas(schema).reduce((sum, child) => sum + sizeOf(child), 1);
    sizes.set(schema, size);
  }
  return size;
}

export function isCondition(schema: SourceSchema): boolean {
  const builtIn = schema[NOTES]?.builtIn;
  const isBuiltIn = builtIn?.module === 'meta/v1' && builtIn.name === 'Condition';
  return !schema.nullable && (isBuiltIn || schema.properties === WELL_KNOWN.Condition.properties);
}

export function isScalar(type: Type): boolean {
  return alternativesOf(type).every((member) => ['primitive', 'literal', 'template'].includes(coreOf(member).kind));
}

/** Whether a union is the usual recursive definition of every JSON value, which needs no depth. */
export function isAnyJson(type: Type): boolean {
  const self = coreOf(type);
  if (self.kind !== 'union') return false;
  const members = alternativesOf(type).map(coreOf);
  const isSelf = (inner: Type): boolean => coreOf(inner) === self;
  return (
    [NULL, STRING, NUMBER, TRUE, FALSE].every((scalar) => members.includes(scalar)) &&
    members.some((core) => core.kind === 'array' && isSelf(core.element)) &&
    members.some((core) => core.kind === 'object' && core.indexes.some(({ value }) => isSelf(value.type())))
  );
}

/** A tuple of one type is a list with bounds. */
export function listOf(head: SourceSchema[], minItems: number, tail: SourceSchema | undefined): SourceSchema {
  const items = tail ?? head[0] ?? {};
  const bounds = { ...(minItems > 0 && { minItems }), ...(!tail && { maxItems: head.length }) };
  if (head.every((element) => equalJson(element, items))) return { type: 'array', items, ...bounds };
  return { type: 'array', prefixItems: head, ...(tail && { items: tail }), ...bounds };
}

/** What the type of a map's keys says about their text, if anything. */
function keyChecksOf(key: SourceSchema): SourceSchema {
  if (key.type === 'integer') return { pattern: '^-?[0-9]+$' };
  if (key.type === 'number') return { pattern: String.raw`^-?[0-9]+(\.[0-9]+)?$` };
  const { type: _type, description: _description, example: _example, default: _default, ...checks } = key;
  return checks;
}

export function withKeys(object: SourceSchema, indexes: { key: SourceSchema; value: SourceSchema }[]): SourceSchema {
  if (indexes.length === 0) return object;
  const map = { ...object, additionalProperties: indexes[0]!.value };
  const checks = indexes.map(({ key }) => keyChecksOf(key));
  if (checks.some((each) => Object.keys(each).length === 0)) return map;
  const declared = Object.keys(object.properties ?? {});
  if (declared.length > 0) checks.push({ enum: declared });
  return { ...map, propertyNames: checks.length === 1 ? checks[0] : { anyOf: checks } };
}

/** Stands for a recursive type below its `@maxDepth`, and keeps whatever is there. */
export function recursionCutOf(type: Type, typeName: string | undefined, at: SourceLocation): SourceSchema {
  const members = alternativesOf(type).map(coreOf);
  const kinds = members.filter((core) => core !== NULL && core !== UNDEFINED).map(({ kind }) => kind);
  const cut: SourceSchema = {
    [NOTES]: { at, typeName, recursionCut: true },
    ...(members.includes(NULL) && { nullable: true }),
  };
  if (kinds.every((kind) => kind === 'array')) return { ...cut, type: 'array', items: {} };
  if (kinds.every((kind) => kind === 'object')) cut.type = 'object';
  return { ...cut, 'x-kubernetes-preserve-unknown-fields': true };
}
