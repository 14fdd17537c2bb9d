import { Buffer } from 'node:buffer';
import { A, BOOL, BYTES, DOUBLE, DURATION, INT, STRING, TIMESTAMP, UINT } from '../types.js';
import { isShort, scanCost } from './size.js';
import { compareText } from '../values/text.js';
import { compareNumbers, Duration, equal, Failure, NO_OVERLOAD, orderOf, sizeOf, Timestamp } from '../values/values.js';
import type { Result, Value } from '../values/values.js';
import { FIRST_VERSION } from '../../versions.js';
import { KubernetesValue } from './kubernetes-value.js';
import { type CallEstimate, type Costs, type Operand, operator, type Overload, unitCost } from './overload.js';

export const ORDERED_TYPES = [INT, UINT, DOUBLE, BOOL, DURATION, TIMESTAMP, STRING, BYTES];

/** Negative where `a` comes first. */
export function compare(a: Value, b: Value): number | Failure {
  if (typeof a === 'bigint' && typeof b === 'bigint') return orderOf(a, b);
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  if (typeof a === 'boolean' && typeof b === 'boolean') return Number(a) - Number(b);
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b);
  if ((a instanceof Duration && b instanceof Duration) || (a instanceof Timestamp && b instanceof Timestamp)) {
    return orderOf(a.nanoseconds, b.nanoseconds);
  }
  const order = compareNumbers(a, b);
  if (Number.isNaN(order) || Number.isNaN(a)) return new Failure('NaN values cannot be ordered');
  return order ?? NO_OVERLOAD;
}

export function shorterScan(a: Result, b: Result | undefined): number {
  if (typeof a === 'string' && typeof b === 'string' && (isShort(a) || isShort(b))) return a && b ? 1 : 0;
  return scanCost(Math.min(sizeOf(a), sizeOf(b)));
}

const estimateShorterScan = (a: Operand, b: Operand): CallEstimate => ({ cost: scanCost(Math.min(a.max, b.max)) });

/** Only `==` knows the Kubernetes types. With `!=` their size is unknown, and the rule is over budget. */
function estimateEquality(a: Operand, b: Operand): CallEstimate {
  const { name } = a.type;
  if (name !== b.type.name || !/^(?:kubernetes|net)\./.test(name)) return estimateShorterScan(a, b);
  if (name === 'kubernetes.URL') return { cost: scanCost(b.isSized ? b.max : 1) };
  return { cost: name === 'kubernetes.NamedFormat' ? scanCost(64) : 1 };
}

const EQUALITY: Costs = {
  estimate: estimateEquality,
  older: { before: FIRST_VERSION.cheapEquality, estimate: estimateShorterScan },
  actual: (a, b) => (a instanceof KubernetesValue ? 1 : shorterScan(a, b)),
};
const SCANNING: Costs = { estimate: estimateShorterScan, actual: shorterScan, whenAmbiguous: unitCost };

function ordering(name: string, holds: (order: number) => boolean): Overload[] {
  const invoke = (a: Value, b: Value): Result => {
    const order = compare(a, b);
    return typeof order === 'number' ? holds(order) : order;
  };
  const numbers = [INT, UINT, DOUBLE];
  return [
    ...[BOOL, TIMESTAMP, DURATION].map((type) => operator(name, [type, type], BOOL, invoke)),
    ...numbers.flatMap((left) => numbers.map((right) => operator(name, [left, right], BOOL, invoke))),
    ...[STRING, BYTES].map((type) => operator(name, [type, type], BOOL, invoke, SCANNING)),
  ];
}

export const comparisons: Overload[] = [
  operator('_==_', [A, A], BOOL, equal, EQUALITY),
  operator('_!=_', [A, A], BOOL, (a: Value, b: Value) => equal(a, b) !== true, SCANNING),
  ...ordering('_<_', (order) => order < 0),
  ...ordering('_<=_', (order) => order <= 0),
  ...ordering('_>_', (order) => order > 0),
  ...ordering('_>=_', (order) => order >= 0),
];
