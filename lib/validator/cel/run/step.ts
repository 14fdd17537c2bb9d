// The closures that an expression is compiled to.
import type { Result } from '../values/values.js';

/** The values of variables, by slot. `self` and `oldSelf` come first. */
export type Frame = (Result | undefined)[];

export type Run = (frame: Frame) => Result;

export interface Step {
  run: Run;
  /** Set where the value is known before any resource is. Such a step costs nothing. */
  constant?: { value: Result };
  /** Set for a variable, a selection, an index or a conditional. */
  access?: Access;
}

/**
 * The server treats `a.b[c]` as one access: 1 for the whole, and 1 for each selection. The 1 for the whole is not
 * charged where the access is an index or a conditional's branch, nor where it starts with a conditional.
 */
export interface Access {
  /** Without the charge for the whole. */
  resolve: Run;
  cost: number;
  /** Set for a variable. */
  slot?: number;
}

export function constantStep(value: Result): Step {
  return { run: () => value, constant: { value } };
}

/** The server refuses a rule for what fails while it is prepared, such as `int('a')`. */
export class PlanningError extends Error {}
