/** The CRD of the kind `Thing`. */
export function thingCrd(group: string, scope: string, versions: object[]): any {
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `things.${group}` },
    spec: { group, scope, names: { kind: 'Thing', plural: 'things' }, versions },
  };
}
