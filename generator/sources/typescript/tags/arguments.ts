// The forms that a tag's argument can take.
import { decodedInteger, type JsonValue } from '../../../../lib/core/json.js';

/** What is wrong with an argument. The caller knows the tag and its place. */
export class ArgumentError extends Error {}

const JSON_STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const STRING_OR_NUMBER = new RegExp(String.raw`${JSON_STRING}|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?`, 'g');
const WORD = new RegExp(String.raw`(?:\w+=)?${JSON_STRING}(?!\S)|\S+`, 'g');

/** Far deeper than any real default, and shallow enough for every recursive stage after this one. */
export const MAX_JSON_DEPTH = 64;

function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((item) => isDeeperThan(item, depth - 1));
}

/** Parses valid JSON again, with each long integer wrapped in an object that the reviver unwraps. */
function withExactIntegers(text: string): JsonValue {
  const marker = '\u0000integer';
  const wrapped = text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d{16,}$/.test(token) ? JSON.stringify({ [marker]: token }) : token,
  );
  return JSON.parse(wrapped, (_key, value: Record<string, unknown> | null) => {
    const digits = value?.[marker];
    if (typeof digits === 'string' && /^-?\d+$/.test(digits)) return decodedInteger(BigInt(digits));
    return value;
  }) as JsonValue;
}

/** The JSON value that is the whole of `text`, if there is one. */
export function parseJson(text: string): JsonValue | undefined {
  let value: JsonValue;
  try {
    value = JSON.parse(text) as JsonValue;
  } catch {
    return undefined;
  }
  if (isDeeperThan(value, MAX_JSON_DEPTH)) throw new ArgumentError(`is nested more than ${MAX_JSON_DEPTH} deep`);
  const numbers = text.match(STRING_OR_NUMBER)?.filter((token) => !token.startsWith('"')) ?? [];
  if (numbers.some((token) => !Number.isFinite(Number(token)))) throw new ArgumentError('has too large a number');
  return numbers.some((token) => token.length >= 16) ? withExactIntegers(text) : value;
}

export function jsonStringIn(text: string): string | undefined {
  return text.startsWith('"') ? (parseJson(text) as string | undefined) : undefined;
}

/** One whole JSON string is decoded; anything else is taken letter for letter. */
export function textOf(argument: string): string {
  if (argument === '') throw new ArgumentError('needs an argument');
  return jsonStringIn(argument) ?? argument;
}

/** Like `textOf`, with the lines of a bare argument joined by spaces. */
export function lineOf(argument: string): string {
  return jsonStringIn(argument) ?? textOf(argument).replace(/\s*\n\s*/g, ' ');
}

/** The argument split at white space outside JSON strings, not yet decoded. */
export function rawWordsOf(argument: string): string[] {
  return argument.match(WORD) ?? [];
}

export function wordsOf(argument: string, min: number, max: number): string[] {
  const words = rawWordsOf(argument).map(textOf);
  if (words.length < min) throw new ArgumentError(min === 1 ? 'needs an argument' : `needs ${min} arguments`);
  if (words.length > max) throw new ArgumentError(`has text left over: ${words.slice(max).join(' ')}`);
  return words;
}

export function wordOf(argument: string): string {
  return wordsOf(argument, 1, 1)[0]!;
}

/** Names with spaces or commas between them, or a JSON list of names. */
export function namesOf(argument: string): string[] {
  const list = argument.startsWith('[') ? parseJson(argument) : undefined;
  const names = Array.isArray(list)
    ? list
    : rawWordsOf(argument).flatMap((word) => {
        const quoted = jsonStringIn(word.replace(/,$/, ''));
        return quoted === undefined ? word.split(',').filter(Boolean) : [quoted];
      });
  if (names.length === 0) throw new ArgumentError('needs at least one name');
  if (!names.every((name) => typeof name === 'string')) throw new ArgumentError('takes only names');
  return names;
}

export function choiceOf<const T extends string>(argument: string, choices: readonly T[]): NoInfer<T> {
  const word = wordOf(argument);
  const choice = choices.find((candidate) => candidate.toLowerCase() === word.toLowerCase());
  if (choice === undefined) throw new ArgumentError(`takes ${choices.join(' or ')}, not ${word}`);
  return choice;
}

/** A tag without an argument is true. */
export function flagOf(argument: string): boolean {
  return argument === '' || choiceOf(argument, ['true', 'false']) === 'true';
}

export function numberOf(argument: string): number | bigint {
  const word = wordOf(argument);
  if (/^[-+]?\d+$/.test(word) && Number.isFinite(Number(word))) return decodedInteger(BigInt(word));
  if (/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(word) && Number.isFinite(Number(word))) return Number(word);
  throw new ArgumentError(`takes a number, not ${word}`);
}

export function countOf(argument: string, least = 0): number {
  const count = numberOf(argument);
  if (typeof count === 'number' && Number.isSafeInteger(count) && count >= least) return count;
  throw new ArgumentError(`takes a whole number of ${least} or more, not ${argument}`);
}

/** A JSON list or object, bare or inside one JSON string. */
export function jsonOf(argument: string): JsonValue {
  const value = parseJson(textOf(argument));
  if (value === undefined) throw new ArgumentError('takes JSON, with double quotes around keys and strings');
  return value;
}

/** `KEY=VALUE` or `KEY VALUE`. */
export function pairOf(argument: string): [string, string] {
  const [, key, value] = /^([^\s=]+)\s*=?\s*(.*)$/s.exec(textOf(argument)) ?? [];
  if (key === undefined) throw new ArgumentError('needs a key');
  return [textOf(key), value ? textOf(value) : ''];
}
