// The whole pipeline: read, lower, check, emit, and then write or compare.
import path from 'node:path';
import { withApproximationHints } from '../approximate/hints.js';
import type { Config } from '../config/config.js';
import { descriptorModules } from '../emit/clients/descriptors.js';
import { FAILS_CHECK } from '../model/conversion.js';
import { error, hasErrors, type Diagnostic } from '../model/diagnostic.js';
import { compareText } from '../model/order.js';
import { checkPaths } from '../output/paths.js';
import { planOutput, type FileChange } from '../output/plan.js';
import { writeOnce } from '../output/write-once.js';
import { writeOutput } from '../output/write.js';
import { readControllers } from '../sources/controllers/index.js';
import { planHandlers } from './admission.js';
import { buildApis } from './apis.js';
import { linkVersions } from './conversions.js';
import { emitAll } from './emit.js';
import { SourceReader } from './sources.js';

export interface BuildResult {
  /** False if a diagnostic is an error. Nothing was written then. */
  ok: boolean;
  diagnostics: Diagnostic[];
  /** The output folder, as an absolute path. */
  out: string;
  /** The names of the CRDs that were built. */
  crds: string[];
  /** What the build changed in the output folder, or with `check` what it would change. */
  changes: FileChange[];
  /** The stubs that the build created, as absolute paths. */
  stubs: string[];
}

export interface RunOptions {
  /** Write nothing, and report each file that is stale, missing or orphaned as an error. */
  check?: boolean;
  onProgress?: (status: string) => void;
}

const OUT_OF_DATE = {
  stale: 'this file is stale: it differs from what the sources give',
  missing: 'this file is missing',
  orphaned: 'this file is orphaned: no source gives it any more',
};

/** Builds, and on later runs redoes only the work for the kinds that changed. */
export class Builder {
  /** The files that the last run read or looked for. */
  inputs: string[] = [];
  private readonly reader = new SourceReader();

  async run(config: Config, { check = false, onProgress = (): void => {} }: RunOptions = {}): Promise<BuildResult> {
    const { out } = config;
    let found: Diagnostic[][] = [];
    const failed = (): boolean => found.some(hasErrors);
    const result = (parts: Partial<BuildResult> = {}): BuildResult => ({
      ...{ ok: !failed(), diagnostics: inReadingOrder(found.flat()), out, crds: [], changes: [], stubs: [] },
      ...parts,
    });

    onProgress('Reading sources');
    const sources = await this.reader.read(config);
    this.inputs = sources.files;
    const { apis, diagnostics } = buildApis(sources.resources, config, sources.manifests, onProgress);
    found.push(withApproximationHints([...sources.diagnostics, ...diagnostics], sources.declaring));
    if (failed()) return result();

    const clients = descriptorModules(apis, config);
    const { controllers, ...declared } = await readControllers(clients, config);
    const { links, ...linked } = await linkVersions(apis, clients, config);
    const { handlers, ...admission } = await planHandlers(apis, clients, config);
    this.inputs.push(...declared.files, ...admission.files, ...linked.files);
    found.push(declared.diagnostics, admission.diagnostics, linked.diagnostics);
    if (failed()) return result();

    const emitted = await emitAll(apis, controllers, config, onProgress, links, handlers);
    found.push(emitted.diagnostics, checkPaths(emitted.files), checkPaths(emitted.stubs));
    if (failed()) return result();

    const crds = apis.map(({ crd }) => crd.metadata.name);
    const plan = check ? planOutput(out, emitted.files) : await writeOutput(out, emitted.files);
    found.push(plan.diagnostics);
    if (check)
      found = [...found.map((some) => some.map(underCheck)), plan.changes.map((change) => outOfDate(out, change))];
    else if (failed()) return result();
    const stubs = check ? [] : writeOnce(path.dirname(out), emitted.stubs).written;
    return result({ crds, changes: plan.changes, stubs });
  }
}

function underCheck(diagnostic: Diagnostic): Diagnostic {
  return FAILS_CHECK.has(diagnostic.code) ? { ...diagnostic, severity: 'error' } : diagnostic;
}

function outOfDate(out: string, { path: name, kind, before, after }: FileChange): Diagnostic {
  const [oldLines, newLines] = [before.split('\n'), after.split('\n')];
  const firstDifference =
    kind === 'stale'
      ? Math.max(
          0,
          oldLines.findIndex((line, i) => line !== newLines[i]),
        )
      : 0;
  const at = { file: path.join(out, name), line: firstDifference + 1, column: 1 };
  return error('out-of-date', at, OUT_OF_DATE[kind], 'Run crdgen build, and commit the result.');
}

/** By place, and each once: a type that several kinds share has its faults found by all of them. */
function inReadingOrder(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const keyOf = ({ file, line, column, code, message }: Diagnostic): string =>
    [file, line, column, code, message].join('\0');
  return [...new Map(diagnostics.map((found) => [keyOf(found), found])).values()].sort(
    (a, b) =>
      compareText(a.file ?? '', b.file ?? '') || (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0),
  );
}
