// The macros that visit a list or map. Each is charged for its whole expansion, but runs only the parts that vary.
import type { Checked, CheckedNode } from '../check/checked.js';
import { ArrayList, BuiltMap, GrowingList, List, Mapping } from '../values/collections.js';
import { charge } from '../values/meter.js';
import { Failure, NO_OVERLOAD, type Result, typeNameOf, type Value } from '../values/values.js';
import { worseOf } from './logic.js';
import type { Frame, Run } from './step.js';

type Loop = CheckedNode<'loop'>;
type PlanPart = (part: Checked) => Run;

/** Runs a loop over `count` entries. `keys` are those of a map. */
type Body = (frame: Frame, range: List | Mapping, keys: Value[] | undefined, count: number) => Result;
/** Gives the loop's variables the values of one entry. */
type Bind = (frame: Frame, range: List | Mapping, keys: Value[] | undefined, index: number) => void;

/** The accumulator is in `slot`, and the variables follow it. */
export function planLoop(node: Loop, slot: number, runRange: Run, planPart: PlanPart): Run {
  const bind = binder(slot + 1, node.variables.length === 2);
  const body =
    node.step.kind === 'logic' ? quantifier(node.step, bind, planPart) : gatherer(node, slot, bind, planPart);
  return (frame) => {
    const range = runRange(frame);
    if (range instanceof List) return body(frame, range, undefined, range.size);
    if (range instanceof Failure) return range;
    if (!(range instanceof Mapping)) return new Failure(`got '${typeNameOf(range)}', expected iterable type`);
    const keys = range.keys();
    return body(frame, range, keys, keys.length);
  };
}

function binder(slot: number, hasTwoVariables: boolean): Bind {
  return (frame, range, keys, index) => {
    if (!hasTwoVariables) frame[slot] = keys ? keys[index] : (range as List).at(index);
    else {
      frame[slot] = keys ? keys[index] : BigInt(index);
      frame[slot + 1] = keys ? valueAt(range as Mapping, keys[index] as Value) : (range as List).at(index);
    }
  };
}

function valueAt(map: Mapping, key: Value): Result {
  const value = map.find(key);
  return value === undefined ? new Failure('no such key') : value;
}

/** `all` and `exists`. */
function quantifier({ operator, terms }: CheckedNode<'logic'>, bind: Bind, planPart: PlanPart): Body {
  const deciding = operator === '||';
  const predicate = planPart(terms[1]!);
  // Before each entry the server reads the accumulator and tests it, and for `exists` negates it first.
  const testCost = deciding ? 3 : 2;
  return (frame, range, keys, count) => {
    let failure: Failure | undefined;
    for (let i = 0; i < count; i++) {
      charge(testCost + 1);
      bind(frame, range, keys, i);
      const value = predicate(frame);
      if (value === deciding) {
        charge(i + 1 < count ? testCost + 1 : 1);
        return deciding;
      }
      if (value !== !deciding) failure = worseOf(failure, value);
    }
    charge(1);
    return failure ?? !deciding;
  };
}

/** The macros that count, or build a list or map, from every entry that passes their filter. */
function gatherer({ initial, step, result }: Loop, slot: number, bind: Bind, planPart: PlanPart): Body {
  const isFiltered = step.kind === 'call' && step.name === '_?_:_';
  const filter = isFiltered ? planPart(step.args[0]!) : undefined;
  const add = planPart(isFiltered ? step.args[1]! : step);
  const finish = planPart(result);
  return (frame, range, keys, count) => {
    frame[slot] = startingValue(initial);
    for (let i = 0; i < count; i++) {
      bind(frame, range, keys, i);
      const passes = filter ? filter(frame) : true;
      if (passes === true) frame[slot] = add(frame);
      else if (passes !== false) frame[slot] = passes instanceof Failure ? passes : NO_OVERLOAD;
    }
    const value = finish(frame);
    return value instanceof GrowingList ? new ArrayList(value.items) : value;
  };
}

function startingValue(initial: Checked): Value {
  if (initial.kind === 'literal') return initial.value;
  return initial.kind === 'list' ? new GrowingList([]) : new BuiltMap();
}
