import { loadConfig } from '../../generator/config/load.js';
import { temporaryFolder } from '../support/project.js';

/** An API of ours with these versions, of which the first is stored. */
export function apiOf(
  kind,
  { group = 'example.com', scope = 'Namespaced', versions = ['v1'], ...more }: any = {},
): any {
  const { ours = true, subresources = { status: {} }, conversion } = more;
  const names = { kind, singular: kind.toLowerCase(), plural: `${kind.toLowerCase()}s` };
  const versionOf = (name, index) => ({
    name,
    served: true,
    storage: index === 0,
    subresources,
    schema: { openAPIV3Schema: { type: 'object' } },
  });
  const crd = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${names.plural}.${group}` },
    spec: { group, scope, names, conversion, versions: versions.map(versionOf) },
  };
  return { crd, ours, locate: () => ({ file: '/source.ts', line: 1, column: 1 }) };
}

/** The config of a new folder that holds `files`. */
export function configWith(operator, files = {}, rest = {}) {
  const text = JSON.stringify({ operator, ...rest }, null, 2);
  return loadConfig(temporaryFolder({ 'crdgen.config.yaml': text, ...files }));
}

/** Many files as one text, for a golden file. */
export const listing = (files) => files.map(({ path, text }) => `=== ${path}\n${text}`).join('\n');
