// Numeric limits in a form that the server gets right. It holds a limit as a float, and truncates that to an
// int64 before it compares a whole number with it.
import type { Schema } from '../../../lib/validator/crd.js';
import { error } from '../../model/diagnostic.js';
import { locationOf, type SourceSchema } from '../../model/schema.js';
import type { Bound } from './condition.js';
import { FRACTION, type Types } from '../types.js';
import type { Scope } from '../scope.js';

const INT64_MAX = 2n ** 63n - 1n;
const INT64_MIN = -(2n ** 63n);

export const EXCLUSIVE = { minimum: 'exclusiveMinimum', maximum: 'exclusiveMaximum' } as const;

/** The tighter form of each side. */
export function boundsOf(schema: SourceSchema): Bound[] {
  const bounds: Bound[] = [];
  for (const side of ['minimum', 'maximum'] as const) {
    const [closed, open] = [schema[side], schema[EXCLUSIVE[side]]];
    const isOpen =
      open !== undefined && (closed === undefined || (side === 'minimum' ? open >= closed : open <= closed));
    if (isOpen || closed !== undefined) bounds.push({ side, limit: isOpen ? open : closed!, exclusive: isOpen });
  }
  return bounds;
}

export function plainKeywords({ side, limit, exclusive }: Bound): Schema {
  return { [side]: Number(limit), ...(exclusive && { [EXCLUSIVE[side]]: true }) };
}

/** Which trap the bound falls into as it is written, if any. */
export function trapOf(
  { side, limit, exclusive }: Bound,
  types: Types,
): 'fractional-limit' | 'large-limit' | undefined {
  const float = Number(limit);
  if (Number.isInteger(float)) {
    const isCarried = BigInt(float) === BigInt(limit) && float >= INT64_MIN && float <= INT64_MAX;
    return isCarried ? undefined : 'large-limit';
  }
  const truncatesInward = side === 'minimum' ? float < 0 : float > 0;
  // Truncated inward, an inclusive limit still takes the right whole numbers; truncated outward, an exclusive one.
  return types & FRACTION && truncatesInward !== exclusive ? undefined : 'fractional-limit';
}

/** Undefined where only CEL gets it right. */
export function boundKeywords(bound: Bound, types: Types): Schema | undefined {
  const { side, limit, exclusive } = bound;
  const trap = trapOf(bound, types);
  if (!trap) return plainKeywords(bound);
  if (trap === 'large-limit') {
    const end = side === 'minimum' ? INT64_MIN : INT64_MAX;
    const isPastEnd = side === 'minimum' ? limit < end : limit > end;
    const takesAll =
      types & FRACTION
        ? Math.abs(Number(limit)) === Number.MAX_VALUE && isPastEnd
        : isPastEnd || (limit === end && !exclusive);
    return takesAll ? {} : undefined;
  }
  const float = Number(limit);
  if (!(types & FRACTION)) return { [side]: (side === 'minimum' ? Math.ceil(float) : Math.floor(float)) || 0 };
  if (exclusive) return { [side]: float, not: { enum: [float] } };
  return { [side]: float, allOf: [{ [side]: Math.trunc(float) || 0, [EXCLUSIVE[side]]: true }] };
}

/**
 * A `multipleOf` that takes the same values, and is whole where it can be. Undefined where any value will do, or
 * after reporting that the server cannot be exact.
 */
export function exactFactor(schema: SourceSchema, types: Types, scope: Scope): number | undefined {
  const factor = Number(schema.multipleOf);
  if (Number.isInteger(factor) || scope.allow.includes('fractional-multiple')) return factor;
  if (!(types & FRACTION)) return numeratorOf(factor) === 1 ? undefined : numeratorOf(factor);
  if (dividesExactly(factor)) return factor;
  const message = `the API server gets multipleOf ${factor} wrong: it refuses whole numbers and many true multiples`;
  const hint = 'Use an integer in a smaller unit (cents for 0.01), a Quantity, or a string with a pattern.';
  scope.run.report(error('fractional-multiple', locationOf(schema, 'multipleOf') ?? scope.at, message, hint));
  return undefined;
}

/** A float holds halves, quarters and so on exactly. Below 1, the server multiplies by the inverse. */
export function dividesExactly(factor: number): boolean {
  return Number.isInteger(factor * 1024) && (factor > 1 || Number.isInteger(1 / factor));
}

/** The server truncates the factor for a whole value, so those get a factor of their own. */
export function multipleKeywords(factor: number): Schema {
  if (Number.isInteger(factor)) return { multipleOf: factor };
  const ofFractions: Schema = { multipleOf: factor, ...(factor > 1 && { not: { multipleOf: 1 } }) };
  return { anyOf: [{ multipleOf: numeratorOf(factor) }, ofFractions] };
}

/** The whole multiples of a fraction in lowest terms are the multiples of its numerator. */
function numeratorOf(factor: number): number {
  const [digits = '', exponent] = factor.toExponential().replace('.', '').split('e');
  const numerator = BigInt(digits);
  const whole = numerator / greatestCommonDivisor(numerator, 10n ** BigInt(digits.length - 1 - Number(exponent)));
  return Number(whole);
}

function greatestCommonDivisor(a: bigint, b: bigint): bigint {
  return b === 0n ? a : greatestCommonDivisor(b, a % b);
}
