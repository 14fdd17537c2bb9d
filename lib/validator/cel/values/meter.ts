// What the evaluation under way has used. Evaluation is synchronous, so one meter serves all.
import { CALL_COST_LIMIT, MAX_BUILT_SIZE, MAX_NESTED_VISITS } from '../limits.js';
import { Abort } from './values.js';

export const meter = { cost: 0, visits: 0 };

export function resetMeter(): void {
  meter.cost = 0;
  meter.visits = 0;
}

export function charge(cost: number): void {
  if ((meter.cost += cost) > CALL_COST_LIMIT) {
    throw new Abort('cost-limit', 'operation cancelled: actual cost limit exceeded');
  }
}

export function countVisits(count: number): void {
  if ((meter.visits += count) > MAX_NESTED_VISITS) {
    throw new Abort('other', `the rule visits more than ${MAX_NESTED_VISITS} nested items`);
  }
}

/** To be called before building a string or list of this size. */
export function allowSize(size: number): void {
  if (size > MAX_BUILT_SIZE) {
    throw new Abort('other', `the rule builds a value of more than ${MAX_BUILT_SIZE} characters or items`);
  }
}
