// `'%s has %d'.format([name, count])`.
import { Buffer } from 'node:buffer';
import { List, Mapping } from '../values/collections.js';
import { allowSize } from '../values/meter.js';
import { compareText } from '../values/text.js';
import { Duration, Failure, numberIn, Timestamp, typeNameOf, TypeValue } from '../values/values.js';
import type { Result, Value } from '../values/values.js';
import { toText } from './conversions.js';
import { formatFixed, formatNonFinite, MAX_PLACES, scaledAndRounded, signOf } from './number-text.js';

const DEFAULT_PRECISION = 6;

export interface Clause {
  /** Names of types. */
  accepts: readonly string[];
  refusal: string;
  /** Undefined where the value has an accepted type but cannot be printed. */
  print(value: Value, precision: number): string | undefined;
}

const ESCAPES = new Map([...'\x07\b\f\n\r\t\v\\"'].map((character, i) => [character, `\\${'abfnrtv\\"'[i]}`]));

export function quoteForCel(text: string): string {
  // eslint-disable-next-line no-control-regex
  return `"${text.replace(/[\x07-\r\\"]/g, (character) => ESCAPES.get(character)!)}"`;
}

/** As `quoteForCel`, with everything unprintable escaped too. */
export function quoteForGo(text: string): string {
  return quoteForCel(text).replace(/[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    const code = character.codePointAt(0)!;
    const [letter, width] = code < 0x80 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
    return `\\${letter}${code.toString(16).padStart(width, '0')}`;
  });
}

function enclosed(open: string, parts: (string | undefined)[], close: string): string | undefined {
  allowSize(parts.reduce((length, part) => length + (part?.length ?? 0), 0));
  return parts.includes(undefined) ? undefined : open + parts.join(', ') + close;
}

/** An item of a list or map, written as a literal. */
function printItem(value: Result | undefined): string | undefined {
  if (value === undefined || value instanceof Failure) return undefined;
  if (typeof value === 'number') {
    return Number.isFinite(value)
      ? signOf(value) + formatFixed(value, DEFAULT_PRECISION)
      : `"${formatNonFinite(value)}"`;
  }
  const text = printValue(value);
  if (text === undefined) return undefined;
  if (typeof value === 'string') return quoteForGo(text);
  if (value instanceof Uint8Array) return `b${quoteForGo(text)}`;
  if (value instanceof Timestamp) return `timestamp("${text}")`;
  return value instanceof Duration ? `duration("${text}")` : text;
}

function printMap(map: Mapping): string | undefined {
  const keys = map.keys();
  if (!keys.every((key) => ['string', 'bool', 'int', 'uint'].includes(typeNameOf(key)))) return undefined;
  const entries = keys.map((key) => ({ key: printItem(key)!, value: printItem(map.find(key)) }));
  const sorted = entries.sort((a, b) => compareText(a.key, b.key));
  const printed = sorted.map(({ key, value }) => (value === undefined ? undefined : `${key}:${value}`));
  return enclosed('{', printed, '}');
}

function printValue(value: Value): string | undefined {
  if (value === null) return 'null';
  if (value instanceof List) return enclosed('[', value.toArray().map(printItem), ']');
  if (value instanceof Mapping) return printMap(value);
  if (value instanceof TypeValue) return value.name;
  const text = toText(value);
  return typeof text === 'string' ? text : undefined;
}

/** Doubles are printed for readers of US English: `1,234.50`, `1.234500×10⁰³`, `∞`. */
function forReaders(
  printFinite: (value: number, precision: number) => string,
  minWidth: (precision: number) => number,
): Clause['print'] {
  return (value, precision) => {
    if (typeof value === 'string' && !['NaN', 'Infinity', '-Infinity'].includes(value)) return undefined;
    allowSize(precision);
    const double = Number(value);
    const magnitude = Number.isFinite(double) ? printFinite(double, precision) : '∞';
    return (Number.isNaN(double) ? 'NaN' : (double < 0 ? '-' : '') + magnitude).padStart(minWidth(precision));
  };
}

function grouped(value: number, precision: number): string {
  // The server counts in one byte how many places it pads to.
  const [whole = '', fraction = ''] = formatFixed(value, Math.min(precision, MAX_PLACES)).split('.');
  const places = fraction.replace(/0+$/, '').padEnd(precision % 256, '0');
  return (places ? `${whole}.${places}` : whole).replace(/^\d+/, (whole) => whole.replace(/\B(?=(?:\d{3})+$)/g, ','));
}

function scientific(value: number): string {
  let exponent = Number(value.toExponential().split('e')[1]);
  let digits = String(scaledAndRounded(value, DEFAULT_PRECISION - exponent)).padEnd(DEFAULT_PRECISION + 1, '0');
  if (digits.length > DEFAULT_PRECISION + 1) [digits, exponent] = [digits.slice(0, -1), exponent + 1];
  const raised = [...String(Math.abs(exponent)).padStart(2, '0')].map((digit) => '⁰¹²³⁴⁵⁶⁷⁸⁹'[Number(digit)]);
  return `${digits[0]}.${digits.slice(1)}×10${exponent < 0 ? '⁻' : ''}${raised.join('')}`;
}

function inBase(base: number): (value: Value) => string {
  return (value) => {
    if (typeof value === 'string' || value instanceof Uint8Array) return Buffer.from(value).toString('hex');
    return (numberIn(value) ?? Number(value)).toString(base);
  };
}

const INTEGERS = ['int', 'uint'];
const TIMES = ['google.protobuf.Timestamp', 'google.protobuf.Duration'];
const HEX: Clause = {
  accepts: [...INTEGERS, 'string', 'bytes'],
  refusal: 'only integers, byte buffers, and strings can be formatted as hex',
  print: inBase(16),
};

const CLAUSES: Record<string, Clause> = {
  s: {
    accepts: [...INTEGERS, ...TIMES, 'double', 'bool', 'string', 'bytes', 'list', 'map', 'type', 'null_type'],
    refusal:
      'string clause can only be used on strings, bools, bytes, ints, doubles, maps, lists, types, durations, and timestamps',
    print: printValue,
  },
  d: { accepts: INTEGERS, refusal: 'decimal clause can only be used on integers', print: inBase(10) },
  o: { accepts: INTEGERS, refusal: 'octal clause can only be used on integers', print: inBase(8) },
  b: {
    accepts: [...INTEGERS, 'bool'],
    refusal: 'only integers and bools can be formatted as binary',
    print: inBase(2),
  },
  x: HEX,
  X: { ...HEX, print: (value) => inBase(16)(value).toUpperCase() },
  f: {
    accepts: ['double', 'string'],
    refusal: 'fixed-point clause can only be used on doubles',
    print: forReaders(grouped, () => 0),
  },
  e: {
    accepts: ['double', 'string'],
    refusal: 'scientific clause can only be used on doubles',
    // The server takes this clause's precision for a width.
    print: forReaders(scientific, (precision) => precision),
  },
};

export function refusalOf(clause: Clause, typeName: string): string {
  return `error during formatting: ${clause.refusal}, was given ${typeName}`;
}

export type TemplatePart = string | { clause: Clause; precision: number; argument: number };

/** Stops at the first fault, which is then the last part. */
export function* templateParts(template: string, argumentCount: number): Generator<TemplatePart | Failure> {
  let argument = 0;
  for (const [text, precision, letter] of template.matchAll(/[^%]+|%%|%(\.\d*)?(.?)/gsu)) {
    if (letter === undefined) {
      yield text === '%%' ? '%' : text;
      continue;
    }
    const fault = argument >= argumentCount ? `index ${argument} out of range` : clauseFault(precision, letter);
    if (fault) return yield new Failure(fault);
    yield {
      clause: CLAUSES[letter]!,
      precision: Number(precision?.slice(1) ?? DEFAULT_PRECISION),
      argument: argument++,
    };
  }
}

function clauseFault(precision: string | undefined, letter: string): string | undefined {
  const unparsed = 'could not parse formatting clause';
  if (precision === undefined && letter === '') return 'unexpected end of string';
  if (letter === '' || precision === '.' || Number(precision?.slice(1)) >= 2 ** 63) {
    return `${unparsed}: error while parsing precision`;
  }
  return letter in CLAUSES ? undefined : `${unparsed}: unrecognized formatting clause "${letter}"`;
}

export function format(template: string, args: List): Result {
  let text = '';
  for (const part of templateParts(template, args.size)) {
    if (part instanceof Failure) return part;
    if (typeof part === 'string') {
      text += part;
      continue;
    }
    const value = args.at(part.argument);
    if (value instanceof Failure) return value;
    const typeName = typeNameOf(value);
    const printed = part.clause.accepts.includes(typeName) ? part.clause.print(value, part.precision) : undefined;
    if (printed === undefined) return new Failure(refusalOf(part.clause, typeName));
    allowSize((text += printed).length);
  }
  return text;
}
