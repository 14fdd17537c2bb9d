// Most of what rules compare is text and integers, which need no search for what the operator means.
import { shorterScan } from '../library/comparisons.js';
import { charge } from '../values/meter.js';
import type { Result } from '../values/values.js';
import type { Run } from './step.js';

/** The outcomes where the left side is less than the right, equal to it, and greater. */
const ORDERINGS = new Map<string, [boolean, boolean, boolean]>([
  ['_<_', [true, false, false]],
  ['_<=_', [true, true, false]],
  ['_>_', [false, false, true]],
  ['_>=_', [false, true, true]],
]);

/** Undefined where `name` is no comparison. `fixed` is a constant right side, and `general` takes all other values. */
export function planComparison(
  name: string,
  runA: Run,
  runB: Run,
  fixed: Result | undefined,
  general: (a: Result, b: Result) => Result,
): Run | undefined {
  if (name === '_==_' || name === '_!=_') {
    const whenSame = name === '_==_';
    return (frame) => {
      const a = runA(frame);
      const b = fixed ?? runB(frame);
      if (typeof a === 'string' && typeof b === 'string') charge(shorterScan(a, b));
      else if (typeof a === 'bigint' && typeof b === 'bigint') charge(1);
      else return general(a, b);
      return (a === b) === whenSame;
    };
  }
  const outcomes = ORDERINGS.get(name);
  if (!outcomes) return undefined;
  const [whenLess, whenEqual, whenGreater] = outcomes;
  return (frame) => {
    const a = runA(frame);
    const b = fixed ?? runB(frame);
    if (typeof a !== 'bigint' || typeof b !== 'bigint') return general(a, b);
    charge(1);
    return a < b ? whenLess : a > b ? whenGreater : whenEqual;
  };
}
