// Small CRDs, and their changes without going through files.
import { compareDefinitions } from '../../../generator/diff/changes.js';
import { definitionOf } from '../../../generator/diff/inputs/definitions.js';

export const text = { type: 'string' };
export const integer = { type: 'integer' };
export const freeForm = { 'x-kubernetes-preserve-unknown-fields': true };

export const object = (properties, rest = {}): any => ({ type: 'object', properties, ...rest });
export const list = (items, rest = {}): any => ({ type: 'array', items, ...rest });
export const map = (values, rest = {}): any => ({ type: 'object', additionalProperties: values, ...rest });
export const rules = (...all) => ({
  'x-kubernetes-validations': all.map((rule) => (typeof rule === 'string' ? { rule } : rule)),
});

export function version(name: string, spec, rest: any = {}) {
  const { root, ...others } = rest;
  const openAPIV3Schema = { type: 'object', ...root, properties: { spec, ...root?.properties } };
  return { name, served: true, storage: true, schema: { openAPIV3Schema }, ...others };
}

export function crdOf(versions, spec: any = {}): any {
  const names = { kind: 'Widget', plural: 'widgets', ...spec.names };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${names.plural}.example.com` },
    spec: { group: 'example.com', scope: 'Namespaced', versions, ...spec, names },
  };
}

export const crdWith = (spec, rest = {}) => crdOf([version('v1', spec, rest)]);

export const widget = (spec, name = 'w'): any => ({
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  metadata: { name },
  spec,
});

export function changesBetween(old, next): any[] {
  const [before, after] = [old, next].map((value) => [definitionOf({ value }, [])!]);
  return compareDefinitions({ old: before, new: after }).flatMap(({ judged }) => judged.map(({ change }) => change));
}
