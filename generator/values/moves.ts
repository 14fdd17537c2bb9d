// The steps of a search: small edits to a value, and random values, at the places that the clues name.
import type { Schema } from '../../lib/validator/crd.js';
import { getOwn, isJsonObject, setOwn, type JsonObject, type JsonPath, type JsonValue } from '../../lib/core/json.js';
import { Clues } from './clues.js';
import type { Dice } from './dice.js';
import { keysFrom, listedValues, suggestedBy, validAmong, validScalars } from './scalars.js';
import { childOf, FREE_FORM, isComposite, leastCount, perField, requiredOf, valuesOf } from './schema-parts.js';
import { withValueAt } from './tree.js';

const MAX_ITEMS_EDITED = 3;
const MAX_UNNAMED_FIELDS = 6;
/** A number beside a list or a map in a rule is taken for its size only up to this. */
const MAX_SIZE_FROM_RULE = 1100;
const NO_CLUES = new Clues();

/** What could stand at `path` instead. `undefined` stands for nothing. */
export interface Move {
  path: JsonPath;
  options: (JsonValue | undefined)[];
}

interface Options {
  /** What the clues point at. */
  suggested: JsonValue[];
  all: JsonValue[];
}

/** Where new parts come from. Making a part may take a search of its own, so the two call each other. */
interface Maker {
  smallestValue(schema: Schema, name: string): JsonValue | undefined;
  draftOf(schema: Schema, name: string, count: number): JsonValue | undefined;
  firstKey(schema: Schema, name: string): string;
  requiredFields(schema: Schema, given: JsonObject): JsonObject | undefined;
}

/** Where the clues name no field, as when whole objects are compared, any field will do. */
function fieldsToEdit(schema: Schema, clues: Clues): [string, Schema, Clues][] {
  const named = [...clues.fields.keys()].filter((key) => childOf(schema, key));
  const keys = named.length > 0 ? named : Object.keys(schema.properties ?? {}).slice(0, MAX_UNNAMED_FIELDS);
  return keys.map((key) => [key, childOf(schema, key)!, clues.fields.get(key) ?? NO_CLUES]);
}

export class Moves {
  private readonly knownOptions = new WeakMap<Clues, (schema: Schema, name: string) => Options>();

  constructor(private readonly make: Maker) {}

  private optionsFor(schema: Schema, clues: Clues, name: string): Options {
    let find = this.knownOptions.get(clues);
    if (!find) this.knownOptions.set(clues, (find = perField((node, field) => this.findOptions(node, clues, field))));
    return find(schema, name);
  }

  private findOptions(schema: Schema, clues: Clues, name: string): Options {
    if (isComposite(schema) && !listedValues(schema)) {
      const numbers = clues.literals.filter((literal) => typeof literal === 'number' && literal <= MAX_SIZE_FROM_RULE);
      const counts = new Set([1, 2, ...(numbers as number[]).map(Math.trunc).flatMap((n) => [n, n + 1, n - 1])]);
      const allowed = [...counts].filter(
        (n) => n >= leastCount(schema) && n <= (schema.maxItems ?? schema.maxProperties ?? n),
      );
      const isSized = schema.type === 'array' || valuesOf(schema) !== undefined;
      const drafts = isSized ? allowed.map((count) => this.make.draftOf(schema, name, count)) : [];
      const all = [this.make.smallestValue(schema, name), ...drafts].filter((value) => value !== undefined);
      return { suggested: all, all };
    }
    const suggested = [...validAmong(schema, clues.literals)];
    const nearby = listedValues(schema) ? [] : validAmong(schema, suggestedBy(schema, clues));
    const [usual, ...unusual] = validScalars(schema, name);
    const all = [...new Set([...(usual === undefined ? [] : [usual]), ...suggested, ...nearby, ...unusual])];
    return { suggested: [...suggested, ...all.slice(0, 1)], all };
  }

  movesOf(schema: Schema, value: JsonValue, clues: Clues, path: JsonPath = []): Move[] {
    const name = path.findLast((step) => typeof step === 'string') ?? '';
    const replace = { path, options: this.optionsFor(schema, clues, name).all.filter((option) => option !== value) };
    if (listedValues(schema)) return [replace];
    if (Array.isArray(value)) return [...this.listMoves(schema, value, clues, path), replace];
    if (isJsonObject(value)) return [...this.objectMoves(schema, value, clues, path), replace];
    return [replace];
  }

  private listMoves(schema: Schema, list: JsonValue[], clues: Clues, path: JsonPath): Move[] {
    const moves = list.slice(0, MAX_ITEMS_EDITED).flatMap((item, i) => {
      const remove = { path: [...path, i], options: [undefined] };
      return [...this.movesOf(schema.items ?? FREE_FORM, item, clues.each ?? NO_CLUES, remove.path), remove];
    });
    const added = [this.make.smallestValue(schema.items ?? FREE_FORM, ''), list[0]].filter(
      (item) => item !== undefined,
    );
    moves.push({ path: [...path, list.length], options: added });
    if (list.length > 1) moves.push({ path, options: [list.toReversed()] });
    return moves;
  }

  private objectMoves(schema: Schema, object: JsonObject, clues: Clues, path: JsonPath): Move[] {
    const required = requiredOf(schema);
    const fields = fieldsToEdit(schema, clues);
    const values = valuesOf(schema);
    const entries = Object.keys(object).filter((key) => !getOwn(schema.properties, key) && !clues.fields.has(key));
    if (values)
      for (const key of entries.slice(0, MAX_ITEMS_EDITED)) fields.push([key, values, clues.each ?? NO_CLUES]);

    const moves = fields.flatMap(([key, child, childClues]): Move[] => {
      const [at, present] = [[...path, key], getOwn(object, key)];
      if (present === undefined) return [{ path: at, options: this.optionsFor(child, childClues, key).all }];
      const isNeeded = required.includes(key) && child.default === undefined;
      return [
        ...(isNeeded ? [] : [{ path: at, options: [undefined] }]),
        ...this.movesOf(child, present, childClues, at),
      ];
    });
    const entry = values && this.make.smallestValue(values, '');
    if (entry !== undefined && (clues.each || clues.literals.length > 0)) {
      moves.push({ path: [...path, this.make.firstKey(schema, '') + (entries.length + 1)], options: [entry] });
      const rest = entries[0] === undefined ? object : withValueAt(object, [entries[0]], undefined);
      moves.push({ path, options: keysFrom(schema, clues).map((key) => withValueAt(rest, [key], entry)) });
    }
    return moves;
  }

  /** Each place's first option comes before any place's second. */
  *neighboursOf(schema: Schema, value: JsonValue, clues: Clues): Generator<JsonValue> {
    let moves = this.movesOf(schema, value, clues);
    for (let rank = 0; moves.length > 0; rank++) {
      moves = moves.filter(({ options }) => rank < options.length);
      for (const { path, options } of moves) yield withValueAt(value, path, options[rank]);
    }
  }

  afterRandomMove(schema: Schema, value: JsonValue, clues: Clues, dice: Dice): JsonValue {
    const move = dice.pick(this.movesOf(schema, value, clues).filter(({ options }) => options.length > 0));
    return move ? withValueAt(value, move.path, dice.pick(move.options)) : value;
  }

  /** A value whose leaves are valid, and in which each field that the clues name is present by a chance of `density`. */
  randomValue(schema: Schema, clues: Clues, dice: Dice, density: number, name = ''): JsonValue | undefined {
    const { suggested, all } = this.optionsFor(schema, clues, name);
    if (!isComposite(schema) || listedValues(schema)) return dice.pick(dice.chance(0.5) ? suggested : all);
    const isLeafOfClues = clues.fields.size === 0 && !clues.each;
    if (dice.chance(isLeafOfClues ? 0.7 : 0.1)) return dice.pick(all);

    if (schema.type === 'array') {
      const sized = dice.chance(0.25) ? (dice.pick(all) as JsonValue[] | undefined) : undefined;
      const length = Math.max(leastCount(schema), sized?.length ?? dice.pick([1, 1, 2, 2, 3])!);
      const item = (): JsonValue | undefined =>
        this.randomValue(schema.items ?? FREE_FORM, clues.each ?? NO_CLUES, dice, density, name);
      const first = item();
      if (first === undefined || length > MAX_SIZE_FROM_RULE) return dice.pick(all);
      const isUniform = length > MAX_ITEMS_EDITED || dice.chance(0.3);
      return Array.from({ length }, (_, i) => (i === 0 || isUniform ? first : (item() ?? first)));
    }

    const chosen: JsonObject = {};
    const fields = fieldsToEdit(schema, clues);
    const values = valuesOf(schema);
    if (values && clues.each) {
      const key = dice.chance(0.3) ? this.make.firstKey(schema, '') : dice.pick(keysFrom(schema, clues))!;
      fields.push([key, values, clues.each]);
    }
    const required = requiredOf(schema);
    for (const [key, child, childClues] of fields) {
      const value =
        required.includes(key) || dice.chance(density)
          ? this.randomValue(child, childClues, dice, density, key)
          : undefined;
      if (value !== undefined) setOwn(chosen, key, value);
    }
    return this.make.requiredFields(schema, chosen);
  }
}
