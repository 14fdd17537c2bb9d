// Prints sources, builds them as `crdgen build` would, and adds escapes until each gives its CRD back.
import path from 'node:path';
import type { CustomResourceDefinition } from '../../lib/validator/crd.js';
import { equalJson } from '../../lib/core/json.js';
import type { Config } from '../config/config.js';
import { schemaOf, singularOf } from '../model/api.js';
import { error, type Diagnostic } from '../model/diagnostic.js';
import type { OutputFile } from '../model/output.js';
import { buildApis } from '../pipeline/apis.js';
import type { Family } from './families.js';
import type { Format } from './format.js';
import { headerOf } from './header.js';
import { resourceNameOf } from './names.js';
import { Outliner, type Definition } from './outline.js';
import type { Plan } from './plan.js';
import { outsideSchemasOf, Places, repairDifferences } from './repair.js';

/** Real CRDs take one to three. Each round only adds escapes, so this is a guard. */
const MAX_ROUNDS = 12;

export interface Target {
  format: Format;
  /** Absolute. */
  out: string;
  config: Config;
  onProgress?: (status: string) => void;
}

/** For each plan, a file for each of its versions in their order. */
function print({ plans, commonFile, notice }: Family, format: Format): { own: OutputFile[][]; common: OutputFile[] } {
  const kinds = plans.map(({ crd, versions }) => ({
    name: resourceNameOf(crd.spec.names.kind),
    roots: versions.map(({ root }) => root),
  }));
  const { common, files } = new Outliner(format.namesTaggedItems).outline(kinds);
  const used = new Set<Definition>();
  const own = plans.map(({ crd, versions }, kind) =>
    versions.map(({ version }, index) => {
      const folder = `${crd.spec.group}/${version.name}`;
      const source = {
        header: headerOf(crd, version),
        outline: files[kind]![index]!,
        name: kinds[kind]!.name,
        sharedFile: `../${versions[0]!.version.name}/${singularOf(crd)}`,
        commonFile: path.posix.relative(`/${folder}`, `/${commonFile}`),
      };
      return { path: `${folder}/${singularOf(crd)}${format.extension}`, text: format.print(source, used) };
    }),
  );
  const text = format.printCommon({ notice, definitions: common }, used);
  return { own, common: text === undefined ? [] : [{ path: commonFile + format.extension, text }] };
}

/** Builds the files, and repairs the plan where the result is wrong. Gives the CRD, or says what was wrong. */
async function tryOut(
  plan: Plan,
  files: OutputFile[],
  { format, out, config }: Target,
): Promise<string | CustomResourceDefinition> {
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
  if (differences.length > 0) return differences[0]!;

  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  const places = new Places();
  const versionIn = (file?: string): Plan['versions'][number] =>
    plan.versions[paths.indexOf(file!)] ?? plan.versions[0]!;
  for (const { at, schema } of errors.length > 0 ? read.resources : []) {
    places.add(versionIn(at.file).root, versionIn(at.file).root, schema);
  }
  for (const found of errors) places.repair(found, versionIn(found.file).root);
  if (errors.length > 0 || !built) return errors[0]?.message ?? 'nothing was built';
  return equalJson(outsideSchemasOf(built), outsideSchemasOf(plan.crd))
    ? built
    : 'its names, columns or subresources differ';
}

export type Imported = { files: OutputFile[]; built: CustomResourceDefinition[] } | { failures: Diagnostic[] };

/** An escape in one kind can change what the kinds share, so each is built again whenever a file of its changes. */
export async function sourcesFor(family: Family, target: Target): Promise<Imported> {
  const trials: { files: OutputFile[]; result: string | CustomResourceDefinition }[] = [];
  let printed = print(family, target.format);
  for (let round = 1; ; round++) {
    for (const [index, plan] of family.plans.entries()) {
      const files = [...printed.own[index]!, ...printed.common];
      if (equalJson(trials[index]?.files, files)) continue;
      target.onProgress?.(`Importing ${plan.crd.metadata.name}`);
      trials[index] = { files, result: await tryOut(plan, files, target) };
    }
    const built = trials.flatMap(({ result }) => (typeof result === 'string' ? [] : [result]));
    if (built.length === trials.length) return { files: [...printed.own.flat(), ...printed.common], built };
    const repaired = print(family, target.format);
    if (round === MAX_ROUNDS || equalJson(repaired, printed)) {
      const hint = 'Leave it out. As a source itself, the manifest still gets clients, samples and docs.';
      const failures = family.plans.flatMap(({ crd, at }, index) => {
        const { result } = trials[index]!;
        if (typeof result !== 'string') return [];
        return [error('inexact-import', at, `no source gives ${crd.metadata.name} back exactly: ${result}`, hint)];
      });
      return { failures };
    }
    printed = repaired;
  }
}
