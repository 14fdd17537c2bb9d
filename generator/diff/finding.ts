// What a comparison notices, before a witness has been looked for.
import { ANY_MEMBER, pathText } from '../../lib/core/path.js';
import type { Schema } from '../../lib/validator/crd.js';
import { shown } from '../../lib/core/words.js';
import type { JsonPath, JsonValue } from '../../lib/core/json.js';
import type { ChangeCode, Severity } from './change.js';

export interface Pair<T> {
  old: T;
  new: T;
}

export type Step = string | typeof ANY_MEMBER;

/** One node of a version's schema, before and after. */
export interface Place {
  old: Schema;
  new: Schema;
  parent?: Place;
  /** From the parent. */
  step?: Step;
  /** From the root of the new schema, for the location in its file. */
  schemaPath: JsonPath;
  /** Of the newest server that the project supports. */
  newestMinor?: number | undefined;
}

export interface Candidate {
  value: JsonValue;
  /** Makes it an update. */
  old?: JsonValue;
}

/** A way to look for a witness: values to try at one place. */
export interface Probe {
  place: Place;
  /** They need not be valid, since the search repairs them. */
  candidates(): Iterable<Candidate>;
  /** Whether this very change, and not another, is bad for the value. */
  breaks(value: JsonValue, old?: JsonValue): boolean;
}

export interface Finding {
  code: ChangeCode;
  /** The class unless a witness is found, which makes it breaking. */
  severity: Severity;
  message: string;
  path?: string;
  /** From the version's schema, the version, or the CRD, whichever the finding is about. */
  at?: JsonPath;
  probes?: Probe[];
  /** The change refuses more by its nature, so it is breaking also where no resource reaches its place. */
  tightens?: boolean;
}

export function below(parent: Place, step: Step, old: Schema, next: Schema, ...keys: string[]): Place {
  return { old, new: next, parent, step, newestMinor: parent.newestMinor, schemaPath: [...parent.schemaPath, ...keys] };
}

export function stepsTo(place: Place): Step[] {
  return place.parent ? [...stepsTo(place.parent), place.step!] : [];
}

export function findingAt(place: Place, keyword: string | undefined, finding: Finding): Finding {
  return { path: pathText(stepsTo(place)), at: [...place.schemaPath, ...(keyword ? [keyword] : [])], ...finding };
}

/** "maximum changed from 9 to 5", or that it was added or removed. */
export function changeText(
  subject: string,
  old: unknown,
  next: unknown,
  show: (value: unknown) => string = shown,
): string {
  if (old === undefined) return `${subject} ${show(next)} added`;
  return next === undefined
    ? `${subject} ${show(old)} removed`
    : `${subject} changed from ${show(old)} to ${show(next)}`;
}

const MAX_LISTED = 8;

export function listText(values: readonly unknown[], show: (value: unknown) => string = shown): string {
  const rest = values.length > MAX_LISTED ? ` and ${values.length - MAX_LISTED} more` : '';
  return values.slice(0, MAX_LISTED).map(show).join(', ') + rest;
}
