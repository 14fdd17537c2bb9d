// Variables, selections, indexes and conditionals.
import { formatDouble } from '../library/number-text.js';
import type { SelectMode } from '../syntax/ast.js';
import { List, Mapping } from '../values/collections.js';
import { charge } from '../values/meter.js';
import { Field, ResourceList, ResourceObject } from './resource-values.js';
import { type Access, type Frame, PlanningError, type Run, type Step } from './step.js';
import { withoutSchema } from './untyped-values.js';
import { Failure, NO_OVERLOAD, numberIn, Optional, type Result, typeNameOf, type Value } from '../values/values.js';

function accessTo({ access, run, constant }: Step): Access {
  const isPlain = constant !== undefined && typeof constant.value !== 'object';
  return access ?? { resolve: isPlain ? run : (frame) => withoutSchema(run(frame)), cost: 1 };
}

export function planConditional(condition: Step, whenTrue: Step, whenFalse: Step): Step {
  const [test, resolveTrue, resolveFalse] = [condition.run, accessTo(whenTrue).resolve, accessTo(whenFalse).resolve];
  const resolve: Run = (frame) => {
    const choice = test(frame);
    if (typeof choice === 'boolean') return choice ? resolveTrue(frame) : resolveFalse(frame);
    return choice instanceof Failure ? choice : NO_OVERLOAD;
  };
  return { run: resolve, access: { resolve, cost: 0 } };
}

/** Undefined for what is absent, where that is allowed. */
type Lookup = (owner: Value, frame: Frame, mayBeAbsent: boolean) => Result | undefined;

/** An optional owner makes the selection optional too, and an optional selection of nothing is free. */
function selected(owner: Result, frame: Frame, isOptional: boolean, lookUp: Lookup): Result {
  if (owner instanceof Failure) return owner;
  if (!isOptional && !(owner instanceof Optional)) {
    charge(1);
    return lookUp(owner, frame, false) as Result;
  }
  const inner = owner instanceof Optional ? owner.value : owner;
  const found = inner === undefined || inner instanceof Failure ? undefined : lookUp(inner, frame, true);
  if (found === undefined) return Optional.NONE;
  if (found instanceof Failure) return found;
  charge(1);
  return new Optional(found);
}

function selection(operand: Step, isOptional: boolean, lookUp: Lookup): Step {
  const { resolve: resolveOwner, cost } = accessTo(operand);
  const reader =
    (lastCharge: number): Run =>
    (frame) => {
      const value = selected(resolveOwner(frame), frame, isOptional, lookUp);
      charge(lastCharge);
      return value;
    };
  return { run: reader(cost), access: { resolve: reader(0), cost } };
}

export function planSelect(operand: Step, field: string, mode: SelectMode): Step {
  const selector = new Field(field);
  const read: Lookup = (owner, _frame, mayBeAbsent) => {
    const found = owner instanceof ResourceObject ? selector.of(owner) : undefined;
    return found !== undefined ? found : member(owner, field, mayBeAbsent);
  };
  if (mode === 'optional') return selection(operand, true, read);

  const isTest = mode === 'test';
  const test: Lookup = (owner, _frame, isOptional) => {
    const found = owner instanceof ResourceObject ? selector.of(owner) : member(owner, field, true);
    return isOptional || found instanceof Failure ? found : found !== undefined;
  };
  const { resolve: resolveOwner, cost, slot } = accessTo(operand);
  // Most of what rules do is `self.field` and `has(self.field)`, so on a resource's object those call nothing further.
  const reader =
    (lastCharge: number, isWhole: boolean): Run =>
    (frame) => {
      const held = slot === undefined ? undefined : frame[slot];
      const owner = held instanceof ResourceObject ? held : resolveOwner(frame);
      if (owner instanceof ResourceObject) {
        charge(1 + lastCharge);
        const found = selector.of(owner);
        if (!isTest) return found !== undefined ? found : noSuchKey(field);
        return found !== undefined && (found instanceof Failure ? found : true);
      }
      const value = selected(owner, frame, false, isTest ? test : read);
      charge(lastCharge);
      // A presence test through an optional stays an optional until the whole access is read.
      return isTest && isWhole && value instanceof Optional ? value.value !== undefined : value;
    };
  const wholeCost = isTest ? cost - 1 : cost;
  return { run: reader(wholeCost, true), access: { resolve: reader(0, false), cost: wholeCost } };
}

export function planIndex(operand: Step, index: Step, isOptional: boolean): Step {
  const badConstant = index.constant && invalidKey(index.constant.value);
  if (badConstant) throw new PlanningError(badConstant.message);
  const resolveKey = accessTo(index).resolve;
  return selection(operand, isOptional, (owner, frame, mayBeAbsent) => {
    const key = resolveKey(frame);
    return invalidKey(key) ?? member(owner, key as Value, mayBeAbsent);
  });
}

function invalidKey(key: Result): Failure | undefined {
  if (key instanceof Failure) return key;
  if (typeof key !== 'object' || numberIn(key) !== undefined) return undefined;
  return new Failure(`invalid qualifier type: ${typeNameOf(key)}`);
}

function printKey(key: Value): string {
  return typeof key === 'number' ? formatDouble(key) : String(numberIn(key) ?? key);
}

function member(owner: Value, key: Value, mayBeAbsent: boolean): Result | undefined {
  if (owner instanceof List) {
    const number = numberIn(key);
    if (number === undefined) return new Failure(`unsupported index type '${typeNameOf(key)}' in list`);
    const index = Number(number);
    const isInt = Number.isInteger(index) && (typeof key === 'bigint' || Math.abs(index) < 2 ** 63);
    if (!isInt) return new Failure(`unsupported index value ${printKey(key)} in list`);
    if (index >= 0 && index < owner.size) {
      const isUsable = typeof key === 'bigint' || !(owner instanceof ResourceList);
      return isUsable ? owner.at(index) : new Failure(`unsupported index: ${index}`);
    }
    return mayBeAbsent ? undefined : new Failure(`index out of bounds: ${printKey(key)}`);
  }
  const found = owner instanceof Mapping ? owner.find(key) : undefined;
  return found !== undefined || mayBeAbsent ? found : noSuchKey(key);
}

const noSuchKey = (key: Value): Failure => new Failure(`no such key: ${printKey(key)}`);
