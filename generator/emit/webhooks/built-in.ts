// Kubernetes' own kinds, in the shape in which a webhook's plan knows custom ones.
import { SERVED } from '../../../lib/k8s/served.js';
import type { CustomResourceDefinition } from '../../../lib/validator/crd.js';
import { webhookKey } from '../../config/operator.js';

export interface BuiltInTarget {
  /** A stand-in with one version and no schema. The core group is empty. */
  crd: CustomResourceDefinition;
  /** Below `crdgen/k8s/`. */
  module: string;
}

const SCALABLE = ['Deployment', 'ReplicaSet', 'ReplicationController', 'StatefulSet'];
const SCALE = { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' };

let targets: Map<string, BuiltInTarget> | undefined;

/** By the key of their entry under `operator.webhooks`. */
export function builtInTargets(): ReadonlyMap<string, BuiltInTarget> {
  return (targets ??= new Map(
    SERVED.map(([apiVersion, kind, plural, module, isNamespaced]) => {
      const [name = '', group = ''] = apiVersion.split('/').reverse();
      const subresources = SCALABLE.includes(kind) ? { scale: SCALE } : {};
      const crd: CustomResourceDefinition = {
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: `${plural}.${group || 'core'}` },
        spec: {
          group,
          names: { kind, plural },
          scope: isNamespaced ? 'Namespaced' : 'Cluster',
          versions: [{ name, served: true, storage: true, schema: { openAPIV3Schema: {} }, subresources }],
        },
      };
      return [webhookKey(group, name, kind), { crd, module }];
    }),
  ));
}

/** The key of a built-in kind whose group is given in full, or by its first word as in `networking`. */
export function builtInKey(group: string, version: string, kind: string): string | undefined {
  const asked = webhookKey(group, version, kind);
  return [...builtInTargets()].find(
    ([key, { module, crd }]) => key === asked || `${module}/${crd.spec.names.kind}` === asked,
  )?.[0];
}
