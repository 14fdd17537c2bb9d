// Values that may tell an old node from a new one.
import { valueAt } from '../../../lib/core/path.js';
import type { Schema } from '../../../lib/validator/crd.js';
import { isJsonObject, type JsonValue } from '../../../lib/core/json.js';
import { Clues, cluesOf, readArm } from '../../values/clues.js';
import { Dice } from '../../values/dice.js';
import { isValid } from '../../values/judge.js';
import { differentValues, draftOf, firstKey, MAX_VALUE_SIZE, moves, repair, smallestValue } from '../../values/make.js';
import { boundsOf, midpoints, numbersAround } from '../../values/numbers.js';
import { listedValues, suggestedBy, validScalars } from '../../values/scalars.js';
import { isComposite, leastCount, relatesParts, typesOf } from '../../values/schema-parts.js';
import { findString } from '../../values/string-search.js';
import { AWKWARD_STRINGS, stringLimits, stringsOfLength } from '../../values/strings.js';
import { childrenOf, sizeOf, withValueAt } from '../../values/tree.js';
import type { Candidate } from '../finding.js';
import { allValues } from '../proof/keywords.js';

const RANDOM_VALUES = 1200;
const RANDOM_UPDATES = 150;
const MAX_UPDATE_VALUES = 40;
const MAX_SORTS_OF_ITEM = 20;
const LARGE_NUMBERS = [2 ** 31, -(2 ** 31) - 1, 1_000_003];
/** One of each type, and the shapes that pruning tells apart. */
const OF_EACH_TYPE: JsonValue[] = [
  'example',
  1,
  0.5,
  true,
  { key: 'example' },
  ['example'],
  [{ key: 1 }],
  {},
  [],
  null,
];

export function* created(values: Iterable<JsonValue | undefined>): Generator<Candidate> {
  for (const value of values) if (value !== undefined) yield { value };
}

/** The smallest value, then values of every other type and shape that the node takes. */
export function* varietyOf(schema: Schema, name: string): Generator<JsonValue | undefined> {
  if (schema.type) yield smallestValue(schema, name);
  yield* OF_EACH_TYPE.filter((value) => isValid(schema, value));
  if (isComposite(schema)) yield draftOf(schema, name, leastCount(schema) + 1);
  else yield* [...validScalars(schema, name), ...(schema.type === 'number' ? numbersNear(schema, {}) : [])];
}

function* numbersNear(old: Schema, demand: Schema): Generator<JsonValue> {
  const bounds = [...boundsOf(demand), ...boundsOf(old), 0];
  for (const bound of bounds) yield* numbersAround(old, bound);
  yield* midpoints(bounds);
  yield* LARGE_NUMBERS;
}

function* stringsAgainst(old: Schema, demand: Schema): Generator<JsonValue | undefined> {
  const limits = stringLimits(old);
  if (demand.maxLength !== undefined)
    yield* stringsOfLength(old, Math.max(limits.minLength, Number(demand.maxLength) + 1));
  if (demand.minLength !== undefined) {
    yield* stringsOfLength(old, Number(demand.minLength) - 1);
    yield* stringsOfLength(old, limits.minLength);
  }
  if (demand.pattern !== undefined) {
    const avoiding = { ...limits, avoid: [demand.pattern] };
    yield findString({ ...avoiding, minLength: Math.max(limits.minLength, 1) }).text;
    for (const also of cluesOf(old).patterns) yield findString({ ...avoiding, match: [...limits.match, also] }).text;
  }
}

function* countsAgainst(old: Schema, demand: Schema, name: string): Generator<JsonValue | undefined> {
  const most = demand.maxItems ?? demand.maxProperties;
  const fewest = demand.minItems ?? demand.minProperties;
  const shape = old.type
    ? old
    : { ...old, type: (demand.maxItems ?? demand.minItems) === undefined ? 'object' : 'array' };
  if (most !== undefined) yield draftOf(shape as Schema, name, Math.max(leastCount(old), Number(most) + 1));
  if (most !== undefined && old.items && relatesParts(old)) yield* repetitions(old, old.items, Number(most) + 1, name);
  if (fewest !== undefined) yield draftOf(shape as Schema, name, leastCount(old));
}

/** Rules often allow only some sorts of item more than once, so each sort is tried. */
function* repetitions(list: Schema, items: Schema, count: number, name: string): Generator<JsonValue> {
  const usual = smallestValue(items, name);
  if (usual === undefined || sizeOf(usual) * count > MAX_VALUE_SIZE) return;
  const clues = cluesOf(list).each ?? new Clues();
  for (const variant of [...moves.neighboursOf(items, usual, clues)].slice(0, MAX_SORTS_OF_ITEM)) {
    const changed = childrenOf(variant).filter(([step, child]) => valueAt(usual, [step]) !== child);
    const item = repair(
      items,
      variant,
      (other) => changed.every(([step, child]) => valueAt(other, [step]) === child),
      300,
    );
    if (item !== undefined && isValid(list, Array(count).fill(item))) yield Array(count).fill(item);
  }
}

/** Values of the old node just beyond the keywords in `demand`, then anything else that might be. */
export function* valuesAgainst(old: Schema, demand: Schema, name: string): Generator<JsonValue | undefined> {
  if (listedValues(old)) return yield* [...listedValues(old)!, ...(old.nullable ? [null] : [])];
  const types = typesOf(old);
  if (types.includes('string')) yield* stringsAgainst(old, demand);
  if (types.includes('integer') || types.includes('number')) yield* numbersNear(old, demand);
  if (types.includes('array') || types.includes('object')) yield* countsAgainst(old, demand, name);
  yield* exploration(old, readArm(demand, new Clues()), name);
  if (isComposite(old)) return;
  yield* allValues(old) ?? [];
  // An enum has only so many values, so one more than that has to miss it.
  let left = (demand.enum?.length ?? 0) + 20;
  for (const value of differentValues(old, name)) {
    if (left-- === 0) break;
    yield value;
  }
}

/** Values that vary what the clues name: each single edit of the smallest one, and then random ones. */
export function* exploration(schema: Schema, clues: Clues, name: string): Generator<JsonValue | undefined> {
  if (!isComposite(schema)) {
    yield* suggestedBy(schema, clues);
    yield* varietyOf(schema, name);
    if (typesOf(schema).includes('string')) yield* disguised(schema, clues, name);
    return;
  }
  const smallest = smallestValue(schema, name);
  yield smallest;
  if (smallest !== undefined) yield* moves.neighboursOf(schema, smallest, clues);
  const dice = new Dice();
  for (let i = 0; i < RANDOM_VALUES; i++) {
    const value = moves.randomValue(schema, clues, dice, dice.pick([0.4, 0.7, 0.9, 1])!, name);
    yield value;
    if (value !== undefined && i % 4 === 0) yield moves.afterRandomMove(schema, value, clues, dice);
  }
  if (schema.nullable) yield null;
}

/** A valid string with something odd added, for where the old node's own rules want a certain shape. */
function* disguised(schema: Schema, clues: Clues, name: string): Generator<JsonValue> {
  const usual = smallestValue(schema, name);
  if (typeof usual !== 'string') return;
  const oddities = [...clues.literals.filter((literal) => typeof literal === 'string'), ...AWKWARD_STRINGS];
  for (const odd of oddities) yield* [usual + odd, odd + usual, `${usual}${odd}a`];
}

/** Pairs of valid values that differ a little, or not at all. */
export function* updates(schema: Schema, clues: Clues, name: string): Generator<Candidate> {
  const dice = new Dice();
  if (!isComposite(schema)) {
    const values = [smallestValue(schema, name), ...exploration(schema, clues, name)];
    const valid = [...new Set(values)].filter((value) => value !== undefined && isValid(schema, value)) as JsonValue[];
    for (const old of valid.slice(0, MAX_UPDATE_VALUES))
      for (const value of valid.slice(0, MAX_UPDATE_VALUES)) yield { value, old };
    return;
  }
  for (let i = 0; i < RANDOM_UPDATES; i++) {
    const start =
      i === 0 ? smallestValue(schema, name) : moves.randomValue(schema, clues, dice, dice.pick([0.5, 1])!, name);
    const first = start === undefined ? undefined : repair(schema, start, undefined, 100);
    if (first === undefined) continue;
    const once = (value: JsonValue): JsonValue => moves.afterRandomMove(schema, value, clues, dice);
    const others = i < 3 ? moves.neighboursOf(schema, first, clues) : [once(first), once(first), once(once(first))];
    for (const second of [...others, first])
      yield* [
        { value: second, old: first },
        { value: first, old: second },
      ];
  }
}

/** Objects with `value` at `key`, or at some undeclared key. */
export function withMember(
  schema: Schema,
  key: string | undefined,
  value: JsonValue | undefined,
): JsonValue | undefined {
  const base = smallestValue(schema, '');
  return withValueAt(isJsonObject(base) ? base : {}, [key ?? firstKey(schema, '')], value);
}

/** Lists with two items that are equal, or that are equal in `keys`, and lists with an item that lacks a key. */
export function* listsWithRepeats(schema: Schema, keys: string[], name: string): Generator<JsonValue | undefined> {
  const count = Math.max(2, leastCount(schema));
  for (const list of [draftOf(schema, name, count), draftOf(schema, name, Math.max(1, leastCount(schema)))]) {
    if (!Array.isArray(list)) continue;
    const [first, second, ...rest] = list as [JsonValue, ...JsonValue[]];
    yield [first, first, ...rest];
    if (!isJsonObject(first) || !isJsonObject(second)) continue;
    let twin: JsonValue = second;
    for (const key of keys) twin = withValueAt(twin, [key], first[key]);
    yield [first, twin, ...rest];
  }
  const [first] = (draftOf(schema, name, 1) ?? []) as JsonValue[];
  for (const key of schema['x-kubernetes-list-map-keys'] ?? []) {
    const field = schema.items?.properties?.[key];
    if (first === undefined || !field || keys.includes(key)) continue;
    const [one, other] = differentValues(field, key);
    yield [withValueAt(first, [key], one), withValueAt(first, [key], other)];
  }
  const clues = new Clues();
  for (const key of Object.keys(schema.items?.properties ?? {}).slice(0, 6)) clues.item().field(key);
  yield* exploration(schema, clues, name);
}
