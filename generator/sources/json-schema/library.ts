// Finds what a `$ref` names. ref-parser loads the files and follows the pointers, and never uses the network.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { unescape } from 'node:querystring';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { $Refs, FileInfo } from '@apidevtools/json-schema-ref-parser';
import { isJsonObject } from '../../../lib/core/json.js';
import { closestWord, didYouMean, suggest } from '../../../lib/core/suggest.js';
import { readDocuments, type Document } from '../../files/documents.js';
import { error, hasErrors, UsageError, type Diagnostic, type SourceLocation } from '../../model/diagnostic.js';
import { locate, rootOf, type Place } from './place.js';
import { absolute, PLACES, Prepared } from './prepared.js';
import { checkSize } from './size.js';
import { withWordsRestored } from './yaml-words.js';

export class Library {
  readonly sources: Place[];
  private readonly byFile = new Map<string, Document | Diagnostic[] | undefined>();
  private readonly prepared = new Map<Document, Prepared>();
  private refs?: $Refs;

  constructor(documents: Document[]) {
    this.sources = documents.map((document) => rootOf(withWordsRestored(document)));
    for (const { document } of this.sources.toReversed()) this.byFile.set(document.file, document);
  }

  /** Every file that was read or looked for. */
  get files(): string[] {
    return [...this.byFile.keys()];
  }

  dynamicAnchorsIn(document: Document): string[] {
    return this.prepared.get(document)?.dynamicAnchors ?? [];
  }

  async resolve(from: Place, reference: string, at = locate(from, '$ref')): Promise<Place | Diagnostic[]> {
    if (!this.refs) await this.load();
    const fileUrl = pathToFileURL(from.document.file).href;
    const [address = '', fragment = ''] = reference.split(/#(.*)/s);
    const uri = absolute(address, this.prepare(from.document).bases.get(from.value) ?? fileUrl);
    if (uri === undefined) return unresolved(at, `${reference} is not a valid reference`);

    // Under an `$id` on the web, a relative reference that no `$id` answers still means the file next door.
    const resource = this.named(uri, from) ?? (await this.fileAt(absolute(address, fileUrl) ?? uri, reference, at));
    if (Array.isArray(resource) || fragment === '') return resource;
    if (fragment.startsWith('/')) return this.follow(resource, fragment, reference, at);

    const { named, bases } = this.prepare(resource.document);
    const hint = `Give the schema $anchor: ${fragment}, or use a pointer such as #/$defs/${fragment}.`;
    const target = named.get(`${bases.get(resource.value)}#${fragment}`);
    return target ?? unresolved(at, `$ref ${reference} names no anchor`, hint);
  }

  /** Has ref-parser load all that the sources and `others` lead to. What fails is told when a resource needs it. */
  private async load(...others: string[]): Promise<void> {
    const { resolve } = await import('@apidevtools/json-schema-ref-parser');
    for (const { document } of this.sources) this.prepare(document);
    const known = new Map([...this.prepared.values()].map(({ url, schema }) => [url, schema]));
    const all = { allOf: [...known.keys(), ...others].map(($ref) => ({ $ref })) };
    const read = ({ url }: FileInfo): object => known.get(url) ?? this.read(localPath(url)!);
    this.refs = await resolve('crdgen://sources/', all, {
      continueOnError: true,
      resolve: { http: false, file: { canRead: ({ url }: FileInfo) => localPath(url) !== undefined, read } },
      // Our own reader has parsed it, and knows its positions.
      parse: { parsed: { order: 0, allowEmpty: true, canParse: true, parse: ({ data }: FileInfo) => data } },
    });
  }

  private read(file: string): object {
    if (!this.byFile.has(file)) this.byFile.set(file, existsSync(file) ? firstDocumentOf(file) : undefined);
    const found = this.byFile.get(file);
    return found && !Array.isArray(found) ? this.prepare(found).schema : {};
  }

  private prepare(document: Document): Prepared {
    if (!this.prepared.has(document)) {
      // ref-parser takes one document from each URL, and a YAML file may hold several.
      const query = this.byFile.get(document.file) === document ? '' : `?${this.prepared.size}`;
      this.prepared.set(document, new Prepared(document, pathToFileURL(document.file).href + query));
    }
    return this.prepared.get(document)!;
  }

  /** A document's own names come first, so that two versions made from one template do not mix. */
  private named(uri: string, from: Place): Place | undefined {
    const own = this.prepare(from.document).named.get(uri);
    if (own || existsSync(localPath(uri) ?? '')) return own;
    return [...this.prepared.values()].find(({ named }) => named.has(uri))?.named.get(uri);
  }

  private async fileAt(url: string, reference: string, at: SourceLocation): Promise<Place | Diagnostic[]> {
    const file = localPath(url);
    if (file === undefined) {
      const message = `$ref ${reference} is remote, and a build never uses the network`;
      const hint = 'Save that schema among the sources. It is then found by its $id, or by a relative path.';
      return [error('remote-ref', at, message, hint)];
    }
    // The `$ref` was in what looked like data, such as OpenAPI's `responses.default`.
    if (!this.refs!.exists(url)) await this.load(url);
    const root = this.placeAt(url);
    if (root) return root;

    const faults = this.byFile.get(file) as Diagnostic[] | undefined;
    if (faults) return faults.flatMap((it) => (it.line ? it : unresolved(at, `$ref ${reference} ${it.message}`)));
    const siblings = this.files.filter((other) => this.byFile.get(other) && path.dirname(other) === path.dirname(file));
    const names = siblings.map((other) => path.basename(other));
    const hint = didYouMean(path.basename(file), names) ?? 'Paths are relative to the file that holds the $ref.';
    return unresolved(at, `$ref ${reference} names a file that is missing or empty`, hint);
  }

  private follow(resource: Place, pointer: string, reference: string, at: SourceLocation): Place | Diagnostic[] {
    const steps = resource.path.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`);
    const start = `${this.prepare(resource.document).url}#${encodeURI(steps.join(''))}`;
    const find = (rest: string): Place | undefined => this.placeAt((start + rest).replace(/(?<=#.*)#/g, '%23'));
    const target = find(pointer);
    if (target) return target;

    const cut = pointer.lastIndexOf('/');
    const parent = find(pointer.slice(0, cut))?.value;
    const closest = isJsonObject(parent) && closestWord(unescape(pointer.slice(cut + 1)), Object.keys(parent));
    const swapped = pointer.replace(/^\/(\$defs|definitions)\b/, (old) => (old[1] === '$' ? '/definitions' : '/$defs'));
    return unresolved(at, `$ref ${reference} names nothing`, suggest(closest || (find(swapped) && `#${swapped}`)));
  }

  private placeAt(url: string): Place | undefined {
    try {
      return PLACES.get(this.refs!.get(url) as object);
    } catch {
      // It names nothing. Asking `exists` first would follow each pointer twice.
      return undefined;
    }
  }
}

function unresolved(at: SourceLocation, message: string, hint?: string): Diagnostic[] {
  return [error('unresolved-ref', at, message, hint)];
}

/** Undefined for the web, and for a file on another host. */
function localPath(url: string): string | undefined {
  try {
    return url.startsWith('file:///') ? fileURLToPath(url) : undefined;
  } catch {
    return undefined;
  }
}

function firstDocumentOf(file: string): Document | Diagnostic[] | undefined {
  try {
    const [document] = readDocuments(file);
    if (!document) return undefined;
    const faults = [...document.diagnostics, ...checkSize(document)];
    return hasErrors(faults) ? faults : withWordsRestored(document);
  } catch (thrown) {
    if (thrown instanceof UsageError) return thrown.diagnostics;
    throw thrown;
  }
}
