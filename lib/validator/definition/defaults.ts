// A default must be valid as it is written: the defaults of its own fields are not filled in first.
import type { Schema } from '../crd.js';
import { shown } from '../../core/words.js';
import { dottedPath, invalid, type FieldError } from '../field-error.js';
import { cloneJson, type JsonValue } from '../../core/json.js';
import { Change } from '../schema/change.js';
import { checkEmbedded, decodeEmbedded } from '../schema/embedded.js';
import { knownFormat } from '../formats/index.js';
import { checkKeywords } from '../schema/keywords.js';
import { nodeOf } from '../schema/node.js';
import { rangeOf } from '../schema/numbers.js';
import { prune } from '../schema/prune.js';
import { checkRules } from '../schema/rules.js';
import { FIRST_VERSION, NEWEST_VERSION } from '../versions.js';
import { isResource, lineage, resourceFieldAround, type Place } from './places.js';

const BARE_RESOURCE: Schema = { type: 'object', 'x-kubernetes-embedded-resource': true };

const notUnknown = ({ type }: FieldError): boolean => type !== 'UnknownField';

const loosened = new WeakMap<Schema, Schema>();

/**
 * The schema that the server holds a default to. It does not know int-or-string there, and a format that it cannot
 * check still takes part in the test of the type, just as `password` does.
 */
function forDefaults(schema: Schema): Schema {
  let copy = loosened.get(schema);
  if (copy) return copy;
  const { properties, items, additionalProperties, not, format } = schema;
  copy = { ...schema, 'x-kubernetes-int-or-string': false };
  if (format && !knownFormat(format, NEWEST_VERSION) && !rangeOf(schema)) copy.format = 'password';
  if (properties) {
    copy.properties = Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, forDefaults(field)]));
  }
  if (items) copy.items = forDefaults(items);
  if (typeof additionalProperties === 'object') copy.additionalProperties = forDefaults(additionalProperties);
  if (not) copy.not = forArm(not);
  for (const keyword of ['allOf', 'anyOf', 'oneOf'] as const) copy[keyword] = schema[keyword]?.map(forArm);
  loosened.set(schema, copy);
  return copy;
}

/** An arm loses its `additionalProperties: false` there. */
function forArm(arm: Schema): Schema {
  return { ...forDefaults(arm), additionalProperties: undefined };
}

function resourceErrors(schema: Schema, value: JsonValue): FieldError[] {
  const node = nodeOf(schema);
  if (!node.hasEmbedded) return [];
  const copy = cloneJson(value);
  const errors = decodeEmbedded(node, copy).filter(notUnknown);
  return errors.length > 0 ? errors : checkEmbedded(node, copy);
}

/** Tries a default for a part of an embedded resource's metadata in a resource that has nothing else. */
function metadataErrors(place: Place, field: Place, value: JsonValue): FieldError[] {
  const line = lineage(place).filter(({ at }) => at.length >= field.at.length);
  const wrapped = line.reduce<JsonValue>(
    (inner, { role, at }) => (role === 'items' ? [inner] : { [at.at(-1)!]: inner }),
    value,
  );
  const errors = resourceErrors(BARE_RESOURCE, { apiVersion: 'v1', kind: 'Example', ...(wrapped as object) });
  return errors.map(({ path, message }) => invalid([], `makes ${path} invalid: ${message}`));
}

function ruleErrors(place: Place, value: JsonValue, minor: number): FieldError[] {
  const node = nodeOf(place.schema);
  const run = { isResource: isResource(place), ratchets: false, minor };
  const onUpdate = checkRules(node, value, { ...run, change: new Change(node, value, value) });
  return onUpdate.length > 0 ? onUpdate : checkRules(node, value, run);
}

function asDefaultError(error: FieldError, { at }: Place): FieldError {
  const subject = error.segments.length === 0 ? 'the default' : `${shown(dottedPath(error.segments))} in the default`;
  const isMissing = error.type === 'FieldValueRequired' && error.message.startsWith('is required');
  const hint = isMissing ? 'Write it into the default, even if it has a default of its own.' : error.hint;
  const message = `${subject} is refused: ${error.message}`;
  const located = invalid([...at, 'default', ...error.segments], isMissing ? `${subject} is required` : message, hint);
  return { ...located, type: error.type === 'UnknownField' ? 'FieldValueInvalid' : error.type };
}

/** The server never looks at defaults below a map's values. */
export function isDefaultChecked(place: Place): boolean {
  return place.schema.default !== undefined && !place.isNested && lineage(place).every(({ role }) => role !== 'values');
}

export function checkDefault(place: Place, minor: number): FieldError[] {
  // A default meets the formats of names one release before a resource does.
  const formatsOf = minor === FIRST_VERSION.nameFormatsInDefaults ? FIRST_VERSION.nameFormats : minor;
  const schema = place.role === 'root' ? { ...place.schema, ...BARE_RESOURCE } : place.schema;
  const value = schema.default!;
  const field = resourceFieldAround(place);
  const isInMetadata = field !== undefined;
  const stages = [
    () => (isInMetadata ? metadataErrors(place, field, value) : resourceErrors(schema, value)),
    () => checkKeywords(forDefaults(schema), value, undefined, formatsOf),
    () => (isInMetadata ? [] : prune(nodeOf(schema), value).unknown),
    () => ruleErrors(place, value, minor),
  ];
  for (const stage of stages) {
    const errors = stage();
    if (errors.length > 0) return errors.map((error) => asDefaultError(error, place));
  }
  return [];
}
