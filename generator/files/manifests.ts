import { isJsonObject, type JsonObject, type JsonValue } from '../../lib/core/json.js';
import { error } from '../model/diagnostic.js';
import { eachDocument, eachRenderedDocument, type Document } from './documents.js';
import type { Parsed } from './parsed.js';
import { readText } from './read.js';
import { parseManifest } from './yaml-manifest.js';
import { parseSource } from './yaml-source.js';

const AS_KUBECTL = { parseYaml: parseManifest, isStrict: true };
const IS_CRD_MANIFEST = /^kind: *["']?(?:CustomResourceDefinition|\w*List)["']? *(?:#.*)?$/m;

export function readManifests(file: string): Document[] {
  return [...parseManifests(readText(file), file)];
}

/** The documents of a stream of manifests, one at a time, so that a long one is never in memory as values at once. */
export function parseManifests(text: string, file: string): Generator<Document> {
  return eachDocument(text, file, { parseYaml: parseManifest });
}

/** The documents of a file given to `build`, where CRD manifests lie among JSON Schemas. */
export function parseSourcesAndManifests(text: string, file: string): Document[] {
  const parseYaml = (part: string): Parsed => (IS_CRD_MANIFEST.test(part) ? parseManifest(part) : parseSource(part));
  return manifestsIn(eachDocument(text, file, { parseYaml }));
}

/**
 * The objects that `kubectl apply` finds in a stream, with an error on each document that it would refuse. With
 * `isRendered`, each is in the file that Helm's `# Source:` comment names.
 */
export function* appliedManifests(text: string, file: string, isRendered = false, line = 1): Generator<Document> {
  for (const document of (isRendered ? eachRenderedDocument : eachDocument)(text, file, AS_KUBECTL, line)) {
    if (!isJsonObject(document.value) || document.value.items === undefined) yield document;
    else yield* manifestsIn([document]).map(refuseItems);
  }
}

/** kubectl takes any object with `items` for a list, and never sends the object itself. */
function refuseItems(document: Document): Document {
  const { value, diagnostics } = document;
  if (!isJsonObject(value) || value.items === undefined || typeof value.kind !== 'string') return document;
  const message = 'kubectl takes an object with "items" for a list, and these are no manifests';
  return {
    ...document,
    diagnostics: [...diagnostics, error('not-a-manifest', document.locate(['items'], 'key'), message)],
  };
}

function itemsOf({ kind, apiVersion, items }: JsonObject): JsonValue[] | undefined {
  if (typeof kind !== 'string') return undefined;
  if (!kind.endsWith('List')) {
    const areManifests =
      Array.isArray(items) && items.length > 0 && items.every((item) => isJsonObject(item) && item.kind);
    return areManifests ? items : undefined;
  }
  if (!Array.isArray(items)) return items === null ? [] : undefined;
  // The items of a PodList need not say that they are Pods.
  const isBare = (item: JsonValue): item is JsonObject => isJsonObject(item) && !item.kind && !item.apiVersion;
  const type: JsonObject = kind === 'List' || !apiVersion ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) };
  return items.map((item) => (isBare(item) ? { ...item, ...type } : item));
}

/** The documents, with each `List` (or `<Kind>List`) replaced by its items. */
export function manifestsIn(documents: Iterable<Document>): Document[] {
  return [...documents].flatMap((document) => {
    const items = isJsonObject(document.value) ? itemsOf(document.value) : undefined;
    if (!items) return [document];
    return manifestsIn(
      items.map((item, index) => ({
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
