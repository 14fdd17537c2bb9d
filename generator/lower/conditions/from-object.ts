// The conditions that a schema puts on an object's keys and fields.
import { getOwn } from '../../../lib/core/json.js';
import { compileRegex } from '../../../lib/validator/regex.js';
import { locationOf, type SourceSchema } from '../../model/schema.js';
import { serverPattern } from '../keywords/patterns.js';
import { flatten } from '../normalize/flatten.js';
import { fieldSchema, otherFields, refusesOtherFields } from '../normalize/parts.js';
import { isNever, STRING } from '../normalize/types.js';
import type { Scope } from '../scope.js';
import { emptyShape, fieldShape, RESOURCE_FIELDS, UNDECLARED, type Shape } from '../shape.js';
import { all, any, exactlyOne, implies, not, passesAll, type Condition, type Slot } from './condition.js';
import { conditionOf, slotOf } from './from-schema.js';
import { MAX_OPTIONAL_FIELDS_COUNTED } from './to-keywords.js';

const MAX_LISTED_FIELDS = 6;

export const KEY_SHAPE: Shape = { ...emptyShape({}), schema: { type: 'string' }, types: STRING, nullable: false };

export function objectCondition(flat: SourceSchema, shape: Shape, scope: Scope): Condition {
  return all([
    ...(flat.required ?? []).map((name) => has(name, shape)),
    fieldsCondition(flat, shape, scope),
    namesCondition(flat, shape, scope),
    dependenciesCondition(flat, shape, scope),
    groupsCondition(flat, shape),
    evaluatedCondition(flat, shape, scope),
  ]);
}

export function has(name: string, shape: Shape): Condition {
  if (!fieldShape(shape, name)) return false;
  const isAlwaysThere = shape.schema.required?.includes(name) && !(shape.isResource && name === 'status');
  return isAlwaysThere || { kind: 'has', name };
}

export function field(name: string, slot: Slot, shape: Shape): Condition {
  if (slot.of === false && !slot.onNull) return not(has(name, shape));
  return passesAll(slot) || { kind: 'field', name, slot };
}

export function hasOtherKeys(shape: Shape): boolean {
  return shape.open || shape.values !== undefined;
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

/** `required` must be enforced beside it. */
export function onlyFields(declared: string[], required: string[], shape: Shape, scope: Scope): Condition {
  scope.run.step(shape.fields.size);
  const names = shape.isResource ? [...new Set([...declared, ...RESOURCE_FIELDS])] : declared;
  if (hasOtherKeys(shape)) return { kind: 'onlyFields', names, required };
  const others = [...shape.fields.keys()].filter((name) => !names.includes(name));
  // Listing the others grows with the square of the arms. With few optional fields, counting is shorter.
  const optional = names.filter((name) => !required.includes(name)).length;
  const isCountable = optional <= MAX_OPTIONAL_FIELDS_COUNTED && !shape.isResource;
  if (isCountable && others.length > MAX_LISTED_FIELDS * 2 ** optional) return { kind: 'onlyFields', names, required };
  return not(any(others.map((name) => has(name, shape))));
}

const CATCH_ALL = /^\^?(\.\*|\[\\s\\S\]\*)?$/;

export function isCatchAll(pattern: string): boolean {
  return CATCH_ALL.test(pattern);
}

function entryConditions(flat: SourceSchema, shape: Shape, scope: Scope): Condition[] {
  const entries = (key: Condition, schema: SourceSchema): Condition => {
    const slot = isNever(schema) ? { shape: UNDECLARED, of: false } : slotOf(schema, shape.values ?? UNDECLARED, scope);
    return key === false || passesAll(slot) || { kind: 'entries', key, slot };
  };
  const at = locationOf(flat, 'patternProperties');
  const patterns = Object.entries(flat.patternProperties ?? {}).map(([pattern, schema]) => {
    const key: Condition = isCatchAll(pattern) || { kind: 'pattern', pattern: serverPattern(pattern, at, scope) };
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

/** Declared names are known now, so they need no check on the server. */
function holdsForKey(condition: Condition, key: string): boolean {
  if (typeof condition === 'boolean') return condition;
  const holds = (inner: Condition): boolean => holdsForKey(inner, key);
  switch (condition.kind) {
    case 'all':
      return condition.of.every(holds);
    case 'any':
      return condition.of.some(holds);
    case 'one':
      return condition.of.filter(holds).length === 1;
    case 'not':
      return !holds(condition.of);
    case 'enum':
      return condition.values.includes(key);
    case 'pattern':
      return compileRegex(condition.pattern).regex?.test(key) ?? true;
    case 'size':
      return condition.keyword === 'minLength'
        ? [...key].length >= condition.limit
        : [...key].length <= condition.limit;
    default:
      return true;
  }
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

/** The one-of tags. */
export function groupsCondition(flat: SourceSchema, shape: Shape): Condition {
  const present = (group: string[]): Condition[] => [...new Set(group)].map((name) => has(name, shape));
  const atMostOne = (members: Condition[]): Condition =>
    members.length === 2 ? not(all(members)) : exactlyOne([...members, not(any(members))]);
  return all([
    ...(flat['x-exactly-one-of'] ?? []).map((group) => exactlyOne(present(group))),
    ...(flat['x-at-most-one-of'] ?? []).map((group) => atMostOne(present(group))),
    ...(flat['x-at-least-one-of'] ?? []).map((group) => any(present(group))),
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
