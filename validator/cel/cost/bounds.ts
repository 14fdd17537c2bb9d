// Which bounds would bring an expression within budget.
import type { Checked } from '../check/checked.js';
import type { CostDriver } from '../compiled-rule.js';
import type { TypedSchema } from '../typed-schema.js';
import { estimateCost } from './estimate.js';

/** Each bound is searched for, so only this many are considered. */
const MAX_DRIVERS = 32;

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
 * Tightens as few nodes as it can, those without a bound first, and those as little as it can:
 * raising any one of the suggested bounds breaks the limit.
 */
export function boundsToFit(expr: Checked, root: TypedSchema, limit: number): CostDriver[] {
  const sized = new Set<TypedSchema>();
  const cost = estimateCost(expr, root, (node) => {
    if (node.boundKeyword) sized.add(node);
    return node.bound;
  });
  const bounds = new Map([...sized].slice(0, MAX_DRIVERS).map((node) => [node, Math.min(1, effectiveBound(node))]));
  const fits = (): boolean => estimateCost(expr, root, (node) => bounds.get(node) ?? node.bound) <= limit;
  if (cost <= limit || !fits()) return [];

  const boundedFirst = [...bounds].sort(([a], [b]) => effectiveBound(a) - effectiveBound(b));
  for (const [node, least] of boundedFirst) {
    bounds.delete(node);
    if (!fits()) bounds.set(node, least);
  }

  // Share the budget evenly, then give each node whatever is left.
  const drivers = [...bounds.keys()];
  const fitsWithAllAt = (bound: number): boolean => {
    for (const node of drivers) bounds.set(node, Math.min(bound, effectiveBound(node)));
    return fits();
  };
  const most = Math.min(Math.max(...drivers.map(effectiveBound)), 2 ** 32);
  fitsWithAllAt(largestFitting(1, most, fitsWithAllAt));
  for (const node of drivers) {
    const fitsAt = (bound: number): boolean => bounds.set(node, bound) && fits();
    bounds.set(node, largestFitting(bounds.get(node)!, Math.min(effectiveBound(node), most), fitsAt));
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
