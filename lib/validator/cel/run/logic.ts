// `&&` and `||`. A term that decides the outcome hides the failures of the others, on either side of it.
import { Failure, NO_OVERLOAD, type Result, Unknown } from '../values/values.js';
import type { Run, Step } from './step.js';

/** The failure to report after a term that is no boolean. An unknown one may be the deciding value, so it wins. */
export function worseOf(failure: Failure | undefined, term: Result): Failure {
  if (term instanceof Unknown) return term;
  return failure ?? (term instanceof Failure ? term : NO_OVERLOAD);
}

export function planLogic(deciding: boolean, terms: Step[]): Run {
  const runs = terms.map((term) => term.run);
  return (frame) => {
    let failure: Failure | undefined;
    for (let i = 0; i < runs.length; i++) {
      const value = runs[i]!(frame);
      if (value === deciding) return deciding;
      if (value !== !deciding) failure = worseOf(failure, value);
    }
    return failure ?? !deciding;
  };
}
