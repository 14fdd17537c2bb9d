// Small valid values, made from the leaves up. Each function gives nothing where it finds none.
import type { Schema } from '../../lib/validator/crd.js';
import { cloneJson, getOwn, isJsonObject, setOwn, type JsonObject, type JsonValue } from '../../lib/core/json.js';
import { isValid } from './judge.js';
import { Moves } from './moves.js';
import { repairBy } from './repair.js';
import { differentScalars, keysFrom, listedValues, validScalars } from './scalars.js';
import {
  childOf,
  FREE_FORM,
  isComposite,
  leastCount,
  perField,
  relatesParts,
  requiredOf,
  valuesOf,
} from './schema-parts.js';
import { childrenOf, sizeOf } from './tree.js';

/** No larger value is made, in bytes: the server's storage refuses a resource of not much more. */
export const MAX_VALUE_SIZE = 1_000_000;
const TRIES_PER_ITEM = 200;
const EMBEDDED_HEADER: JsonObject = { apiVersion: 'v1', kind: 'ConfigMap' };

/** Whether a value from the schema itself, such as its example, is valid and would be stored whole. */
export function isUsable(schema: Schema, value: JsonValue | undefined): value is JsonValue {
  return value !== undefined && value !== null && isValid(schema, value);
}

/** A valid value with as little in it as we can manage. `name` is its field's, and only makes it read better. */
export const smallestValue = perField((schema, name): JsonValue | undefined => {
  const given = [schema.example, schema.default];
  if (!isComposite(schema) || listedValues(schema)) {
    return given.find((value) => isUsable(schema, value)) ?? validScalars(schema, name).next().value;
  }
  const draft = draftOf(schema, name, leastCount(schema));
  const made = draft !== undefined && relatesParts(schema) ? repair(schema, draft) : draft;
  return made ?? given.find((value) => isUsable(schema, value));
});

/** A list or an object with `count` valid parts, or with those that it requires. The whole is not checked. */
export function draftOf(schema: Schema, name: string, count: number): JsonValue | undefined {
  const drafts = draftsOf(schema, name);
  if (!drafts.has(count))
    drafts.set(count, schema.type === 'array' ? listOf(schema, name, count) : objectOf(schema, count));
  return drafts.get(count);
}

const draftsOf = perField(() => new Map<number, JsonValue | undefined>());

function listOf(schema: Schema, name: string, count: number): JsonValue[] | undefined {
  if (count === 0) return [];
  const items = schema.items ?? FREE_FORM;
  const first = smallestValue(items, name);
  if (first === undefined || sizeOf(first) * count > MAX_VALUE_SIZE) return undefined;
  const mustDiffer = (schema['x-kubernetes-list-type'] ?? 'atomic') !== 'atomic';
  const list: JsonValue[] = [];
  if (count > 1 && (mustDiffer || relatesParts(schema))) {
    for (const item of differentValues(items, name, schema['x-kubernetes-list-map-keys'])) {
      if (list.push(item) === count) return list;
    }
    if (mustDiffer) return undefined;
  }
  return Array.from({ length: count }, (_, i) => list[i] ?? first);
}

/** The fields that an object cannot do without. `given` ones are taken as they are. */
export function requiredFields(schema: Schema, given: JsonObject = {}): JsonObject | undefined {
  const object: JsonObject = {};
  const header = schema['x-kubernetes-embedded-resource'] ? EMBEDDED_HEADER : {};
  for (const key of [...Object.keys(header), ...requiredOf(schema)]) {
    const child = childOf(schema, key);
    const preferred = getOwn(header, key);
    let value = getOwn(given, key);
    if (value === undefined && preferred !== undefined && (!child || isValid(child, preferred))) value = preferred;
    if (value === undefined && child) value = smallestValue(child, key) ?? (child.nullable ? null : undefined);
    if (value === undefined) return undefined;
    setOwn(object, key, value);
  }
  return { ...object, ...given };
}

export function objectOf(schema: Schema, count: number, given?: JsonObject): JsonObject | undefined {
  const object = requiredFields(schema, given);
  if (object === undefined) return undefined;
  let missing = count - Object.keys(object).length;
  if (missing <= 0) return object;
  for (const key of possibleKeys(schema)) {
    if (Object.hasOwn(object, key)) continue;
    const value = smallestValue(childOf(schema, key)!, key);
    const isDeclared = getOwn(schema.properties, key) !== undefined;
    if (value === undefined && isDeclared) continue;
    if (value === undefined || (sizeOf(value) + key.length) * missing > MAX_VALUE_SIZE) return undefined;
    setOwn(object, key, value);
    if (--missing === 0) return object;
  }
  return undefined;
}

function* possibleKeys(schema: Schema): Generator<string> {
  yield* Object.keys(schema.properties ?? {});
  if (valuesOf(schema) === undefined) return;
  const first = firstKey(schema, '');
  yield first;
  for (let n = 2; ; n++) yield first + n;
}

/** A key that the map's rules take, if there is one. */
export const firstKey = perField((schema): string => {
  let plain = 'key';
  while (getOwn(schema.properties, plain)) plain += 's';
  const value = relatesParts(schema) ? smallestValue(valuesOf(schema) ?? FREE_FORM, plain) : undefined;
  if (value === undefined) return plain;
  for (const key of [plain, ...keysFrom(schema)]) {
    if (isValid(schema, requiredFields(schema, { [key]: value }) ?? null)) return key;
  }
  return plain;
});

/** As many valid values as can be found that differ from each other, in their `keys` if there are any. */
export function* differentValues(schema: Schema, name: string, keys?: string[]): Generator<JsonValue> {
  const first = smallestValue(schema, name);
  if (first === undefined) return;
  if (!isComposite(schema)) return yield* differentScalars(schema, name, schema.type ? first : 1);
  if (!isJsonObject(first)) {
    yield first;
    for (const item of differentValues(schema.items ?? FREE_FORM, name)) {
      const list = [item, ...(first as JsonValue[]).slice(1)];
      if (item !== (first as JsonValue[])[0] && isValid(schema, list)) yield list;
    }
    return;
  }
  const present = childrenOf(first).map(([key]) => key as string);
  const unlisted = present.filter((key) => !listedValues(childOf(schema, key) ?? FREE_FORM));
  const identifying = keys ?? (unlisted.length > 0 ? unlisted : [possibleKeys(schema).next().value ?? []].flat());
  // Rules often want more to differ than the keys do, such as both the name and the port.
  const others = unlisted.filter((key) => !identifying.includes(key));
  const supplies = others.map((key) => differentValues(childOf(schema, key) ?? FREE_FORM, key));
  for (const identity of combinations(schema, identifying)) {
    const plain = { ...first, ...identity };
    const varied = cloneJson(plain);
    others.forEach((key, i) => setOwn(varied, key, supplies[i]!.next().value ?? first[key]));
    const keepsIdentity = (value: JsonValue): boolean =>
      identifying.every((key) => (value as JsonObject)[key] === plain[key]);
    const item = isValid(schema, varied) ? varied : repair(schema, plain, keepsIdentity, TRIES_PER_ITEM);
    if (item === undefined) return;
    yield item;
  }
}

function* combinations(schema: Schema, [key, ...rest]: string[]): Generator<JsonObject> {
  if (key === undefined) return yield {};
  for (const others of combinations(schema, rest)) {
    for (const value of differentValues(childOf(schema, key) ?? FREE_FORM, key)) yield { ...others, [key]: value };
  }
}

export const moves = new Moves({ smallestValue, draftOf, firstKey, requiredFields });
export const repair = repairBy.bind(undefined, moves);
