import { getOwn, type JsonObject, type JsonPath, type JsonValue } from '../../../lib/core/json.js';
import type { Document } from '../../files/documents.js';
import type { SourceLocation } from '../../model/diagnostic.js';

/** A value in a document. */
export interface Place {
  document: Document;
  path: JsonPath;
  value: JsonValue;
}

export function rootOf(document: Document): Place {
  return { document, path: [], value: document.value };
}

export function inside(place: Place, ...steps: JsonPath): Place {
  const value = steps.reduce<JsonValue>(
    (outer, step) => getOwn(outer as JsonObject, String(step)) ?? null,
    place.value,
  );
  return { document: place.document, path: [...place.path, ...steps], value };
}

/** Worked out only when read: positions cost a second parse, which a build without diagnostics never needs. */
export function locate({ document, path }: Place, ...steps: JsonPath): SourceLocation {
  const find = (): SourceLocation => document.locate([...path, ...steps], 'key');
  return {
    file: document.file,
    get line() {
      return find().line;
    },
    get column() {
      return find().column;
    },
  };
}
