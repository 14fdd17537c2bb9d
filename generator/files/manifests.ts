import { isJsonObject } from '../../lib/core/json.js';
import { eachDocument, eachRenderedDocument, type Document } from './documents.js';
import { readText } from './read.js';
import { parseManifest } from './yaml-manifest.js';

export function readManifests(file: string): Document[] {
  return [...parseManifests(readText(file), file)];
}

/** The documents of a stream of manifests, one at a time, so that a long one is never in memory as values at once. */
export function parseManifests(text: string, file: string): Generator<Document> {
  return eachDocument(text, file, parseManifest);
}

/** As `parseManifests`, with each document in the file that Helm's `# Source:` comment names. */
export function parseRendered(text: string, file: string): Generator<Document> {
  return eachRenderedDocument(text, file, parseManifest);
}

/** The documents, with each `List` (or `<Kind>List`) replaced by its items. */
export function manifestsIn(documents: Iterable<Document>): Document[] {
  return [...documents].flatMap((document) => {
    const { value } = document;
    const isList = isJsonObject(value) && typeof value.kind === 'string' && value.kind.endsWith('List');
    if (!isList || !Array.isArray(value.items)) return [document];
    return manifestsIn(
      value.items.map((item, index) => ({
        ...document,
        value: item,
        diagnostics: index === 0 ? document.diagnostics : [],
        locate: (path, part) => document.locate(['items', index, ...path], part),
        booleanWordAt: (path, part) => document.booleanWordAt(['items', index, ...path], part),
      })),
    );
  });
}

/** Whether `value` says that it is a CRD. It may still be an invalid one. */
export function isCrd(value: unknown): boolean {
  if (!isJsonObject(value) || value.kind !== 'CustomResourceDefinition') return false;
  return typeof value.apiVersion !== 'string' || value.apiVersion.startsWith('apiextensions.k8s.io/');
}
