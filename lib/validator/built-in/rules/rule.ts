// The words that the tables of rules are written in. A rule sees a decoded value that has its defaults.
import { getOwn, type JsonPath } from '../../../core/json.js';
import { shown } from '../../../core/words.js';
import { fieldError, notSupported, type FieldError, type FieldErrorType } from '../../field-error.js';
import type { NameCheck } from '../../names.js';
import type { Resource } from '../../resource/write.js';
import { resolved, type TypeSchema } from '../types.js';

export interface Request {
  readonly root: Resource;
  /** The stored object, on an update. */
  readonly old: Resource | undefined;
  /** The 34 of Kubernetes 1.34. */
  readonly minor: number;
  readonly errors: FieldError[];
}

/** Where a value is, and the way to refuse it. */
export class Place {
  constructor(
    readonly request: Request,
    readonly path: JsonPath,
    readonly schema?: TypeSchema,
  ) {}

  at(...steps: JsonPath): Place {
    const schema = steps.reduce(
      (parent, step) =>
        typeof step === 'number' ? parent?.items : getOwn(parent && resolved(parent).properties, step),
      this.schema,
    );
    return new Place(this.request, [...this.path, ...steps], schema);
  }

  refuse(message: string, hint?: string, type: FieldErrorType = 'FieldValueInvalid'): void {
    this.request.errors.push(fieldError(type, this.path, message, hint));
  }
}

export type Rule<T> = (value: T, place: Place) => void;
/** The rules for each type of one module. */
export type Table = Record<string, Rule<never>>;
type Key<T> = NoInfer<keyof T & string>;
type Test<T> = (value: NoInfer<T>, request: Request) => unknown;

export const all =
  <T>(...rules: Rule<NoInfer<T>>[]): Rule<T> =>
  (value, place) => {
    for (const rule of rules) rule(value, place);
  };

export const when =
  <T>(test: Test<T>, ...rules: Rule<NoInfer<T>>[]): Rule<T> =>
  (value, place) => {
    if (test(value, place.request)) for (const rule of rules) rule(value, place);
  };

/** Rules for those of the fields that are present. */
export const fields =
  <T>(rules: NoInfer<{ [K in keyof T]?: Rule<NonNullable<T[K]>> }>): Rule<T> =>
  (object, place) => {
    for (const key in rules) {
      const value = object[key];
      if (value !== undefined && value !== null) rules[key]!(value, place.at(key));
    }
  };

export const each =
  <T>(...rules: Rule<NoInfer<T>>[]): Rule<readonly T[]> =>
  (list, place) => {
    for (const [i, item] of list.entries()) for (const rule of rules) rule(item, place.at(i));
  };

export const entries =
  <T>(key?: Rule<string>, value?: Rule<NoInfer<T>>): Rule<Record<string, T>> =>
  (map, place) => {
    for (const [name, item] of Object.entries(map)) {
      key?.(name, place.at(name));
      value?.(item, place.at(name));
    }
  };

/** The fields must be there, and be neither empty nor zero. */
export const needs =
  <T>(...keys: Key<T>[]): Rule<T> =>
  (object, place) => {
    for (const key of keys) if (!object[key]) place.at(key).refuse('is required', undefined, 'FieldValueRequired');
  };

/** `reason` ends the sentence "must not be set". */
export const without =
  <T>(reason: string, ...keys: Key<T>[]): Rule<T> =>
  (object, place) => {
    for (const key of keys) {
      if (object[key] !== undefined)
        place.at(key).refuse(`must not be set ${reason}`, undefined, 'FieldValueForbidden');
    }
  };

/** Refuses a field, or with no key the value itself, where `isWrong` holds. */
export const refuse =
  <T>(key: Key<T> | undefined, message: string, isWrong: Test<T>): Rule<T> =>
  (value, place) => {
    if (isWrong(value, place.request)) (key ? place.at(key) : place).refuse(message);
  };

export const atMostOne =
  <T>(...keys: Key<T>[]): Rule<T> =>
  (object, place) => {
    const [first, ...others] = keys.filter((key) => object[key] !== undefined);
    without<T>(`beside ${first}`, ...others)(object, place);
  };

export const atLeastOne =
  <T>(...keys: Key<T>[]): Rule<T> =>
  (object, place) => {
    if (keys.every((key) => object[key] === undefined))
      place.refuse(`needs one of ${keys.join(', ')}`, undefined, 'FieldValueRequired');
  };

export const exactlyOne = <T>(...keys: Key<T>[]): Rule<T> => all(atLeastOne(...keys), atMostOne(...keys));

export const oneOf =
  (...choices: unknown[]): Rule<unknown> =>
  (value, { request, path }) => {
    if (!choices.includes(value)) request.errors.push(notSupported(path, value, choices));
  };

/** One of the values that the field's schema lists. */
export const listed: Rule<unknown> = (value, place) => oneOf(...place.schema!.enum!)(value, place);

export const between =
  (min: number, max: number): Rule<number | bigint> =>
  (value, place) => {
    if (value < min || value > max) place.refuse(`must be from ${min} to ${max}, not ${value}`);
  };

export const atLeast =
  (min: number): Rule<number | bigint> =>
  (value, place) => {
    if (value < min) place.refuse(`must be at least ${min}, not ${value}`);
  };

export const atMostItems =
  (max: number): Rule<readonly unknown[]> =>
  ({ length }, place) => {
    if (length > max) place.refuse(`must have at most ${max} items, not ${length}`, undefined, 'FieldValueTooMany');
  };

export const spelled =
  (problemOf: NameCheck): Rule<string> =>
  (value, place) => {
    const problem = problemOf(value);
    if (problem) place.refuse(`${shown(value)} ${problem}`);
  };

/** `wanted` ends the sentence "must". */
export const must = (wanted: string, test: RegExp | ((text: string) => unknown)): Rule<string> =>
  spelled((value) => ((test instanceof RegExp ? test.test(value) : test(value)) ? undefined : `must ${wanted}`));

/** No two items have the same field, or the same result of a function. Items without one are left out. */
export const unique =
  <T>(by: Key<T> | ((item: NoInfer<T>) => unknown) = (item) => item): Rule<readonly T[]> =>
  (list, place) => {
    const seen = new Set<unknown>();
    for (const [i, item] of list.entries()) {
      const key = typeof by === 'function' ? by(item) : item[by as keyof T];
      const at = typeof by === 'function' ? place.at(i) : place.at(i, by);
      if (key !== undefined && seen.has(key)) at.refuse(`repeats ${shown(key)}`, undefined, 'FieldValueDuplicate');
      seen.add(key);
    }
  };
