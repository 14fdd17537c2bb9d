// Installs CRDs, and waits until their kinds can be used.
import type { Condition } from '../schema/index.js';
import type { CustomResourceDefinition } from '../validator/crd.js';
import { stringifyJson } from '../core/json.js';
import type { PlaneAccess } from './access.js';
import { eventually } from './eventually.js';
import { manifestFiles } from './manifests.js';

/** A manifest file, a folder of them, or a CRD itself. */
export type CrdSource = string | URL | object;

type CrdCondition = Pick<Condition, 'type' | 'status' | 'message'>;
type InstalledCrd = CustomResourceDefinition & {
  status?: { conditions?: CrdCondition[] | null };
};

export const CRDS_PATH = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

const URL_AND_SERVICE = /"([^"]+)" is invalid:[^"]*?exactly one of url or service/g;
const NO_SERVICE = { url: null, service: { namespace: 'default', name: 'unrouted' } };

export function isPath(source: CrdSource): source is string | URL {
  return typeof source === 'string' || source instanceof URL;
}

export async function installCrds(plane: PlaneAccess, sources: CrdSource[]): Promise<void> {
  const files = sources.filter(isPath).flatMap((source) => manifestFiles(source, 'CRDs'));
  const items = sources.filter((source) => !isPath(source));
  if (items.length > 0) files.push('-');
  if (files.length === 0) return;

  // Server-side, because a large CRD does not fit the annotation that a plain apply writes.
  const apply = (): Promise<string> =>
    plane.kubectl(
      ['apply', '--server-side', '--force-conflicts', '--output=name', ...files.map((file) => `--filename=${file}`)],
      { input: stringifyJson({ apiVersion: 'v1', kind: 'List', items }) },
    );
  const applied = await apply().catch((error: unknown) => applyAroundRoutes(plane, error, apply));
  for (const [, name] of applied.matchAll(/^customresourcedefinition[^/]*\/(.+)$/gm)) {
    await waitUntilServed(plane, name!);
  }
}

/**
 * A routed conversion webhook has a URL, a manifest's has a Service, and the server refuses both at once. So the URL
 * steps aside for the apply. Meanwhile a conversion fails, which is safer than being skipped.
 */
async function applyAroundRoutes(plane: PlaneAccess, error: unknown, apply: () => Promise<string>): Promise<string> {
  const callAt = async (name: string, clientConfig: object): Promise<void> => {
    const patch = { spec: { conversion: { webhook: { clientConfig } } } };
    const { status, body } = await plane.request<{ message?: string }>('PATCH', `${CRDS_PATH}/${name}`, patch);
    if (status >= 300) throw new Error(`The conversion webhook of ${name} cannot be kept: ${body.message}`);
  };
  const routes = new Map<string, object>();
  for (const [, name] of String(error).matchAll(URL_AND_SERVICE)) {
    const { body } = await plane.request<Partial<InstalledCrd>>('GET', `${CRDS_PATH}/${name}`);
    const route = body.spec?.conversion?.webhook?.clientConfig;
    if (route?.url) routes.set(name!, route);
  }
  if (routes.size === 0) throw error;
  try {
    for (const name of routes.keys()) await callAt(name, NO_SERVICE);
    return await apply();
  } finally {
    for (const [name, route] of routes) await callAt(name, { ...route, service: null });
  }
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
