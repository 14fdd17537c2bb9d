// The kinds that the simulated server has, each with its validator.
import { SERVED } from '../../k8s/served.js';
import { apiVersionOf, type Resource } from '../../runtime/resource.js';
import { customResourceType, type MergeType } from '../../validator/apply/merge-type.js';
import { loadBuiltInValidator } from '../../validator/built-in/index.js';
import { mergeTypeOf } from '../../validator/built-in/merge-types.js';
import type { CustomResourceDefinition, ScaleSubresource, Schema } from '../../validator/crd.js';
import { createValidator, type Validator } from '../../validator/resource/validator.js';

const ANY_OBJECT: Schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const USUAL_SCALE = { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' };
const SCALED = ['Deployment', 'ReplicaSet', 'ReplicationController', 'StatefulSet'];
const WITH_GENERATION = [
  ...SCALED,
  ...'DaemonSet Job CronJob Pod Ingress NetworkPolicy PodDisruptionBudget'.split(' '),
];

export interface Kind {
  apiVersion: string;
  kind: string;
  plural: string;
  isNamespaced: boolean;
  hasStatus: boolean;
  hasGeneration: boolean;
  isCustom: boolean;
  scale: ScaleSubresource | undefined;
  validator(): Pick<Validator, 'validate'>;
  mergeType(): MergeType;
}

export async function builtInKinds(kubernetesVersion: string | undefined): Promise<Kind[]> {
  const validator = await loadBuiltInValidator({ kubernetesVersion });
  return SERVED.map(([apiVersion, kind, plural, module, isNamespaced, hasStatus]) => ({
    apiVersion,
    kind,
    plural,
    isNamespaced,
    hasStatus,
    hasGeneration: WITH_GENERATION.includes(kind),
    isCustom: false,
    scale: SCALED.includes(kind) ? USUAL_SCALE : undefined,
    validator: () => validator,
    mergeType: () => mergeTypeOf(`${module}/${kind}`),
  }));
}

export function kindsOf(crd: Pick<CustomResourceDefinition, 'spec'>): Kind[] {
  const { group, names, scope, versions } = crd.spec;
  return versions
    .filter(({ served }) => served)
    .map(({ name, subresources, schema }) => ({
      apiVersion: `${group}/${name}`,
      kind: names.kind,
      plural: names.plural,
      isNamespaced: scope === 'Namespaced',
      hasStatus: Boolean(subresources?.status),
      hasGeneration: true,
      isCustom: true,
      scale: subresources?.scale,
      validator: () => createValidator(crd),
      mergeType: () => customResourceType(schema.openAPIV3Schema),
    }));
}

/** For a kind whose CRD is not at hand. It may have any fields. */
export function uncheckedKind({ group, version, kind, plural, scope, subresources }: Resource): Kind {
  const only = {
    name: version,
    served: true,
    storage: true,
    schema: { openAPIV3Schema: ANY_OBJECT },
    subresources: subresources.includes('status') ? { status: {} } : {},
  };
  return kindsOf({ spec: { group, names: { kind, plural }, scope, versions: [only] } })[0]!;
}

export function isKindOf(kind: Kind, resource: Resource): boolean {
  return kind.plural === resource.plural && kind.apiVersion === apiVersionOf(resource);
}

/** The same in every version. */
export function storageName({ apiVersion, plural }: Kind): string {
  return apiVersion.includes('/') ? `${plural}.${apiVersion.split('/')[0]}` : plural;
}
