// What a running API server says about its stable groups.
import type { Descriptor } from '../../generator/emit/clients/descriptor.js';
import type { ControlPlane } from '../../lib/testing/index.js';
import type { Schema } from '../../lib/validator/crd.js';

export interface OpenApiSchema extends Schema {
  $ref?: string;
  allOf?: OpenApiSchema[];
  items?: OpenApiSchema;
  properties?: Record<string, OpenApiSchema>;
  additionalProperties?: OpenApiSchema;
  'x-kubernetes-group-version-kind'?: { group: string; version: string; kind: string }[];
}

export interface ServerApi {
  /** By OpenAPI name, such as `io.k8s.api.core.v1.Pod`. */
  schemas: Map<string, OpenApiSchema>;
  descriptors: Descriptor[];
}

interface ResourceList {
  resources: { name: string; kind: string; namespaced: boolean }[];
}

const STABLE_PATH = /^(?:api|apis\/(?<group>[^/]+))\/(?<version>v\d+)$/;

async function get<Body>(plane: ControlPlane, path: string): Promise<Body> {
  const { status, body } = await plane.request('GET', path);
  if (status !== 200) throw new Error(`GET ${path} gave ${status}.`);
  // The OpenAPI index comes as plain text.
  return (typeof body === 'string' ? JSON.parse(body) : body) as Body;
}

export async function readServerApi(plane: ControlPlane): Promise<ServerApi> {
  const api: ServerApi = { schemas: new Map(), descriptors: [] };
  const { paths } = await get<{ paths: object }>(plane, '/openapi/v3');
  for (const path of Object.keys(paths).sort()) {
    const { group = '', version } = STABLE_PATH.exec(path)?.groups ?? {};
    if (!version) continue;
    const document = await get<{ components: { schemas: Record<string, OpenApiSchema> } }>(
      plane,
      `/openapi/v3/${path}`,
    );
    for (const [name, schema] of Object.entries(document.components.schemas)) api.schemas.set(name, schema);
    api.descriptors.push(...descriptorsOf(group, version, await get(plane, `/${path}`)));
  }
  return api;
}

function descriptorsOf(group: string, version: string, { resources }: ResourceList): Descriptor[] {
  const names = new Set(resources.map(({ name }) => name));
  return resources
    .filter(({ name }) => !name.includes('/'))
    .map(({ name, kind, namespaced }) => ({
      group,
      version,
      kind,
      plural: name,
      scope: namespaced ? 'Namespaced' : 'Cluster',
      subresources: ['status', 'scale'].filter((subresource) => names.has(`${name}/${subresource}`)),
    }));
}
