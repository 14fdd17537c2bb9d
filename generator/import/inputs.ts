// The CRDs to import, from files or from a cluster.
import type { JsonObject } from '../../lib/core/json.js';
import { closestWord, suggest } from '../../lib/core/suggest.js';
import type { Document } from '../files/documents.js';
import { DATA_EXTENSIONS, findFiles } from '../files/find.js';
import { isCrd, manifestsIn, parseManifests, readManifests } from '../files/manifests.js';
import { error, hasErrors, UsageError } from '../model/diagnostic.js';

export interface ManifestText {
  file: string;
  text: string;
}

/** Documents that are no CRDs are passed over, so a project's whole install bundle will do. */
export function crdsInFiles(inputs: readonly (string | ManifestText)[]): Document[] {
  const files = findFiles(
    inputs.filter((input) => typeof input === 'string'),
    DATA_EXTENSIONS,
  );
  const texts = inputs.filter((input) => typeof input !== 'string');
  const documents = [
    ...files.flatMap(readManifests),
    ...texts.flatMap(({ file, text }) => [...parseManifests(text, file)]),
  ];
  const faults = documents.flatMap(({ diagnostics }) => diagnostics);
  if (hasErrors(faults)) throw new UsageError(...faults);
  const crds = manifestsIn(documents).filter(({ value }) => isCrd(value));
  if (crds.length > 0) return crds;
  const hint = 'Name files or folders with CustomResourceDefinitions, or use --cluster.';
  throw new UsageError(error('nothing-to-import', undefined, 'the input has no CRDs', hint));
}

/** Each of `names` is that of a CRD or of a group. */
export async function crdsInCluster(
  names: string[],
  address: { kubeconfig?: string; context?: string },
): Promise<Document[]> {
  const { installedDefinitions } = await import('../diff/inputs/cluster.js');
  const known = new Set<string>();
  const definitions = await installedDefinitions(address, ({ metadata, spec }) => {
    known.add(metadata.name).add(spec.group);
    return names.includes(metadata.name) || names.includes(spec.group);
  });
  const faults = names
    .filter((name) => !known.has(name))
    .map((name) => {
      const closest = closestWord(name, known) ?? [...known].find((each) => each.startsWith(name));
      const hint = suggest(closest) ?? '`kubectl get crds` lists them.';
      return error('nothing-to-import', undefined, `the cluster has no CRD or group named ${name}`, hint);
    });
  if (faults.length > 0) throw new UsageError(...faults);
  return definitions.map(({ crd, document }) => {
    const { name, labels = {}, annotations = {} } = crd.metadata;
    const { status: _status, ...manifest } = document.value as JsonObject;
    const file = `<cluster>/${name}`;
    const value = { ...manifest, metadata: { name, labels, annotations } };
    return {
      file,
      value,
      diagnostics: [],
      locate: () => ({ file, line: 1, column: 1 }),
      booleanWordAt: () => undefined,
    };
  });
}
