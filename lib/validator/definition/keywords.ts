// Keywords that a CRD cannot have, and those that must agree with their neighbours.
import type { Schema } from '../crd.js';
import { didYouMeanValue } from '../../core/suggest.js';
import { shown } from '../../core/words.js';
import { forbidden, invalid, notSupported, required, type FieldError } from '../field-error.js';
import { equalJson, getOwn, type JsonPath } from '../../core/json.js';
import { hasProperties, lineage, resourceFieldAround, type Place } from './places.js';
import { wrongType } from './structure.js';

const TYPES = ['array', 'boolean', 'integer', 'number', 'object', 'string'];
const LIST_TYPE = 'x-kubernetes-list-type';
const LIST_KEYS = 'x-kubernetes-list-map-keys';
const MAP_TYPE = 'x-kubernetes-map-type';

const UNSUPPORTED: Record<string, string> = {
  $ref: 'Write the schema out in its place.',
  $schema: 'Remove it.',
  id: 'Remove it.',
  definitions: 'Write each schema out where it is used.',
  additionalItems: 'Give all items one schema, under items.',
  dependencies: 'Write a CEL rule, such as !has(self.a) || has(self.b).',
  patternProperties: 'Use additionalProperties, and check the keys in a CEL rule.',
  uniqueItems: `Use ${LIST_TYPE}: set.`,
};

function* checkListKey(key: string, items: Schema, listAt: JsonPath): Generator<FieldError> {
  const field = getOwn(items.properties, key);
  const at = [...listAt, 'items', 'properties', key];
  const subject = `the list key ${shown(key)}`;
  if (!field) {
    const hint = didYouMeanValue(key, Object.keys(items.properties ?? {}));
    return yield invalid([...listAt, LIST_KEYS], `${subject} is not a field of the items`, hint);
  }
  if (field.type === 'array' || field.type === 'object') {
    yield invalid([...at, 'type'], `${subject} must be a string, a number or a boolean, not an ${field.type}`);
  }
  if (field.default === undefined && !items.required?.includes(key)) {
    yield required([...at, 'default'], `${subject} must be required or have a default`);
  }
  if (field.nullable) yield forbidden([...at, 'nullable'], `${subject} cannot be nullable`);
}

function* checkKeyedList({ items, [LIST_KEYS]: keys = [] }: Schema, at: JsonPath): Generator<FieldError> {
  if (keys.length === 0) {
    yield required([...at, LIST_KEYS], 'a list of type map needs keys', `Name the identifying fields in ${LIST_KEYS}.`);
  }
  if (!items) return yield required([...at, 'items'], 'a list of type map needs a schema for its items');
  if (items.type !== 'object') {
    const hint = `For a list of unique scalars, use ${LIST_TYPE}: set.`;
    return yield invalid([...at, 'items', 'type'], 'the items of a list of type map must be objects', hint);
  }
  if (new Set(keys).size < keys.length) yield invalid([...at, LIST_KEYS], 'a list key is named twice');
  for (const key of new Set(keys)) yield* checkListKey(key, items, at);
}

function* checkSetItems(items: Schema, at: JsonPath): Generator<FieldError> {
  if (items.type === 'array' && (items[LIST_TYPE] ?? 'atomic') !== 'atomic') {
    yield invalid([...at, LIST_TYPE], 'a list inside a set must be atomic');
  }
  if (items.type === 'object' && items[MAP_TYPE] !== 'atomic') {
    const hint = `Give the items ${MAP_TYPE}: atomic, or make it a list of type map.`;
    yield invalid([...at, MAP_TYPE], 'an object inside a set must be atomic', hint);
  }
}

function* checkListType(schema: Schema, at: JsonPath): Generator<FieldError> {
  const { items, [LIST_TYPE]: listType } = schema;
  if (schema[LIST_KEYS]?.length && listType !== 'map') {
    yield (listType === undefined ? required : invalid)([...at, LIST_TYPE], `list keys need ${LIST_TYPE}: map`);
  }
  if (listType === undefined) return;
  const listTypes = ['atomic', 'set', 'map'];
  if (!listTypes.includes(listType)) yield notSupported([...at, LIST_TYPE], listType, listTypes);
  if (schema.type !== 'array') yield wrongType(schema, at, 'array', `with ${LIST_TYPE}`);
  else if (listType === 'set' && items) yield* checkSetItems(items, [...at, 'items']);
  if (listType === 'map') yield* checkKeyedList(schema, at);
  if ((listType === 'set' || listType === 'map') && items?.nullable) {
    yield forbidden([...at, 'items', 'nullable'], `the items of a list of type ${listType} cannot be nullable`);
  }
}

function* checkMapType(schema: Schema, at: JsonPath): Generator<FieldError> {
  const mapType = schema[MAP_TYPE]!;
  const mapTypes = ['atomic', 'granular'];
  if (!mapTypes.includes(mapType)) yield notSupported([...at, MAP_TYPE], mapType, mapTypes);
  if (schema.type !== 'object') yield wrongType(schema, at, 'object', `with ${MAP_TYPE}`);
}

function* checkInsideResourceFields(place: Place): Generator<FieldError> {
  const { schema, at } = place;
  const field = resourceFieldAround(place);
  if (!field) return;
  if (schema['x-kubernetes-embedded-resource']) {
    yield forbidden([...at, 'x-kubernetes-embedded-resource'], 'a resource cannot be embedded in metadata');
  }
  if (schema.default === undefined) return;
  if (field.parent!.role === 'root') {
    yield forbidden([...at, 'default'], `the root's ${field.at.at(-1)} cannot have a default`);
  } else if (lineage(place).some((step) => step.role === 'values' && step.at.length > field.at.length)) {
    yield forbidden([...at, 'default'], "the values of a map in a resource's metadata cannot have a default");
  }
}

export function* checkSchemaKeywords(place: Place): Generator<FieldError> {
  const { schema, at } = place;
  for (const keyword of Object.keys(schema)) {
    const hint = getOwn(UNSUPPORTED, keyword);
    if (!hint) continue;
    const isVoid = keyword !== 'dependencies' && equalJson(schema[keyword as keyof Schema], {});
    if (!isVoid) yield forbidden([...at, keyword], `a CRD cannot have ${keyword}`, hint);
  }
  if (schema.type && !TYPES.includes(schema.type)) {
    const error = notSupported([...at, 'type'], schema.type, TYPES);
    yield (schema.type as string) === 'null' ? { ...error, hint: 'Use nullable: true beside another type.' } : error;
  }
  if (hasProperties(schema) && (schema.additionalProperties ?? true) !== true) {
    const hint = 'An object has either fixed fields, where the server refuses unknown ones anyway, or is a map.';
    yield forbidden([...at, 'additionalProperties'], 'additionalProperties cannot be used beside properties', hint);
  }
  if (schema['x-kubernetes-preserve-unknown-fields'] === false) {
    const keyword = 'x-kubernetes-preserve-unknown-fields';
    yield invalid([...at, keyword], `${keyword} cannot be false`, 'Remove it.');
  }
  if (schema[MAP_TYPE] !== undefined) yield* checkMapType(schema, at);
  if (schema[LIST_TYPE] !== undefined || schema[LIST_KEYS]) yield* checkListType(schema, at);
  if (schema.default !== undefined || schema['x-kubernetes-embedded-resource']) yield* checkInsideResourceFields(place);
}
