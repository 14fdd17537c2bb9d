// Conditions on which keys an object has.
import { formatTest } from '../../../lib/validator/formats/index.js';
import { compileRegex } from '../../../lib/validator/regex.js';
import type { SourceSchema } from '../../model/schema.js';
import { STRING } from '../types.js';
import type { Scope } from '../scope.js';
import { emptyShape, fieldShape, RESOURCE_FIELDS, type Shape } from '../shape.js';
import { all, any, exactlyOne, not, passesAll, type Condition, type Slot } from './condition.js';
import { MAX_OPTIONAL_FIELDS_LISTED } from './field-counts.js';

const MAX_LISTED_FIELDS = 6;

export const KEY_SHAPE: Shape = { ...emptyShape({}), schema: { type: 'string' }, types: STRING, nullable: false };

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

/** `required` must be enforced beside it. */
export function onlyFields(declared: string[], required: string[], shape: Shape, scope: Scope): Condition {
  scope.run.step(shape.fields.size);
  const names = shape.isResource ? [...new Set([...declared, ...RESOURCE_FIELDS])] : declared;
  if (hasOtherKeys(shape)) return { kind: 'onlyFields', names, required, isHidden: shape.open };
  const others = [...shape.fields.keys()].filter((name) => !names.includes(name));
  // Listing the others grows with the square of the arms. With few optional fields, counting is shorter.
  const optional = names.filter((name) => !required.includes(name)).length;
  const isCountable = optional <= MAX_OPTIONAL_FIELDS_LISTED && !shape.isResource;
  if (isCountable && others.length > MAX_LISTED_FIELDS * 2 ** optional) return { kind: 'onlyFields', names, required };
  return not(any(others.map((name) => has(name, shape))));
}

const CATCH_ALL = /^\^?(\.\*|\[\\s\\S\]\*)?$/;

export function isCatchAll(pattern: string): boolean {
  return CATCH_ALL.test(pattern);
}

/** Declared names are known now, so they need no check on the server. */
export function holdsForKey(condition: Condition, key: string): boolean {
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
    case 'format':
      return formatTest(condition.format)?.(key) ?? true;
    case 'size':
      return condition.keyword === 'minLength'
        ? [...key].length >= condition.limit
        : [...key].length <= condition.limit;
    default:
      return true;
  }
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
