// `crdgen validate` as a function: the API server's verdict on each document in some files.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { CONFIG_FILE } from '../config/config.js';
import { loadConfig } from '../config/load.js';
import type { Document } from '../files/documents.js';
import { DATA_EXTENSIONS, findFiles } from '../files/find.js';
import { isCrd, manifestsIn, parseManifests } from '../files/manifests.js';
import { readText } from '../files/read.js';
import { error, UsageError, type Diagnostic } from '../model/diagnostic.js';
import { mayHaveBooleanWords } from './boolean-words.js';
import { CrdCatalog, readManifests, StoredObjects } from './catalog.js';
import { identityOf, qualifiedKind } from './identity.js';
import { Judge, refusal, type Verdict } from './judge.js';

/** Manifests that are not in a file. `file` is the name that results give them. */
export interface ManifestText {
  file: string;
  text: string;
}

export interface ValidateFilesOptions {
  /** Files and folders of manifests, or their text. */
  files: readonly (string | ManifestText)[];
  /** Files and folders of CRDs. The default is `crds` in the output folder. Valid CRDs among `files` count too. */
  crds?: readonly string[] | undefined;
  /** Files and folders of stored objects. A document with the kind, namespace and name of one is its update. */
  old?: readonly string[] | undefined;
  /** Takes each resource as a write to the status of its stored object. */
  subresource?: 'status' | undefined;
  /** Drops unknown fields instead of refusing them. */
  pruneUnknown?: boolean | undefined;
  /** Gives a skipped document an error. */
  failOnSkipped?: boolean | undefined;
  /** Where relative paths start and the config is looked for. The default is the working folder. */
  cwd?: string | undefined;
}

export interface DocumentResult extends Verdict {
  file: string;
  /** Its number in the file, from 1. Each item of a `List` counts, and an empty document does not. */
  document: number;
  /** Such as `Widget.example.com`. Empty, like `name`, where the document has none. */
  kind: string;
  name: string;
}

type Input = ManifestText | { file: string; unreadable: Diagnostic[] };

/** Settings that lie among manifests without being any. */
function isSettingsFile(file: string): boolean {
  return /^kustomization\.ya?ml$/.test(path.basename(file)) || path.basename(file) === CONFIG_FILE;
}

function readInput(file: string): Input {
  try {
    return { file, text: readText(file) };
  } catch (thrown) {
    if (thrown instanceof UsageError) return { file, unreadable: thrown.diagnostics };
    throw thrown;
  }
}

function readInputs(entries: ValidateFilesOptions['files'], cwd: string): Input[] {
  const seen = new Set<string>();
  const isNew = (file: string): boolean => !seen.has(file) && Boolean(seen.add(file));
  return entries.flatMap((entry) => {
    if (typeof entry !== 'string') return [entry];
    return findFiles([path.resolve(cwd, entry)], DATA_EXTENSIONS, isSettingsFile)
      .filter(isNew)
      .map(readInput);
  });
}

function loadCrds(paths: string[] | undefined, out: string): CrdCatalog {
  const catalog = new CrdCatalog();
  for (const document of readManifests(paths ?? [path.join(out, 'crds')].filter(existsSync))) catalog.add(document);
  if (paths && catalog.size === 0) throw new UsageError(error('no-crds', { file: paths[0] }, 'has no CRD'));
  return catalog;
}

function* manifestsOf({ file, text }: ManifestText): Generator<Document> {
  for (const document of parseManifests(text, file)) yield* manifestsIn([document]);
}

/** Judges the CRDs among the inputs ahead of the rest, so that their resources may come in any order. */
function judgeDefinitions(input: Input, judge: Judge, crds: CrdCatalog): Map<number, Verdict> {
  const verdicts = new Map<number, Verdict>();
  if (!('text' in input) || !input.text.includes('CustomResourceDefinition')) return verdicts;
  let number = 0;
  for (const document of manifestsOf(input)) {
    number++;
    if (!isCrd(document.value)) continue;
    const verdict = judge.verdictOn(document, false);
    verdicts.set(number, verdict);
    if (verdict.valid) crds.add(document);
  }
  return verdicts;
}

async function* resultsOf(inputs: Input[], judge: Judge, crds: CrdCatalog): AsyncGenerator<DocumentResult> {
  const definitions = inputs.map((input) => judgeDefinitions(input, judge, crds));
  for (const [i, input] of inputs.entries()) {
    const { file } = input;
    if ('unreadable' in input) {
      yield { file, document: 1, kind: '', name: '', ...refusal(...input.unreadable) };
      continue;
    }
    const hasWords = mayHaveBooleanWords(input.text);
    let number = 0;
    for (const document of manifestsOf(input)) {
      const identity = identityOf(document.value);
      if (judge.builtIns.mustLoadFor(identity)) await judge.builtIns.load();
      const verdict = definitions[i]!.get(++number) ?? judge.verdictOn(document, hasWords);
      yield { file, document: number, kind: qualifiedKind(identity), name: identity.name, ...verdict };
    }
  }
}

/** As `validate`, but each document is read and judged only when its result is asked for. */
export async function validateLazily(options: ValidateFilesOptions): Promise<AsyncIterable<DocumentResult>> {
  const { cwd = process.cwd(), subresource, failOnSkipped = false } = options;
  const resolve = (entry: string): string => path.resolve(cwd, entry);
  const { out, kubernetesVersion } = await loadConfig(cwd);
  const inputs = readInputs(options.files, cwd);
  const crds = loadCrds(options.crds?.map(resolve), out);
  const old = new StoredObjects(readManifests(options.old?.map(resolve) ?? []));
  const fieldValidation = options.pruneUnknown ? 'Ignore' : 'Strict';
  const judge = new Judge({ crds, old, kubernetesVersion, subresource, fieldValidation, failOnSkipped });
  return resultsOf(inputs, judge, crds);
}

/** One result per document, in order. Throws a `UsageError` for a missing path, or broken CRDs or stored objects. */
export async function validate(options: ValidateFilesOptions): Promise<{ results: DocumentResult[] }> {
  const results: DocumentResult[] = [];
  for await (const result of await validateLazily(options)) results.push(result);
  return { results };
}
