// Calls of functions and operators, with their actual cost.
import { compileRegex } from '../../regex.js';
import type { CheckedNode } from '../check/checked.js';
import { STRING, type Type } from '../types.js';
import type { ActualCost, Overload } from '../library/overload.js';
import { countAsInt } from '../library/containers.js';
import { overloadsOf } from '../library/index.js';
import { planConditional, planIndex } from './access.js';
import { planBinary } from './operators.js';
import { ResourceList } from './resource-values.js';
import { BuiltMap, List, Mapping } from '../values/collections.js';
import { charge, resetMeter } from '../values/meter.js';
import { constantStep, PlanningError, type Run, type Step } from './step.js';
import { Failure, NO_OVERLOAD, numberIn, Optional, type Result, typeNameOf, type Value } from '../values/values.js';

type Call = CheckedNode<'call'>;
type Invoke = (...args: Value[]) => Result;

/** Of a constant, these are computed once and cost nothing. */
const CONVERSIONS = new Set([
  'bool',
  'bytes',
  'double',
  'duration',
  'dyn',
  'int',
  'string',
  'timestamp',
  'type',
  'uint',
]);
const REGEX_FUNCTIONS = new Set(['matches', 'find', 'findAll']);

export function planCall(call: Call, args: Step[]): Step {
  const [first, second, third] = args as [Step, Step, Step];
  switch (call.name) {
    case '_?_:_':
      return planConditional(first, second, third);
    case '_[_]':
    case '_[?_]':
      return planIndex(first, second, call.name === '_[?_]');
    case 'or':
    case 'orValue':
      return { run: planFallback(first.run, second.run, call.name === 'orValue') };
    case '!_':
      return { run: planNegation(first.run) };
    case 'size':
      return { run: planSize(first, planInvocation(call, args)) };
    case '@in':
      return planConstantMembership(call, first, second) ?? { run: planInvocation(call, args) };
  }
  const run = planInvocation(call, args);
  if (!CONVERSIONS.has(call.name) || !first.constant) return { run };
  resetMeter();
  const value = run([]);
  if (value instanceof Failure) throw new PlanningError(value.message);
  return constantStep(value);
}

function planNegation(runOperand: Run): Run {
  return (frame) => {
    const value = runOperand(frame);
    charge(1);
    if (typeof value === 'boolean') return !value;
    return value instanceof Failure ? value : NO_OVERLOAD;
  };
}

/** Rules on a list mostly ask for `self.size()`. */
function planSize({ access }: Step, general: Run): Run {
  const slot = access?.slot;
  if (slot === undefined) return general;
  return (frame) => {
    const held = frame[slot];
    if (!(held instanceof ResourceList)) return general(frame);
    // 1 for the variable, and 1 for the call.
    charge(2);
    return countAsInt(held.items.length);
  };
}

function planFallback(runOptional: Run, runFallback: Run, unwraps: boolean): Run {
  return (frame) => {
    const optional = runOptional(frame);
    if (!(optional instanceof Optional)) return optional;
    if (optional.value === undefined) return runFallback(frame);
    return unwraps ? optional.value : optional;
  };
}

/** `x in ['a', 'b']` becomes a free look-up, and `x in []` is false without a look at `x`. */
function planConstantMembership(call: Call, candidate: Step, collection: Step): Step | undefined {
  const list = collection.constant?.value;
  if (call.overloads.length > 1 || !(list instanceof List)) return undefined;
  if (list.size === 0) return constantStep(false);
  const items = list.toArray() as Value[];
  if (!items.every((item) => typeof item !== 'object' || numberIn(item) !== undefined)) return undefined;
  // Text equals nothing of another type, so a plain set answers for it.
  const [members, texts] = [new BuiltMap(), new Set(items)];
  for (const item of items) {
    if (!Number.isNaN(item)) members.set(item, true);
    if (Number.isInteger(item)) members.set(BigInt(item as number), true);
  }
  const runCandidate = candidate.run;
  const run: Run = (frame) => {
    const value = runCandidate(frame);
    if (typeof value === 'string') return texts.has(value);
    return value instanceof Failure ? value : members.find(value) === true;
  };
  return { run };
}

/** Of a list or map, only the first entry is looked at. */
function hasType(value: Result, type: Type): boolean {
  if (value instanceof Failure) return false;
  if (type.kind === 'dyn' || type.kind === 'variable') return true;
  if (typeNameOf(value) !== type.name) return false;
  if (value instanceof List) return value.size === 0 || hasType(value.at(0), type.parameters[0]!);
  return !(value instanceof Mapping) || type.kind === 'map';
}

/** The overload that fits the values, out of all with the call's name where the checker could not choose. */
function dispatcher({ name, overloads }: Call): Invoke {
  const first = overloads[0]!;
  if (first.checksOwnArguments) return first.invoke as Invoke;
  const candidates = overloads.length === 1 ? overloads : overloadsOf(name)!;
  const search: Invoke = (...args) => {
    for (const { parameters, invoke } of candidates) {
      let fits = parameters.length === args.length;
      for (let i = 0; fits && i < args.length; i++) fits = hasType(args[i] as Value, parameters[i]!);
      if (fits) return (invoke as Invoke)(...args);
    }
    return new Failure(`${NO_OVERLOAD.message}: ${name}(${args.map(typeNameOf).join(', ')})`);
  };
  const { parameters, invoke } = first;
  if (overloads.length > 1 || parameters.length !== 2 || parameters.some((type) => type !== STRING)) return search;
  return (a, b) => (typeof a === 'string' && typeof b === 'string' ? (invoke as Invoke)(a, b) : search(a, b));
}

function actualCostOf(overloads: Overload[]): ActualCost | undefined {
  const { actual, whenAmbiguous } = overloads[0]!.costs;
  return overloads.length > 1 && whenAmbiguous ? whenAmbiguous : actual;
}

function hasConstantPattern({ name }: Call, args: Step[]): boolean {
  const pattern = args[1]?.constant?.value;
  if (!REGEX_FUNCTIONS.has(name) || typeof pattern !== 'string') return false;
  const { error } = compileRegex(pattern);
  if (error !== undefined) throw new PlanningError(error);
  return true;
}

/** A call is charged even where an argument failed. It is charged before it runs, so that no costly one starts. */
function planInvocation(call: Call, args: Step[]): Run {
  const { ofResult } = call.overloads[0]!.costs;
  const cost = actualCostOf(call.overloads);
  const invoke = dispatcher(call);
  const runs = args.map((argument) => argument.run);
  const runA = runs[0]!;

  if (hasConstantPattern(call, args) || ofResult || runs.length === 0 || runs.length > 2) {
    return (frame) => {
      const values: Value[] = [];
      for (const run of runs) {
        const value = run(frame);
        if (!(value instanceof Failure)) {
          values.push(value);
          continue;
        }
        // These calls stop at a failed argument, and are charged only if it was the last.
        if (values.length === runs.length - 1) charge(cost ? cost(values[0] ?? value, values[1] ?? value) : 1);
        return value;
      }
      if (!ofResult) charge(cost ? cost(values[0] as Value, values[1]) : 1);
      const result = invoke(...values);
      if (ofResult) charge(ofResult(result));
      return result;
    };
  }
  if (runs.length === 1) {
    return (frame) => {
      const a = runA(frame);
      charge(cost ? cost(a, undefined) : 1);
      return a instanceof Failure ? a : invoke(a as Value);
    };
  }
  return planBinary(call.name, args[0]!, args[1]!, (a, b) => {
    charge(cost ? cost(a, b) : 1);
    if (a instanceof Failure) return a;
    return b instanceof Failure ? b : invoke(a, b);
  });
}
