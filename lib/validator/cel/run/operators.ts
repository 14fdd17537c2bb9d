// Most of what rules compare and add is text and integers, which need no search for what the operator means.
import { checkedInt } from '../library/arithmetic.js';
import { shorterScan } from '../library/comparisons.js';
import { charge } from '../values/meter.js';
import type { Result } from '../values/values.js';
import type { Run, Step } from './step.js';

/** Charges for a call of two arguments, whatever they are, and makes it. */
type BinaryCall = (a: Result, b: Result) => Result;

/** The outcomes where the left side is less than the right, equal to it, and greater. */
const ORDERINGS = new Map<string, [boolean, boolean, boolean]>([
  ['_<_', [true, false, false]],
  ['_<=_', [true, true, false]],
  ['_>_', [false, false, true]],
  ['_>=_', [false, true, true]],
]);

export function planBinary(name: string, { run: runA }: Step, { run: runB, constant }: Step, call: BinaryCall): Run {
  const fixed = constant?.value;
  if (name === '_==_' || name === '_!=_') {
    const whenSame = name === '_==_';
    return (frame) => {
      const a = runA(frame);
      const b = fixed ?? runB(frame);
      if (typeof a === 'string' && typeof b === 'string') charge(shorterScan(a, b));
      else if (typeof a === 'bigint' && typeof b === 'bigint') charge(1);
      else return call(a, b);
      return (a === b) === whenSame;
    };
  }
  const outcomes = ORDERINGS.get(name);
  if (!outcomes && name !== '_+_') return (frame) => call(runA(frame), fixed ?? runB(frame));
  return (frame) => {
    const a = runA(frame);
    const b = fixed ?? runB(frame);
    if (typeof a !== 'bigint' || typeof b !== 'bigint') return call(a, b);
    charge(1);
    return outcomes ? outcomes[a < b ? 0 : a > b ? 2 : 1] : checkedInt(a + b);
  };
}
