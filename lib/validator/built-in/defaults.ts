// What the server fills in before it validates a built-in kind.
import { Buffer } from 'node:buffer';
import { cloneJson, setOwn, type JsonObject } from '../../core/json.js';
import type * as apps from '../../k8s/apps/v1.js';
import type * as autoscaling from '../../k8s/autoscaling/v2.js';
import type * as batch from '../../k8s/batch/v1.js';
import type * as core from '../../k8s/core/v1.js';
import type * as networking from '../../k8s/networking/v1.js';
import type * as rbac from '../../k8s/rbac/v1.js';
import { ALWAYS_PRESENT } from '../../k8s/schemas.js';
import { CONTAINER_RESTARTS, GATED_FIELDS } from './lifecycle.js';
import { schemaOfType, visitObjects } from './types.js';

export const RBAC_GROUP = 'rbac.authorization.k8s.io';

/** Gives the values for absent fields. It may also change the object, where the server overwrites something. */
type Defaults<T = never> = (object: T, minor: number) => object | false | undefined | void;

const fixed =
  (values: object): Defaults<unknown> =>
  () =>
    values;
const FILE_MODE = fixed({ defaultMode: 0o644 });
const WEBHOOK = {
  failurePolicy: 'Fail',
  matchPolicy: 'Equivalent',
  namespaceSelector: {},
  objectSelector: {},
  timeoutSeconds: 10,
};

function pullPolicyFor(image = ''): string {
  const isLatest = /:latest(?:@|$)/.test(image) || (image !== '' && !/[:@][^/]*$/.test(image));
  return isLatest ? 'Always' : 'IfNotPresent';
}

const container: Defaults<core.Container> = ({ image }) => ({
  imagePullPolicy: pullPolicyFor(image),
  terminationMessagePath: '/dev/termination-log',
  terminationMessagePolicy: 'File',
});

/** These are for Pods alone, and not for templates. */
const pod: Defaults<core.Pod> = ({ spec }) => {
  spec.enableServiceLinks ??= true;
  for (const { resources, ports = [] } of [...(spec.containers ?? []), ...(spec.initContainers ?? [])]) {
    if (resources?.limits) resources.requests = { ...resources.limits, ...resources.requests };
    if (spec.hostNetwork) for (const port of ports) port.hostPort ??= port.containerPort;
  }
};

const podSpec: Defaults<core.PodSpec> = (spec, minor) => {
  if (minor < CONTAINER_RESTARTS) {
    const others = spec.initContainers?.filter(({ restartPolicy }) => restartPolicy !== 'Always') ?? [];
    for (const container of [...(spec.containers ?? []), ...others]) delete container.restartPolicy;
  }
  const account = spec.serviceAccountName ?? spec.serviceAccount;
  if (account) spec.serviceAccount = spec.serviceAccountName = account;
  return {
    dnsPolicy: 'ClusterFirst',
    restartPolicy: 'Always',
    schedulerName: 'default-scheduler',
    securityContext: {},
    terminationGracePeriodSeconds: 30,
  };
};

const serviceSpec: Defaults<core.ServiceSpec> = (spec) => {
  const { type = 'ClusterIP', sessionAffinity = 'None', externalIPs, sessionAffinityConfig } = spec;
  if (sessionAffinity === 'None') delete spec.sessionAffinityConfig;
  if (sessionAffinity === 'ClientIP') {
    spec.sessionAffinityConfig = {
      clientIP: { timeoutSeconds: sessionAffinityConfig?.clientIP?.timeoutSeconds ?? 10800 },
    };
  }
  const isExternal = type === 'NodePort' || type === 'LoadBalancer' || (type === 'ClusterIP' && externalIPs);
  return {
    type,
    sessionAffinity,
    externalTrafficPolicy: isExternal ? 'Cluster' : undefined,
    internalTrafficPolicy: type === 'ExternalName' ? undefined : 'Cluster',
    allocateLoadBalancerNodePorts: type === 'LoadBalancer' ? true : undefined,
  };
};

const job: Defaults<batch.Job> = ({ metadata, spec }) => {
  if (spec.template?.metadata?.labels) metadata.labels ??= { ...spec.template.metadata.labels };
  if (spec.parallelism === undefined) spec.completions ??= 1;
  spec.parallelism ??= 1;
  spec.backoffLimit ??= spec.backoffLimitPerIndex === undefined ? 6 : 2 ** 31 - 1;
  spec.completionMode ??= 'NonIndexed';
  spec.suspend ??= false;
  spec.manualSelector ??= false;
  spec.podReplacementPolicy ??= spec.podFailurePolicy ? 'Failed' : 'TerminatingOrFailed';
  for (const pattern of spec.podFailurePolicy?.rules?.flatMap((rule) => rule.onPodConditions ?? []) ?? [])
    pattern.status ??= 'True';
};

const secret: Defaults<core.Secret> = (object) => {
  for (const [key, value] of Object.entries(object.stringData ?? {})) {
    setOwn((object.data ??= {}), key, Buffer.from(value).toString('base64'));
  }
  delete object.stringData;
  return { type: 'Opaque' };
};

/** The two fields mirror each other. A source that only a feature gate allows is dropped. */
function mirrorDataSources(spec: core.PersistentVolumeClaimSpec): void {
  const { apiGroup = '', kind } = spec.dataSource ?? {};
  if (spec.dataSourceRef?.namespace) delete spec.dataSourceRef;
  const isKnown = ['/PersistentVolumeClaim', 'snapshot.storage.k8s.io/VolumeSnapshot'].includes(`${apiGroup}/${kind}`);
  if (!spec.dataSourceRef && !isKnown) delete spec.dataSource;
  const source = spec.dataSource ?? spec.dataSourceRef;
  if (source) [spec.dataSource, spec.dataSourceRef] = [{ ...source }, spec.dataSourceRef ?? { ...source }];
}

const rolling: Defaults<{ type?: string }> = ({ type = 'RollingUpdate' }) => ({
  type,
  rollingUpdate: type === 'RollingUpdate' ? {} : undefined,
});

const scalingBehavior: Defaults<autoscaling.HorizontalPodAutoscalerBehavior> = (behavior) => {
  const doubling = { type: 'Percent', value: 100, periodSeconds: 15 };
  const policies = [{ type: 'Pods', value: 4, periodSeconds: 15 }, doubling];
  behavior.scaleUp = { stabilizationWindowSeconds: 0, selectPolicy: 'Max', policies, ...behavior.scaleUp };
  behavior.scaleDown = { selectPolicy: 'Max', policies: [{ ...doubling }], ...behavior.scaleDown };
};

const DEFAULTS: Record<string, Defaults> = {
  'admissionregistration/v1/MatchResources': fixed({
    matchPolicy: 'Equivalent',
    namespaceSelector: {},
    objectSelector: {},
  }),
  'admissionregistration/v1/MutatingWebhook': fixed({ ...WEBHOOK, reinvocationPolicy: 'Never' }),
  'admissionregistration/v1/NamedRuleWithOperations': fixed({ scope: '*' }),
  'admissionregistration/v1/RuleWithOperations': fixed({ scope: '*' }),
  'admissionregistration/v1/ServiceReference': fixed({ port: 443 }),
  'admissionregistration/v1/ValidatingAdmissionPolicySpec': fixed({ failurePolicy: 'Fail' }),
  'admissionregistration/v1/ValidatingWebhook': fixed(WEBHOOK),
  'apiregistration/v1/ServiceReference': fixed({ port: 443 }),
  'apps/v1/DaemonSetSpec': fixed({ revisionHistoryLimit: 10 }),
  'apps/v1/DaemonSetUpdateStrategy': rolling,
  'apps/v1/DeploymentSpec': fixed({ replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600 }),
  'apps/v1/DeploymentStrategy': rolling,
  'apps/v1/ReplicaSetSpec': fixed({ replicas: 1 }),
  'apps/v1/RollingUpdateDaemonSet': fixed({ maxUnavailable: 1, maxSurge: 0 }),
  'apps/v1/RollingUpdateDeployment': fixed({ maxUnavailable: '25%', maxSurge: '25%' }),
  'apps/v1/RollingUpdateStatefulSetStrategy': fixed({ partition: 0 }),
  'apps/v1/StatefulSetPersistentVolumeClaimRetentionPolicy': fixed({ whenDeleted: 'Retain', whenScaled: 'Retain' }),
  'apps/v1/StatefulSetSpec': fixed({
    serviceName: '',
    replicas: 1,
    revisionHistoryLimit: 10,
    podManagementPolicy: 'OrderedReady',
    persistentVolumeClaimRetentionPolicy: {},
  }),
  'apps/v1/StatefulSetUpdateStrategy': (strategy: apps.StatefulSetUpdateStrategy, minor) =>
    !strategy.type && rolling(strategy, minor),
  'autoscaling/v1/HorizontalPodAutoscalerSpec': fixed({ minReplicas: 1 }),
  'autoscaling/v2/HorizontalPodAutoscalerBehavior': scalingBehavior,
  'autoscaling/v2/HorizontalPodAutoscalerSpec': fixed({
    minReplicas: 1,
    metrics: [{ type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 80 } } }],
  }),
  'batch/v1/CronJobSpec': fixed({
    concurrencyPolicy: 'Allow',
    suspend: false,
    successfulJobsHistoryLimit: 3,
    failedJobsHistoryLimit: 1,
  }),
  'batch/v1/Job': job,
  'core/v1/ConfigMapVolumeSource': FILE_MODE,
  'core/v1/Container': container,
  'core/v1/DownwardAPIVolumeSource': FILE_MODE,
  'core/v1/EndpointPort': fixed({ protocol: 'TCP' }),
  'core/v1/EphemeralContainer': container,
  'core/v1/GRPCAction': fixed({ service: '' }),
  'core/v1/HTTPGetAction': fixed({ path: '/', scheme: 'HTTP' }),
  'core/v1/HostPathVolumeSource': fixed({ type: '' }),
  'core/v1/LimitRangeItem': (item: core.LimitRangeItem) => {
    if (item.type !== 'Container') return;
    if (item.max) item.default = { ...item.max, ...item.default };
    if (item.min ?? item.default) item.defaultRequest = { ...item.min, ...item.default, ...item.defaultRequest };
  },
  'core/v1/Namespace': ({ metadata, spec }: core.Namespace) => {
    if (metadata.name) metadata.labels = { ...metadata.labels, 'kubernetes.io/metadata.name': metadata.name };
    if (!spec.finalizers?.includes('kubernetes')) spec.finalizers = [...(spec.finalizers ?? []), 'kubernetes'];
  },
  'core/v1/ObjectFieldSelector': fixed({ apiVersion: 'v1' }),
  'core/v1/PersistentVolumeClaim': fixed({ apiVersion: 'v1', kind: 'PersistentVolumeClaim' }),
  'core/v1/PersistentVolumeClaimSpec': fixed({ volumeMode: 'Filesystem' }),
  'core/v1/PersistentVolumeSpec': fixed({ persistentVolumeReclaimPolicy: 'Retain', volumeMode: 'Filesystem' }),
  'core/v1/Pod': pod,
  'core/v1/PodSpec': podSpec,
  'core/v1/Probe': fixed({ timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 }),
  'core/v1/ProjectedVolumeSource': FILE_MODE,
  'core/v1/ReplicationController': ({ metadata, spec }: core.ReplicationController) => {
    const labels = spec.template?.metadata?.labels;
    if (labels) [spec.selector, metadata.labels] = [spec.selector ?? { ...labels }, metadata.labels ?? { ...labels }];
  },
  'core/v1/ResourceFieldSelector': fixed({ divisor: '0' }),
  'core/v1/Secret': secret,
  'core/v1/SecretVolumeSource': FILE_MODE,
  'core/v1/ServiceAccountTokenProjection': fixed({ expirationSeconds: 3600 }),
  'core/v1/ServicePort': (port: core.ServicePort) => void (port.targetPort ||= port.port ?? 0),
  'core/v1/ServiceSpec': serviceSpec,
  'core/v1/Volume': (volume: core.Volume) => Object.keys(volume).every((key) => key === 'name') && { emptyDir: {} },
  'discovery/v1/EndpointPort': fixed({ name: '', protocol: 'TCP' }),
  'networking/v1/IngressClassParametersReference': fixed({ scope: 'Cluster' }),
  'networking/v1/NetworkPolicyPort': fixed({ protocol: 'TCP' }),
  'networking/v1/NetworkPolicySpec': ({ egress }: networking.NetworkPolicySpec) => ({
    policyTypes: egress ? ['Ingress', 'Egress'] : ['Ingress'],
  }),
  'rbac/v1/RoleRef': fixed({ apiGroup: RBAC_GROUP }),
  'rbac/v1/Subject': ({ kind }: rbac.Subject) => ['User', 'Group'].includes(kind) && { apiGroup: RBAC_GROUP },
  'scheduling/v1/PriorityClass': fixed({ preemptionPolicy: 'PreemptLowerPriority', value: 0 }),
  'storage/v1/CSIDriverSpec': fixed({
    attachRequired: true,
    podInfoOnMount: false,
    storageCapacity: false,
    requiresRepublish: false,
    seLinuxMount: false,
    fsGroupPolicy: 'ReadWriteOnceWithFSType',
    volumeLifecycleModes: ['Persistent'],
  }),
  'storage/v1/StorageClass': fixed({ reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate' }),
};

/** Fills in the defaults of a decoded object, and drops the fields whose feature gates are off in that minor version. */
export function fillDefaults(root: JsonObject, rootType: string, minor: number): void {
  visitObjects(root, rootType, (object, type) => {
    for (const field of ALWAYS_PRESENT[type] ?? []) if (field !== 'status') object[field] ??= {};
    for (const [field, schema] of Object.entries(schemaOfType(type).properties)) {
      if (schema.default !== undefined) object[field] ??= cloneJson(schema.default);
    }
    for (const [field, value] of Object.entries((DEFAULTS[type]?.(object as never, minor) || {}) as JsonObject)) {
      if (value !== undefined) object[field] ??= cloneJson(value);
    }
    for (const [field, since] of Object.entries(GATED_FIELDS[type] ?? {})) if (minor < since) delete object[field];
  });
  if (rootType === 'core/v1/PersistentVolumeClaim') mirrorDataSources(root.spec as core.PersistentVolumeClaimSpec);
}
