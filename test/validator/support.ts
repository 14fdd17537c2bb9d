// Small CRDs and resources for the validator's tests.
import { thingCrd } from '../support/crd.js';

/** A CRD with one version, `v1`, whose `spec` has the given schema. */
export function crdOf(spec: object, { group = 'example.com', root = {}, version = {} }: any = {}): any {
  const openAPIV3Schema = { type: 'object', ...root, properties: { spec, ...root.properties } };
  return thingCrd(group, 'Namespaced', [
    { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema }, ...version },
  ]);
}

export function resourceOf(crd, fields: any = {}): any {
  const metadata = { name: 'one', namespace: 'default', ...fields.metadata };
  return { apiVersion: `${crd.spec.group}/v1`, kind: 'Thing', ...fields, metadata };
}

export const objectOf = (properties: object, rest: object = {}) => ({ type: 'object', properties, ...rest });
export const listOf = (items: object, rest: object = {}) => ({ type: 'array', items, ...rest });
export const rules = (...entries: (string | object)[]) => ({
  'x-kubernetes-validations': entries.map((entry) => (typeof entry === 'string' ? { rule: entry } : entry)),
});
export const keyedBy = (...keys: string[]) => ({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': keys });
export const [TEXT, INTEGER] = [{ type: 'string' }, { type: 'integer' }];
export const FREE = { 'x-kubernetes-preserve-unknown-fields': true };
export const mapOf = (values: object, rest: object = {}) => ({ type: 'object', additionalProperties: values, ...rest });
export const EMBEDDED = { type: 'object', 'x-kubernetes-embedded-resource': true, ...FREE };
