// The server's record of who owns which fields: `f:NAME` is a field, `k:{…}` and `v:…` a list's entry, `.` the parent.
import { getOwn, isJsonObject, parseJson, type JsonPath } from '../../../core/json.js';
import { isStoredAs } from '../../client/json.js';
import type { ManagedFieldsEntry } from '../../meta.js';

export interface FieldSet {
  [step: string]: FieldSet;
}

export function fieldsOf(entry: ManagedFieldsEntry | undefined): FieldSet {
  return (entry?.fieldsV1 ?? {}) as FieldSet;
}

export function isEmpty(set: FieldSet): boolean {
  return Object.keys(set).length === 0;
}

export function union(a: FieldSet, b: FieldSet): FieldSet {
  const result = { ...a };
  for (const [step, inner] of Object.entries(b)) result[step] = union(a[step] ?? {}, inner);
  return result;
}

export function difference(a: FieldSet, b: FieldSet): FieldSet {
  const result: FieldSet = {};
  for (const [step, inner] of Object.entries(a)) {
    const rest = b[step] && difference(inner, b[step]);
    // A parent that `b` has fields in is not kept alive for its own sake.
    if (!rest) result[step] = inner;
    else if (Object.keys(rest).some((key) => key !== '.')) result[step] = rest;
  }
  return result;
}

export function setOf(path: readonly string[]): FieldSet {
  return path.reduceRight<FieldSet>((inner, name) => ({ [`f:${name}`]: inner }), {});
}

function entryIn(set: FieldSet, item: unknown): FieldSet | undefined {
  return Object.entries(set).find(([step]) => {
    if (step.startsWith('v:')) return isStoredAs(item, parseJson(step.slice(2)));
    if (!step.startsWith('k:') || !isJsonObject(item)) return false;
    return Object.entries(parseJson(step.slice(2)) as object).every(([key, value]) => item[key] === value);
  })?.[1];
}

/** Whether the set has the field at `path` of `stored`, or a part of it. */
export function hasField(set: FieldSet | undefined, stored: unknown, [step, ...rest]: JsonPath): boolean {
  if (!set || step === undefined) return set !== undefined;
  const value = (stored as Record<string | number, unknown> | undefined)?.[step];
  return hasField(typeof step === 'number' ? entryIn(set, value) : set[`f:${step}`], value, rest);
}

/** Whether `stored` has the values of `wanted`, and the set has its fields and no others. A doubt counts as no. */
export function isApplied(wanted: unknown, stored: unknown, set: FieldSet | undefined): boolean {
  if (!set) return false;
  if (isEmpty(set)) return isStoredAs(wanted, stored);
  const count = Object.keys(set).filter((step) => step !== '.').length;
  if (Array.isArray(wanted) && Array.isArray(stored)) {
    const ours = stored.filter((item) => entryIn(set, item));
    if (wanted.length !== count || ours.length !== count) return false;
    return wanted.every((item, index) => isApplied(item, ours[index], entryIn(set, ours[index])));
  }
  if (!isJsonObject(wanted) || !isJsonObject(stored)) return false;
  const keys = Object.keys(wanted);
  return keys.length === count && keys.every((key) => isApplied(wanted[key], getOwn(stored, key), set[`f:${key}`]));
}
