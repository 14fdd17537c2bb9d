import type { KubeObject, ObjectMetaInput, Resource } from 'crdgen/runtime';

interface Fields {
  spec: { selector: { matchLabels: Record<string, string> }; endpoints: { port: string; path: string }[] };
}

/** The Prometheus operator's kind, with just the fields that we set. */
export const ServiceMonitor: Resource<
  KubeObject & Fields,
  { metadata: ObjectMetaInput } & Fields,
  'Namespaced',
  never
> = {
  group: 'monitoring.coreos.com',
  version: 'v1',
  kind: 'ServiceMonitor',
  plural: 'servicemonitors',
  scope: 'Namespaced',
  subresources: [],
};
