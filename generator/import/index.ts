// `crdgen import`: existing CRDs to sources that build the same CRDs.
//   plan.ts        a CRD's schemas, with the escapes that their nodes need
//   built-ins.ts   replaces the copies of Kubernetes' types in a plan, if asked to
//   families.ts    which kinds share a file of types
//   outline.ts     which parts get a name
//   typescript/    and json-schema.ts print an outline
//   round-trip.ts  builds what was printed, and has repair.ts add escapes where the result differs
import { existsSync } from 'node:fs';
import path from 'node:path';
import { nameTraps } from '../check/name-traps.js';
import { loadConfig } from '../config/load.js';
import { serversOf } from '../config/versions.js';
import type { Document } from '../files/documents.js';
import { readText } from '../files/read.js';
import { error, hasErrors, UsageError, warning, type Diagnostic } from '../model/diagnostic.js';
import type { OutputFile } from '../model/output.js';
import { writeOnce } from '../output/write-once.js';
import { buildApis } from '../pipeline/apis.js';
import type { Replacement } from './built-ins.js';
import { familiesOf } from './families.js';
import { crdsInCluster, crdsInFiles, type ManifestText } from './inputs.js';
import { planOf, type Plan } from './plan.js';
import { sourcesFor } from './round-trip.js';

export interface ImportOptions {
  /** Files, folders or text. With `cluster`, the names of CRDs or of groups. */
  crds: readonly (string | ManifestText)[];
  to: 'ts' | 'json-schema';
  /** Default: `schemas`. */
  out?: string;
  /** Reads the CRDs from a cluster: by default, that of the current kubeconfig context. */
  cluster?: { kubeconfig?: string; context?: string };
  /** Replaces files that are already there. */
  force?: boolean;
  /** Imports Kubernetes' own types from `crdgen/k8s` in place of their copies, which changes the CRDs. */
  builtInTypes?: boolean;
  cwd?: string;
  onProgress?: (status: string) => void;
}

export interface ImportResult {
  /** Absolute paths. Empty where `diagnostics` has an error: then nothing is written. */
  files: string[];
  diagnostics: Diagnostic[];
  /** With `builtInTypes`: each copy that was replaced, and what that changes in its CRD. */
  replacements?: Replacement[];
}

function manifestsFor({ crds, cluster }: ImportOptions, cwd: string): Document[] | Promise<Document[]> {
  if (crds.length === 0) {
    const hint = 'Name files or folders, or with --cluster the CRDs or groups to read from it.';
    throw new UsageError(error('nothing-to-import', undefined, 'no CRDs are named', hint));
  }
  if (cluster) return crdsInCluster(crds.map(String), cluster);
  return crdsInFiles(crds.map((input) => (typeof input === 'string' ? path.resolve(cwd, input) : input)));
}

function conversionWarnings({ crd, at }: Plan): Diagnostic[] {
  if (crd.spec.conversion?.strategy !== 'Webhook') return [];
  const message = `${crd.metadata.name} keeps calling its present conversion webhook, which must stay running`;
  const hint = 'To convert in your operator instead, replace @conversionWebhook by @conversion webhook.';
  return [warning('conversion-address', at, message, hint)];
}

function inTheWay(out: string, files: OutputFile[]): Diagnostic[] {
  return files.flatMap(({ path: relative, text }) => {
    const file = path.join(out, relative);
    if (!existsSync(file) || readText(file) === text) return [];
    return [
      error('file-exists', { file }, 'the file is already there', 'Choose another --out, or replace it with --force.'),
    ];
  });
}

/** Throws a `UsageError` for an input that cannot be read. */
export async function importCrds(options: ImportOptions): Promise<ImportResult> {
  const { cwd = process.cwd(), to, force = false, onProgress } = options;
  const out = path.resolve(cwd, options.out ?? 'schemas');
  // Settings that change the output would make every round trip differ.
  const config = {
    ...(await loadConfig(cwd)),
    maxDescriptionLength: undefined,
    ...serversOf({}),
  };
  const { apis, diagnostics: found } = buildApis([], config, await manifestsFor(options, cwd), onProgress);
  const diagnostics = found.filter(({ severity }) => severity === 'error');
  if (hasErrors(diagnostics)) return { files: [], diagnostics };

  const { format } = await (to === 'ts' ? import('./typescript/index.js') : import('./json-schema.js'));
  const clashes = nameTraps(apis);
  const builtIns = options.builtInTypes ? await import('./built-ins.js') : undefined;
  const plans = apis.map((api) => {
    const plan = planOf(api);
    for (const { code } of clashes.get(api) ?? []) plan.versions[0]!.root.allow.add(code);
    return plan;
  });
  const files: OutputFile[] = [];
  const replacements: Replacement[] = [];
  for (const family of familiesOf(plans, out, format.extension)) {
    const copies = family.plans.map((plan) => builtIns?.replaceCopies(plan) ?? []);
    const result = await sourcesFor(family, { format, out, config, onProgress });
    if ('failures' in result) {
      const hint = 'Try without --built-in-types.';
      diagnostics.push(...result.failures.map((failure) => (builtIns ? { ...failure, hint } : failure)));
      continue;
    }
    files.push(...result.files);
    for (const [index, { crd }] of family.plans.entries())
      replacements.push(...(builtIns?.withChanges(copies[index]!, crd, result.built[index]!) ?? []));
  }
  diagnostics.push(...plans.flatMap(conversionWarnings));
  if (!force) diagnostics.push(...inTheWay(out, files));
  if (hasErrors(diagnostics)) return { files: [], diagnostics };
  writeOnce(out, files, { overwrite: force });
  return { files: files.map((file) => path.join(out, file.path)), diagnostics, ...(builtIns && { replacements }) };
}
