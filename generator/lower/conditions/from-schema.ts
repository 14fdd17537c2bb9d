// What a schema demands of a value that already fits a lowered node.
import type { JsonValue } from '../../../lib/core/json.js';
import { equalJson } from '../../../lib/core/json.js';
import { locationOf, type SourceSchema } from '../../model/schema.js';
import { boundsOf, wholeFactor } from '../keywords/limits.js';
import { serverPattern } from '../keywords/patterns.js';
import { flatten } from '../normalize/flatten.js';
import { ruleLocation } from '../normalize/merge.js';
import { includesJson, saySame } from '../normalize/parts.js';
import * as is from '../normalize/types.js';
import type { Scope } from '../scope.js';
import { UNDECLARED, type Shape } from '../shape.js';
import { all, any, exactlyOne, implies, isOfType, not, passesAll } from './condition.js';
import type { Condition, SizeKeyword, Slot } from './condition.js';
import { objectCondition } from './from-object.js';
import { guardsOf } from './guards.js';

export function conditionOf(source: SourceSchema, shape: Shape, scope: Scope): Condition {
  scope.run.step();
  const flat = flatten(source, scope.run);
  if (is.isNever(flat)) return false;
  const types = is.statedTypes(flat) & shape.types;
  if (types === 0) return false;
  const narrowed = { ...shape, types };
  const on = (subject: is.Types, conditions: () => Condition[]): Condition =>
    (types & subject) === 0 || implies(isOfType(subject, types), all(conditions()));

  return all([
    // An enum that holds only values of the type says the type too.
    flat.enum ? true : isOfType(types, shape.types),
    flat.enum ? enumCondition(flat.enum, types, shape) : true,
    on(is.NUMBER, () => numberConditions(flat, narrowed, scope)),
    on(is.STRING, () => stringConditions(flat, shape, scope)),
    on(is.ARRAY, () => [...sizes(flat, shape, 'Items'), ...itemConditions(flat, shape, scope)]),
    on(is.OBJECT, () => [
      ...sizes(flat, shape, 'Properties'),
      objectCondition(flat, { ...shape, types: is.OBJECT }, scope),
    ]),
    logicCondition(flat, narrowed, scope),
    ...extensionConditions(flat, shape),
  ]);
}

/** The condition on a field or an item, which is none where its node was made from the same schema. */
export function slotOf(source: SourceSchema, shape: Shape, scope: Scope): Slot {
  const enforced = [shape.source, ...(shape.source.allOf ?? [])];
  if (enforced.some((other) => saySame(source, other, scope.run))) return { shape, of: true };
  return { shape, of: conditionOf(source, shape, scope), onNull: shape.nullable ? is.acceptsNull(source) : undefined };
}

export function logicCondition(flat: SourceSchema, shape: Shape, scope: Scope): Condition {
  const of = (inner: SourceSchema): Condition => conditionOf(inner, shape, scope);
  const choice = (arms: SourceSchema[], join: (members: Condition[]) => Condition): Condition => {
    const members = arms.map(of);
    const possible = members.filter((member) => member !== false);
    if (coversEachTypeOnce(possible, shape.types)) return true;
    const joined = join(members);
    if (possible.length < 2 || possible.includes(true) || typeof joined === 'boolean') return joined;
    const guards = (): Condition[] | undefined =>
      guardsOf(
        arms.filter((_, i) => members[i] !== false),
        shape,
        scope,
      );
    return { kind: join === any ? 'any' : 'one', of: possible, guards };
  };
  const test = flat.if && of(flat.if);
  return all([
    ...(flat.allOf ?? []).map(of),
    flat.anyOf ? choice(flat.anyOf, any) : true,
    flat.oneOf ? choice(flat.oneOf, exactlyOne) : true,
    flat.not ? not(of(flat.not)) : true,
    test !== undefined && flat.then ? implies(test, of(flat.then)) : true,
    test !== undefined && flat.else ? implies(not(test), of(flat.else)) : true,
  ]);
}

/** Such as `string | string[]`, where the node's own test of the type says it all. */
function coversEachTypeOnce(members: Condition[], types: is.Types): boolean {
  const tested = members.flatMap((member) =>
    typeof member === 'object' && member.kind === 'type' ? member.types : [],
  );
  const isAll = tested.length === members.length && tested.reduce((union, each) => union | each, 0) === types;
  return isAll && tested.reduce((sum, each) => sum + each, 0) === types;
}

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

function numberConditions(flat: SourceSchema, shape: Shape, scope: Scope): Condition[] {
  const enforced = boundsOf(shape.flat);
  const conditions: Condition[] = boundsOf(flat)
    .filter((bound) => !enforced.some((other) => equalJson(other, bound)))
    .map((bound) => ({ kind: 'bound', bound, types: shape.types & is.NUMBER }));
  if (flat.multipleOf !== undefined && flat.multipleOf !== shape.flat.multipleOf) {
    const factor = wholeFactor(flat, shape.types, scope);
    if (factor !== undefined) conditions.push({ kind: 'multiple', factor });
  }
  return conditions;
}

function stringConditions(flat: SourceSchema, shape: Shape, scope: Scope): Condition[] {
  const conditions = sizes(flat, shape, 'Length');
  if (flat.pattern !== undefined && flat.pattern !== shape.flat.pattern) {
    conditions.push({ kind: 'pattern', pattern: serverPattern(flat.pattern, locationOf(flat, 'pattern'), scope) });
  }
  if (flat.format !== undefined && flat.format !== shape.flat.format)
    conditions.push({ kind: 'format', format: flat.format });
  return conditions;
}

function sizes(flat: SourceSchema, shape: Shape, measure: 'Length' | 'Items' | 'Properties'): Condition[] {
  const keywords: SizeKeyword[] = [`min${measure}`, `max${measure}`];
  return keywords
    .filter((keyword) => flat[keyword] !== undefined && flat[keyword] !== shape.flat[keyword])
    .map((keyword) => ({ kind: 'size', keyword, limit: flat[keyword]! }));
}

function itemConditions(flat: SourceSchema, shape: Shape, scope: Scope): Condition[] {
  const listType = shape.schema['x-kubernetes-list-type'];
  const isUnique = shape.flat.uniqueItems === true || listType === 'set' || listType === 'map';
  const wantsUnique = flat.uniqueItems === true || flat['x-kubernetes-list-type'] === 'set';
  return [
    positionCondition(flat, shape, scope),
    containsCondition(flat, shape, scope),
    isUnique || !wantsUnique || { kind: 'unique' },
  ];
}

/** `prefixItems` and `items`. */
export function positionCondition(flat: SourceSchema, shape: Shape, scope: Scope): Condition {
  const { prefixItems = [], items, maxItems = Infinity } = flat;
  const conditions = prefixItems.slice(0, maxItems).map((item, index): Condition => {
    if (is.isNever(item)) return { kind: 'size', keyword: 'maxItems', limit: index };
    const slot = slotOf(item, shape.items ?? UNDECLARED, scope);
    return passesAll(slot) || { kind: 'item', index, slot };
  });
  const from = prefixItems.length;
  if (items && Math.min(maxItems, shape.schema.maxItems ?? Infinity) > from) {
    const slot = slotOf(items, shape.items ?? UNDECLARED, scope);
    if (slot.of === false && !slot.onNull) conditions.push({ kind: 'size', keyword: 'maxItems', limit: from });
    else if (!passesAll(slot)) conditions.push({ kind: 'items', from, slot });
  }
  return all(conditions);
}

export function containsCondition(flat: SourceSchema, shape: Shape, scope: Scope): Condition {
  const { contains, minContains: min = 1, maxContains: max } = flat;
  if (!contains || (min === 0 && max === undefined)) return true;
  const slot = slotOf(contains, shape.items ?? UNDECLARED, scope);
  if (passesAll(slot)) {
    const atMost: Condition = max === undefined || { kind: 'size', keyword: 'maxItems', limit: max };
    return all([{ kind: 'size', keyword: 'minItems', limit: min }, atMost]);
  }
  const other: Slot = {
    shape: slot.shape,
    of: not(slot.of),
    onNull: slot.onNull === undefined ? undefined : !slot.onNull,
  };
  const none: Condition = passesAll(other) || { kind: 'items', from: 0, slot: other };
  if (min === 1 && max === undefined) return not(none);
  if (max === 0) return min === 0 && none;
  return { kind: 'count', min, max, slot };
}

/** These act on a whole node, and cannot be made to hold for some of its values only. */
const WHOLE_NODE_KEYWORDS = [
  'x-immutable',
  'x-schema',
  'x-kubernetes-list-map-keys',
  'x-kubernetes-embedded-resource',
] as const;

function extensionConditions(flat: SourceSchema, shape: Shape): Condition[] {
  const rules = (flat['x-kubernetes-validations'] ?? []).map(
    (rule, index): Condition =>
      includesJson(shape.flat['x-kubernetes-validations'], rule) || {
        kind: 'rule',
        rule,
        at: ruleLocation(flat, index),
      },
  );
  const unsupported = WHOLE_NODE_KEYWORDS.filter((key) => flat[key] && !equalJson(flat[key], shape.flat[key])).map(
    (key): Condition => ({ kind: 'unsupported', what: key, at: locationOf(flat, key) }),
  );
  return [...rules, ...unsupported];
}
