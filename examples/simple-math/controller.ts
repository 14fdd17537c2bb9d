import { defineController } from 'crdgen/runtime';
import { SimpleMath, type SimpleMathSpec } from '../../generated/clients/math.io/v1/index.js';

const operations: Record<SimpleMathSpec['operation'], (a: number, b: number) => number> = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
};

export const simpleMathController = defineController({
  for: SimpleMath,
  workers: 16,
  async reconcile({ spec }, { setStatus, recordEvent }) {
    // A whole number above 2^53 arrives as a bigint.
    const result = operations[spec.operation](Number(spec.number1), Number(spec.number2));
    if (Number.isFinite(result)) return setStatus({ result });
    recordEvent('Warning', 'NoResult', `The result would be ${result}.`);
    await setStatus({ result: undefined });
  },
});
