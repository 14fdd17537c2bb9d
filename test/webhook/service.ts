// A project whose kind changes in every way between two versions, with a conversion that trusts its types.
import { execFile } from 'node:child_process';
import * as assert from 'uvu/assert';
import { crdgen, launcher, temporaryProject } from '../support/project.js';

export const v1 = (tags = '') => `/** @crd example.com/v1 ${tags} */
export interface Service {
  spec: {
    /** @pattern ^[a-z]+:[a-z0-9]+$ */
    image: string;
    host: string;
    /** @default 80 */
    port?: number;
    /** @default 30 */
    seconds?: number;
    speed: 'slow' | 'normal' | 'fast';
    note?: string;
    colour?: string;
    /** @listType map @listMapKey name */
    env?: { name: string; value: string }[];
    /** @listType set */
    tags?: string[];
    source?: { type: 'git'; git: { url: string } } | { type: 'oci'; oci: { ref: string } };
  };
  status?: { phase?: string; seen?: number };
}`;

export const v2 = (tags = '') => `/** @crd example.com/v2 ${tags} */
export interface Service {
  spec: {
    image: { name: string; tag: string };
    address: string;
    /** @default 30000 */
    milliseconds?: number;
    pace: { speed: 'Slow' | 'Normal' | 'Fast'; isFast: boolean; unit: 'rpm' };
    remark?: string;
    look?: { colour?: string };
    /** @listType map @listMapKey key */
    variables?: { key: string; text: string }[];
    /** @listType set */
    labels?: string[];
    from?: string;
  };
  status?: { state?: string; seen?: number };
}`;

export const CRD = 'services.example.com';
export const CONVERSION_FILE = 'webhooks/example.com/v2/service.conversion.ts';
export const conversion = `import { defineConversion } from 'crdgen/runtime';
import { Service as V1 } from '../../../generated/clients/example.com/v1/index.js';
import { Service as V2 } from '../../../generated/clients/example.com/v2/index.js';

export default defineConversion({
  for: V2,
  storage: V1,
  toStorage: ({ spec, status }) => ({
    spec: {
      image: spec.image.name + ':' + spec.image.tag,
      host: spec.address.split(':')[0],
      port: Number(spec.address.split(':')[1]),
      seconds: spec.milliseconds / 1000,
      speed: spec.pace.speed.toLowerCase(),
      note: spec.remark,
      colour: spec.look?.colour,
      env: spec.variables?.map(({ key, text }) => ({ name: key, value: text.trim() })),
      tags: spec.labels,
      source: spec.from === undefined ? undefined
        : spec.from.startsWith('git ') ? { type: 'git', git: { url: spec.from.slice(4) } }
        : { type: 'oci', oci: { ref: spec.from.slice(4) } },
    },
    status: status && { phase: status.state, seen: status.seen },
  }),
  fromStorage: ({ spec, status }) => ({
    spec: {
      image: { name: spec.image.split(':')[0], tag: spec.image.split(':')[1].trim() },
      address: spec.host + ':' + spec.port,
      milliseconds: spec.seconds * 1000,
      pace: { speed: spec.speed[0].toUpperCase() + spec.speed.slice(1), isFast: spec.speed === 'fast', unit: 'rpm' },
      remark: spec.note,
      look: spec.colour === undefined ? undefined : { colour: spec.colour },
      variables: spec.env?.map(({ name, value }) => ({ key: name, text: value.trim() })),
      labels: spec.tags,
      from: spec.source && (spec.source.type === 'git' ? 'git ' + spec.source.git.url : 'oci ' + spec.source.oci.ref),
    },
    status: status && { state: status.phase, seen: status.seen },
  }),
});
`;

export const specV1 = { image: 'web:one', host: 'shop', speed: 'fast' };
export const specV2 = {
  image: { name: 'web', tag: 'one' },
  address: 'shop:80',
  pace: { speed: 'Fast', isFast: true, unit: 'rpm' },
};

export const service = (version, name, spec?) => ({
  apiVersion: `example.com/${version}`,
  kind: 'Service',
  metadata: { name },
  ...(spec !== undefined && { spec }),
});

/** Built, with v1 stored. */
export function serviceProject() {
  const project = temporaryProject({
    'schemas/v1.ts': v1('@storage @conversion webhook'),
    'schemas/v2.ts': v2(),
    [CONVERSION_FILE]: conversion,
  });
  const { status, stderr } = crdgen(['build', 'schemas'], { cwd: project });
  assert.is(status, 0, stderr);
  return project;
}

/** Server-side apply, which throws the server's refusal. */
export function applier(plane) {
  return async (manager, object, { subresource = '', force = false } = {}) => {
    const url = `/apis/${object.apiVersion}/namespaces/default/services/${object.metadata.name}${subresource}`;
    const { status, body } = await plane.request('PATCH', `${url}?fieldManager=${manager}&force=${force}`, object, {
      contentType: 'application/apply-patch+yaml',
    });
    if (status >= 300) throw new Error(body.message);
    return body;
  };
}

/** The command line, run without blocking the webhooks that this process serves. */
export function command(plane, args, cwd?): Promise<{ status: unknown; stdout: string; stderr: string }> {
  const line = [launcher, ...args, '--kubeconfig', plane.kubeconfig];
  const env = { ...process.env, NO_COLOR: '1', KUBECONFIG: plane.kubeconfig };
  return new Promise((resolve) => {
    execFile(process.execPath, line, { cwd, env }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
}
