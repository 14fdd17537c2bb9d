// Finds the source files and hands each to its reader.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isJsonObject } from '../../lib/core/json.js';
import { CONFIG_FILE, type Config } from '../config/config.js';
import type { Document } from '../files/documents.js';
import { DATA_EXTENSIONS, findFiles, hasExtension } from '../files/find.js';
import { isCrd, parseSourcesAndManifests } from '../files/manifests.js';
import { readText } from '../files/read.js';
import { error, hasErrors, warning, type Diagnostic } from '../model/diagnostic.js';
import { compareText } from '../model/order.js';
import type { ReadResult, ResourceSource } from '../model/resource.js';
import type { TypeScriptCache } from '../sources/typescript/index.js';

const TYPESCRIPT_EXTENSIONS = ['.ts', '.mts', '.cts'];
const NOTHING: ReadResult = { resources: [], diagnostics: [], files: [] };
const HOW_TO_DECLARE =
  'Put /** @crd example.com/v1 */ on a type, give a JSON Schema an x-crd header, or name a CRD manifest.';

export interface Sources extends ReadResult {
  /** Other people's CRDs. */
  manifests: Document[];
  /** The JSON Schema files that declare a kind, whether or not it could be read. */
  declaring: Set<string>;
}

/** Reads sources. On a later read, what did not change comes back as the very same objects. */
export class SourceReader {
  private typeScriptCache?: TypeScriptCache;
  private dataFiles = new Map<string, { text: string; documents: Document[] }>();
  private jsonSchemaResources: ResourceSource[] = [];

  async read(config: Config): Promise<Sources> {
    const files = sourceFiles(config);
    const documents = this.readDocuments(files.filter((file) => !hasExtension(file, TYPESCRIPT_EXTENSIONS)));
    const readable = documents.filter(({ diagnostics }) => !hasErrors(diagnostics));
    const manifests = readable.filter(({ value }) => isCrd(value));
    const results = [
      await this.readTypeScript(
        files.filter((file) => hasExtension(file, TYPESCRIPT_EXTENSIONS)),
        config,
      ),
      await this.readJsonSchemas(readable.filter(({ value }) => !isCrd(value))),
    ];

    const resources = results.flatMap((result) => result.resources);
    const diagnostics = [...documents, ...results].flatMap((result) => result.diagnostics);
    if (resources.length + manifests.length === 0 && !hasErrors(diagnostics))
      diagnostics.push(...nothingFound(config, files));
    const declaring = new Set(
      readable.filter(({ value }) => isJsonObject(value) && value['x-crd']).map((it) => it.file),
    );
    return {
      resources,
      manifests,
      declaring,
      diagnostics,
      files: [...files, ...results.flatMap((result) => result.files)],
    };
  }

  private readDocuments(files: readonly string[]): Document[] {
    const entries = files.map((file) => {
      const [text, known] = [readText(file), this.dataFiles.get(file)];
      return [file, known?.text === text ? known : { text, documents: parseSourcesAndManifests(text, file) }] as const;
    });
    this.dataFiles = new Map(entries);
    return entries.flatMap(([, { documents }]) => documents);
  }

  private async readTypeScript(files: string[], { runSources }: Config): Promise<ReadResult> {
    if (files.length === 0) return NOTHING;
    const { readTypeScript, TypeScriptCache } = await import('../sources/typescript/index.js');
    const read = runSources ? (await import('../sources/run/index.js')).readAndRun : readTypeScript;
    return read(files, {
      cache: (this.typeScriptCache ??= new TypeScriptCache()),
    });
  }

  private async readJsonSchemas(documents: Document[]): Promise<ReadResult> {
    if (documents.length === 0) return NOTHING;
    const { readJsonSchemas } = await import('../sources/json-schema/index.js');
    const result = await readJsonSchemas(documents);
    const keyOf = ({ header }: ResourceSource): string => `${header.apiVersion} ${header.kind}`;
    const earlier = new Map(this.jsonSchemaResources.map((resource) => [keyOf(resource), resource]));
    this.jsonSchemaResources = result.resources.map((resource) => {
      const known = earlier.get(keyOf(resource));
      return known && isDeepStrictEqual(known, resource) ? known : resource;
    });
    return { ...result, resources: this.jsonSchemaResources };
  }
}

function sourceFiles({ root, sources, out, operator }: Config): string[] {
  // An operator may have no kinds of its own, and git does not keep an empty folder.
  const isOptional = (source: string): boolean => operator.name !== undefined && source === path.join(root, 'schemas');
  const present = sources.filter((source) => !isOptional(source) || existsSync(source));
  const isSkipped = (entry: string): boolean => entry === out || path.basename(entry) === CONFIG_FILE;
  return findFiles(present, [...TYPESCRIPT_EXTENSIONS, ...DATA_EXTENSIONS], isSkipped).sort(compareText);
}

function nothingFound({ sources, operator }: Config, files: readonly string[]): Diagnostic[] {
  if (files.length > 0) {
    const message =
      files.length === 1 ? 'this source declares no kind' : `none of the ${files.length} sources declares a kind`;
    return [error('no-kinds', { file: files[0]!, line: 1, column: 1 }, message, HOW_TO_DECLARE)];
  }
  return operator.name === undefined
    ? [warning('no-kinds', { file: sources[0]! }, 'there are no sources here', HOW_TO_DECLARE)]
    : [];
}
