import type { Controller } from '../runtime/controller/define.js';
import type { Reconciled, ReconcileOnceOptions } from './reconcile-types.js';

/**
 * Runs one reconcile of `object` without a cluster. The context is the real one, and crdgen's validator judges each
 * write, so defaults, pruning and CEL rules apply. It rejects if the server would refuse `object` or one of `objects`.
 *
 * @example
 * ```ts
 * import assert from 'node:assert/strict';
 * import type { Controller } from 'crdgen/runtime';
 * import { reconcileOnce } from 'crdgen/testing';
 *
 * declare const controller: Controller;
 *
 * const sum = { metadata: { name: 'sum' }, spec: { number1: 1, number2: 2, operation: 'add' } };
 * const { status } = await reconcileOnce(controller, sum);
 * assert.equal(status.result, 3);
 * ```
 */
export async function reconcileOnce(
  controller: Controller,
  object: object,
  options: ReconcileOnceOptions = {},
): Promise<Reconciled> {
  // It brings the validator and the schemas of all built-in kinds.
  return (await import('./simulated/reconcile.js')).reconcile(controller, object, options);
}
