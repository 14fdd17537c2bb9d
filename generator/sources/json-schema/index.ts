// Reads JSON Schema sources, drafts 4 to 2020-12, into the model.
//
//   library.ts     finds what a `$ref` names, in this file or another
//   prepared.ts    a document as ref-parser gets it, with its `$id`s and anchors
//   link.ts        walks from a resource through its references, and checks each schema on the way
//   keywords.ts    one spelling for each keyword, whatever the draft
//   expand.ts      writes the references out, and cuts recursion
import { isJsonObject } from '../../../lib/core/json.js';
import type { Document } from '../../files/documents.js';
import { error, hasErrors, type Diagnostic } from '../../model/diagnostic.js';
import type { ReadResult, ResourceSource } from '../../model/resource.js';
import { closestWord, suggest } from '../../../lib/core/suggest.js';
import { ambiguousReferences } from './dynamic-refs.js';
import { expandResource } from './expand.js';
import { HEADER, readHeader } from './header.js';
import { Library } from './library.js';
import { Linker } from './link.js';
import { locate, type Place } from './place.js';
import { checkSize } from './size.js';

/** `documents` are all that the sources hold; those without an `x-crd` header are there for `$ref`. */
export async function readJsonSchemas(documents: Document[]): Promise<ReadResult> {
  const tooLarge = documents.flatMap(checkSize);
  if (tooLarge.length > 0) return { resources: [], diagnostics: tooLarge, files: [] };
  const library = new Library(documents);
  const linker = new Linker(library);
  const resources: ResourceSource[] = [];
  const diagnostics: Diagnostic[] = [];

  for (const root of library.sources) {
    if (!isJsonObject(root.value)) continue;
    if (root.value[HEADER] === undefined) {
      diagnostics.push(...misspelledHeader(root, Object.keys(root.value)));
      continue;
    }
    const { found, diagnostics: ofHeader } = readHeader(root);
    const linked = await linker.link(root);
    const { schema, diagnostics: ofSchema } = expandResource(linked);
    ofSchema.push(...ambiguousReferences(linked, library));
    diagnostics.push(...ofHeader, ...ofSchema);
    if (found && !hasErrors(ofSchema)) resources.push({ ...found, schema });
  }
  // Resources share the schemas that they refer to, and a fault in one is told once.
  const distinct = new Map(diagnostics.map((diagnostic) => [JSON.stringify(diagnostic), diagnostic]));
  return { resources, diagnostics: [...distinct.values()], files: library.files };
}

function misspelledHeader(root: Place, keys: string[]): Diagnostic[] {
  return keys
    .filter((key) => /^x/i.test(key) && closestWord(key.replace(/^x[-_]?/i, 'x-'), [HEADER]))
    .map((key) => error('unknown-keyword', locate(root, key), `unknown keyword ${key}`, suggest(HEADER)));
}
