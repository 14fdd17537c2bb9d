// The CRDs to measure with: those in the given folders, or ten of our own, for routing requests.
import { toYaml } from '../../generator/emit/yaml.js';
import { readManifests } from '../../generator/files/manifests.js';
import { findFiles } from '../../generator/files/find.js';
import type { CustomResourceDefinition, Schema } from '../../lib/validator/crd.js';
import { scratchFolder } from '../workspace.js';

export interface CrdFile {
  file: string;
  crds: CustomResourceDefinition[];
}

const OWN_GROUP = 'routing.example.com';
const OWN_KINDS = ['HTTP', 'Grpc', 'Tcp', 'Udp', 'Tls', 'Mail', 'Queue', 'Socket', 'Stream', 'File'];

export function crdFiles(folders: string[]): CrdFile[] {
  return findFiles(folders.length > 0 ? folders : [ownFolder()], ['.yaml', '.yml', '.json'])
    .map((file) => {
      const values = readManifests(file).map(({ value }) => value as unknown as CustomResourceDefinition);
      return { file, crds: values.filter(({ kind }) => kind === 'CustomResourceDefinition') };
    })
    .filter(({ crds }) => crds.length > 0);
}

function ownFolder(): string {
  const crds = OWN_KINDS.map((protocol) => routeCrd(`${protocol}Route`));
  return scratchFolder(Object.fromEntries(crds.map((crd) => [`${crd.metadata.name}.yaml`, toYaml(crd)])));
}

const rules = (...entries: [rule: string, message: string][]): Schema => ({
  'x-kubernetes-validations': entries.map(([rule, message]) => ({ rule, message })),
});
const text = (maxLength: number, pattern?: string): Schema => ({
  type: 'string',
  maxLength,
  ...(pattern && { pattern }),
});
const choice = (...values: string[]): Schema => ({ type: 'string', enum: values });
const list = (maxItems: number, items: Schema): Schema => ({ type: 'array', maxItems, items });

/** Published CRDs are mostly descriptions, so each field gets a few lines of one. */
function object(properties: Record<string, Schema>, required?: string[]): Schema {
  const described = Object.entries(properties).map(([name, schema]) => {
    const line = `The ${name} field sets how matching requests are handled, and is checked on every write.\n`;
    return [name, { description: line.repeat(3).trim(), ...schema }];
  });
  const fields = Object.fromEntries(described) as Record<string, Schema>;
  return { type: 'object', ...(required && { required }), properties: fields };
}

function routeSpec(): Schema {
  const name = text(253, '^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$');
  const target = { name, namespace: name, port: { type: 'integer', minimum: 1, maximum: 65535 } } as const;
  const headers: Schema = {
    ...list(16, object({ name: text(256, '^[-A-Za-z0-9]+$'), value: text(4096) }, ['name', 'value'])),
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['name'],
  };
  const modifier = object({ add: headers, set: headers, remove: list(16, text(256)) });
  const type = choice('RequestHeaderModifier', 'ResponseHeaderModifier');
  const filters = list(8, {
    ...object({ type, requestHeaderModifier: modifier, responseHeaderModifier: modifier }, ['type']),
    ...rules(
      ["has(self.requestHeaderModifier) == (self.type == 'RequestHeaderModifier')", 'the filter must fit its type'],
      ["has(self.responseHeaderModifier) == (self.type == 'ResponseHeaderModifier')", 'the filter must fit its type'],
    ),
  });
  const path = {
    ...object({ type: { ...choice('Exact', 'PathPrefix'), default: 'PathPrefix' }, value: text(1024) }, ['value']),
    ...rules(
      ["self.value.startsWith('/')", 'a path starts with a slash'],
      ["!self.value.contains('//') && !self.value.endsWith('/..')", 'a path is in its shortest form'],
    ),
  };
  const backendRefs = list(8, object({ ...target, weight: { type: 'integer', default: 1 }, filters }, ['name']));
  return object({
    parentRefs: {
      ...list(8, object(target, ['name'])),
      ...rules(['self.all(a, self.exists_one(b, a.name == b.name))', 'each parent is named once']),
    },
    hostnames: list(16, name),
    rules: list(16, object({ matches: list(8, object({ path, headers })), filters, backendRefs })),
  });
}

function routeCrd(kind: string): CustomResourceDefinition {
  const plural = `${kind.toLowerCase()}s`;
  const versions = ['v1', 'v1beta1'].map((name) => ({
    name,
    served: true,
    storage: name === 'v1',
    schema: { openAPIV3Schema: object({ spec: routeSpec() }, ['spec']) },
  }));
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${OWN_GROUP}` },
    spec: { group: OWN_GROUP, scope: 'Namespaced', names: { kind, plural }, versions },
  };
}
