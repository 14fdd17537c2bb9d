// What makes a schema structural: each value's type is declared once, outside allOf, anyOf, oneOf and not.
import type { Schema } from '../crd.js';
import { shown } from '../../core/words.js';
import { forbidden, invalid, required, type FieldError } from '../field-error.js';
import { equalJson, getOwn, type JsonPath } from '../../core/json.js';
import { hasProperties, isResource, type Place } from './places.js';

const INT_OR_STRING_ARMS = [{ type: 'integer' }, { type: 'string' }];

const NOT_IN_ARMS = [
  'type',
  'title',
  'description',
  'default',
  'nullable',
  'additionalProperties',
  'x-kubernetes-preserve-unknown-fields',
  'x-kubernetes-embedded-resource',
  'x-kubernetes-int-or-string',
  'x-kubernetes-list-type',
  'x-kubernetes-list-map-keys',
  'x-kubernetes-map-type',
  'x-kubernetes-validations',
] as const;

/** With the status subresource, the server must be able to check `status` by its own schema alone. */
const AT_ROOT_WITH_STATUS = new Set([
  ...['type', 'title', 'description', 'example', 'externalDocs', 'format', 'pattern', 'required', 'properties'],
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'minLength', 'maxLength'],
  ...['items', 'minItems', 'maxItems', 'uniqueItems'],
  ...['x-kubernetes-preserve-unknown-fields', 'x-kubernetes-validations'],
]);

const VOID_IF_EMPTY = ['enum', 'allOf', 'anyOf', 'oneOf', 'definitions', 'patternProperties'];

/** The keywords that the server's structural form of a schema keeps. */
function meaningfulKeywords(schema: Schema): string[] {
  return Object.entries(schema)
    .filter(([keyword, value]) => !VOID_IF_EMPTY.includes(keyword) || Object.keys(value as object).length > 0)
    .map(([keyword]) => keyword)
    .filter((keyword) => keyword !== 'example' && keyword !== 'externalDocs');
}

/** `anyOf: [{type: integer}, {type: string}]`, on a field itself or in the first arm of its `allOf`. */
function isIntOrStringArm({ role, at, parent }: Place): boolean {
  if (role !== 'arm' || at.at(-2) !== 'anyOf') return false;
  const holder = parent!;
  const isFirstOfAllOf = holder.role === 'arm' && holder.at.at(-2) === 'allOf' && holder.at.at(-1) === 0;
  if (holder.isNested && !(isFirstOfAllOf && !holder.parent!.isNested)) return false;
  const arms = holder.schema.anyOf ?? [];
  const isUnsetFlag = (arm: Schema, keyword: string): boolean =>
    arm[keyword as keyof Schema] === false && keyword !== 'default';
  const isBare = (arm: Schema): boolean =>
    meaningfulKeywords(arm).every((keyword) => keyword === 'type' || isUnsetFlag(arm, keyword));
  const types = arms.map((arm) => (isBare(arm) ? { type: arm.type } : arm));
  return equalJson(types, INT_OR_STRING_ARMS);
}

function* checkNested(place: Place): Generator<FieldError> {
  const { schema, at } = place;
  if (isIntOrStringArm(place)) return;
  for (const keyword of NOT_IN_ARMS) {
    const value = schema[keyword];
    if (value === undefined || (keyword !== 'default' && (value === false || equalJson(value, [])))) continue;
    const message = `${keyword} cannot be used inside allOf, anyOf, oneOf or not`;
    yield forbidden(
      [...at, keyword],
      message,
      'Declare it on the field itself, and keep only value checks in the arms.',
    );
  }
  if (getOwn(schema.properties, 'metadata')) {
    const message = 'a field named metadata cannot be used inside allOf, anyOf, oneOf or not';
    yield forbidden([...at, 'properties', 'metadata'], message, 'Use a CEL rule on the parent instead.');
  }
}

/** A wrong `type`, reported as missing if it is. */
export function wrongType(schema: Schema, at: JsonPath, wanted: string, reason: string): FieldError {
  const message = `type must be ${wanted} ${reason}`;
  return schema.type ? invalid([...at, 'type'], `${message}, not ${schema.type}`) : required([...at, 'type'], message);
}

function* checkType({ schema, at, role }: Place): Generator<FieldError> {
  const isIntOrString = schema['x-kubernetes-int-or-string'];
  if (schema['x-kubernetes-embedded-resource'] && schema.type !== 'object') {
    yield wrongType(schema, at, 'object', 'with x-kubernetes-embedded-resource');
  } else if (!schema.type && !isIntOrString && !schema['x-kubernetes-preserve-unknown-fields']) {
    const hint = 'Give it a type, or set x-kubernetes-preserve-unknown-fields: true to take any value.';
    yield required([...at, 'type'], 'type is required', hint);
  } else if (role === 'root' && schema.type && schema.type !== 'object') {
    yield wrongType(schema, at, 'object', 'at the root');
  }
  if (schema.type === 'array' && !schema.items) {
    yield required([...at, 'items'], 'a list needs a schema for its items');
  }
  for (const keyword of ['x-kubernetes-preserve-unknown-fields', 'x-kubernetes-embedded-resource'] as const) {
    if (!isIntOrString || !schema[keyword]) continue;
    yield invalid([...at, keyword], `${keyword} cannot be used with x-kubernetes-int-or-string`);
  }
}

function* checkResource({ schema, at }: Place): Generator<FieldError> {
  if (schema.additionalProperties !== undefined) {
    const hint = 'Put the map in a field, or keep undeclared fields with x-kubernetes-preserve-unknown-fields: true.';
    yield forbidden([...at, 'additionalProperties'], 'a resource cannot have additionalProperties', hint);
  }
  for (const [name, type] of Object.entries({ apiVersion: 'string', kind: 'string', metadata: 'object' })) {
    const field = getOwn(schema.properties, name);
    if (field && field.type !== type) {
      yield invalid([...at, 'properties', name, 'type'], `the ${name} of a resource must have the type ${type}`);
    }
  }
  if (
    schema['x-kubernetes-embedded-resource'] &&
    !hasProperties(schema) &&
    !schema['x-kubernetes-preserve-unknown-fields']
  ) {
    const hint = 'Declare its fields, or set x-kubernetes-preserve-unknown-fields: true.';
    yield required([...at, 'properties'], 'an embedded resource without properties would keep nothing', hint);
  }
}

function* checkRootMetadata({ schema, at }: Place): Generator<FieldError> {
  const metadata = getOwn(schema.properties, 'metadata');
  if (!metadata) return;
  const extras = [
    ...meaningfulKeywords(metadata).filter((keyword) => !['type', 'properties', 'default'].includes(keyword)),
    ...Object.keys(metadata.properties ?? {}).filter((name) => name !== 'name' && name !== 'generateName'),
  ];
  if (extras.length === 0) return;
  const message = `the root's metadata can only restrict name and generateName, but has ${extras.map(shown).join(', ')}`;
  yield forbidden([...at, 'properties', 'metadata'], message, 'Remove the rest: the server knows its schema.');
}

/** What an arm at the root mentions must be declared outside the arms. Deeper arms are not held to that. */
function* checkDeclared(arm: Schema, declared: Schema | undefined, at: JsonPath): Generator<FieldError> {
  if (!declared) {
    yield required(at, 'is used inside allOf, anyOf, oneOf or not, so it must be declared outside them too');
    return;
  }
  for (const inner of [
    ...(arm.allOf ?? []),
    ...(arm.anyOf ?? []),
    ...(arm.oneOf ?? []),
    ...(arm.not ? [arm.not] : []),
  ]) {
    yield* checkDeclared(inner, declared, at);
  }
  if (arm.items) yield* checkDeclared(arm.items, declared.items, [...at, 'items']);
  for (const [name, field] of Object.entries(arm.properties ?? {})) {
    yield* checkDeclared(field, getOwn(declared.properties, name), [...at, 'properties', name]);
  }
}

export function* checkStructure(place: Place): Generator<FieldError> {
  if (place.isNested) return yield* checkNested(place);
  yield* checkType(place);
  if (isResource(place)) yield* checkResource(place);
  if (place.role !== 'root') return;
  yield* checkRootMetadata(place);
  const { properties: _properties, items: _items, ...arms } = place.schema;
  yield* checkDeclared(arms, place.schema, place.at);
}

export function* checkRoot({ schema, at }: Place, hasStatus: boolean): Generator<FieldError> {
  if (schema.nullable) yield forbidden([...at, 'nullable'], 'the root cannot be nullable');
  if (!hasStatus) return;
  for (const keyword of Object.keys(schema)) {
    if (AT_ROOT_WITH_STATUS.has(keyword)) continue;
    const message = `${keyword} cannot be used at the root of a version with the status subresource`;
    yield { ...invalid(at, message, 'Move it into spec, or write a CEL rule.'), segments: [...at, keyword] };
  }
}
