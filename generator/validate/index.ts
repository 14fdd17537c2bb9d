// `crdgen validate` as a function: the API server's verdict on each document in some files.
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import type { WriteMode } from '../../lib/validator/index.js';
import { loadConfig } from '../config/load.js';
import type { ValidateConfig } from '../config/validate.js';
import { error, UsageError } from '../model/diagnostic.js';
import { CrdCatalog, StoredObjects } from './catalog.js';
import { Examiner, type DocumentResult } from './examiner.js';
import { identityOf, type Identity } from './identity.js';
import { manifestsOf, readInputs, sizeOf, type Input, type ManifestText } from './inputs.js';
import type { PolicyObjects } from './policies.js';
import { References } from './references.js';
import type { SkippedFile } from './skip/reasons.js';
import { Screen } from './screen.js';

export type { DocumentResult } from './examiner.js';
export type { ManifestText } from './inputs.js';

/** A thread takes about a second to get up to speed, so another one is started only past this much text. */
const SIZE_PER_THREAD = 10 * 1024 * 1024;

export interface ValidateFilesOptions extends ValidateConfig {
  /** Files and folders of manifests, or their text. */
  files: readonly (string | ManifestText)[];
  /** Files, folders, `REF:PATH` or `cluster:`. The default is `crds` in the output folder. Valid CRDs among `files` count too. */
  crds?: readonly string[] | undefined;
  /** Stored objects, named as `crds` are. A document with the kind, namespace and name of one is its update. */
  old?: readonly string[] | undefined;
  /** Takes each resource as a write to the status of its stored object. */
  subresource?: 'status' | undefined;
  /** How the manifests are sent. Without it they are created, with a warning where server-side apply would refuse. */
  as?: WriteMode | undefined;
  /** The server, such as `1.31`, in place of those that the config names. */
  kubernetesVersion?: string | undefined;
  /** Drops unknown fields instead of refusing them. */
  pruneUnknown?: boolean | undefined;
  /** Gives an error to a document that is skipped for want of its CRD. */
  failOnSkipped?: boolean | undefined;
  /** How many threads judge the documents. The default is one for each 10 MiB of input, and at most one for each core. */
  threads?: number | undefined;
  /** Where relative paths start and the config is looked for. The default is the working folder. */
  cwd?: string | undefined;
  /** For `cluster:`. Defaults to the files that kubectl would read. */
  kubeconfig?: string | undefined;
}

async function loadCrds(
  paths: readonly string[] | undefined,
  out: string,
  references: References,
): Promise<CrdCatalog> {
  const catalog = new CrdCatalog();
  for (const document of await references.crds(paths ?? [path.join(out, 'crds')].filter(existsSync)))
    catalog.add(document);
  // A cluster may well have none.
  if (paths && catalog.size === 0 && !paths.some((entry) => /^cluster(:|$)/.test(entry)))
    throw new UsageError(error('no-crds', { file: paths[0] }, 'has no CRD'));
  return catalog;
}

function skipsOf(config: ValidateConfig = {}, flags: ValidateConfig): ValidateConfig {
  const both = (list: 'exclude' | 'skipKinds' | 'skipFields'): string[] => [
    ...(config[list] ?? []),
    ...(flags[list] ?? []),
  ];
  return {
    exclude: both('exclude'),
    skipKinds: both('skipKinds'),
    skipFields: both('skipFields'),
    skipBuiltIn: flags.skipBuiltIn ?? config.skipBuiltIn,
    literal: flags.literal ?? config.literal,
  };
}

function identitiesToCheck(inputs: Input[], screen: Screen): Identity[] {
  const identities: Identity[] = [];
  for (const input of inputs) {
    if ('unreadable' in input) continue;
    for (const document of manifestsOf(input)) {
      const identity = identityOf(document.value);
      if (identity.name && !screen.reasonToSkip(document, identity, input)) identities.push(identity);
    }
  }
  return identities;
}

function threadCount(inputs: Input[], asked: number | undefined): number {
  if (asked !== undefined && !(Number.isInteger(asked) && asked >= 1))
    throw new UsageError(error('usage', undefined, 'The number of threads must be a whole number, from 1.'));
  const size = inputs.reduce((sum, input) => sum + sizeOf(input), 0);
  return Math.min(asked ?? Math.min(Math.ceil(size / SIZE_PER_THREAD), availableParallelism()), inputs.length);
}

async function* resultsInTurn(inputs: Input[], examiner: Examiner): AsyncGenerator<DocumentResult[]> {
  for (const input of inputs) yield await examiner.resultsOf(input);
}

/** Counts documents on through the stretches of a file. */
async function* numbered(inputs: Input[], groups: AsyncIterable<DocumentResult[]>): AsyncGenerator<DocumentResult[]> {
  let [index, count] = [0, 0];
  for await (const results of groups) {
    const input = inputs[index++]!;
    if (!('text' in input) || input.line === 1) count = 0;
    for (const result of results) result.document = ++count;
    yield results;
  }
}

/** As `validate`, but documents are read and judged a few at a time, as their results are asked for. */
export async function validateLazily(
  options: ValidateFilesOptions,
): Promise<{ results: AsyncIterable<DocumentResult[]>; skippedFiles: SkippedFile[] }> {
  const { cwd = process.cwd(), as, subresource, failOnSkipped = false } = options;
  const config = await loadConfig(cwd, options.kubernetesVersion);
  const { out, kubernetesVersion, newestKubernetesVersion } = config;
  const skips = skipsOf(config.validate, options);
  const { inputs, skippedFiles, layout } = await readInputs(options.files, cwd, skips);
  const threads = threadCount(inputs, options.threads);
  const screen = new Screen(skips, layout);
  const references = new References({ cwd, kubeconfig: options.kubeconfig });
  const crds = await loadCrds(options.crds, out, references);
  const oldDocuments = await references.objects(options.old ?? [], () => identitiesToCheck(inputs, screen));
  const stored = oldDocuments.map(({ value }) => value);
  const fieldValidation = options.pruneUnknown ? ('Ignore' as const) : ('Strict' as const);
  const settings = { kubernetesVersion, newestKubernetesVersion, as, subresource, fieldValidation, failOnSkipped };
  const known = { ...settings, crds, old: new StoredObjects(stored) };
  const examiner = new Examiner(known, screen);
  for (const input of inputs) examiner.learnDefinitions(input);

  let policyObjects: PolicyObjects | undefined;
  if (inputs.some((input) => 'text' in input && input.text.includes('ValidatingAdmissionPolicy'))) {
    const { findPolicies, loadPolicies } = await import('./policies.js');
    const context = { ...known, layout, literal: skips.literal };
    policyObjects = await findPolicies(inputs, stored, screen, context);
    examiner.policies = policyObjects && (await loadPolicies(policyObjects, context));
  }

  if (threads < 2) return { results: numbered(inputs, resultsInTurn(inputs, examiner)), skippedFiles };
  const { resultsFromThreads } = await import('./threads.js');
  const briefing = { settings, skips, layoutFiles: layout.files, crds: crds.values(), stored, policyObjects };
  return { results: numbered(inputs, resultsFromThreads(inputs, examiner, briefing, threads)), skippedFiles };
}

/** One result per document, in order. Throws a `UsageError` for a missing path, or broken CRDs or stored objects. */
export async function validate(
  options: ValidateFilesOptions,
): Promise<{ results: DocumentResult[]; skippedFiles?: SkippedFile[] }> {
  const groups: DocumentResult[][] = [];
  const { results, skippedFiles } = await validateLazily(options);
  for await (const group of results) groups.push(group);
  return { results: groups.flat(), skippedFiles };
}
