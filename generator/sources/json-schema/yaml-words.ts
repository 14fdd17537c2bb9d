// Files are read as kubectl reads them, where `y`, `on` and `no` are booleans. In a schema they are words
// wherever a boolean makes no sense: as a field's name, in `required`, or among the values of a string.
import { isJsonObject, setOwn, type JsonObject, type JsonPath, type JsonValue } from '../../../lib/core/json.js';
import type { Document } from '../../files/documents.js';
import { error, type Diagnostic } from '../../model/diagnostic.js';

const NAMES =
  /^(description|title|name|short[nN]ames?|categor(y|ies)|labels?|annotations?|dependentRequired|x-.*-(one-of|keys?))$/;
const NAME_LISTS = /^(required|dependencies)$/;
const VALUES = /^(enum|const|default|examples?)$/;
const MAPS_OF_SCHEMAS = /^(properties|patternProperties|\$defs|definitions|dependentSchemas)$/;

export function withWordsRestored(document: Document): Document {
  if (/\.json$/i.test(document.file)) return document;
  const parsedKeys = new Map<string, string>();

  const restore = (value: JsonValue, path: JsonPath, isText: boolean): JsonValue => {
    if (typeof value === 'boolean') return (isText && document.booleanWordAt(path)) || value;
    if (Array.isArray(value)) return value.map((item, index) => restore(item, [...path, index], isText));
    if (!isJsonObject(value)) return value;
    const isMapOfSchemas = MAPS_OF_SCHEMAS.test(String(path.at(-1)));
    const restored: JsonObject = {};
    for (const [key, inner] of Object.entries(value)) {
      const word = key === 'true' || key === 'false' ? document.booleanWordAt([...path, key], 'key') : undefined;
      if (word) parsedKeys.set(word, key);
      const holdsText = !isMapOfSchemas && (wantsText(key, value) || (isText && !VALUES.test(String(path.at(-1)))));
      setOwn(restored, word ?? key, restore(inner, [...path, key], holdsText));
    }
    return restored;
  };

  const value = restore(document.value, [], false);
  const asParsed = (path: JsonPath): JsonPath => path.map((step) => parsedKeys.get(String(step)) ?? step);
  return { ...document, value, locate: (path, part) => document.locate(asParsed(path), part) };
}

/** `y` and `on` in one map were both read as `true`, and one of them is lost. */
export function collidingWords({ diagnostics }: Document): Diagnostic[] {
  const message = 'YAML reads this key and an earlier one as the same boolean';
  return diagnostics
    .filter((found) => found.code === 'duplicate-key' && /\b(true|false)\b/.test(found.message))
    .map((at) => error('invalid-schema', at, message, 'Quote keys such as y, n, on, off, yes and no.'));
}

function wantsText(key: string, schema: JsonObject): boolean {
  if (NAME_LISTS.test(key)) return typeof schema[key] === 'object';
  if (!VALUES.test(key)) return NAMES.test(key);
  const types = [schema.type].flat();
  return (
    !types.includes('boolean') && (types.includes('string') || (schema.type === undefined && schema.enum !== undefined))
  );
}
