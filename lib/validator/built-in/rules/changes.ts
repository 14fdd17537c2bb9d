// What an update must leave as it is.
import { getOwn, type JsonObject } from '../../../core/json.js';
import type * as apps from '../../../k8s/apps/v1.js';
import type * as batch from '../../../k8s/batch/v1.js';
import type * as core from '../../../k8s/core/v1.js';
import type * as discovery from '../../../k8s/discovery/v1.js';
import type * as networking from '../../../k8s/networking/v1.js';
import type * as node from '../../../k8s/node/v1.js';
import type * as rbac from '../../../k8s/rbac/v1.js';
import type * as scheduling from '../../../k8s/scheduling/v1.js';
import type * as storage from '../../../k8s/storage/v1.js';
import { compareQuantities, parseQuantity } from '../../quantity.js';
import type { Resource } from '../../resource/write.js';
import type { Place } from './rule.js';
import { SHARED_SOURCES } from './volumes.js';

type ChangeRule<T> = (value: T, old: T, place: Place) => void;

/** An empty value counts as an absent one, and `1Gi` as `1073741824`. */
function isSame(a: unknown, b: unknown, inResources = false): boolean {
  if (a === b || (!a && !b)) return true;
  if (typeof a === 'string' && typeof b === 'string') {
    const [x, y] = [parseQuantity(a), parseQuantity(b)];
    return inResources && x !== undefined && y !== undefined && compareQuantities(x, y) === 0;
  }
  const [x, y] = [a ?? {}, b ?? {}] as [JsonObject, JsonObject];
  if (typeof x !== 'object' || typeof y !== 'object') return false;
  const holdsQuantities = (key: string): boolean =>
    inResources || /^(?:resources|overhead|sizeLimit|divisor)$/.test(key);
  return Object.keys({ ...x, ...y }).every((key) => isSame(getOwn(x, key), getOwn(y, key), holdsQuantities(key)));
}

const immutable =
  <T>(...keys: NoInfer<keyof T & string>[]): ChangeRule<T> =>
  (object, old, place) => {
    for (const key of keys) {
      if (!isSame({ [key]: object[key] }, { [key]: old[key] }))
        place.at(key).refuse('cannot change once the object exists', 'Delete the object and create it again.');
    }
  };

const immutableExcept =
  <T extends object>(...keys: NoInfer<keyof T & string>[]): ChangeRule<T> =>
  (object, old, place) =>
    immutable<T>(...(Object.keys({ ...object, ...old }) as typeof keys).filter((key) => !keys.includes(key)))(
      object,
      old,
      place,
    );

const inSpec =
  <T>(...rules: ChangeRule<T>[]): ChangeRule<{ spec: T }> =>
  (object, old, place) => {
    for (const rule of rules) rule(object.spec, old.spec, place.at('spec'));
  };

/** Fields that the server fills in itself, so that only two given values can be told to differ. */
const immutableOnceSet =
  <T>(...keys: (keyof T & string)[]): ChangeRule<T> =>
  (object, old, place) =>
    immutable<T>(...keys.filter((key) => object[key] && old[key]))(object, old, place);

const frozen =
  <T extends { immutable?: boolean }>(...keys: (keyof T & string)[]): ChangeRule<T> =>
  (object, old, place) => {
    if (old.immutable) immutable<T>('immutable', ...keys)(object, old, place);
  };

const fixedPodSpec =
  (own: (keyof core.PodSpec)[], ofContainers: (keyof core.Container)[]): ChangeRule<core.PodSpec> =>
  (spec, old, place) => {
    immutableExcept<core.PodSpec>('containers', 'initContainers', ...own)(spec, old, place);
    for (const list of ['containers', 'initContainers'] as const) {
      const [containers, before] = [spec[list] ?? [], old[list] ?? []];
      if (containers.length !== before.length)
        place.at(list).refuse('cannot be added or removed once the object exists');
      else
        for (const [i, container] of containers.entries())
          immutableExcept<core.Container>(...ofContainers)(container, before[i]!, place.at(list, i));
    }
  };

const SCHEDULING = ['nodeSelector', 'affinity', 'tolerations', 'schedulingGates'] as const;
/** What admission and the scheduler add to a Pod, and its manifest therefore lacks. */
const ADDED_TO_PODS = [
  'volumes',
  'imagePullSecrets',
  'nodeName',
  'serviceAccount',
  'serviceAccountName',
  'priority',
  'priorityClassName',
  'preemptionPolicy',
  'overhead',
  'resources',
  'ephemeralContainers',
  'topologySpreadConstraints',
] as const;

const jobTemplate: ChangeRule<batch.JobSpec> = ({ template }, old, place) => {
  const rule = old.suspend ? fixedPodSpec([...SCHEDULING], ['resources']) : fixedPodSpec([], []);
  rule(template.spec!, old.template.spec!, place.at('template', 'spec'));
};

const claimTemplates: ChangeRule<apps.StatefulSetSpec> = (spec, old, place) => {
  const [now, before] = [spec, old].map(({ volumeClaimTemplates }) => ({
    volumeClaimTemplates: volumeClaimTemplates?.map(({ metadata, spec }) => ({ metadata, spec })),
  }));
  immutableExcept<object>()(now!, before!, place);
};

const csiVolume: ChangeRule<core.PersistentVolumeSpec> = ({ csi }, old, place) => {
  if (csi && old.csi) immutableExcept<typeof csi>('controllerExpandSecretRef')(csi, old.csi, place.at('csi'));
};

const selector = inSpec(immutable<apps.ReplicaSetSpec>('selector'));

/** By kind. */
export const CHANGES: Record<string, ChangeRule<never>[]> = {
  Deployment: [selector],
  DaemonSet: [selector],
  ReplicaSet: [selector],
  StatefulSet: [
    inSpec<apps.StatefulSetSpec>(immutable('selector', 'serviceName', 'podManagementPolicy'), claimTemplates),
  ],
  Job: [
    inSpec<batch.JobSpec>(
      immutable('completionMode', 'podFailurePolicy', 'backoffLimitPerIndex', 'managedBy', 'successPolicy'),
      immutableOnceSet('selector'),
      jobTemplate,
      (spec, old, place) => {
        if (spec.completionMode !== 'Indexed') immutable<batch.JobSpec>('completions')(spec, old, place);
      },
    ),
  ],
  Pod: [
    inSpec<core.PodSpec>(
      fixedPodSpec(
        [...SCHEDULING, ...ADDED_TO_PODS, 'activeDeadlineSeconds', 'terminationGracePeriodSeconds'],
        ['image', 'resources', 'volumeMounts'],
      ),
      immutableOnceSet('nodeName', 'serviceAccountName'),
    ),
  ],
  Service: [
    inSpec<core.ServiceSpec>((spec, old, place) => {
      if (spec.type !== 'ExternalName' && old.type !== 'ExternalName')
        immutableOnceSet<core.ServiceSpec>('clusterIP')(spec, old, place);
      if (spec.type === 'LoadBalancer' && old.type === 'LoadBalancer')
        immutable<core.ServiceSpec>('loadBalancerClass')(spec, old, place);
    }),
  ],
  ConfigMap: [frozen<core.ConfigMap>('data', 'binaryData')],
  Secret: [immutable<core.Secret>('type'), frozen<core.Secret>('data')],
  PersistentVolume: [
    inSpec(
      immutable<core.PersistentVolumeSpec>(
        'volumeMode',
        'local',
        ...SHARED_SOURCES.filter((source) => source !== 'csi'),
      ),
      csiVolume,
    ),
  ],
  PersistentVolumeClaim: [
    inSpec<core.PersistentVolumeClaimSpec>(
      immutable('accessModes', 'volumeMode', 'selector'),
      immutableOnceSet('storageClassName', 'volumeName'),
    ),
  ],
  ResourceQuota: [
    inSpec<core.ResourceQuotaSpec>((spec, old, place) => {
      const [scopes, before] = [spec, old].map(({ scopes }) => [...new Set(scopes)].sort());
      immutable<{ scopes: unknown }>('scopes')({ scopes }, { scopes: before }, place);
    }),
  ],
  StorageClass: [immutable<storage.StorageClass>('provisioner', 'parameters', 'reclaimPolicy', 'volumeBindingMode')],
  VolumeAttributesClass: [immutable<storage.VolumeAttributesClass>('driverName', 'parameters')],
  CSIDriver: [inSpec(immutable<storage.CSIDriverSpec>('attachRequired', 'volumeLifecycleModes'))],
  RoleBinding: [immutable<rbac.RoleBinding>('roleRef')],
  ClusterRoleBinding: [immutable<rbac.ClusterRoleBinding>('roleRef')],
  PriorityClass: [immutable<scheduling.PriorityClass>('value', 'preemptionPolicy')],
  RuntimeClass: [immutable<node.RuntimeClass>('handler')],
  IngressClass: [inSpec(immutable<networking.IngressClassSpec>('controller'))],
  EndpointSlice: [immutable<discovery.EndpointSlice>('addressType')],
};

/** What the server takes from the stored object, whether or not an update has it. */
export function keepFromOld(object: Resource, old: Resource): void {
  if (object.kind === 'Namespace') object.spec = old.spec ?? {};
  if (object.kind !== 'Service') return;
  const [spec, before] = [object.spec, old.spec] as core.ServiceSpec[];
  if (before?.clusterIP && spec!.type !== 'ExternalName') spec!.clusterIP ??= before.clusterIP;
}
