// What the old schema tells about the values that a rule reads.
import type { Schema } from '../../../lib/validator/crd.js';
import { getOwn } from '../../../lib/core/json.js';
import { meetsKeywords } from '../../values/judge.js';
import { childOf, requiredOf } from '../../values/schema-parts.js';
import { findString } from '../../values/string-search.js';
import { stringLimits } from '../../values/strings.js';

export type Constant = string | number | boolean;

/** A value that is known only by name. */
export interface Term {
  key: string;
  /** What every such value met under the old CRD. */
  old?: Schema | undefined;
  /** Its schema under the new CRD, which may fill in defaults. */
  new?: Schema | undefined;
}

/** Formats that make a rule see something other than a string. */
export const TYPED_FORMATS: readonly (string | undefined)[] = ['byte', 'date', 'date-time', 'duration'];

/** A field of `parent`, and whether it can be present, absent or either. */
export function fieldOf(parent: Term, name: string): { term: Term; presence: boolean[] } {
  const key = `${parent.key}.${JSON.stringify(name)}`;
  if (!parent.old || !parent.new) return { term: { key }, presence: [true, false] };
  const [old, next] = [childOf(parent.old, name), childOf(parent.new, name)];
  const newDefault = getOwn(parent.new.properties, name)?.default;
  if (!old) {
    if (newDefault === undefined) return { term: { key }, presence: [false] };
    return {
      term: { key, old: { type: next!.type!, format: next!.format!, enum: [newDefault] }, new: next },
      presence: [true],
    };
  }
  const keepsDefault = old.default !== undefined && newDefault !== undefined;
  const isAlwaysThere = (requiredOf(parent.old).includes(name) || keepsDefault) && !old.nullable && !next?.nullable;
  return { term: old.nullable ? { key } : { key, old, new: next }, presence: isAlwaysThere ? [true] : [true, false] };
}

export function itemOf(list: Term, key: string): Term {
  const old = list.old?.items;
  return old && !old.nullable ? { key, old, new: list.new?.items } : { key };
}

function shortestLength(schema: Schema): number {
  const limits = stringLimits(schema);
  const { text } = limits.match.length > 0 ? findString(limits) : {};
  return text === undefined ? limits.minLength : [...text].length;
}

export function sizeOf({ key, old }: Term): Term {
  const isPlain = old && !TYPED_FORMATS.includes(old.format);
  const bounds = {
    array: [old?.minItems, old?.maxItems],
    string: [old?.type === 'string' ? shortestLength(old) : 0, old?.maxLength],
  };
  const [minimum = 0, maximum] = (isPlain && getOwn(bounds, old.type ?? '')) || [];
  return { key: `size(${key})`, old: { type: 'integer', minimum, ...(maximum !== undefined && { maximum }) } };
}

/** Whether comparing the term with `constant` is plain equality or order, and cannot fail. */
export function isComparable({ old, new: next }: Term, constant: Constant): boolean {
  if (!old || TYPED_FORMATS.includes(old.format) || TYPED_FORMATS.includes(next?.format)) return false;
  if (typeof constant === 'number') return old.type === 'integer' || old.type === 'number';
  return old.type === typeof constant;
}

/** Values that stand for all that the term can be, as far as comparisons with `constants` can tell. */
export function representatives({ old }: Term, constants: Constant[]): Constant[] {
  const { enum: listed, type, minimum = -Infinity, maximum = Infinity } = old!;
  if (listed?.every((value) => typeof value === typeof constants[0])) return listed as Constant[];
  if (type === 'boolean') return [true, false];
  if (type === 'string')
    return [...constants.filter((constant) => meetsKeywords(old!, constant)), `not ${constants.join('')}`];
  // The server cuts a limit to a whole number for some values, so only whole limits are relied on.
  const low = Number.isSafeInteger(minimum) ? minimum : -Infinity;
  const high = Number.isSafeInteger(maximum) ? maximum : Infinity;
  const edges = [...(constants as number[]), low, high].filter(Number.isFinite).sort((a, b) => a - b);
  const around = edges.flatMap((edge, i) => {
    const between = type === 'integer' ? [] : [edge, (edge + (edges[i + 1] ?? edge)) / 2];
    return [Math.floor(edge) - 1, Math.floor(edge), Math.floor(edge) + 1, ...between];
  });
  return around.filter((value) => value >= low && value <= high);
}
