// What a schema demands of a value that already fits a lowered node.
import { getOwn } from '../../../lib/core/json.js';
import { equalJson } from '../../../lib/core/json.js';
import { locationOf, type SourceSchema } from '../../model/schema.js';
import { field, groupsCondition, has, hasOtherKeys, holdsForKey, isCatchAll, KEY_SHAPE, onlyFields } from './keys.js';
import { patternCondition } from './patterns.js';
import { flatten } from '../normalize/flatten.js';
import { ruleLocation } from '../normalize/merge.js';
import { fieldSchema, includesJson, otherFields, refusesOtherFields, saySame } from '../normalize/parts.js';
import * as is from '../types.js';
import type { Scope } from '../scope.js';
import { fieldShape, RESOURCE_FIELDS, UNDECLARED, type Shape } from '../shape.js';
import { all, any, exactlyOne, implies, isOfType, not, passesAll } from './condition.js';
import type { Condition, Slot } from './condition.js';
import { guardsOf } from './guards.js';
import { enumCondition, numberConditions, sizes, stringConditions } from './scalars.js';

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

function objectCondition(flat: SourceSchema, shape: Shape, scope: Scope): Condition {
  return all([
    ...(flat.required ?? []).map((name) => has(name, shape)),
    fieldsCondition(flat, shape, scope),
    namesCondition(flat, shape, scope),
    dependenciesCondition(flat, shape, scope),
    groupsCondition(flat, shape),
    evaluatedCondition(flat, shape, scope),
  ]);
}

/** `properties`, `patternProperties` and `additionalProperties`. */
export function fieldsCondition(flat: SourceSchema, shape: Shape, scope: Scope): Condition {
  const declared = Object.keys(flat.properties ?? {});
  const isExempt = (name: string): boolean => shape.isResource && RESOURCE_FIELDS.includes(name);
  const onlyDeclared = refusesOtherFields(flat) && !flat.patternProperties;
  const reachesOthers = !onlyDeclared && (flat.patternProperties ?? flat.additionalProperties) !== undefined;
  const names = new Set([
    ...declared,
    ...(reachesOthers ? [...shape.fields.keys()].filter((name) => !isExempt(name)) : []),
  ]);

  const conditions = [...names].map((name) => {
    const [schema, inner] = [fieldSchema(flat, name, scope.run), fieldShape(shape, name)];
    return !schema || !inner || field(name, slotOf(schema, inner, scope), shape);
  });
  if (onlyDeclared) conditions.push(onlyFields(declared, flat.required ?? [], shape, scope));
  else if (reachesOthers && hasOtherKeys(shape)) conditions.push(...entryConditions(flat, shape, scope));
  return all(conditions);
}

function entryConditions(flat: SourceSchema, shape: Shape, scope: Scope): Condition[] {
  const entries = (key: Condition, schema: SourceSchema): Condition => {
    const slot = is.isNever(schema)
      ? { shape: UNDECLARED, of: false }
      : slotOf(schema, shape.values ?? UNDECLARED, scope);
    return key === false || passesAll(slot) || { kind: 'entries', key, slot };
  };
  const at = locationOf(flat, 'patternProperties');
  const patterns = Object.entries(flat.patternProperties ?? {}).map(([pattern, schema]) => {
    const key: Condition = isCatchAll(pattern) || patternCondition(pattern, at, scope);
    return { key, schema };
  });
  const declared = Object.keys(flat.properties ?? {});
  const isOther = not(
    any([declared.length > 0 && { kind: 'enum', values: declared }, ...patterns.map(({ key }) => key)]),
  );
  const other = otherFields(flat);
  return [...patterns.map(({ key, schema }) => entries(key, schema)), !other || entries(isOther, other)];
}

/** `propertyNames`. */
export function namesCondition(flat: SourceSchema, shape: Shape, scope: Scope): Condition {
  if (!flat.propertyNames) return true;
  const allowed = conditionOf(flat.propertyNames, KEY_SHAPE, scope);
  if (allowed === true) return true;
  if (hasOtherKeys(shape)) {
    if (shape.open && allowed !== false && allowed.kind === 'enum')
      return onlyFields(allowed.values as string[], [], shape, scope);
    if (allowed === false) return { kind: 'size', keyword: 'maxProperties', limit: 0 };
    return { kind: 'entries', key: not(allowed), slot: { shape: UNDECLARED, of: false } };
  }
  const refused = [...shape.fields.keys()].filter((name) => !holdsForKey(allowed, name));
  return not(any(refused.map((name) => has(name, shape))));
}

/** `dependentRequired` and `dependentSchemas`. */
export function dependenciesCondition(flat: SourceSchema, shape: Shape, scope: Scope): Condition {
  return all([
    ...Object.entries(flat.dependentRequired ?? {}).map(([name, others]) =>
      implies(has(name, shape), all(others.map((other) => has(other, shape)))),
    ),
    ...Object.entries(flat.dependentSchemas ?? {}).map(([name, schema]) =>
      implies(has(name, shape), conditionOf(schema, shape, scope)),
    ),
  ]);
}

/** `unevaluatedProperties: false`: each field that is there was declared by a part that the value fits. */
export function evaluatedCondition(flat: SourceSchema, shape: Shape, scope: Scope): Condition {
  if (flat.unevaluatedProperties !== false || flat.additionalProperties !== undefined) return true;
  const fits = (inner: SourceSchema): Condition => conditionOf(inner, shape, scope);
  const declares = (source: SourceSchema | undefined, name: string): Condition => {
    if (!source) return false;
    scope.run.step();
    const part = flatten(source, scope.run);
    if (fieldSchema(part, name, scope.run)) return true;
    const whereFit = (inner: SourceSchema): Condition => {
      const declared = declares(inner, name);
      return declared !== false && all([fits(inner), declared]);
    };
    const dependents = Object.entries(part.dependentSchemas ?? {});
    return any([
      ...(part.allOf ?? []).map((member) => declares(member, name)),
      ...[...(part.anyOf ?? []), ...(part.oneOf ?? [])].map(whereFit),
      ...dependents.map(([trigger, inner]) => all([has(trigger, shape), declares(inner, name)])),
      part.if !== undefined && all([fits(part.if), any([declares(part.if, name), declares(part.then, name)])]),
      part.if !== undefined && all([not(fits(part.if)), declares(part.else, name)]),
    ]);
  };
  if (hasOtherKeys(shape)) {
    return { kind: 'unsupported', what: 'unevaluatedProperties', at: locationOf(flat, 'unevaluatedProperties') };
  }
  const names = [...shape.fields.keys()].filter((name) => !getOwn(flat.properties, name));
  return all(names.map((name) => implies(has(name, shape), declares(flat, name))));
}
