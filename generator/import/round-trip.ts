// Prints sources, builds them as `crdgen build` would, and adds escapes until each gives its CRD back.
import path from 'node:path';
import { equalJson } from '../../lib/core/json.js';
import type { Config } from '../config/config.js';
import { schemaOf, singularOf } from '../model/api.js';
import { error, type Diagnostic } from '../model/diagnostic.js';
import type { OutputFile } from '../model/output.js';
import { buildApis } from '../pipeline/apis.js';
import type { Format } from './format.js';
import { headerOf } from './header.js';
import { resourceNameOf } from './names.js';
import { Outliner } from './outline.js';
import type { Plan } from './plan.js';
import { outsideSchemasOf, Places, repairDifferences } from './repair.js';

/** Real CRDs take one to three. Each round only adds escapes, so this is a guard. */
const MAX_ROUNDS = 12;

export interface Target {
  format: Format;
  /** Absolute. */
  out: string;
  config: Config;
}

/** One file for each of the plan's versions, in their order. */
function print({ crd, versions }: Plan, format: Format): OutputFile[] {
  const name = resourceNameOf(crd.spec.names.kind);
  const outliner = new Outliner(name, format.namesTaggedItems);
  const sharedFile = `../${versions[0]!.version.name}/${singularOf(crd)}`;
  return versions.map(({ version, root }) => ({
    path: `${crd.spec.group}/${version.name}/${singularOf(crd)}${format.extension}`,
    text: format.print({ header: headerOf(crd, version), outline: outliner.outline(root), name, sharedFile }),
  }));
}

/** Builds the files, and repairs the plan where the result is wrong. Says what was wrong, if anything. */
async function tryOut(plan: Plan, files: OutputFile[], { format, out, config }: Target): Promise<string | undefined> {
  const paths = files.map((file) => path.join(out, file.path));
  const read = await format.read(new Map(files.map(({ text }, index) => [paths[index]!, text])));
  const readError = read.diagnostics.find(({ severity }) => severity === 'error');
  if (readError) return readError.message;

  const { apis, diagnostics } = buildApis(read.resources, config);
  const built = apis[0]?.crd;
  const differences = plan.versions.flatMap(({ version, root }) => {
    const again = built?.spec.versions.find(({ name }) => name === version.name);
    const difference = again && repairDifferences(root, schemaOf(again));
    return difference === undefined ? [] : [`${version.name} differs in ${difference}`];
  });
  // An error may follow from a difference, and go with it.
  if (differences.length > 0) return differences[0];

  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  const places = new Places();
  const versionIn = (file?: string): Plan['versions'][number] => plan.versions[Math.max(paths.indexOf(file!), 0)]!;
  for (const { at, schema } of errors.length > 0 ? read.resources : []) {
    places.add(versionIn(at.file).root, versionIn(at.file).root, schema);
  }
  for (const found of errors) places.repair(found, versionIn(found.file).root);
  if (errors.length > 0 || !built) return errors[0]?.message ?? 'nothing was built';
  return equalJson(outsideSchemasOf(built), outsideSchemasOf(plan.crd))
    ? undefined
    : 'its names, columns or subresources differ';
}

export async function sourcesFor(
  plan: Plan,
  target: Target,
): Promise<{ files: OutputFile[] } | { failure: Diagnostic }> {
  let files = print(plan, target.format);
  for (let round = 1; ; round++) {
    const fault = await tryOut(plan, files, target);
    if (fault === undefined) return { files };
    const repaired = print(plan, target.format);
    if (round === MAX_ROUNDS || equalJson(repaired, files)) {
      const message = `no source gives ${plan.crd.metadata.name} back exactly: ${fault}`;
      const hint = 'Leave it out. As a source itself, the manifest still gets clients, samples and docs.';
      return { failure: error('inexact-import', plan.at, message, hint) };
    }
    files = repaired;
  }
}
