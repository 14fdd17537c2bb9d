// The documents that references can reach, by file and by `$id`. Nothing here touches the network.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { $Refs } from '@apidevtools/json-schema-ref-parser';
import { isJsonObject, setOwn, type JsonObject, type JsonValue } from '../../../lib/core/json.js';
import { closestWord, didYouMean, suggest } from '../../../lib/core/suggest.js';
import { readDocuments, type Document } from '../../files/documents.js';
import { error, hasErrors, UsageError, type Diagnostic, type SourceLocation } from '../../model/diagnostic.js';
import { inside, locate, rootOf, type Place } from './place.js';
import { withWordsRestored } from './yaml-words.js';

export type Resolution = { target: Place; faults?: undefined } | { target?: undefined; faults: Diagnostic[] };

/** Their contents are data, in which `$id` means nothing. */
const DATA_KEYWORDS = new Set(['const', 'default', 'enum', 'example', 'examples', 'x-crd', 'x-schema']);
const MAPS_OF_SCHEMAS = new Set([
  '$defs',
  'definitions',
  'properties',
  'patternProperties',
  'dependentSchemas',
  'schemas',
]);
const OFFLINE = { resolve: { external: false, file: false, http: false } };

interface Index {
  /** By absolute URI; an anchor is the fragment of its resource's URI. */
  named: Map<string, Place>;
  /** The base URI of each schema that has a `$ref`. */
  bases: Map<JsonValue, string>;
}

export class Library {
  readonly sources: Place[];
  private readonly byFile = new Map<string, Document | Diagnostic[] | undefined>();
  private readonly indexes = new Map<Document, Index>();
  private readonly pointers = new Map<JsonValue, Promise<$Refs>>();

  constructor(documents: Document[]) {
    this.sources = documents.map((document) => rootOf(withWordsRestored(document)));
    for (const { document } of this.sources.toReversed()) this.byFile.set(document.file, document);
  }

  /** Every file that was read or looked for. */
  get files(): string[] {
    return [...this.byFile.keys()];
  }

  async resolve(from: Place, reference: string): Promise<Resolution> {
    const at = locate(from, '$ref');
    const fileUri = pathToFileURL(from.document.file).href;
    const [address = '', fragment = ''] = reference.split(/#(.*)/s);
    const base = this.indexOf(from.document).bases.get(from.value) ?? fileUri;
    const uri = absolute(address, base);
    if (uri === undefined) return unresolved(at, `${reference} is not a valid reference`);

    // Under an `$id` on the web, a relative reference that no `$id` answers still means the file next door.
    const resource = this.named(uri, from.document) ?? this.fromFile(absolute(address, fileUri) ?? uri, reference, at);
    if (Array.isArray(resource)) return { faults: resource };
    if (fragment === '') return { target: resource };
    if (fragment.startsWith('/')) return this.follow(resource, fragment, reference, at);

    const { named } = this.indexOf(resource.document);
    const target = named.get(`${idOf(resource, named) ?? uri}#${fragment}`);
    const hint = `Give the schema $anchor: ${fragment}, or use a pointer such as #/$defs/${fragment}.`;
    return target ? { target } : unresolved(at, `$ref ${reference} names no anchor`, hint);
  }

  /** A document's own names come first, so that two versions made from one template do not mix. */
  private named(uri: string, from: Document): Place | undefined {
    const own = this.indexOf(from).named.get(uri);
    if (own || (uri.startsWith('file:') && isFile(uri))) return own;
    const loaded = [...this.byFile.values()].filter(
      (entry): entry is Document => entry !== undefined && !Array.isArray(entry),
    );
    for (const document of new Set([...this.sources.map((source) => source.document), ...loaded])) {
      const found = this.indexOf(document).named.get(uri);
      if (found) return found;
    }
    return undefined;
  }

  private fromFile(uri: string, reference: string, at: SourceLocation): Place | Diagnostic[] {
    const file = localPath(uri);
    if (file === undefined) {
      const message = `$ref ${reference} is remote, and a build never uses the network`;
      const hint = 'Save that schema among the sources. It is then found by its $id, or by a relative path.';
      return [error('remote-ref', at, message, hint)];
    }
    if (!this.byFile.has(file)) this.byFile.set(file, existsSync(file) ? load(file) : undefined);
    const found = this.byFile.get(file);
    if (Array.isArray(found))
      return found.map((fault) =>
        fault.line ? fault : error('unresolved-ref', at, `$ref ${reference} ${fault.message}`),
      );
    if (found) return rootOf(found);
    const siblings = this.files.filter((other) => other !== file && path.dirname(other) === path.dirname(file));
    const hint =
      didYouMean(
        path.basename(file),
        siblings.map((other) => path.basename(other)),
      ) ?? 'Paths are relative to the file that holds the $ref.';
    return [error('unresolved-ref', at, `$ref ${reference} names a file that is missing or empty`, hint)];
  }

  private async follow(resource: Place, fragment: string, reference: string, at: SourceLocation): Promise<Resolution> {
    if (!this.pointers.has(resource.value)) this.pointers.set(resource.value, pointersInto(resource));
    const pointers = await this.pointers.get(resource.value)!;
    const find = (pointer: string): Place | undefined =>
      pointers.exists(`#${pointer}`) ? OUTLINED.get(pointers.get(`#${pointer}`) as object) : undefined;
    const pointer = decoded(fragment);
    const target = find(pointer);
    if (target) return { target };

    const cut = pointer.lastIndexOf('/');
    const parent = find(pointer.slice(0, cut))?.value;
    const closest = isJsonObject(parent) ? closestWord(pointer.slice(cut + 1), Object.keys(parent)) : undefined;
    const swapped = pointer.replace(/^\/(\$defs|definitions)\b/, (old) =>
      old === '/$defs' ? '/definitions' : '/$defs',
    );
    const guess = closest ?? (find(swapped) && `#${swapped}`);
    return unresolved(at, `$ref ${reference} names nothing`, suggest(guess));
  }

  private indexOf(document: Document): Index {
    let index = this.indexes.get(document);
    if (!index) {
      const fileUri = pathToFileURL(document.file).href;
      index = { named: new Map([[fileUri, rootOf(document)]]), bases: new Map() };
      addToIndex(index, rootOf(document), fileUri, false);
      this.indexes.set(document, index);
    }
    return index;
  }
}

function unresolved(at: SourceLocation, message: string, hint?: string): Resolution {
  return { faults: [error('unresolved-ref', at, message, hint)] };
}

function absolute(address: string, base: string): string | undefined {
  if (address === '') return base;
  return URL.canParse(address, base) ? new URL(address, base).href : undefined;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Undefined for the web, and for a file on another host. */
function localPath(uri: string): string | undefined {
  try {
    return uri.startsWith('file:///') ? fileURLToPath(uri) : undefined;
  } catch {
    return undefined;
  }
}

function isFile(uri: string): boolean {
  const file = localPath(uri);
  return file !== undefined && existsSync(file);
}

function load(file: string): Document | Diagnostic[] | undefined {
  try {
    const [document] = readDocuments(file);
    return document && (hasErrors(document.diagnostics) ? document.diagnostics : withWordsRestored(document));
  } catch (thrown) {
    if (thrown instanceof UsageError) return thrown.diagnostics;
    throw thrown;
  }
}

/** The last URI under which the resource was indexed: its `$id`, or else its file. */
function idOf(resource: Place, named: Index['named']): string | undefined {
  return [...named].findLast(([uri, place]) => place.value === resource.value && !uri.includes('#'))?.[0];
}

function addToIndex(index: Index, place: Place, outerBase: string, holdsNames: boolean): void {
  const { value } = place;
  if (typeof value !== 'object' || value === null) return;
  let base = outerBase;
  if (isJsonObject(value) && !holdsNames) {
    const id = value.$id ?? value.id;
    const [address = '', legacyAnchor] = typeof id === 'string' ? id.split('#') : [];
    base = absolute(address, outerBase) ?? outerBase;
    if (base !== outerBase) index.named.set(base, place);
    for (const anchor of [legacyAnchor, value.$anchor, value.$dynamicAnchor]) {
      if (anchor && typeof anchor === 'string') index.named.set(`${base}#${anchor}`, place);
    }
    if (value.$ref !== undefined) index.bases.set(value, base);
  }
  for (const [key, inner] of Object.entries(value)) {
    if (typeof inner !== 'object' || (!holdsNames && DATA_KEYWORDS.has(key))) continue;
    addToIndex(
      index,
      inside(place, Array.isArray(value) ? Number(key) : key),
      base,
      !holdsNames && MAPS_OF_SCHEMAS.has(key),
    );
  }
}

const OUTLINED = new WeakMap<object, Place>();

/**
 * The resolver follows each `$ref` that it meets, lays siblings over the target and looks into defaults. So it
 * gets an outline without text: it finds what a pointer names, and we walk on from there.
 */
async function pointersInto(resource: Place): Promise<$Refs> {
  const outline = (place: Place): JsonObject => {
    const node = Object.create(null) as JsonObject;
    OUTLINED.set(node, place);
    for (const [key, inner] of Object.entries(place.value ?? {})) {
      if (typeof inner !== 'object' && typeof inner !== 'boolean') continue;
      setOwn(node, key, outline(inside(place, Array.isArray(place.value) ? Number(key) : key)));
    }
    return node;
  };
  const { resolve } = await import('@apidevtools/json-schema-ref-parser');
  return resolve('resource.json', outline(resource), OFFLINE);
}
