// What a value must satisfy beyond the structure of its node, before the choice between keywords and CEL.
// A condition speaks of values other than null, and those on one type of value are only asked of that type.
import type { ValidationRule } from '../../../lib/validator/crd.js';
import type { JsonValue } from '../../../lib/core/json.js';
import type { SourceLocation } from '../../model/diagnostic.js';
import type { Types } from '../types.js';
import type { Shape } from '../shape.js';

/** A condition on a field or an item. */
export interface Slot {
  shape: Shape;
  of: Condition;
  /** Whether null passes; undefined where the value cannot be null. */
  onNull?: boolean;
}

export interface Bound {
  side: 'minimum' | 'maximum';
  limit: number | bigint;
  exclusive: boolean;
}

export type SizeKeyword = `${'min' | 'max'}${'Length' | 'Items' | 'Properties'}`;

export interface Choice {
  kind: 'any' | 'one';
  of: Condition[];
  /** For each member, a cheap test that it implies and the others rule out; undefined where members may overlap. */
  guards?: () => Condition[] | undefined;
}

export interface RuleCondition {
  kind: 'rule';
  rule: ValidationRule;
  at: SourceLocation | undefined;
  /** The rule is only asked where the old value was of the same arm, so it may use `oldSelf`. */
  hasOld?: boolean;
}

export interface OnlyFields {
  kind: 'onlyFields';
  names: string[];
  required: string[];
  /** CEL cannot see the object's keys. */
  isHidden?: boolean;
}

export type Condition =
  | boolean
  | Choice
  | RuleCondition
  | { kind: 'all'; of: Condition[] }
  | { kind: 'not'; of: Condition }
  | { kind: 'old'; of: Condition }
  | { kind: 'type'; types: Types; among: Types }
  | { kind: 'enum'; values: JsonValue[] }
  | { kind: 'bound'; bound: Bound; types: Types }
  | { kind: 'multiple'; factor: number }
  | { kind: 'size'; keyword: SizeKeyword; limit: number }
  | { kind: 'pattern'; pattern: string }
  | { kind: 'format'; format: string }
  | { kind: 'has'; name: string }
  | { kind: 'field'; name: string; slot: Slot }
  | OnlyFields
  | { kind: 'entries'; key: Condition; slot: Slot }
  | { kind: 'items'; from: number; slot: Slot }
  | { kind: 'item'; index: number; slot: Slot }
  | { kind: 'count'; min: number; max: number | undefined; slot: Slot }
  | { kind: 'unique' }
  | { kind: 'unsupported'; what: string; at: SourceLocation | undefined };

function joined(kind: 'all' | 'any', members: Condition[]): Condition {
  const neutral = kind === 'all';
  if (members.includes(!neutral)) return !neutral;
  const isSameKind = (member: Condition): member is Choice =>
    typeof member === 'object' && member.kind === kind && !('guards' in member);
  const of = members
    .filter((member) => member !== neutral)
    .flatMap((member) => (isSameKind(member) ? member.of : [member]));
  return of.length > 1 ? { kind, of } : (of[0] ?? neutral);
}

export function all(members: Condition[]): Condition {
  return joined('all', members);
}

export function any(members: Condition[]): Condition {
  return joined('any', members);
}

export function exactlyOne(members: Condition[]): Condition {
  const open = members.filter((member) => typeof member === 'object');
  const certain = members.filter((member) => member === true).length;
  if (certain > 0) return certain === 1 && not(any(open));
  return open.length > 1 ? { kind: 'one', of: open } : (open[0] ?? false);
}

export function not(condition: Condition): Condition {
  if (typeof condition === 'boolean') return !condition;
  return condition.kind === 'not' ? condition.of : { kind: 'not', of: condition };
}

/** The consequence comes first, since the server's message explains the first alternative that failed. */
export function implies(premise: Condition, consequence: Condition): Condition {
  return any([consequence, not(premise)]);
}

export function isOfType(types: Types, among: Types): Condition {
  if ((among & types) === 0) return false;
  return (among & ~types) === 0 || { kind: 'type', types: types & among, among };
}

export function passesAll({ of, onNull }: Slot): boolean {
  return of === true && onNull !== false;
}
