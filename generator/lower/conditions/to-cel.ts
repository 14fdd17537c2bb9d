// A condition as a CEL rule, in the part of CEL that every supported server has.
import type { JsonValue } from '../../../lib/core/json.js';
import type { SourceLocation } from '../../model/diagnostic.js';
import { FRACTION, STRING } from '../types.js';
import type { Run } from '../scope.js';
import { CONVERTED_FORMATS, INCOMPARABLE, isVisibleToCel, type Shape } from '../shape.js';
import { conjunction, disjunction, doubleLiteral, negation, primary, rebased, relation } from './cel-text.js';
import { selection, stringLiteral, tally, usesOldSelf, type Cel } from './cel-text.js';
import type { Bound, Condition, RuleCondition, Slot } from './condition.js';
import { KEY_SHAPE } from './keys.js';

/** Neither keywords nor CEL can say a condition. */
export class Inexpressible extends Error {
  constructor(
    reason: string,
    readonly hint: string,
    readonly at?: SourceLocation,
  ) {
    super(reason);
  }
}

/** A value that a rule speaks of. */
interface Subject {
  path: string;
  shape: Shape;
  /** How many variables are in use around it. */
  depth: number;
  run: Run;
}

const SPLIT_HINT = 'Give each alternative a field of its own.';

export function toCel(condition: Condition, shape: Shape, run: Run): string {
  return write(condition, { path: 'self', shape, depth: 0, run }).text;
}

function write(condition: Condition, subject: Subject): Cel {
  subject.run.step();
  if (typeof condition === 'boolean') return primary(String(condition));
  const { path, shape } = subject;
  const inner = (member: Condition): Cel => write(member, subject);
  if (condition.kind === 'unsupported') {
    const hint = `Put it on every alternative, or on none. ${SPLIT_HINT}`;
    throw new Inexpressible(`${condition.what} cannot hold for only some of a field's values`, hint, condition.at);
  }
  requireVisible(shape);
  switch (condition.kind) {
    case 'all':
      return conjunction(condition.of.map(inner));
    case 'any':
      return disjunction(condition.of.map(inner));
    case 'one':
      return relation(tally(condition.of.map(inner)), '==', '1');
    case 'not':
      return negation(inner(condition.of));
    case 'old':
      return write(condition.of, { ...subject, path: 'oldSelf' });
    case 'type':
      if (shape.types & FRACTION) return relation(path, '==', `double(int(${path}))`);
      return relation(`type(${path})`, '==', condition.types & STRING ? 'string' : 'int');
    case 'enum':
      return enumTest(condition.values, subject);
    case 'bound':
      return boundTest(condition.bound, subject);
    case 'multiple':
      if (!Number.isInteger(condition.factor)) {
        const quotient = `double(${path}) / ${doubleLiteral(condition.factor)}`;
        return relation(quotient, '==', `double(int(${quotient}))`);
      }
      if (!(shape.types & FRACTION)) return relation(`${path} % ${BigInt(condition.factor)}`, '==', '0');
      return relation(path, '==', `double(int(${path}) / ${condition.factor} * ${condition.factor})`);
    case 'size':
      return relation(sizeOf(subject), condition.keyword.startsWith('min') ? '>=' : '<=', String(condition.limit));
    case 'pattern':
      return primary(`${asString(subject)}.matches(${stringLiteral(condition.pattern)})`);
    case 'format':
      throw new Inexpressible(`CEL has no test for the format ${condition.format}`, 'Use a pattern instead.');
    case 'has':
      return presence(condition.name, subject);
    case 'field':
      return fieldTest(condition.name, condition.slot, subject);
    case 'onlyFields':
      return onlyFieldsTest(condition.names, subject);
    case 'entries':
      return entriesTest(condition.key, condition.slot, subject);
    case 'items':
      return itemsTest(condition.from, condition.slot, subject);
    case 'item':
      return itemTest(condition.index, condition.slot, subject);
    case 'count':
      return countTest(condition, subject);
    case 'unique': {
      if (shape.items?.incomparable) throw new Inexpressible(INCOMPARABLE.cause, INCOMPARABLE.hint);
      const [a, b] = [variable('a', subject), variable('b', subject)];
      return primary(`${path}.all(${a}, ${path}.exists_one(${b}, ${a} == ${b}))`);
    }
    case 'rule':
      return userRule(condition, subject);
  }
}

function requireVisible(shape: Shape): void {
  if (isVisibleToCel(shape)) return;
  const hint = 'Give the values one type (integers and strings may mix), or use an object with a field for each.';
  throw new Inexpressible('it takes CEL, which cannot see free-form values or values of mixed types', hint);
}

function variable(name: string, { depth }: Subject): string {
  return depth === 0 ? name : `${name}${depth + 1}`;
}

function asString({ path, shape }: Subject): string {
  if (!CONVERTED_FORMATS.includes(shape.schema.format ?? '')) return path;
  throw new Inexpressible(`CEL does not see a ${shape.schema.format} as text`, SPLIT_HINT);
}

function enumTest(values: JsonValue[], subject: Subject): Cel {
  const literals = values.map((value) => {
    if (typeof value === 'object') throw new Inexpressible('CEL cannot list objects or lists', 'Constrain each field.');
    if (typeof value === 'string') return stringLiteral(value);
    if (typeof value === 'boolean') return String(value);
    return subject.shape.types & FRACTION ? doubleLiteral(value) : String(BigInt(value));
  });
  const path = asString(subject);
  if (literals.length > 1 && subject.shape.schema.type) return relation(path, 'in', `[${literals.join(', ')}]`);
  return disjunction(literals.map((literal) => relation(path, '==', literal)));
}

function boundTest({ side, limit, exclusive }: Bound, { path, shape }: Subject): Cel {
  const operator = `${side === 'minimum' ? '>' : '<'}${exclusive ? '' : '='}`;
  const isInt64 = typeof limit === 'bigint' || (Number.isInteger(limit) && Math.abs(limit) < 2 ** 63);
  return relation(path, operator, isInt64 && !(shape.types & FRACTION) ? String(BigInt(limit)) : doubleLiteral(limit));
}

function sizeOf(subject: Subject): string {
  const { shape } = subject;
  if (shape.schema.type !== 'object' || shape.values) return `size(${asString(subject)})`;
  requireDeclaredKeys(shape);
  return tally([...shape.fields.keys()].map((name) => presence(name, subject))) || '0';
}

function requireDeclaredKeys(shape: Shape): void {
  if (!shape.open) return;
  const hint = 'Make it a map whose values have one type, with additionalProperties; or declare its fields.';
  throw new Inexpressible('it takes CEL, which cannot see the keys of a free-form object', hint);
}

function fieldPath(name: string, { path, shape }: Subject): string {
  if (shape.values) return `${path}[${stringLiteral(name)}]`;
  const declared = shape.fields.get(name);
  if (declared) requireVisible(declared);
  else if (!shape.isResource) requireDeclaredKeys(shape);
  const selected = selection(path, name);
  if (selected) return selected;
  throw new Inexpressible(`CEL cannot name the field "${name}"`, 'Use only letters, digits and _ . - / in its name.');
}

/** To CEL a null field is an absent one. */
function hasValue(name: string, subject: Subject): Cel {
  if (subject.shape.values) return relation(stringLiteral(name), 'in', subject.path);
  return primary(`has(${fieldPath(name, subject)})`);
}

function presence(name: string, subject: Subject): Cel {
  if (subject.shape.fields.get(name)?.nullable) refuseNull(name);
  return hasValue(name, subject);
}

function refuseNull(name: string): never {
  throw new Inexpressible(
    `it takes CEL, which cannot tell a null ${name} from a missing one`,
    `Do not let ${name} be null.`,
  );
}

function fieldTest(name: string, slot: Slot, subject: Subject): Cel {
  const isMap = subject.shape.values !== undefined;
  if (!isMap && slot.onNull === false) refuseNull(name);
  const test = slotTest(isMap ? slot : { ...slot, onNull: undefined }, fieldPath(name, subject), subject);
  const isAlwaysThere = !slot.shape.nullable && name !== 'status' && subject.shape.schema.required?.includes(name);
  return isAlwaysThere ? test : disjunction([negation(hasValue(name, subject)), test]);
}

function slotTest({ shape, of, onNull }: Slot, path: string, parent: Subject): Cel {
  const test = write(of, { path, shape, depth: parent.depth + 1, run: parent.run });
  if (onNull === undefined) return test;
  const isNull = relation(`dyn(${path})`, '==', 'null');
  if (typeof of === 'boolean') return of === onNull ? test : of ? negation(isNull) : isNull;
  return onNull ? disjunction([isNull, test]) : conjunction([negation(isNull), test]);
}

function onlyFieldsTest(names: string[], subject: Subject): Cel {
  const { shape } = subject;
  if (shape.values)
    return entriesTest({ kind: 'not', of: { kind: 'enum', values: names } }, { shape, of: false }, subject);
  requireDeclaredKeys(shape);
  const others = [...shape.fields.keys()].filter((name) => !names.includes(name));
  return conjunction(others.map((name) => negation(presence(name, subject))));
}

function entriesTest(key: Condition, slot: Slot, subject: Subject): Cel {
  requireDeclaredKeys(subject.shape);
  const name = variable('key', subject);
  const tests: Cel[] = [];
  if (key !== true) tests.push(negation(write(key, { ...subject, path: name, shape: KEY_SHAPE })));
  if (slot.of !== false || slot.onNull) tests.push(slotTest(slot, `${subject.path}[${name}]`, subject));
  return primary(`${subject.path}.all(${name}, ${disjunction(tests).text})`);
}

function itemTest(index: number, slot: Slot, subject: Subject): Cel {
  const test = slotTest(slot, `${subject.path}[${index}]`, subject);
  if (index < (subject.shape.schema.minItems ?? 0)) return test;
  return disjunction([relation(`size(${subject.path})`, '<=', String(index)), test]);
}

function itemsTest(from: number, slot: Slot, subject: Subject): Cel {
  const name = variable('item', subject);
  const test = slotTest(slot, name, subject);
  if (from === 0) return primary(`${subject.path}.all(${name}, ${test.text})`);
  // Older servers cannot slice a list or loop with an index: all the items that fail must be among the first.
  const failingFirst = Array.from({ length: from }, (_, index) => negation(itemTest(index, slot, subject)));
  return relation(`size(${subject.path}.filter(${name}, ${negation(test).text}))`, '==', tally(failingFirst));
}

function countTest({ min, max, slot }: { min: number; max?: number; slot: Slot }, subject: Subject): Cel {
  const name = variable('item', subject);
  const test = slotTest(slot, name, subject).text;
  if (min === 1 && max === 1) return primary(`${subject.path}.exists_one(${name}, ${test})`);
  const count = `size(${subject.path}.filter(${name}, ${test}))`;
  if (min === max) return relation(count, '==', String(min));
  const atLeast = min > 0 ? [relation(count, '>=', String(min))] : [];
  return conjunction(max === undefined ? atLeast : [...atLeast, relation(count, '<=', String(max))]);
}

function userRule({ rule, at, hasOld }: RuleCondition, { path }: Subject): Cel {
  if (usesOldSelf(rule.rule) && (!hasOld || rule.optionalOldSelf)) {
    const hint = 'Move the rule to the object that holds the alternatives, and test there which one is meant.';
    throw new Inexpressible('a rule with oldSelf cannot hold for only some of these values', hint, at);
  }
  return rebased(rule.rule, path);
}
