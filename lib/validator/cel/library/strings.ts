// Functions on strings. Every position counts code points.
import { Buffer } from 'node:buffer';
import { compileRegex, type Regex } from '../../regex.js';
import { BOOL, DYN, INT, listOf, STRING } from '../types.js';
import { ArrayList, type List } from '../values/collections.js';
import { allowSize } from '../values/meter.js';
import { codePointLength, unitIndex } from '../values/text.js';
import { Failure, NO_OVERLOAD, type Result, type Value } from '../values/values.js';
import { TRAVERSING } from './lists.js';
import { func, method, operator, operatorMethod, type Overload, REGEX_SEARCH, SCANNING_FIRST } from './overload.js';
import * as costs from './string-costs.js';
import { format, quoteForCel } from './string-format.js';

const WHITE_SPACE = /\p{White_Space}/u;

const outOfRange = (position: bigint): Failure => new Failure(`index out of range: ${position}`);

function substring(text: string, start: bigint, end?: bigint): Result {
  if (end !== undefined && start > end) return new Failure(`invalid substring range. start: ${start}, end: ${end}`);
  const length = codePointLength(text);
  if (start < 0 || start > length) return outOfRange(start);
  if (end !== undefined && end > length) return outOfRange(end);
  return text.slice(unitIndex(text, Number(start)), end === undefined ? undefined : unitIndex(text, Number(end)));
}

function charAt(text: string, position: bigint): Result {
  const length = codePointLength(text);
  if (position < 0 || position > length) return outOfRange(position);
  return Number(position) === length ? '' : substring(text, position, position + 1n);
}

function search(direction: 'indexOf' | 'lastIndexOf', text: string, part: string, from: bigint): Result {
  if (part === '') return from;
  if (from < 0) return outOfRange(from);
  if (from >= codePointLength(text)) return -1n;
  const index = text[direction](part, unitIndex(text, Number(from)));
  return BigInt(index < 0 ? -1 : codePointLength(text.slice(0, index)));
}

const indexOf = (text: string, part: string, from = 0n): Result => search('indexOf', text, part, from);

function lastIndexOf(text: string, part: string, from?: bigint): Result {
  if (from !== undefined) return search('lastIndexOf', text, part, from);
  if (Buffer.byteLength(text) < Buffer.byteLength(part)) return -1n;
  return search('lastIndexOf', text, part, BigInt(codePointLength(text) - (part === '' ? 0 : 1)));
}

function trim(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && WHITE_SPACE.test(text[start]!)) start++;
  while (start < end && WHITE_SPACE.test(text[end - 1]!)) end--;
  return text.slice(start, end);
}

/** At most `limit` pieces, the last of which keeps the rest. All of them where `limit` is negative. */
function limited(pieces: string[], separator: string, limit: bigint): string[] {
  if (limit < 0 || limit >= pieces.length) return pieces;
  const whole = Number(limit) - 1;
  return limit === 0n ? [] : [...pieces.slice(0, whole), pieces.slice(whole).join(separator)];
}

function split(text: string, separator: string, limit = -1n): List {
  return new ArrayList(limited(separator === '' ? [...text] : text.split(separator), separator, limit));
}

function joined(pieces: string[], separator: string): string {
  allowSize(pieces.reduce((length, piece) => length + piece.length + separator.length, 0));
  return pieces.join(separator);
}

function replace(text: string, old: string, replacement: string, limit = -1n): string {
  const pieces = old === '' ? ['', ...text, ''] : text.split(old);
  return joined(limit < 0 ? pieces : limited(pieces, old, limit + 1n), replacement);
}

function join(list: List, separator = ''): Result {
  const items = list.toArray();
  return items.every((item) => typeof item === 'string')
    ? joined(items, separator)
    : new Failure('join: invalid input');
}

function withRegex(pattern: string, use: (regex: Regex) => Value): Result {
  const { regex, error } = compileRegex(pattern);
  return regex ? use(regex) : new Failure(error);
}

function matches(text: Value, pattern: Value): Result {
  if (typeof text !== 'string' || typeof pattern !== 'string') return NO_OVERLOAD;
  return withRegex(pattern, (regex) => regex.test(text));
}

const find = (text: string, pattern: string): Result => withRegex(pattern, (regex) => regex.findAll(text, 1)[0] ?? '');

function findAll(text: string, pattern: string, limit = -1n): Result {
  return withRegex(pattern, (regex) => new ArrayList(regex.findAll(text, Number(limit))));
}

const lowerAscii = (text: string): string => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
const upperAscii = (text: string): string => text.replace(/[a-z]+/g, (letters) => letters.toUpperCase());

const TWO = [STRING, STRING];
const STRINGS = listOf(STRING);

export const strings: Overload[] = [
  method('contains', TWO, BOOL, (text: string, part: string) => text.includes(part), costs.CONTAINING),
  method('startsWith', TWO, BOOL, (text: string, prefix: string) => text.startsWith(prefix), costs.AFFIX),
  method('endsWith', TWO, BOOL, (text: string, suffix: string) => text.endsWith(suffix), costs.AFFIX),
  // Only the method is charged by size.
  operator('matches', TWO, BOOL, matches),
  operatorMethod('matches', TWO, BOOL, matches, REGEX_SEARCH),
  method('find', TWO, STRING, find, costs.FINDING),
  method('charAt', [STRING, INT], STRING, charAt),
  method('lowerAscii', [STRING], STRING, lowerAscii, costs.REWRITING),
  method('upperAscii', [STRING], STRING, upperAscii, costs.REWRITING),
  method('trim', [STRING], STRING, trim, costs.REWRITING),
  method('format', [STRING, listOf(DYN)], STRING, format, SCANNING_FIRST),
  func('strings.quote', [STRING], STRING, quoteForCel, costs.QUOTING),
  method('join', [STRINGS], STRING, join, costs.JOINING),
  method('join', [STRINGS, STRING], STRING, join, costs.JOINING),
  ...[[], [INT]].flatMap((optionalInt) => [
    method('findAll', [...TWO, ...optionalInt], STRINGS, findAll, costs.FINDING),
    method('indexOf', [...TWO, ...optionalInt], INT, indexOf, TRAVERSING),
    method('lastIndexOf', [...TWO, ...optionalInt], INT, lastIndexOf, TRAVERSING),
    method('replace', [...TWO, STRING, ...optionalInt], STRING, replace, costs.REPLACING),
    method('split', [...TWO, ...optionalInt], STRINGS, split, costs.SPLITTING),
    method('substring', [STRING, INT, ...optionalInt], STRING, substring, costs.REWRITING),
  ]),
];
