// Compiles a checked expression to closures.
import type { Checked, CheckedNode } from '../check/checked.js';
import { planSelect } from './access.js';
import { planCall } from './calls.js';
import { planLogic } from './logic.js';
import { planLoop } from './loops.js';
import { ArrayList, BuiltMap } from '../values/collections.js';
import { charge, resetMeter } from '../values/meter.js';
import { constantStep, type Run, type Step } from './step.js';
import { withoutSchema } from './untyped-values.js';
import { Failure, Optional, type Result, type Value } from '../values/values.js';

export const LIST_COST = 10;
export const MAP_COST = 30;

interface Variable {
  name: string;
  /** Gives the value where the slot has none yet. */
  initial: Run | undefined;
}

/** The result takes a frame with the values of `variables`, in order. Throws a PlanningError. */
export function plan(expr: Checked, variables: readonly string[]): Run {
  const unbound = (name: string): Variable => ({ name, initial: () => new Failure(`no such attribute(s): ${name}`) });
  return planNode(expr, variables.map(unbound)).run;
}

/** A variable's slot is its place in `scope`. */
function planNode(node: Checked, scope: readonly Variable[]): Step {
  const planChild = (child: Checked): Step => planNode(child, scope);
  switch (node.kind) {
    case 'literal':
    case 'constant':
      return constantStep(node.value);
    case 'name':
      return planVariable(node.name, scope);
    case 'select':
      return planSelect(planChild(node.operand), node.field, node.mode);
    case 'call':
      return planCall(node, node.args.map(planChild));
    case 'logic':
      return { run: planLogic(node.operator === '||', node.terms.map(planChild)) };
    case 'list':
      return planList(node, planChild);
    case 'map':
      return planMap(node, planChild);
    case 'loop':
      return { run: node.variables.length === 0 ? planBinding(node, scope) : planMacro(node, scope) };
  }
}

function planVariable(name: string, scope: readonly Variable[]): Step {
  const slot = scope.findLastIndex((variable) => variable.name === name);
  const { initial } = scope[slot]!;
  const reader =
    (lastCharge: number): Run =>
    (frame) => {
      const held = frame[slot];
      // The initial value has variables of its own, which must not overwrite the slots in use here.
      const value = held !== undefined ? held : (frame[slot] = initial!(frame.slice(0, slot)));
      charge(lastCharge);
      return typeof value === 'object' ? withoutSchema(value) : value;
    };
  return { run: reader(1), access: { resolve: reader(0), cost: 1, slot } };
}

/** Undefined for an optional item that is empty. */
function itemRun({ run }: Step, isOptional: boolean): (...frame: Parameters<Run>) => Result | undefined {
  if (!isOptional) return run;
  return (frame) => {
    const value = run(frame);
    if (value instanceof Optional) return value.value;
    return value instanceof Failure ? value : new Failure('cannot initialize optional element from non-optional value');
  };
}

function collectionStep(parts: Step[], cost: number, build: Run): Step {
  if (parts.every((part) => part.constant)) {
    resetMeter();
    return constantStep(build([]));
  }
  const run: Run = (frame) => {
    charge(cost);
    return build(frame);
  };
  return { run };
}

function planList(node: CheckedNode<'list'>, planChild: (child: Checked) => Step): Step {
  const steps = node.items.map((item) => planChild(item.value));
  const runs = steps.map((step, i) => itemRun(step, node.items[i]!.optional));
  return collectionStep(steps, LIST_COST, (frame) => {
    const items: Value[] = [];
    for (const run of runs) {
      const item = run(frame);
      if (item instanceof Failure) return item;
      if (item !== undefined) items.push(item);
    }
    return new ArrayList(items);
  });
}

function planMap(node: CheckedNode<'map'>, planChild: (child: Checked) => Step): Step {
  const entries = node.entries.map(({ key, value, optional }) => {
    const [keyStep, valueStep] = [planChild(key), planChild(value)];
    return { keyStep, valueStep, runValue: itemRun(valueStep, optional) };
  });
  const parts = entries.flatMap(({ keyStep, valueStep }) => [keyStep, valueStep]);
  return collectionStep(parts, MAP_COST, (frame) => {
    const map = new BuiltMap();
    for (const { keyStep, runValue } of entries) {
      const key = keyStep.run(frame);
      if (key instanceof Failure) return key;
      const value = runValue(frame);
      if (value instanceof Failure) return value;
      if (value === undefined) map.delete(key);
      else map.set(key, value);
    }
    return map;
  });
}

/** The variable of `optMap`, which is computed only if it is read. */
function planBinding(node: CheckedNode<'loop'>, scope: readonly Variable[]): Run {
  const slot = scope.length;
  const variable = { name: node.accumulator, initial: planNode(node.initial, scope).run };
  const result = planNode(node.result, [...scope, variable]).run;
  return (frame) => {
    frame[slot] = undefined;
    return result(frame);
  };
}

function planMacro(node: CheckedNode<'loop'>, scope: readonly Variable[]): Run {
  const inner = [...scope, ...[node.accumulator, ...node.variables].map((name) => ({ name, initial: undefined }))];
  return planLoop(node, scope.length, planNode(node.range, scope).run, (part) => planNode(part, inner).run);
}
