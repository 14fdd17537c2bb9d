// Installs CRDs, and waits until their kinds can be used.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Condition } from '../schema/index.js';
import type { CustomResourceDefinition } from '../validator/crd.js';
import { stringifyJson } from '../core/json.js';
import type { PlaneAccess } from './access.js';
import { eventually } from './eventually.js';

/** A manifest file, a folder of them, or a CRD itself. */
export type CrdSource = string | URL | object;

type CrdCondition = Pick<Condition, 'type' | 'status' | 'message'>;
type InstalledCrd = CustomResourceDefinition & {
  status?: { conditions?: CrdCondition[] | null };
};

export const CRDS_PATH = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

export async function installCrds(plane: PlaneAccess, sources: CrdSource[]): Promise<void> {
  const isPath = (source: CrdSource): source is string | URL => typeof source === 'string' || source instanceof URL;
  const files = sources.filter(isPath).flatMap(manifestFiles);
  const items = sources.filter((source) => !isPath(source));
  if (items.length > 0) files.push('-');
  if (files.length === 0) return;

  // Server-side, because a large CRD does not fit the annotation that a plain apply writes.
  const applied = await plane.kubectl(
    ['apply', '--server-side', '--force-conflicts', '--output=name', ...files.map((file) => `--filename=${file}`)],
    { input: stringifyJson({ apiVersion: 'v1', kind: 'List', items }) },
  );
  for (const [, name] of applied.matchAll(/^customresourcedefinition[^/]*\/(.+)$/gm)) {
    await waitUntilServed(plane, name!);
  }
}

function manifestFiles(source: string | URL): string[] {
  const location = source instanceof URL ? fileURLToPath(source) : path.resolve(source);
  if (!fs.existsSync(location)) throw new Error(`There are no CRDs at ${location}. Has \`crdgen build\` run?`);
  if (!fs.statSync(location).isDirectory()) return [location];

  const names = fs.readdirSync(location).filter((name) => /^(?!\.|kustomization\.).*\.(ya?ml|json)$/.test(name));
  if (names.length === 0) throw new Error(`There are no YAML or JSON files in ${location}.`);
  return names.map((name) => path.join(location, name));
}

async function waitUntilServed(plane: PlaneAccess, name: string): Promise<void> {
  const { crd, clash } = await eventually(async () => {
    const { body: crd } = await plane.request<InstalledCrd>('GET', `${CRDS_PATH}/${name}`);
    const find = (wanted: string, state: string): CrdCondition | undefined =>
      crd.status?.conditions?.find(({ type, status }) => type === wanted && status === state);
    const clash = find('NamesAccepted', 'False');
    if (!clash && !find('Established', 'True')) throw new Error(`The CRD ${name} did not become Established.`);
    return { crd, clash };
  });
  if (clash) throw new Error(`The server does not accept the names of the CRD ${name}: ${clash.message}`);

  for (const version of crd.spec.versions.filter(({ served }) => served)) {
    await eventually(async () => {
      const discovery = `/apis/${crd.spec.group}/${version.name}`;
      const { body } = await plane.request<{ resources?: { name: string }[] }>('GET', discovery);
      if (!body.resources?.some((resource) => resource.name === crd.spec.names.plural)) {
        throw new Error(`The CRD ${name} did not appear in ${discovery}.`);
      }
    });
  }
}
