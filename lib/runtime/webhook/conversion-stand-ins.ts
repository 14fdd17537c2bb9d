// Makes a pruned object whole again, so that code which trusts its types can run on it.
import {
  cloneJson,
  equalJson,
  getOwn,
  isJsonObject,
  setOwn,
  type JsonObject,
  type JsonValue,
} from '../../core/json.js';
import type { Outline } from '../outline.js';

/** A field that an object lacks, though its type promises it. */
export type Gap = Outline;

/** Optional fields that are filled like promised ones. */
export type Needed = ReadonlySet<Outline>;

/** For text with no format or pattern, which a handler may parse all the same. */
const COMMON_TEXTS = ['1', '2000', 'a.example/b:1', 'https://c.test:2/d', 'tcp://e.invalid:3/f', '{}', '{"g":4}'];
const FREE_FORM: JsonValue[] = [{}, { a: 'a' }];

/** An object without `apiVersion`, `kind` and `metadata`. */
export function fieldsOf(object: object): JsonObject {
  const fields = { ...object } as JsonObject;
  for (const key of ['apiVersion', 'kind', 'metadata']) delete fields[key];
  return fields;
}

/** Calls `visit` for each object in `value` that has declared fields, children first. */
function eachObject(value: unknown, outline: Outline, visit: (object: JsonObject, outline: Outline) => void): void {
  const { items, members, fields } = outline;
  if (items && Array.isArray(value)) for (const item of value) eachObject(item, items, visit);
  if (!isJsonObject(value)) return;
  if (members) for (const member of Object.values(value)) eachObject(member, members, visit);
  if (!fields) return;
  for (const key in fields) eachObject(getOwn(value, key), fields[key]!, visit);
  visit(value, outline);
}

/** Also removes the nulls that the server leaves where it has pruned all of an object's or a list's content. */
export function gapsIn(root: object, outline: Outline): Gap[] {
  const gaps: Gap[] = [];
  eachObject(root, outline, (object, { fields }) => {
    for (const key in fields) {
      const field = fields[key]!;
      if (object[key] === null && !field.nullable) delete object[key];
      if (field.promised && getOwn(object, key) === undefined) gaps.push(field);
    }
  });
  return gaps;
}

function choicesOf({ values }: Outline): readonly JsonValue[] {
  return values?.length ? values : FREE_FORM;
}

/** How many variants it takes to try each stand-in of a gap. */
export function variantsOf(gap: Gap): number {
  const promised = Object.values(gap.fields ?? {}).filter((field) => field.promised);
  const parts = [gap.items ?? [], gap.members ?? [], promised].flat();
  return Math.max(2, gap.values?.length ?? 0, ...parts.map(variantsOf));
}

/** How `filled` chooses its stand-ins. Those of one variant differ from those of the next. */
export interface Variant {
  index: number;
  /** Takes text from `COMMON_TEXTS` instead of the schema. */
  usesCommonTexts?: boolean;
  /** Gives each field with a default that default, so that only the required ones vary. */
  keepsDefaults?: boolean;
}

export const COMMON_TEXT_VARIANTS: Variant[] = COMMON_TEXTS.map((_, index) => ({ index, usesCommonTexts: true }));

/** A copy of `root` with no gaps. */
export function filled<T>(root: T, outline: Outline, variant: Variant, needed: Needed): T {
  const fill = (object: JsonObject, { fields }: Outline): void => {
    for (const [key, field] of Object.entries(fields ?? {})) {
      const isWanted = field.promised !== undefined || needed.has(field);
      if (isWanted && getOwn(object, key) === undefined) setOwn(object, key, standIn(field, variant.index));
    }
  };
  const standIn = (gap: Gap, wanted: number): JsonValue => {
    const index = variant.keepsDefaults && gap.promised === 'default' ? 0 : wanted;
    const positions = index % 2 === 0 ? [index] : [index, index + 1];
    const { items, members } = gap;
    if (items) return positions.map((position) => standIn(items, position));
    if (members) return Object.fromEntries(positions.map((at) => [`stand-in-${index}-${at}`, standIn(members, at)]));
    if (gap.fields) {
      const object = {};
      fill(object, gap);
      return object;
    }
    const choices = choicesOf(gap);
    const isText = variant.usesCommonTexts && gap.isFreeText && !(gap.promised === 'default' && variant.keepsDefaults);
    return isText ? COMMON_TEXTS[index % COMMON_TEXTS.length]! : cloneJson(choices[index % choices.length]!);
  };
  const copy = cloneJson(root);
  eachObject(copy, outline, fill);
  return copy;
}

/** A copy of `value` in the same shape, with another value for each scalar. */
export function withOtherScalars(value: JsonValue, outline: Outline | undefined): JsonValue {
  if (Array.isArray(value)) return value.map((item) => withOtherScalars(item, outline?.items));
  if (isJsonObject(value)) {
    const below = (key: string): Outline | undefined => getOwn(outline?.fields, key) ?? outline?.members;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withOtherScalars(item, below(key))]));
  }
  const choices = outline?.values?.length ? outline.values : COMMON_TEXTS;
  return cloneJson(choices.findLast((choice) => !equalJson(choice, value)) ?? value);
}

/** Makes `root` report each read of an optional field that a union may need and that it lacks. */
export function watchArms(root: object, outline: Outline, onRead: (field: Outline) => void): void {
  eachObject(root, outline, (object, { fields = {}, hasArms }) => {
    if (!hasArms) return;
    // On the prototype, so that the fields are still absent for `in`, spreads and `Object.keys`.
    const lookout = new Proxy(Object.prototype, {
      get(target, key, receiver): unknown {
        const field = typeof key === 'string' ? getOwn(fields, key) : undefined;
        if (field) onRead(field);
        return Reflect.get(target, key, receiver);
      },
    });
    Object.setPrototypeOf(object, lookout);
  });
}
