// The server compares a whole value with limits cut to int64, and any other value with the limits as written.
import type { Schema } from '../crd.js';

type Numeric = number | bigint;

const INT64_MIN = -(2n ** 63n);
const RELATIVE_TOLERANCE = 1e-9;

export function isInt64(value: Numeric): boolean {
  return typeof value === 'bigint' || (Number.isInteger(value) && Math.abs(value) < 2 ** 63);
}

/** Truncates as the server's processor does, where a float out of range becomes the least int64. */
export function truncated(value: Numeric): Numeric {
  const whole = Math.trunc(Number(value));
  return Math.abs(whole) < 2 ** 63 ? whole : INT64_MIN;
}

/** The server's test of a float, which forgives a rounding error just above a positive whole number. */
export function isNearlyWhole(value: number): boolean {
  if (!(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) return false;
  const whole = Math.trunc(value);
  return value === whole || (whole > 0 && (value - whole) / (value + whole) < RELATIVE_TOLERANCE);
}

function limitFor(value: Numeric, limit: Numeric): Numeric {
  return isInt64(value) ? truncated(limit) : Number(limit);
}

function isMultiple(value: Numeric, factor: Numeric): boolean {
  if (factor <= 0) return false;
  if (isInt64(value)) return BigInt(value) % BigInt(factor) === 0n;
  const [dividend, divisor] = [Number(value), Number(factor)];
  return isNearlyWhole(divisor < 1 ? (1 / divisor) * dividend : dividend / divisor);
}

export interface NumberProblem {
  message: string;
  hint?: string;
}

function problem(wanted: string, value: Numeric, limit: Numeric): NumberProblem {
  const used = limitFor(value, limit);
  const message = `must be ${wanted} ${limit}, not ${value}`;
  if (Number(used) === Number(limit)) return { message };
  return { message, hint: `For a whole number, the server takes ${limit} as ${used}.` };
}

const fitsBits = (bits: number) => (value: Numeric) =>
  isInt64(value) && BigInt.asIntN(bits, BigInt(value)) === BigInt(value);

/** What a type holds under each format. Every number is a `double`. */
const RANGES = new Map([
  ['integer int32', fitsBits(32)],
  ['integer int64', fitsBits(64)],
  ['number float', (value: Numeric) => Number.isFinite(Math.fround(Number(value)))],
]);

const LIMITS = ['minimum', 'maximum', 'multipleOf'] as const;

/** The test of a number's range, on the servers that make it. */
export function rangeOf({ type, format }: Schema): ((value: Numeric) => boolean) | undefined {
  return RANGES.get(`${type} ${format}`);
}

/** One of these makes such a server refuse every value. It holds limits as floats. */
export function limitsOutOfRange(schema: Schema): (typeof LIMITS)[number][] {
  const fits = rangeOf(schema);
  return fits ? LIMITS.filter((keyword) => schema[keyword] !== undefined && !fits(Number(schema[keyword]))) : [];
}

export function numberProblems(schema: Schema, value: Numeric): NumberProblem[] {
  const { minimum, maximum, multipleOf, exclusiveMinimum, exclusiveMaximum } = schema;
  const problems: NumberProblem[] = [];
  if (multipleOf !== undefined && !isMultiple(value, limitFor(value, multipleOf))) {
    problems.push(problem('a multiple of', value, multipleOf));
  }
  if (minimum !== undefined) {
    const limit = limitFor(value, minimum);
    if (exclusiveMinimum ? value <= limit : value < limit) {
      problems.push(problem(exclusiveMinimum ? 'greater than' : 'at least', value, minimum));
    }
  }
  if (maximum !== undefined) {
    const limit = limitFor(value, maximum);
    if (exclusiveMaximum ? value >= limit : value > limit) {
      problems.push(problem(exclusiveMaximum ? 'less than' : 'at most', value, maximum));
    }
  }
  return problems;
}
