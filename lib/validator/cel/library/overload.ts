// One signature of a function, with its implementation and its costs.
import type { Type } from '../types.js';
import { type EntrySizes, isShort, regexCost, scanCost, type Size } from './size.js';
import { type Result, sizeOf, type Value } from '../values/values.js';

/** An argument as the cost estimator knows it. */
export interface Operand extends Size {
  type: Type;
  isSized: boolean;
  entries: EntrySizes | undefined;
  literal: Value | undefined;
  /** Of a list's items, which the server knows only for a list in the schema. */
  itemSize(): Size;
}

export interface CallEstimate {
  cost: number;
  size?: Size | undefined;
  entries?: EntrySizes | undefined;
}

/** From the first two arguments, which may have failed. */
export type ActualCost = (a: Result, b: Result | undefined) => number;

/** A call costs 1 unless these say otherwise. */
export interface Costs {
  estimate?: (...args: Operand[]) => CallEstimate;
  /** How servers before that minor version estimate. */
  older?: { before: number; estimate: (...args: Operand[]) => CallEstimate };
  actual?: ActualCost;
  /** Replaces `actual` where the checker could not choose one overload. Read from the first that it kept. */
  whenAmbiguous?: ActualCost;
  /** Replaces `actual` where the cost follows from the result. */
  ofResult?: (result: Result) => number;
  /** For an index: the step from the container's place in the schema to its entry's. */
  indexStep?: '@items' | '@values';
}

export interface Overload {
  name: string;
  isMethod: boolean;
  /** A method's target comes first. */
  parameters: Type[];
  result: Type;
  isGeneric: boolean;
  invoke: (...args: never[]) => Result;
  costs: Costs;
  /** The first minor version of Kubernetes that takes it in a new rule. */
  since: number;
  /** All overloads of the name share `invoke`, which takes values of any type. */
  checksOwnArguments: boolean;
}

type Declare = (name: string, parameters: Type[], result: Type, invoke: Overload['invoke'], costs?: Costs) => Overload;

const hasVariable = (type: Type): boolean => type.kind === 'variable' || type.parameters.some(hasVariable);

function declarer(isMethod: boolean, checksOwnArguments: boolean): Declare {
  return (name, parameters, result, invoke, costs = {}) => {
    const isGeneric = hasVariable(result) || parameters.some(hasVariable);
    const fixed = { isMethod, checksOwnArguments, isGeneric, since: 0 };
    return { name, parameters, result, invoke, costs, ...fixed };
  };
}

export const func = declarer(false, false);
export const method = declarer(true, false);
export const operator = declarer(false, true);
export const operatorMethod = declarer(true, true);

/** For what the planner builds itself, because it does not evaluate all its arguments. */
export function planned(): never {
  throw new Error('This overload has no implementation of its own.');
}

export function since(version: number, overloads: Overload[]): Overload[] {
  return overloads.map((overload) => ({ ...overload, since: Math.max(version, overload.since) }));
}

export const unitCost: ActualCost = () => 1;
export const scanOfFirst = (text: Result | undefined): number =>
  typeof text === 'string' && isShort(text) ? Math.min(text.length, 1) : scanCost(sizeOf(text));

export const SCANNING_FIRST: Costs = { estimate: (text) => ({ cost: scanCost(text.max) }), actual: scanOfFirst };

export const REGEX_SEARCH = {
  estimate: (text, pattern) => ({ cost: regexCost(text.max, pattern.max) }),
  actual: (text, pattern) => regexCost(sizeOf(text), sizeOf(pattern)),
} satisfies Costs;
