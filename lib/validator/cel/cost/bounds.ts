// Which bounds would bring an expression within budget.
import type { CostDriver } from '../compiled-rule.js';
import type { TypedSchema } from '../typed-schema.js';
import type { BoundOf } from './estimate.js';

/** Each bound is searched for, so only this many are considered. */
const MAX_DRIVERS = 32;
const MAX_SUGGESTION = 2 ** 24;

/** The largest `n` from `fitting` to `most` that fits, given that `fitting` does. */
function largestFitting(fitting: number, most: number, fits: (n: number) => boolean): number {
  let [low, high] = [fitting, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The bound that a node has, or the one that its estimated size amounts to. */
const effectiveBound = (node: TypedSchema): number =>
  node.bound ?? Math.floor(node.maxSize(undefined) / node.maxSize(1));

/**
 * The nodes that matter share the budget evenly, so that no bound is much tighter than it must be.
 * Raising any one of the suggested bounds breaks the limit.
 */
export function boundsToFit(estimate: (boundOf: BoundOf) => number, limit: number): CostDriver[] {
  const sized = new Set<TypedSchema>();
  const cost = estimate((node) => {
    if (node.boundKeyword) sized.add(node);
    return node.bound;
  });
  if (cost <= limit) return [];

  let drivers = [...sized].sort((a, b) => effectiveBound(a) - effectiveBound(b)).slice(-MAX_DRIVERS);
  const allAt = (nodes: TypedSchema[], level: number): Map<TypedSchema, number> =>
    new Map(nodes.map((node) => [node, Math.min(level, effectiveBound(node))]));
  const fits = (bounds: Map<TypedSchema, number>): boolean =>
    estimate((node) => bounds.get(node) ?? node.bound) <= limit;
  const evenShare = (): number => largestFitting(1, MAX_SUGGESTION, (level) => fits(allAt(drivers, level)));
  if (!fits(allAt(drivers, 1))) return [];

  // A node is left as it is if that costs the others no more than half their share.
  const halfShare = Math.ceil(evenShare() / 2);
  for (const node of drivers) {
    const others = drivers.filter((other) => other !== node);
    if (fits(allAt(others, halfShare))) drivers = others;
  }

  const bounds = allAt(drivers, evenShare());
  for (const node of drivers) {
    const fitsAt = (bound: number): boolean => fits(bounds.set(node, bound));
    bounds.set(node, largestFitting(bounds.get(node)!, Math.min(effectiveBound(node), MAX_SUGGESTION), fitsAt));
  }

  return drivers
    .filter((node) => bounds.get(node) !== node.bound)
    .map((node) => ({
      schemaPath: node.schemaPath,
      name: node.name,
      keyword: node.boundKeyword!,
      current: node.bound,
      suggested: bounds.get(node)!,
    }));
}
