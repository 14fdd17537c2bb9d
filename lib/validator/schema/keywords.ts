// Compiles JSON Schema's own keywords to closures. Each part of a schema is compiled when a value first reaches it.
import type { Schema } from '../crd.js';
import { shown } from '../../core/words.js';
import { dottedPath, invalid, NO_PATH, type FieldError } from '../field-error.js';
import { getOwn, type JsonObject, type JsonPath, type JsonValue } from '../../core/json.js';
import { isTypeField, type Change } from './change.js';
import { enumCheck, numberCheck, requiredCheck, sizeCheck, stringCheck, typeCheck, type Walk } from './value-checks.js';
import { DEFAULT_VERSION } from '../versions.js';

/** Returns how many values it looked at: of a union's failed arms, the one that got furthest is reported. */
type Check<T = JsonValue> = (value: T, walk: Walk, change?: Change) => number;

const checks = new WeakMap<Schema, Check>();

function checkOf(schema: Schema): Check {
  let check = checks.get(schema);
  if (!check) checks.set(schema, (check = compile(schema)));
  return check;
}

function compile(schema: Schema): Check {
  const [type, choices] = [typeCheck(schema), enumCheck(schema)];
  const [string, number] = [stringCheck(schema), numberCheck(schema)];
  const combinators = combinatorChecks(schema);
  let list: Check<JsonValue[]> | undefined;
  let object: Check<JsonObject> | undefined;

  return (value, walk, change) => {
    const errorsBefore = walk.errors.length;
    let reach = 1;
    type?.(value, walk);
    if (value !== null) {
      for (let i = 0; i < combinators.length; i++) reach += combinators[i]!(value, walk);
      if (typeof value === 'string') string?.(value, walk);
      else if (Array.isArray(value)) reach += (list ??= listCheck(schema))(value, walk, change);
      else if (typeof value === 'object') reach += (object ??= objectCheck(schema))(value, walk, change);
      else if (typeof value !== 'boolean') number?.(value, walk);
    }
    choices?.(value, walk);
    if (walk.errors.length > errorsBefore && change?.isUnchanged()) walk.errors.length = errorsBefore;
    return reach;
  };
}

function descend(check: Check, value: JsonValue, step: string | number, walk: Walk, parent?: Change): number {
  const change = !parent || (walk.at.length === 0 && isTypeField(step)) ? undefined : parent.child(step);
  walk.at.push(step);
  const reach = check(value, walk, change);
  walk.at.pop();
  return reach;
}

function listCheck(schema: Schema): Check<JsonValue[]> {
  const size = sizeCheck('item', schema.minItems, schema.maxItems);
  const item = schema.items && checkOf(schema.items);
  return (items, walk, change) => {
    let reach = 0;
    if (item) for (let i = 0; i < items.length; i++) reach += descend(item, items[i]!, i, walk, change);
    size?.(items.length, walk);
    return reach;
  };
}

function objectCheck(schema: Schema): Check<JsonObject> {
  const { properties = {}, additionalProperties } = schema;
  const size = sizeCheck('field', schema.minProperties, schema.maxProperties);
  const presence = requiredCheck(schema);
  const fields = new Map<string, Check>();
  const firstCheckOf = (name: string): Check | undefined => {
    const child = getOwn(properties, name);
    return child && fields.set(name, checkOf(child)).get(name);
  };
  const other = typeof additionalProperties === 'object' ? checkOf(additionalProperties) : undefined;
  return (object, walk, change) => {
    let reach = 0;
    size?.(Object.keys(object).length, walk);
    for (const key in object) {
      const check = fields.get(key) ?? firstCheckOf(key) ?? other;
      if (check) reach += descend(check, object[key]!, key, walk, change);
      else if (additionalProperties === false) {
        walk.errors.push({ ...invalid(walk.at, `must not have the field ${shown(key)}`), segments: [...walk.at, key] });
      }
    }
    presence?.(object, walk);
    return reach;
  };
}

interface Outcome {
  errors: FieldError[];
  reach: number;
}

function tryArm(arm: Check, value: JsonValue, { at, minor }: Walk): Outcome {
  const errors: FieldError[] = [];
  return { errors, reach: arm(value, { at, errors, minor }) };
}

/** The server names no field for these. */
function combinatorError(at: JsonPath, message: string, hint?: string): FieldError {
  return { ...invalid(at, message, hint), path: NO_PATH };
}

function reportNoMatch(keyword: string, outcomes: Outcome[], { at, errors }: Walk): number {
  const reasons = outcomes.map(({ errors: [first] }, i) => {
    const below = first!.segments.slice(at.length);
    return `(${i + 1}) ${below.length > 0 ? `${dottedPath(below)} ` : ''}${first!.message}`;
  });
  errors.push(combinatorError(at, `matches no alternative of ${keyword}: ${reasons.join('; ')}`));
  const closest = outcomes.reduce((best, outcome) => (outcome.reach > best.reach ? outcome : best));
  for (const error of closest.errors) errors.push(error);
  return closest.reach;
}

function anyOfCheck(arms: Check[]): Check {
  return (value, walk) => {
    const outcomes: Outcome[] = [];
    for (const arm of arms) {
      const outcome = tryArm(arm, value, walk);
      if (outcome.errors.length === 0) return outcome.reach;
      outcomes.push(outcome);
    }
    return reportNoMatch('anyOf', outcomes, walk);
  };
}

function oneOfCheck(arms: Check[]): Check {
  return (value, walk) => {
    const outcomes = arms.map((arm) => tryArm(arm, value, walk));
    const matches = outcomes.filter(({ errors }) => errors.length === 0);
    if (matches.length === 0) return reportNoMatch('oneOf', outcomes, walk);
    if (matches.length === 1) return matches[0]!.reach;
    const numbers = matches.map((match) => outcomes.indexOf(match) + 1).join(' and ');
    walk.errors.push(combinatorError(walk.at, `must match only one alternative of oneOf, but matches ${numbers}`));
    return 0;
  };
}

function notCheck(excluded: Schema): Check {
  const arm = checkOf(excluded);
  return (value, walk) => {
    if (tryArm(arm, value, walk).errors.length > 0) return 0;
    walk.errors.push(combinatorError(walk.at, `must not match ${shown(excluded)}`));
    return 0;
  };
}

/** These get no change: nothing inside them is spared, unless the whole value is. */
function combinatorChecks({ anyOf = [], oneOf = [], allOf = [], not }: Schema): Check[] {
  return [
    ...(anyOf.length > 0 ? [anyOfCheck(anyOf.map(checkOf))] : []),
    ...(oneOf.length > 0 ? [oneOfCheck(oneOf.map(checkOf))] : []),
    ...allOf.map(checkOf),
    ...(not ? [notCheck(not)] : []),
  ];
}

/** With a `change`, errors in values that an update leaves as they were are dropped. */
export function checkKeywords(
  schema: Schema,
  value: JsonValue,
  change?: Change,
  minor = DEFAULT_VERSION,
): FieldError[] {
  const walk: Walk = { at: [], errors: [], minor };
  checkOf(schema)(value, walk, change);
  return walk.errors;
}
