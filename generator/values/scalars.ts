// Valid values for a node that has no parts, or no type.
import type { Schema } from '../../lib/validator/crd.js';
import { getOwn, stringifyJson, type JsonValue } from '../../lib/core/json.js';
import { cluesOf, type Clues } from './clues.js';
import { isValid } from './judge.js';
import { countedNumbers, likelyNumbers, numbersAround } from './numbers.js';
import { conjuncts, typesOf } from './schema-parts.js';
import { findString } from './string-search.js';
import {
  AWKWARD_STRINGS,
  formatExamples,
  likelyStrings,
  numberedStrings,
  stringLimits,
  stringsOfLength,
} from './strings.js';

/** Candidates in a row that may be refused before a supply of different values counts as used up. */
const MAX_MISSES = 60;
/** A number beside a string in a rule is taken for a length only up to this. */
const MAX_LENGTH_FROM_RULE = 70_000;

export function* validAmong(
  schema: Schema,
  candidates: Iterable<JsonValue>,
  maxMisses = Infinity,
): Generator<JsonValue> {
  const seen = new Set<string>();
  let misses = 0;
  for (const candidate of candidates) {
    const key = stringifyJson(candidate);
    if (!seen.has(key) && isValid(schema, candidate)) {
      misses = 0;
      yield candidate;
    } else if (++misses > maxMisses) return;
    seen.add(key);
  }
}

/** Every value that the node can take, if it lists them. */
export function listedValues(schema: Schema): JsonValue[] | undefined {
  return (
    conjuncts(schema).find((part) => part.enum?.length)?.enum ?? (schema.type === 'boolean' ? [false, true] : undefined)
  );
}

function* likely(schema: Schema, name: string): Generator<JsonValue> {
  // An int-or-string with a pattern is most often a quantity, which reads better as 1Gi than as 1.
  for (const type of schema.pattern ? typesOf(schema).toReversed() : typesOf(schema)) {
    if (type === 'string') yield* likelyStrings(schema, name);
    else if (type === 'integer' || type === 'number') yield* likelyNumbers(schema, name);
    else yield { boolean: true, object: {}, array: [] }[type];
  }
}

function* stringsNear(schema: Schema, literal: string): Generator<string> {
  yield* [literal, `${literal}a`, `a${literal}`, `a${literal}a`, `/a${literal}`, `${literal}://example.com`];
  // The neighbours of a duration, a quantity or a version.
  for (const step of [1, -1]) yield literal.replace(/\d{1,15}/, (digits) => String(Math.max(0, Number(digits) + step)));
  const limits = stringLimits(schema);
  if (limits.match.length === 0) return;
  const quoted = literal.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  for (const pattern of [`^${quoted}`, `${quoted}$`]) {
    const { text } = findString({ ...limits, match: [...limits.match, pattern] });
    if (text !== undefined) yield text;
  }
}

function* stringsFrom(schema: Schema, { literals, patterns, formats }: Clues): Generator<string> {
  const texts = literals.filter((literal) => typeof literal === 'string');
  yield* texts;
  yield* formats.flatMap(formatExamples);
  const limits = stringLimits(schema);
  for (const pattern of patterns) {
    const matching = { ...limits, match: [...limits.match, pattern] };
    const others = patterns.filter((other) => other !== pattern);
    const minLength = Math.max(limits.minLength, 1);
    const demands = [
      { ...matching, minLength },
      { ...limits, minLength, avoid: [pattern] },
    ];
    for (const demand of [...demands, ...others.slice(0, 4).map((other) => ({ ...matching, avoid: [other] }))]) {
      const { text } = findString(demand);
      if (text !== undefined) yield text;
    }
  }
  for (const text of texts) yield* stringsNear(schema, text);
  for (const first of texts.slice(0, 4)) for (const last of texts.slice(0, 4)) yield `${first}a${last}`;
  for (const literal of literals) {
    if (typeof literal !== 'number' && typeof literal !== 'bigint') continue;
    const whole = Math.trunc(Number(literal));
    for (const near of [whole, whole + 1, whole - 1]) {
      if (near <= MAX_LENGTH_FROM_RULE) yield* stringsOfLength(schema, near);
      yield String(near);
    }
  }
}

/** Values at the edges that rules and unions draw. None is known to be valid. */
export function* suggestedBy(schema: Schema, clues: Clues): Generator<JsonValue> {
  const types = typesOf(schema);
  if (types.includes('integer') || types.includes('number')) {
    for (const literal of clues.literals) {
      if (typeof literal === 'number' || typeof literal === 'bigint') yield* numbersAround(schema, literal);
    }
  }
  if (types.includes('string')) yield* stringsFrom(schema, clues);
}

function* unusual(schema: Schema): Generator<JsonValue> {
  const types = typesOf(schema);
  if (types.includes('string')) yield* AWKWARD_STRINGS;
  if (types.includes('integer') || types.includes('number')) yield* [0, 2, -1, 3, 10, 100, 1000, 65536];
  if (types.includes('number')) yield 0.5;
  if (types.includes('boolean')) yield false;
}

function* allCandidates(schema: Schema, name: string): Generator<JsonValue> {
  const listed = listedValues(schema);
  if (listed) return yield* listed.toSorted((a, b) => Number(a === '' || a === null) - Number(b === '' || b === null));
  yield* likely(schema, name);
  yield* suggestedBy(schema, cluesOf(schema));
  yield* unusual(schema);
}

/** The ones that read best first. */
export function validScalars(schema: Schema, name: string): Generator<JsonValue> {
  return validAmong(schema, allCandidates(schema, name));
}

/** As many different values as can be found, starting with `first`. */
export function differentScalars(schema: Schema, name: string, first: JsonValue): Generator<JsonValue> {
  function* candidates(): Generator<JsonValue> {
    yield first;
    if (listedValues(schema) === undefined) {
      if (typeof first === 'string') yield* validAmong(schema, numberedStrings(schema, first), MAX_MISSES);
      if (typeof first === 'number') yield* validAmong(schema, countedNumbers(schema, first), MAX_MISSES);
    }
    yield* allCandidates(schema, name);
  }
  return validAmong(schema, candidates());
}

const KEY: Schema = { type: 'string' };

export function keysFrom(schema: Schema, clues = cluesOf(schema)): string[] {
  const suggested = clues.each ? [...validAmong(KEY, suggestedBy(KEY, clues.each))] : [];
  const keys = [...clues.fields.keys(), ...(suggested as string[]), 'example.com/name', 'Key', 'a b'];
  return keys.filter((key) => getOwn(schema.properties, key) === undefined);
}
