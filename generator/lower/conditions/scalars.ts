// Conditions that look at no part of a value: enums, numbers, strings and sizes.
import type { JsonValue } from '../../../lib/core/json.js';
import { equalJson } from '../../../lib/core/json.js';
import { locationOf, type SourceSchema } from '../../model/schema.js';
import { boundsOf, exactFactor } from './limits.js';
import { patternCondition } from './patterns.js';
import { includesJson } from '../normalize/parts.js';
import * as is from '../types.js';
import type { Scope } from '../scope.js';
import type { Shape } from '../shape.js';
import { all, any, isOfType } from './condition.js';
import type { Condition, SizeKeyword } from './condition.js';

/** The server converts a value to the type of each enum value: 1.5 passes for 1, and 65 for "A". */
export function isLooseEnum(values: JsonValue[], types: is.Types): boolean {
  return values.some((value) => (types & is.FRACTION && isWhole(value)) || (types & is.INTEGER && isCharacter(value)));
}

const isWhole = (value: JsonValue): boolean => is.typeOfValue(value) === is.INTEGER;

const isCharacter = (value: JsonValue): boolean => typeof value === 'string' && [...value].length === 1;

export function enumCondition(listed: JsonValue[], types: is.Types, shape: Shape): Condition {
  const possible = shape.flat.enum;
  const values = listed.filter(
    (value) => is.typeOfValue(value) & types && (!possible || includesJson(possible, value)),
  );
  if (possible?.every((value) => value === null || includesJson(values, value))) return true;
  return exactEnum(values, shape.types);
}

export function exactEnum(values: JsonValue[], among: is.Types): Condition {
  const oneOf = (part: JsonValue[]): Condition => part.length > 0 && { kind: 'enum', values: part };
  if (!isLooseEnum(values, among)) return oneOf(values);
  const ofType = (types: is.Types): JsonValue[] => values.filter((value) => is.typeOfValue(value) & types);
  return any([
    all([oneOf(ofType(is.STRING)), isOfType(is.STRING, among)]),
    all([oneOf(ofType(is.INTEGER)), isOfType(is.ANY & ~is.FRACTION, among)]),
    oneOf(ofType(is.ANY & ~is.STRING & ~is.INTEGER)),
  ]);
}

export function numberConditions(flat: SourceSchema, shape: Shape, scope: Scope): Condition[] {
  const enforced = boundsOf(shape.flat);
  const conditions: Condition[] = boundsOf(flat)
    .filter((bound) => !enforced.some((other) => equalJson(other, bound)))
    .map((bound) => ({ kind: 'bound', bound, types: shape.types & is.NUMBER }));
  if (flat.multipleOf !== undefined && flat.multipleOf !== shape.flat.multipleOf) {
    const factor = exactFactor(flat, shape.types, scope);
    if (factor !== undefined) conditions.push({ kind: 'multiple', factor });
  }
  return conditions;
}

export function stringConditions(flat: SourceSchema, shape: Shape, scope: Scope): Condition[] {
  const conditions = sizes(flat, shape, 'Length');
  if (flat.pattern !== undefined && flat.pattern !== shape.flat.pattern) {
    conditions.push(patternCondition(flat.pattern, locationOf(flat, 'pattern'), scope));
  }
  if (flat.format !== undefined && flat.format !== shape.flat.format)
    conditions.push({ kind: 'format', format: flat.format });
  return conditions;
}

export function sizes(flat: SourceSchema, shape: Shape, measure: 'Length' | 'Items' | 'Properties'): Condition[] {
  const keywords: SizeKeyword[] = [`min${measure}`, `max${measure}`];
  return keywords
    .filter((keyword) => flat[keyword] !== undefined && flat[keyword] !== shape.flat[keyword])
    .map((keyword) => ({ kind: 'size', keyword, limit: flat[keyword]! }));
}
