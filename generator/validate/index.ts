// `crdgen validate` as a function: the API server's verdict on each document in some files.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { WriteMode } from '../../lib/validator/index.js';
import { loadConfig } from '../config/load.js';
import type { ValidateConfig } from '../config/validate.js';
import { isCrd } from '../files/manifests.js';
import { error, UsageError } from '../model/diagnostic.js';
import { mayHaveBooleanWords } from './boolean-words.js';
import { CrdCatalog, StoredObjects } from './catalog.js';
import { identityOf, qualifiedKind, type Identity } from './identity.js';
import { manifestsOf, readInputs, type Input, type ManifestText } from './inputs.js';
import { Judge, refusal, type Verdict } from './judge.js';
import type { Policies } from './policies.js';
import { References } from './references.js';
import type { SkippedFile } from './skip/reasons.js';
import { Screen } from './screen.js';

export type { ManifestText } from './inputs.js';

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
  /** Where relative paths start and the config is looked for. The default is the working folder. */
  cwd?: string | undefined;
  /** For `cluster:`. Defaults to the files that kubectl would read. */
  kubeconfig?: string | undefined;
}

export interface DocumentResult extends Verdict {
  file: string;
  /** Its number in the file, from 1. Each item of a `List` counts, and an empty document does not. */
  document: number;
  /** Such as `Widget.example.com`. Empty, like `name`, where the document has none. */
  kind: string;
  name: string;
  /** Where `file` is from a `# Source:` comment: that comment's line in the input. Lines count from there. */
  sourceComment?: number;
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

/** Judges the CRDs among the inputs ahead of the rest, so that their resources may come in any order. */
function judgeDefinitions(input: Input, judge: Judge, crds: CrdCatalog, screen: Screen): Map<number, Verdict> {
  const verdicts = new Map<number, Verdict>();
  if (!('text' in input) || !input.text.includes('CustomResourceDefinition')) return verdicts;
  let number = 0;
  for (const document of manifestsOf(input)) {
    number++;
    if (!isCrd(document.value)) continue;
    const verdict = screen.verdictOn(document, input, (part) => judge.verdictOn(part, false));
    verdicts.set(number, verdict);
    // A CRD whose kind is skipped still serves its resources.
    const isSound = verdict.skipReason === 'kind' ? judge.verdictOn(document, false).valid : verdict.valid;
    if (isSound) crds.add(document);
  }
  return verdicts;
}

async function* resultsOf(
  inputs: Input[],
  judge: Judge,
  crds: CrdCatalog,
  screen: Screen,
  policies: Policies | undefined,
): AsyncGenerator<DocumentResult> {
  const definitions = inputs.map((input) => judgeDefinitions(input, judge, crds, screen));
  for (const [i, input] of inputs.entries()) {
    if ('unreadable' in input) {
      yield { file: input.file, document: 1, kind: '', name: '', ...refusal(...input.unreadable) };
      continue;
    }
    const hasWords = mayHaveBooleanWords(input.text);
    let number = 0;
    for (const document of manifestsOf(input)) {
      const identity = identityOf(document.value);
      if (judge.builtIns.mustLoadFor(identity) && !screen.reasonToSkip(document, identity, input))
        await judge.builtIns.load();
      const own =
        definitions[i]!.get(++number) ?? screen.verdictOn(document, input, (part) => judge.verdictOn(part, hasWords));
      const verdict = policies?.appliedTo(own, document, input) ?? own;
      const { file, sourceComment } = document;
      const result = { file, document: number, kind: qualifiedKind(identity), name: identity.name, ...verdict };
      yield sourceComment === undefined ? result : { ...result, sourceComment };
    }
  }
}

/** As `validate`, but each document is read and judged only when its result is asked for. */
export async function validateLazily(
  options: ValidateFilesOptions,
): Promise<{ results: AsyncIterable<DocumentResult>; skippedFiles: SkippedFile[] }> {
  const { cwd = process.cwd(), as, subresource, failOnSkipped = false } = options;
  const config = await loadConfig(cwd, options.kubernetesVersion);
  const { out, kubernetesVersion, newestKubernetesVersion } = config;
  const skips = skipsOf(config.validate, options);
  const { inputs, skippedFiles, layout } = await readInputs(options.files, cwd, skips);
  const screen = new Screen(skips, layout);
  const references = new References({ cwd, kubeconfig: options.kubeconfig });
  const crds = await loadCrds(options.crds, out, references);
  const stored = await references.objects(options.old ?? [], () => identitiesToCheck(inputs, screen));
  const old = new StoredObjects(stored);
  const fieldValidation = options.pruneUnknown ? 'Ignore' : 'Strict';
  const servers = { kubernetesVersion, newestKubernetesVersion };
  const judge = new Judge({ crds, old, ...servers, as, subresource, fieldValidation, failOnSkipped });
  const sources = { inputs, stored, old, crds, screen, layout, literal: skips.literal, kubernetesVersion };
  const policies = inputs.some((input) => 'text' in input && input.text.includes('ValidatingAdmissionPolicy'))
    ? await (await import('./policies.js')).loadPolicies({ ...sources, subresource, fieldValidation })
    : undefined;
  return { results: resultsOf(inputs, judge, crds, screen, policies), skippedFiles };
}

/** One result per document, in order. Throws a `UsageError` for a missing path, or broken CRDs or stored objects. */
export async function validate(
  options: ValidateFilesOptions,
): Promise<{ results: DocumentResult[]; skippedFiles?: SkippedFile[] }> {
  const results: DocumentResult[] = [];
  const { results: pending, skippedFiles } = await validateLazily(options);
  for await (const result of pending) results.push(result);
  return { results, skippedFiles };
}
