// A pod's spec, in a Pod or in a template, and its scheduling.
import { shown } from '../../../core/words.js';
import { didYouMeanValue } from '../../../core/suggest.js';
import type * as core from '../../../k8s/core/v1.js';
import { RELAXED, TIGHTENED } from '../lifecycle.js';
import { unixId } from './containers.js';
import { containerAmounts } from './resources.js';
import {
  all,
  atMostItems,
  between,
  each,
  entries,
  exactlyOne,
  fields,
  listed,
  must,
  needs,
  oneOf,
  refuse,
  unique,
  when,
  without,
  type Place,
  type Rule,
  type Table,
} from './rule.js';
import {
  annotations,
  dnsLabel,
  ip,
  labels,
  labelValue,
  operands,
  positive,
  qualifiedName,
  subdomain,
} from './values.js';

type Spec = core.PodSpec;
type ContainerRule = (container: core.Container, place: Place, spec: Spec) => void;

const everyContainer =
  (rule: ContainerRule): Rule<Spec> =>
  (spec, place) => {
    for (const list of ['containers', 'initContainers'] as const) {
      for (const [i, container] of (spec[list] ?? []).entries()) rule(container, place.at(list, i), spec);
    }
  };

const ownName: ContainerRule = (container, place, { containers = [], initContainers = [] }) => {
  const first = [...containers, ...initContainers].find(({ name }) => name === container.name);
  if (container.name && first !== container)
    place.at('name').refuse(`repeats ${shown(container.name)}`, undefined, 'FieldValueDuplicate');
};

const mountsNameVolumes: ContainerRule = ({ volumeMounts = [], volumeDevices = [] }, place, { volumes = [] }) => {
  // A StatefulSet's pods also get a volume for each claim template.
  const claims =
    (place.request.root.spec as { volumeClaimTemplates?: core.PersistentVolumeClaim[] } | undefined)
      ?.volumeClaimTemplates ?? [];
  const claimed = claims.map(({ metadata }) => metadata.name ?? '');
  const names = [...claimed, ...volumes.map(({ name = '' }) => name)];
  for (const [i, { name }] of volumeMounts.entries()) {
    if (name && !names.includes(name))
      place
        .at('volumeMounts', i, 'name')
        .refuse(`there is no volume named ${shown(name)}`, didYouMeanValue(name, names));
  }
  for (const [i, { name }] of volumeDevices.entries()) {
    const isClaim =
      claimed.includes(name) ||
      volumes.some((volume) => volume.name === name && (volume.persistentVolumeClaim ?? volume.ephemeral));
    if (name && !isClaim) place.at('volumeDevices', i, 'name').refuse('must name a volume that is a claim');
  }
};

const fitsPod: ContainerRule = (container, place, spec) => {
  const { lifecycle, securityContext, resources, resizePolicy = [] } = container;
  for (const hook of ['postStart', 'preStop'] as const) {
    if ((lifecycle?.[hook]?.sleep?.seconds ?? 0) > Math.max(Number(spec.terminationGracePeriodSeconds), 0)) {
      place.at('lifecycle', hook, 'sleep', 'seconds').refuse('must not exceed terminationGracePeriodSeconds');
    }
  }
  if (securityContext?.procMount === 'Unmasked' && spec.hostUsers !== false)
    place.at('securityContext', 'procMount').refuse('Unmasked needs hostUsers: false');
  if (
    spec.restartPolicy === 'Never' &&
    resizePolicy.some(({ restartPolicy }) => restartPolicy === 'RestartContainer')
  ) {
    place.at('resizePolicy').refuse("cannot restart the container when the pod's restartPolicy is Never");
  }
  for (const [i, { name }] of (resources?.claims ?? []).entries()) {
    if (!spec.resourceClaims?.some((claim) => claim.name === name))
      place.at('resources', 'claims', i).refuse("must name one of the pod's resourceClaims");
  }
};

const hostPortsOf = ({ ports = [] }: core.Container): string[] =>
  ports.flatMap(({ hostPort, hostIP = '', protocol }) => (hostPort ? [`${hostIP}:${hostPort}/${protocol}`] : []));
const hasRepeats = (list: string[]): boolean => new Set(list).size < list.length;

const initContainer = all<core.Container>(
  when(
    ({ restartPolicy }) => restartPolicy === undefined,
    without(
      'in an init container, unless its restartPolicy is Always',
      'lifecycle',
      'livenessProbe',
      'readinessProbe',
      'startupProbe',
    ),
  ),
  refuse('ports', 'uses a hostPort twice', (container) => hasRepeats(hostPortsOf(container))),
);

const onHostNetwork = fields<core.Container>({
  ports: each(
    refuse(
      'hostPort',
      'must equal containerPort on the host network',
      ({ hostPort, containerPort }) => hostPort && hostPort !== containerPort,
    ),
  ),
});

const LINUX_ONLY = ['appArmorProfile', 'seLinuxOptions', 'seccompProfile', 'runAsUser', 'runAsGroup'] as const;
const forWindows = all<Spec>(
  without('on Windows', 'hostUsers', 'hostPID', 'hostIPC', 'shareProcessNamespace', 'resources'),
  fields({
    securityContext: without(
      'on Windows',
      ...LINUX_ONLY,
      'fsGroup',
      'fsGroupChangePolicy',
      'sysctls',
      'supplementalGroups',
      'supplementalGroupsPolicy',
      'seLinuxChangePolicy',
    ),
  }),
  everyContainer(
    fields<core.Container>({
      securityContext: without(
        'on Windows',
        ...LINUX_ONLY,
        'capabilities',
        'readOnlyRootFilesystem',
        'privileged',
        'allowPrivilegeEscalation',
        'procMount',
      ),
    }),
  ),
);
const notForWindows = fields<{ securityContext?: { windowsOptions?: object } }>({
  securityContext: without('on Linux', 'windowsOptions'),
});

const searchDomain: Rule<string> = (domain, place) => {
  if (place.request.minor < RELAXED.searchDomains) subdomain(domain.replace(/\.$/, ''), place);
  else if (domain !== '.') subdomain(domain.replace(/\.$/, '').replaceAll('_', 'x'), place);
};

/** The server takes any value in a preferred term, and before 1.33 in a required one too. */
const requiredTerm = when<core.NodeSelectorTerm>(
  (_, { minor }) => minor >= TIGHTENED.nodeSelectorValues,
  fields({ matchExpressions: each(fields({ values: each(labelValue) })) }),
);
const podResource = must('be cpu, memory or hugepages-<size>', /^(?:cpu|memory|hugepages-.*)$/);
const weighted = all<{ weight: number }>(needs('weight'), fields({ weight: between(1, 100) }));

export const PODS: Table = {
  Pod: fields<core.Pod>({
    spec: all(
      everyContainer(
        fields<core.Container>({ image: must('not have spaces around it', (image) => image === image.trim()) }),
      ),
      when((_, { old }) => !old, without('in a new Pod', 'ephemeralContainers')),
      when(({ schedulingGates }) => schedulingGates, without('while the Pod has schedulingGates', 'nodeName')),
    ),
  }),
  PodTemplateSpec: fields<core.PodTemplateSpec>({
    metadata: fields({ labels, annotations }),
    spec: without('in a template', 'ephemeralContainers'),
  }),
  PodSpec: all<Spec>(
    needs('containers'),
    fields({
      containers: refuse(undefined, 'use a hostPort twice', (containers) =>
        hasRepeats(containers.flatMap(hostPortsOf)),
      ),
      initContainers: each(initContainer),
      volumes: unique('name'),
      restartPolicy: listed,
      dnsPolicy: listed,
      preemptionPolicy: listed,
      nodeSelector: labels,
      serviceAccountName: subdomain,
      nodeName: subdomain,
      priorityClassName: subdomain,
      runtimeClassName: subdomain,
      activeDeadlineSeconds: between(1, 2 ** 31 - 1),
      overhead: containerAmounts,
      schedulingGates: unique('name'),
      resourceClaims: unique('name'),
      topologySpreadConstraints: unique(({ topologyKey, whenUnsatisfiable }) => `${topologyKey}, ${whenUnsatisfiable}`),
      resources: all(
        without('for a whole pod', 'claims'),
        fields({ limits: entries(podResource), requests: entries(podResource) }),
      ),
    }),
    // A StatefulSet sets these itself.
    when((_, { root }) => root.kind !== 'StatefulSet', fields({ hostname: dnsLabel, subdomain: dnsLabel })),
    everyContainer(ownName),
    everyContainer(mountsNameVolumes),
    everyContainer(fitsPod),
    when(({ hostNetwork }) => hostNetwork, fields({ containers: each(onHostNetwork) })),
    when(({ shareProcessNamespace }) => shareProcessNamespace, without('beside shareProcessNamespace', 'hostPID')),
    when(
      ({ hostUsers }) => hostUsers === false,
      without('when hostUsers is false', 'hostNetwork', 'hostPID', 'hostIPC'),
    ),
    refuse(
      'dnsConfig',
      'needs nameservers when dnsPolicy is None',
      ({ dnsPolicy, dnsConfig }) => dnsPolicy === 'None' && !dnsConfig?.nameservers,
    ),
    when(({ os }) => os?.name === 'windows', forWindows),
    when(({ os }) => os?.name === 'linux', notForWindows, everyContainer(notForWindows)),
  ),
  PodOS: all<core.PodOS>(needs('name'), fields({ name: oneOf('linux', 'windows') })),
  PodSecurityContext: fields<core.PodSecurityContext>({
    runAsUser: unixId,
    runAsGroup: unixId,
    fsGroup: unixId,
    supplementalGroups: each(unixId),
    sysctls: unique('name'),
    fsGroupChangePolicy: listed,
    supplementalGroupsPolicy: listed,
    seLinuxChangePolicy: oneOf('Recursive', 'MountOption'),
  }),
  Sysctl: all<core.Sysctl>(
    needs('name'),
    fields({
      name: must(
        'be a name such as "net.core.somaxconn"',
        /^(?=.{1,253}$)(?:[a-z\d](?:[-_a-z\d]*[a-z\d])?(?:[./](?!$)|$))+$/,
      ),
    }),
  ),
  PodDNSConfig: fields<core.PodDNSConfig>({
    nameservers: all(atMostItems(3), each(ip)),
    searches: all(atMostItems(32), each(searchDomain)),
    options: each(needs('name')),
  }),
  HostAlias: all<core.HostAlias>(needs('ip'), fields({ ip, hostnames: each(subdomain) })),
  PodReadinessGate: all<core.PodReadinessGate>(needs('conditionType'), fields({ conditionType: qualifiedName })),
  PodSchedulingGate: all<core.PodSchedulingGate>(needs('name'), fields({ name: qualifiedName })),
  PodResourceClaim: all<core.PodResourceClaim>(
    needs('name'),
    fields({ name: dnsLabel, resourceClaimName: subdomain, resourceClaimTemplateName: subdomain }),
    exactlyOne('resourceClaimName', 'resourceClaimTemplateName'),
  ),
  Toleration: all<core.Toleration>(
    fields({ key: qualifiedName, operator: listed, effect: listed, value: labelValue }),
    refuse('operator', 'must be Exists when there is no key', ({ key, operator }) => !key && operator !== 'Exists'),
    when(({ operator }) => operator === 'Exists', without('when the operator is Exists', 'value')),
    when(({ effect }) => effect !== 'NoExecute', without('unless the effect is NoExecute', 'tolerationSeconds')),
  ),
  Taint: all<core.Taint>(needs('key', 'effect'), fields({ key: qualifiedName, value: labelValue, effect: listed })),
  NodeSelector: all<core.NodeSelector>(needs('nodeSelectorTerms'), fields({ nodeSelectorTerms: each(requiredTerm) })),
  NodeSelectorTerm: fields<core.NodeSelectorTerm>({
    matchExpressions: each(fields({ key: qualifiedName })),
    matchFields: each(
      fields({
        key: oneOf('metadata.name'),
        operator: oneOf('In', 'NotIn'),
        values: all(atMostItems(1), each(subdomain)),
      }),
    ),
  }),
  NodeSelectorRequirement: all<core.NodeSelectorRequirement>(
    needs('key', 'operator'),
    fields({ operator: listed }),
    operands,
    refuse(
      'values',
      'must be a single value for Gt and Lt',
      ({ operator, values }) => (operator === 'Gt' || operator === 'Lt') && values?.length !== 1,
    ),
  ),
  PreferredSchedulingTerm: weighted,
  WeightedPodAffinityTerm: weighted,
  PodAffinityTerm: all<core.PodAffinityTerm>(
    needs('topologyKey'),
    fields({
      topologyKey: qualifiedName,
      namespaces: each(dnsLabel),
      matchLabelKeys: each(qualifiedName),
      mismatchLabelKeys: each(qualifiedName),
    }),
    when(
      ({ labelSelector }) => !labelSelector,
      without('without a labelSelector', 'matchLabelKeys', 'mismatchLabelKeys'),
    ),
    refuse('matchLabelKeys', 'shares a key with mismatchLabelKeys', (term) =>
      term.matchLabelKeys?.some((key) => term.mismatchLabelKeys?.includes(key)),
    ),
  ),
  TopologySpreadConstraint: all<core.TopologySpreadConstraint>(
    needs('maxSkew', 'topologyKey', 'whenUnsatisfiable'),
    fields({
      maxSkew: positive,
      minDomains: positive,
      whenUnsatisfiable: listed,
      nodeAffinityPolicy: listed,
      nodeTaintsPolicy: listed,
      matchLabelKeys: each(qualifiedName),
    }),
    when(
      ({ whenUnsatisfiable }) => whenUnsatisfiable !== 'DoNotSchedule',
      without('unless whenUnsatisfiable is DoNotSchedule', 'minDomains'),
    ),
    when(({ labelSelector }) => !labelSelector, without('without a labelSelector', 'matchLabelKeys')),
  ),
};
