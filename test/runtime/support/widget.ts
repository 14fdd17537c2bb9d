// A kind for the runtime's tests, written by hand so that they do not depend on the generator.
import type { Resource } from '../../../lib/runtime/index.js';

type AnyKind = Resource<any, any, 'Namespaced', 'status' | 'scale'>;

export function testKind(kind: string, { scope = 'Namespaced', subresources = ['status', 'scale'] } = {}) {
  const plural = `${kind.toLowerCase()}s`;
  const resource = { group: 'test.example.com', version: 'v1', kind, plural, scope, subresources } as AnyKind;
  const freeForm = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const spec = {
    type: 'object',
    properties: {
      size: { type: 'integer', minimum: 0 },
      serial: { type: 'integer', format: 'int64' },
      replicas: { type: 'integer' },
      note: { type: 'string' },
      extra: freeForm,
    },
  };
  const available = {
    status: {},
    scale: { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' },
  };
  const version = {
    name: 'v1',
    served: true,
    storage: true,
    subresources: Object.fromEntries(subresources.map((name) => [name, available[name]])),
    schema: { openAPIV3Schema: { type: 'object', properties: { spec, status: freeForm } } },
  };
  const crd = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${resource.group}` },
    spec: { group: resource.group, scope, names: { kind, plural }, versions: [version] },
  };
  return { resource, crd };
}

export const { resource: Widget, crd: widgetCrd } = testKind('Widget');
