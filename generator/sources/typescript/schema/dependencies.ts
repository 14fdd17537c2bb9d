// A fault inside a package is reported at the user's own field that led there, which is where they can act.
import type { Diagnostic, SourceLocation } from '../../../model/diagnostic.js';
import { NOTES, type SourceSchema } from '../../../model/schema.js';
import { isDependency } from '../compiler.js';

export interface OwnField {
  at: SourceLocation;
  name?: string;
}

export function seenFrom({ at, name }: OwnField, diagnostic: Diagnostic): Diagnostic {
  const { file, line, column, message } = diagnostic;
  if (file === undefined || !isDependency(file) || isDependency(at.file)) return diagnostic;
  const inPackage = file.replaceAll('\\', '/').replace(/^.*\/(?=node_modules\/)/, '');
  const way = name === undefined ? 'this type' : `the field ${name}`;
  return { ...diagnostic, ...at, message: `${message} (${way} leads to ${inPackage}:${line}:${column})` };
}

/** Later stages report at the places in a schema's notes. */
export function placedAt({ at }: OwnField, schema: SourceSchema): SourceSchema {
  const notes = schema[NOTES]!;
  const keywords = Object.entries(notes.keywordAt ?? {});
  const isForeign = (place?: SourceLocation): boolean => place !== undefined && isDependency(place.file);
  if (!isForeign(notes.at) && !keywords.some(([, place]) => isForeign(place))) return schema;
  const keywordAt = Object.fromEntries(keywords.map(([keyword, place]) => [keyword, isForeign(place) ? at : place]));
  return { ...schema, [NOTES]: { ...notes, keywordAt, at: isForeign(notes.at) ? at : notes.at } };
}
