// kubectl reads YAML 1.1, where `on`, `no`, `y` and their kin are booleans, as keys too.
import { getOwn, isJsonObject, type JsonPath, type JsonValue } from '../../lib/core/json.js';
import type { Document } from '../files/documents.js';
import type { Part } from '../files/parsed.js';
import { warning, type Diagnostic } from '../model/diagnostic.js';

export function booleanWordHint(document: Document, path: JsonPath): string | undefined {
  const word = document.booleanWordAt(path, 'key') ?? document.booleanWordAt(path, 'value');
  return word && `kubectl reads an unquoted ${word} as a boolean. Write "${word}" in quotes.`;
}

function keyword(schema: JsonValue | undefined, name: string): JsonValue | undefined {
  return isJsonObject(schema) ? getOwn(schema, name) : undefined;
}

/** Words that became booleans where the schema asks for none, and where the server lets that pass. */
export function unaskedBooleans(document: Document, rootSchema: JsonValue | undefined): Diagnostic[] {
  const found: Diagnostic[] = [];
  const check = (path: JsonPath, part: Part): void => {
    const word = document.booleanWordAt(path, part);
    if (word === undefined) return;
    const message = `kubectl reads the unquoted ${part} ${word} as a boolean`;
    found.push(warning('boolean-word', document.locate(path, part), message, `Write "${word}" if you mean the text.`));
  };
  const visit = (value: JsonValue, schema: JsonValue | undefined, path: JsonPath): void => {
    if (typeof value === 'boolean' && keyword(schema, 'type') !== 'boolean') check(path, 'value');
    if (Array.isArray(value)) value.forEach((item, i) => visit(item, keyword(schema, 'items'), [...path, i]));
    if (!isJsonObject(value)) return;
    for (const [key, item] of Object.entries(value)) {
      if (key === 'true' || key === 'false') check([...path, key], 'key');
      visit(item, keyword(keyword(schema, 'properties'), key) ?? keyword(schema, 'additionalProperties'), [
        ...path,
        key,
      ]);
    }
  };
  visit(document.value, rootSchema, []);
  return found;
}
