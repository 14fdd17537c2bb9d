// Values, counts and types as messages say them.
import { stringifyJson } from './json.js';

const MAX_SHOWN_LENGTH = 80;

/** A user's value on one short line. */
export function shown(value: unknown): string {
  const text = stringifyJson(value);
  return text.length > MAX_SHOWN_LENGTH ? `${[...text.slice(0, MAX_SHOWN_LENGTH)].slice(0, -3).join('')}...` : text;
}

export function counted(count: number | bigint, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** The JSON Schema name of a value's type. */
export function typeName(value: unknown): string {
  if (value === null || value === undefined) return 'null';
  if (Array.isArray(value)) return 'array';
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) return 'integer';
  return typeof value;
}

export function withArticle(type: string): string {
  return type === 'null' ? type : `${/^[aeiou]/.test(type) ? 'an' : 'a'} ${type}`;
}

/** `the string "a"`, `an object`. */
export function described(value: unknown): string {
  return typeof value === 'object' || value === undefined
    ? withArticle(typeName(value))
    : `the ${typeName(value)} ${shown(value)}`;
}
