// Puts a project's sources behind its generated CRDs: they have the lines that people edit, and are never stale.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { cloneJson, equalJson, type JsonValue } from '../../../lib/core/json.js';
import type { Config } from '../../config/config.js';
import { crdManifest } from '../../emit/crds.js';
import { hasErrors, warning, type Diagnostic } from '../../model/diagnostic.js';
import { buildApis } from '../../pipeline/apis.js';
import { SourceReader } from '../../pipeline/sources.js';
import { definitionOf, type Definition } from './definitions.js';

const REBUILD = 'Run crdgen build, and commit the result.';

/** `generated` are the CRDs in `target`, which is the output folder, its `crds`, or one file of those. */
export async function fromSources(
  generated: Definition[],
  target: string,
  config: Config,
): Promise<{ definitions: Definition[]; diagnostics: Diagnostic[] }> {
  if (!config.sources.every((source) => existsSync(source))) return { definitions: generated, diagnostics: [] };
  const sources = await new SourceReader().read(config);
  const built = buildApis(sources.resources, config);
  const faults = [...sources.diagnostics, ...built.diagnostics];
  if (hasErrors(faults)) {
    const fault = faults.find(({ severity }) => severity === 'error')!;
    const message = `the sources do not build, so the generated CRDs were compared, which may be stale: ${fault.message}`;
    return { definitions: generated, diagnostics: [warning('stale-output', fault, message, REBUILD)] };
  }

  const isWhole = [config.out, path.join(config.out, 'crds')].includes(target);
  const unclaimed = new Map(generated.map((definition) => [definition.crd.metadata.name, definition]));
  const diagnostics: Diagnostic[] = [];
  const definitions = built.apis.flatMap((api) => {
    const { name } = api.crd.metadata;
    const onDisk = unclaimed.get(name);
    if (!onDisk && !isWhole) return [];
    unclaimed.delete(name);
    const value = cloneJson(crdManifest(api)) as JsonValue;
    if (!equalJson(value, onDisk?.document.value)) {
      const message = `the generated CRD of ${name} is ${onDisk ? 'stale' : 'missing'}, so its source was compared instead`;
      diagnostics.push(warning('stale-output', api.locate([]), message, REBUILD));
    }
    return { ...definitionOf({ value, locate: (at) => api.locate(at) }, diagnostics)!, isFromSource: true };
  });
  // A build that was given other sources on its command line may have written these.
  for (const { crd, document } of unclaimed.values()) {
    const message = `no source gives ${crd.metadata.name} any more: the next build removes it, which is a breaking change`;
    diagnostics.push(warning('stale-output', document.locate?.([]), message, REBUILD));
  }
  return { definitions: [...definitions, ...unclaimed.values()], diagnostics };
}
