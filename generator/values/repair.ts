// Makes a value valid by local search, editing only what the failing checks speak of.
import { valueAt } from '../../lib/core/path.js';
import type { Schema } from '../../lib/validator/crd.js';
import type { FieldError } from '../../lib/validator/field-error.js';
import type { JsonPath, JsonValue } from '../../lib/core/json.js';
import { Clues, cluesOf } from './clues.js';
import { Dice } from './dice.js';
import { isValid, problemsOf } from './judge.js';
import type { Moves } from './moves.js';
import { childOf, relatesParts } from './schema-parts.js';
import { childrenOf, sizeOf, withValueAt } from './tree.js';

/** Small values that one repair may try. A larger one counts as several. */
const MAX_REPAIR_TRIES = 2500;
const BYTES_PER_TRY = 400;
/** The server runs no rules while such an error stands, so it may hide many. */
const BLOCKING_ERROR_WEIGHT = 10;
/** The first edit that helps often leads to a dead end, such as filling in the wrong arm of a union. */
const NEIGHBOURS_AFTER_FIRST_GAIN = 80;
const RANDOM_VALUES_PER_ROUND = 20;

type Condition = (value: JsonValue) => boolean;

function weightOf(errors: FieldError[]): number {
  return errors.reduce((sum, { type }) => sum + (type === 'FieldValueInvalid' ? 1 : BLOCKING_ERROR_WEIGHT), 0);
}

/** The clues of each node on the way to an error. */
function cluesFor(root: Schema, errors: FieldError[]): Clues {
  const clues = new Clues();
  for (const { segments } of errors.slice(0, 10)) {
    let [schema, here]: [Schema | undefined, Clues] = [root, clues];
    for (let depth = 0; schema; depth++) {
      if (relatesParts(schema)) here.add(cluesOf(schema));
      const step = segments[depth];
      if (step === undefined) break;
      schema = childOf(schema, step);
      here = typeof step === 'number' ? here.item() : here.field(step);
    }
  }
  return clues;
}

/** A valid value near `start` for which `keeps` holds. */
export function repairBy(
  moves: Moves,
  schema: Schema,
  start: JsonValue,
  keeps: Condition = () => true,
  maxTries = MAX_REPAIR_TRIES,
): JsonValue | undefined {
  let [value, errors] = [start, problemsOf(schema, start)];
  if (errors.length === 0) return start;
  const dice = new Dice();
  const cluesByPlaces = new Map<string, Clues>();
  let tries = 0;
  let wandered = false;

  /** Moves to a candidate whose errors weigh less than `limit`: the first, or a better one among the next `patience`. */
  const moveToOneOf = (candidates: Iterable<JsonValue | undefined>, limit: number, patience = 0): boolean => {
    let [best, left] = [limit, patience];
    for (const candidate of candidates) {
      tries += 1 + sizeOf(candidate ?? null) / BYTES_PER_TRY;
      if (tries > maxTries || best === 0 || (best < limit && left-- === 0)) break;
      if (candidate === undefined || !keeps(candidate)) continue;
      const found = problemsOf(schema, candidate);
      if (weightOf(found) < best) [value, errors, best] = [candidate, found, weightOf(found)];
    }
    return best < limit;
  };
  function* repeated(make: () => JsonValue | undefined): Generator<JsonValue | undefined> {
    for (let i = 0; i < RANDOM_VALUES_PER_ROUND; i++) yield make();
  }

  while (errors.length > 0 && tries <= maxTries) {
    // The options at each place are remembered by their clues, so those are kept too.
    const places = JSON.stringify(errors.map(({ segments }) => segments));
    const clues = cluesByPlaces.get(places) ?? cluesFor(schema, errors);
    cluesByPlaces.set(places, clues);
    const weight = weightOf(errors);
    if (moveToOneOf(moves.neighboursOf(schema, value, clues), weight, NEIGHBOURS_AFTER_FIRST_GAIN)) continue;
    // No single edit helps, as when a rule wants two things at once.
    wandered = true;
    const fresh = repeated(() => moves.randomValue(schema, clues, dice, dice.pick([0.3, 0.7, 1])!));
    const nearby = repeated(() => moves.afterRandomMove(schema, value, clues, dice));
    if (!moveToOneOf(fresh, weight)) moveToOneOf(nearby, weight + (dice.chance(0.7) ? 1 : BLOCKING_ERROR_WEIGHT));
  }
  if (errors.length > 0) return undefined;
  return wandered ? shrink(value, (smaller) => keeps(smaller) && isValid(schema, smaller)) : value;
}

/** Lists longer than this are there for their length, so their items are left alone. */
const MAX_CHILDREN_SHRUNK = 24;

/** The paths of a value's parts, outer ones first, and a list's last item before its first. */
export function* removablePaths(value: () => JsonValue, path: JsonPath = []): Generator<JsonPath> {
  const children = childrenOf(valueAt(value(), path));
  if (children.length > MAX_CHILDREN_SHRUNK) return;
  for (const [step] of children.reverse()) {
    const before = value();
    yield [...path, step];
    if (value() === before) yield* removablePaths(value, [...path, step]);
  }
}

/** Drops parts of `start` until each one that is left is needed for `holds`. */
export function shrink(start: JsonValue, holds: Condition): JsonValue {
  let value = start;
  for (let before; before !== value;) {
    before = value;
    for (const path of removablePaths(() => value)) {
      const smaller = withValueAt(value, path, undefined);
      if (holds(smaller)) value = smaller;
    }
  }
  return value;
}
