// `crdgen diff` as a function.
import path from 'node:path';
import { CONFIG_FILE } from '../config/config.js';
import type { FailOn } from '../config/diff.js';
import { loadConfig } from '../config/load.js';
import { manifestsIn } from '../files/manifests.js';
import { error, hasErrors, UsageError, warning, type Diagnostic } from '../model/diagnostic.js';
import type { AffectedResource, Change } from './change.js';
import { compareDefinitions, type Comparison } from './changes.js';
import { clientVerdict, type ClientVerdict } from './clients.js';
import type { Pair } from './finding.js';
import { byHarm, harmOf } from './harm.js';
import { Impact } from './impact.js';
import type { ClusterAddress } from './inputs/cluster.js';
import type { Definition } from './inputs/definitions.js';
import { clusterIn, documentsOf, installedLike, readSides, readSinceBase, type Surroundings } from './inputs/sides.js';
import { markAsUnchecked, removedVersions } from './owners.js';
import { applyPolicy, fails } from './policy.js';

export type { AffectedResource, Change } from './change.js';
export type { ClientChange, ClientVerdict } from './clients.js';

export interface DiffOptions {
  /** A file, a folder, `REF:PATH`, `cluster:`, `cluster:CONTEXT`, or `-` for `input`. */
  old?: string | undefined;
  /** Likewise. With `base` it is a file or a folder, by default the generated CRDs. */
  new?: string | undefined;
  /** Instead of `old`: the git ref whose merge base with HEAD has the old CRDs. */
  base?: string | undefined;
  /** Where to find real resources, written as a side is. Where `old` is a cluster, the default is that cluster. */
  resources?: string[] | undefined;
  /** The manifests that `-` stands for. */
  input?: string | undefined;
  /** A shell command that prints the manifests of a side, with `{}` for its path: `kustomize build {}`. */
  render?: string | undefined;
  /** Defaults to the config's, and then to `breaking`. */
  failOn?: FailOn | undefined;
  /** The server, such as `1.31`, in place of those that the config names. */
  kubernetesVersion?: string | undefined;
  /** Where paths start and the config is. Defaults to the working folder. */
  cwd?: string | undefined;
  /** Defaults to the files that kubectl would read. */
  kubeconfig?: string | undefined;
  onProgress?: ((status: string) => void) | undefined;
}

export interface DiffResult {
  /** The worst first: data lost, then writes refused, then the rest. */
  changes: Change[];
  /** What the changes mean for a published package of the TypeScript clients. */
  clients: ClientVerdict;
  /** Absent where no real resources were looked at. One resource can be in `affected` several times. */
  resources?: { checked: number; affected: AffectedResource[] };
  /** Warnings. */
  diagnostics: Diagnostic[];
  /** Whether a change that the config does not accept is at least as bad as `failOn`. */
  failed: boolean;
}

/** Classifies the changes between two sets of CRDs. Throws a `UsageError` if a side cannot be read. */
export async function diff(options: DiffOptions): Promise<DiffResult> {
  const { kubeconfig, input, render } = options;
  const surroundings = { cwd: path.resolve(options.cwd ?? '.'), kubeconfig, input, render };
  const config = await loadConfig(surroundings.cwd, options.kubernetesVersion);
  const generated = path.join(config.out, 'crds');
  const sides = await read(options, surroundings, generated);
  const diagnostics: Diagnostic[] = [];
  const target = path.resolve(surroundings.cwd, options.new ?? generated);
  if (!render && (target === config.out || [target, path.dirname(target)].includes(generated))) {
    options.onProgress?.('Reading the sources');
    const built = await (await import('./inputs/sources.js')).fromSources(sides.new, target, config);
    diagnostics.push(...built.diagnostics);
    // A cluster gives only the CRDs that the other side has.
    const cluster = built.definitions.length > sides.new.length && clusterIn(options.old ?? '', surroundings);
    if (cluster) sides.old = await installedLike(cluster, built.definitions);
    sides.new = built.definitions;
  }
  diagnostics.push(...emptySides(sides, options, surroundings));
  const comparisons = compareDefinitions(sides, options.onProgress, config);

  const sources =
    options.resources ?? (options.old !== undefined && clusterIn(options.old, surroundings) ? [options.old] : []);
  const impact = new Impact(comparisons, config);
  for (const source of sources) {
    options.onProgress?.(`Checking the resources in ${source}`);
    const cluster = clusterIn(source, surroundings);
    diagnostics.push(
      ...(cluster ? await checkInstalled(cluster, comparisons, impact) : checkFiles(source, surroundings, impact)),
    );
  }
  if (!sources.some((source) => clusterIn(source, surroundings))) comparisons.forEach(markAsUnchecked);

  diagnostics.push(...applyPolicy(comparisons, config.diff, path.join(config.root, CONFIG_FILE)));
  const changes = comparisons.flatMap(({ judged }) => judged.map(({ change }) => change));
  for (const change of changes) {
    const harm = harmOf(change);
    if (harm) change.harm = harm;
  }
  return {
    changes: changes.sort(byHarm),
    clients: clientVerdict(comparisons),
    ...(sources.length > 0 && { resources: { checked: impact.checked, affected: impact.affected } }),
    diagnostics,
    failed: changes.some((change) => fails(change, options.failOn ?? config.diff.failOn ?? 'breaking')),
  };
}

async function read(
  { old, new: next, base, resources = [] }: DiffOptions,
  surroundings: Surroundings,
  generated: string,
): Promise<Pair<Definition[]>> {
  if ([old, next, ...resources].filter((side) => side === '-').length > 1 || (base !== undefined && next === '-')) {
    const hint = 'Name a file for the other side, or let --render run the command for both.';
    throw new UsageError(error('diff-usage', undefined, 'standard input can be only one side', hint));
  }
  if (base !== undefined && old === undefined) return readSinceBase(base, next ?? generated, surroundings);
  if (base === undefined && old && next) return readSides({ old, new: next }, surroundings);
  const hint = 'Run "crdgen diff OLD NEW", or "crdgen diff --base origin/main [PATH]".';
  throw new UsageError(
    error('diff-usage', undefined, 'diff needs either two sides, or a base and at most one path', hint),
  );
}

/** An empty side is more often a wrong path than the end of every CRD. */
function emptySides(sides: Pair<Definition[]>, options: DiffOptions, surroundings: Surroundings): Diagnostic[] {
  if (sides.old.length + sides.new.length === 0) {
    throw new UsageError(
      error(
        'no-crds',
        undefined,
        'neither side has a CRD',
        'Name files or folders with CustomResourceDefinition manifests.',
      ),
    );
  }
  return (['old', 'new'] as const).flatMap((name) => {
    const side = options[name];
    const isSuspect = sides[name].length === 0 && side !== undefined && !clusterIn(side, surroundings);
    return isSuspect ? [warning('no-crds', undefined, `${side} has no CRD`)] : [];
  });
}

function checkFiles(source: string, { cwd, input }: Surroundings, impact: Impact): Diagnostic[] {
  const documents = manifestsIn(documentsOf(source, { cwd, input }));
  for (const { value, locate } of documents) impact.check(value, locate);
  return documents
    .filter(({ diagnostics }) => hasErrors(diagnostics))
    .map(({ diagnostics: [fault] }) =>
      warning('resources-not-checked', fault, `this document was not checked: ${fault!.message}`),
    );
}

async function checkInstalled(
  address: ClusterAddress,
  comparisons: Comparison[],
  impact: Impact,
): Promise<Diagnostic[]> {
  const { eachInstalledObject } = await import('./inputs/cluster.js');
  const diagnostics: Diagnostic[] = [];
  for (const comparison of comparisons) {
    const { old, new: next, judged } = comparison;
    const served = (definition?: Definition): string[] =>
      definition?.crd.spec.versions.filter((version) => version.served).map(({ name }) => name) ?? [];
    const kept = served(old).filter((name) => served(next).includes(name));
    const changed = new Set(
      judged.filter(({ change }) => change.severity !== 'safe').map(({ change }) => change.version),
    );
    // Every version shows the same objects, so one that is dropped hits none while another is left.
    const versions = kept.length > 0 ? kept.filter((name) => changed.has(name)) : served(old).slice(0, 1);
    if (versions.length === 0 && removedVersions(comparison).length > 0) versions.push(...kept.slice(0, 1));
    if (versions.length === 0) markAsUnchecked(comparison);
    for (const version of versions) {
      await eachInstalledObject(address, old!.crd, version, (object) => impact.check(object)).catch(
        (thrown: unknown) => {
          if (!(thrown instanceof UsageError)) throw thrown;
          diagnostics.push(warning('resources-not-checked', undefined, thrown.message));
          markAsUnchecked(comparison);
        },
      );
    }
  }
  return diagnostics;
}
