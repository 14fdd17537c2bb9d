// No check can name the fields that an object must not have. But it has no others if it has no more fields than
// it has of the known ones.
import type { Schema } from '../../../lib/validator/crd.js';
import type { OnlyFields } from './condition.js';

/** Up to here, each of the 2^n sets of optional fields is listed. */
export const MAX_OPTIONAL_FIELDS_LISTED = 6;
/** Up to here they are counted by halves, where CEL cannot see the keys. That takes about 50 KB at the limit. */
export const MAX_OPTIONAL_FIELDS_COUNTED = 16;

/** Undefined where there are too many. */
export function onlyFieldsCheck({ names, required, isHidden }: OnlyFields): Schema | undefined {
  const optional = names.filter((name) => !required.includes(name));
  const always = names.length - optional.length;
  if (optional.length <= MAX_OPTIONAL_FIELDS_LISTED) {
    const sets = optional.reduce<string[][]>((found, name) => [...found, ...found.map((set) => [...set, name])], [[]]);
    return anyOf(sets.map((set) => ({ ...(set.length > 0 && { required: set }), maxProperties: always + set.length })));
  }
  if (!isHidden || optional.length > MAX_OPTIONAL_FIELDS_COUNTED) return undefined;
  const [left, right] = halves(optional);
  const withCounts = (half: string[], rest: (count: number) => Schema): Schema =>
    anyOf(upTo(half.length).map((count) => both(atLeast(count, half), rest(count))));
  return withCounts(left, (first) => withCounts(right, (second) => ({ maxProperties: always + first + second })));
}

function atLeast(count: number, names: string[]): Schema {
  if (count === 0) return {};
  if (count === names.length) return { required: names };
  const [left, right] = halves(names);
  const shares = upTo(Math.min(count, left.length)).filter((share) => count - share <= right.length);
  return anyOf(shares.map((share) => both(atLeast(share, left), atLeast(count - share, right))));
}

function both(a: Schema, b: Schema): Schema {
  if (a.required && b.required && Object.keys({ ...a, ...b }).length === 1) {
    return { required: [...a.required, ...b.required] };
  }
  return Object.keys(a).some((keyword) => keyword in b) ? { allOf: [a, b] } : { ...a, ...b };
}

function anyOf(checks: Schema[]): Schema {
  const arms = checks.flatMap((check) => (check.anyOf && Object.keys(check).length === 1 ? check.anyOf : check));
  return arms.length === 1 ? arms[0]! : { anyOf: arms };
}

function halves(names: string[]): [string[], string[]] {
  return [names.slice(0, names.length >> 1), names.slice(names.length >> 1)];
}

function upTo(last: number): number[] {
  return Array.from({ length: last + 1 }, (_, count) => count);
}
