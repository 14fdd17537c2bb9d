// Paths to values and to fields: following one, and spelling one.
import { getOwn, isJsonObject, type JsonPath, type JsonValue } from './json.js';

/** Stands for any item of a list, or any undeclared key of an object. */
export const ANY_MEMBER = Symbol('any member');

export type PathStep = string | number | typeof ANY_MEMBER;

/** `spec.ports[0].name` for a value, and `spec.ports[*].name` for a field. Map keys are written like fields. */
export function pathText(steps: readonly PathStep[]): string {
  return steps.map((step, i) => (i === 0 && typeof step === 'string' ? step : stepText(step))).join('');
}

/** What a step adds to the text of a path. */
export function stepText(step: PathStep): string {
  return typeof step === 'string' ? `.${step}` : `[${step === ANY_MEMBER ? '*' : step}]`;
}

export function valueAt(root: JsonValue | undefined, path: JsonPath): JsonValue | undefined {
  let value = root;
  for (const step of path) {
    if (typeof step === 'number') value = Array.isArray(value) ? value[step] : undefined;
    else value = isJsonObject(value) ? getOwn(value, step) : undefined;
  }
  return value;
}
