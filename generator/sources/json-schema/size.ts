// Refuses a document before it is copied for ref-parser, which takes over a kilobyte for each of its objects.
import type { JsonValue } from '../../../lib/core/json.js';
import type { Document } from '../../files/documents.js';
import { error, type Diagnostic } from '../../model/diagnostic.js';

export const MAX_DOCUMENT_OBJECTS = 1_000_000;

function objectsIn(value: JsonValue): number {
  if (typeof value !== 'object' || value === null) return 0;
  return Object.values(value).reduce<number>((count, inner) => count + objectsIn(inner), 1);
}

export function checkSize({ file, value }: Document): Diagnostic[] {
  if (objectsIn(value) <= MAX_DOCUMENT_OBJECTS) return [];
  const message = `the document has more than the limit of ${MAX_DOCUMENT_OBJECTS} objects and lists`;
  return [error('file-too-large', { file, line: 1, column: 1 }, message, 'Keep only the schemas that you refer to.')];
}
