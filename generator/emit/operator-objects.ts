// What the manifests of an operator have in common.
import type { Config } from '../config/config.js';
import { operatorNames } from '../config/operator.js';

export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; labels?: Record<string, string>; annotations?: object };
  spec?: object;
  [field: string]: unknown;
}

export function withAnnotations(object: Manifest, annotations: object): Manifest {
  return {
    ...object,
    metadata: { ...object.metadata, annotations: { ...object.metadata.annotations, ...annotations } },
  };
}

export function operatorLabels(config: Config): Record<string, string> {
  return { 'app.kubernetes.io/name': operatorNames(config.operator).name };
}

/** For an object in the operator's own namespace. */
export function operatorMetadata(name: string, config: Config): Manifest['metadata'] {
  return { name, namespace: operatorNames(config.operator).namespace, labels: operatorLabels(config) };
}

export function kustomization(resources: string[]): object {
  return { apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization', resources };
}
