// When built-in APIs came and went. Versions are minors: 25 is Kubernetes 1.25.

export interface ApiLifecycle {
  apiVersion: string;
  kinds: string[];
  introduced?: number;
  deprecated?: number;
  removed?: number;
  /** What to use instead: the same kind's `apiVersion` or, with a space in it, something else. */
  successor?: string;
}

const retired = (
  apiVersion: string,
  kinds: string,
  deprecated: number,
  removed: number,
  successor: string,
): ApiLifecycle => ({ apiVersion, kinds: kinds.split(' '), deprecated, removed, successor });

/** A beta or an alpha whose kinds went on in `v1` of the same group. */
const graduated = (apiVersion: string, kinds: string, deprecated: number, removed: number): ApiLifecycle =>
  retired(apiVersion, kinds, deprecated, removed, apiVersion.replace(/[^/]+$/, 'v1'));

const POD_SECURITY = 'Pod Security Admission';
const RBAC = 'ClusterRole ClusterRoleBinding Role RoleBinding';
const FLOW_CONTROL = 'FlowSchema PriorityLevelConfiguration';
const DEVICES = 'DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice';
const POLICIES = 'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding';

export const API_LIFECYCLES: readonly ApiLifecycle[] = [
  retired('extensions/v1beta1', 'DaemonSet Deployment ReplicaSet', 8, 16, 'apps/v1'),
  retired('extensions/v1beta1', 'NetworkPolicy', 9, 16, 'networking.k8s.io/v1'),
  retired('extensions/v1beta1', 'PodSecurityPolicy', 11, 16, POD_SECURITY),
  retired('extensions/v1beta1', 'Ingress', 14, 22, 'networking.k8s.io/v1'),
  retired('policy/v1beta1', 'PodSecurityPolicy', 21, 25, POD_SECURITY),
  retired('autoscaling/v2beta1', 'HorizontalPodAutoscaler', 22, 25, 'autoscaling/v2'),
  retired('autoscaling/v2beta2', 'HorizontalPodAutoscaler', 23, 26, 'autoscaling/v2'),
  graduated('apps/v1beta1', 'ControllerRevision Deployment StatefulSet', 8, 16),
  graduated('apps/v1beta2', 'ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet', 9, 16),
  graduated('batch/v2alpha1', 'CronJob', 8, 21),
  graduated('batch/v1beta1', 'CronJob', 21, 25),
  graduated(
    'admissionregistration.k8s.io/v1beta1',
    'MutatingWebhookConfiguration ValidatingWebhookConfiguration',
    16,
    22,
  ),
  graduated('admissionregistration.k8s.io/v1beta1', POLICIES, 31, 34),
  graduated('apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition', 16, 22),
  graduated('apiregistration.k8s.io/v1beta1', 'APIService', 19, 22),
  graduated('authentication.k8s.io/v1beta1', 'TokenReview', 19, 22),
  graduated(
    'authorization.k8s.io/v1beta1',
    'LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview',
    19,
    22,
  ),
  graduated('certificates.k8s.io/v1beta1', 'CertificateSigningRequest', 19, 22),
  graduated('coordination.k8s.io/v1beta1', 'Lease', 19, 22),
  graduated('discovery.k8s.io/v1beta1', 'EndpointSlice', 21, 25),
  graduated('events.k8s.io/v1beta1', 'Event', 22, 25),
  graduated('flowcontrol.apiserver.k8s.io/v1beta1', FLOW_CONTROL, 23, 26),
  graduated('flowcontrol.apiserver.k8s.io/v1beta2', FLOW_CONTROL, 26, 29),
  graduated('flowcontrol.apiserver.k8s.io/v1beta3', FLOW_CONTROL, 29, 32),
  graduated('networking.k8s.io/v1beta1', 'Ingress IngressClass', 19, 22),
  graduated('networking.k8s.io/v1beta1', 'IPAddress ServiceCIDR', 34, 37),
  graduated('node.k8s.io/v1beta1', 'RuntimeClass', 22, 25),
  graduated('policy/v1beta1', 'PodDisruptionBudget', 21, 25),
  graduated('rbac.authorization.k8s.io/v1alpha1', RBAC, 17, 23),
  graduated('rbac.authorization.k8s.io/v1beta1', RBAC, 17, 22),
  graduated('resource.k8s.io/v1beta1', DEVICES, 35, 38),
  graduated('resource.k8s.io/v1beta2', DEVICES, 36, 39),
  graduated('scheduling.k8s.io/v1beta1', 'PriorityClass', 14, 22),
  graduated('storage.k8s.io/v1beta1', 'CSIDriver CSINode StorageClass VolumeAttachment', 19, 22),
  graduated('storage.k8s.io/v1beta1', 'CSIStorageCapacity', 24, 27),
  graduated('storage.k8s.io/v1beta1', 'VolumeAttributesClass', 34, 37),
  { apiVersion: 'v1', kinds: ['ComponentStatus'], deprecated: 19 },
  { apiVersion: 'v1', kinds: ['Endpoints'], deprecated: 33, successor: 'discovery.k8s.io/v1 EndpointSlice' },
  { apiVersion: 'networking.k8s.io/v1', kinds: ['IPAddress', 'ServiceCIDR'], introduced: 33 },
  { apiVersion: 'resource.k8s.io/v1', kinds: DEVICES.split(' '), introduced: 34 },
  { apiVersion: 'storage.k8s.io/v1', kinds: ['VolumeAttributesClass'], introduced: 34 },
];

/** From this minor on, any container may have a `restartPolicy`, and not only a sidecar. */
export const CONTAINER_RESTARTS = 35;
/** Until this minor, the server drops a volume that is an image, and its mounts, unchecked. */
export const IMAGE_VOLUMES = 35;

/** The minor from which a feature gate allows more values in a field that was there before. */
export const RELAXED = {
  variableNames: 32,
  searchDomains: 33,
  zeroSleep: 33,
  preferSame: 34,
  serviceNames: 36,
} as const;

/** The minor from which the server checks what it took unseen before. */
export const TIGHTENED = {
  nodeSelectorValues: 33,
  statefulSetService: 33,
  statefulSetTemplates: 34,
  scaleTargetGroup: 34,
} as const;

/** The minor from which a field's feature gate is on by default. Until then the server drops the field unchecked. */
export const GATED_FIELDS: Readonly<Record<string, Record<string, number>>> = {
  'apps/v1/RollingUpdateStatefulSetStrategy': { maxUnavailable: 35 },
  'autoscaling/v2/HPAScalingRules': { tolerance: 35 },
  'batch/v1/JobSpec': { successPolicy: 31, managedBy: 32 },
  'core/v1/Container': { resizePolicy: 33, restartPolicyRules: 35 },
  'core/v1/EnvVarSource': { fileKeyRef: 35 },
  'core/v1/Lifecycle': { stopSignal: Infinity },
  'core/v1/PersistentVolumeClaimSpec': { volumeAttributesClassName: 34 },
  'core/v1/PersistentVolumeSpec': { volumeAttributesClassName: 34 },
  'core/v1/PodAffinityTerm': { matchLabelKeys: 31, mismatchLabelKeys: 31 },
  'core/v1/PodSecurityContext': { supplementalGroupsPolicy: 33, seLinuxChangePolicy: 33 },
  'core/v1/PodSpec': { hostUsers: 33, resourceClaims: 34, resources: 34, hostnameOverride: 35 },
  'core/v1/ResourceRequirements': { claims: 34 },
  'core/v1/SecurityContext': { procMount: 33 },
  'core/v1/ServiceSpec': { trafficDistribution: 31 },
  'core/v1/VolumeMount': { recursiveReadOnly: 31 },
  'core/v1/VolumeProjection': { clusterTrustBundle: Infinity, podCertificate: Infinity },
};
