// A condition as the value checks that the server takes inside junctors. These cost nothing in CEL's budget.
import type { Schema } from '../../../lib/validator/crd.js';
import { setOwn } from '../../../lib/core/json.js';
import { boundKeywords, multipleKeywords } from './limits.js';
import { onlyFieldsCheck } from './field-counts.js';
import { FRACTION, INTEGER, typeNames, type Types } from '../types.js';
import type { Run } from '../scope.js';
import type { Condition, Slot } from './condition.js';

/** A junctor cannot hold `type`. Bounds that no string meets refuse just the strings, so their `not` takes just those. */
const TYPE_TESTS: Record<string, Schema> = {
  object: { not: { minProperties: 1, maxProperties: 0 } },
  array: { not: { minItems: 1, maxItems: 0 } },
  string: { not: { minLength: 1, maxLength: 0 } },
  number: { not: { minimum: 1, maximum: 0 } },
  integer: { not: { minimum: 1, maximum: 0 } },
  boolean: { enum: [true, false] },
};

/** The server runs no junctor on null, so this passes null and nothing else. */
const ONLY_NULL: Schema = { not: {} };

/** Undefined where only CEL can say it. */
export function toKeywords(condition: Condition, run: Run): Schema | undefined {
  run.step();
  if (typeof condition === 'boolean') return condition ? {} : ONLY_NULL;
  switch (condition.kind) {
    case 'all':
    case 'any':
    case 'one': {
      const members = condition.of.map((member) => toKeywords(member, run));
      if (!members.every((member) => member !== undefined)) return undefined;
      return condition.kind === 'all' ? together(members) : { [`${condition.kind}Of`]: members };
    }
    case 'not': {
      const inner = toKeywords(condition.of, run);
      return inner && (inner.not && Object.keys(inner).length === 1 ? inner.not : { not: inner });
    }
    case 'type':
      return typeTest(condition.types, condition.among);
    case 'enum':
      return { enum: condition.values };
    case 'bound':
      return boundKeywords(condition.bound, condition.types);
    case 'multiple':
      return multipleKeywords(condition.factor);
    case 'size':
      return { [condition.keyword]: condition.limit };
    case 'pattern':
      return { pattern: condition.pattern };
    case 'format':
      return { format: condition.format };
    case 'has':
      return { required: [condition.name] };
    case 'field':
      return fieldCheck(condition.name, condition.slot, run);
    case 'onlyFields':
      return onlyFieldsCheck(condition);
    case 'items': {
      const items = condition.from === 0 ? slotCheck(condition.slot, run) : undefined;
      return items && (condition.slot.onNull !== false || items.enum) ? { items } : undefined;
    }
    default:
      return undefined;
  }
}

function typeTest(types: Types, among: Types): Schema {
  const whole: Schema = types & INTEGER && among & ~types & FRACTION ? { multipleOf: 1 } : {};
  const refused = typeNames(among & ~types & (types & INTEGER ? ~FRACTION : ~0));
  if (refused.length === 0) return whole;
  const tests = typeNames(types).map((name) => TYPE_TESTS[name]!);
  return { ...whole, ...(tests.length === 1 ? tests[0] : { anyOf: tests }) };
}

/** Null passes any check but one with its own `enum`. */
function slotCheck({ of, onNull }: Slot, run: Run): Schema | undefined {
  const check = toKeywords(of, run);
  return check?.enum && onNull ? { allOf: [check] } : check;
}

function fieldCheck(name: string, slot: Slot, run: Run): Schema | undefined {
  // The server lets no junctor describe a field of this name, at any depth.
  const check = name === 'metadata' ? undefined : slotCheck(slot, run);
  if (!check) return undefined;
  const onValue: Schema = Object.keys(check).length > 0 ? { properties: { [name]: check } } : {};
  if (slot.onNull !== false || check.enum) return onValue;
  return { ...onValue, not: { required: [name], properties: { [name]: ONLY_NULL } } };
}

/** One check for several: side by side where their keywords do not collide, and else under `allOf`. */
export function together(checks: Schema[]): Schema {
  const joined: Schema = {};
  const apart: Schema[] = [];
  for (const { required, properties = {}, allOf = [], ...rest } of checks) {
    if (required) joined.required = [...new Set([...(joined.required ?? []), ...required])];
    for (const [name, check] of Object.entries(properties)) {
      if (Object.hasOwn((joined.properties ??= {}), name)) apart.push({ properties: { [name]: check } });
      else setOwn(joined.properties, name, check);
    }
    if (Object.keys(rest).some((keyword) => keyword in joined)) apart.push(rest);
    else Object.assign(joined, rest);
    apart.push(...allOf);
  }
  return apart.length > 0 ? { ...joined, allOf: apart } : joined;
}
