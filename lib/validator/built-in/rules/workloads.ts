// The kinds that make pods, and those that scale and guard them.
import type * as apps from '../../../k8s/apps/v1.js';
import type * as autoscaling from '../../../k8s/autoscaling/v2.js';
import type * as autoscalingV1 from '../../../k8s/autoscaling/v1.js';
import type * as batch from '../../../k8s/batch/v1.js';
import type * as core from '../../../k8s/core/v1.js';
import type * as meta from '../../../k8s/meta/v1.js';
import type * as policy from '../../../k8s/policy/v1.js';
import { TIGHTENED } from '../lifecycle.js';
import {
  all,
  atLeastOne,
  atMostItems,
  atMostOne,
  between,
  each,
  exactlyOne,
  fields,
  listed,
  must,
  needs,
  oneOf,
  refuse,
  spelled,
  unique,
  when,
  without,
  type Rule,
  type Table,
} from './rule.js';
import { containerResource } from './resources.js';
import { scheduleProblem } from './schedule.js';
import {
  countOrPercent,
  countOrShare,
  dnsLabel,
  domainPath,
  notNegative,
  pathSegment,
  positive,
  positiveAmount,
  qualifiedName,
  selects,
} from './values.js';

type Selecting = { selector?: meta.LabelSelector; template?: core.PodTemplateSpec };

const matchesTemplate: Rule<Selecting> = ({ selector, template }, place) => {
  if (!selector || selects(selector, template?.metadata?.labels)) return;
  place
    .at('template', 'metadata', 'labels')
    .refuse('must match the selector', 'Give the template every label that the selector asks for.');
};

const runsForEver = fields<core.PodTemplateSpec>({
  spec: all(fields({ restartPolicy: oneOf('Always') }), without('in pods that run for ever', 'activeDeadlineSeconds')),
});

const controller = all<Selecting & { replicas?: number; minReadySeconds?: number }>(
  needs('selector'),
  fields({
    selector: atLeastOne('matchLabels', 'matchExpressions'),
    template: runsForEver,
    replicas: notNegative,
    minReadySeconds: notNegative,
  }),
  matchesTemplate,
);

const isZero = (value: number | string | undefined): boolean => parseInt(String(value)) === 0;
const onlyWhenRolling = when<{ type?: string; rollingUpdate?: object }>(
  ({ type }) => type !== 'RollingUpdate',
  without('unless the type is RollingUpdate', 'rollingUpdate'),
);
const retention = oneOf('Retain', 'Delete');

export const REPLICATION: Table = {
  ReplicationControllerSpec: all<core.ReplicationControllerSpec>(
    needs('selector', 'template'),
    fields({ template: runsForEver, replicas: notNegative, minReadySeconds: notNegative }),
    ({ selector = {}, template }, place) =>
      template && matchesTemplate({ selector: { matchLabels: selector }, template }, place),
  ),
};

export const APPS: Table = {
  ReplicaSetSpec: controller,
  DeploymentSpec: all<apps.DeploymentSpec>(
    controller,
    fields({ revisionHistoryLimit: notNegative, strategy: all(fields({ type: listed }), onlyWhenRolling) }),
    refuse(
      'progressDeadlineSeconds',
      'must be above minReadySeconds',
      ({ progressDeadlineSeconds, minReadySeconds = 0 }) => progressDeadlineSeconds! <= minReadySeconds,
    ),
  ),
  RollingUpdateDeployment: all<apps.RollingUpdateDeployment>(
    fields({ maxUnavailable: countOrShare, maxSurge: countOrPercent }),
    refuse(
      'maxUnavailable',
      'cannot be 0 when maxSurge is 0',
      ({ maxUnavailable, maxSurge }) => isZero(maxUnavailable) && isZero(maxSurge),
    ),
  ),
  DaemonSetSpec: all<apps.DaemonSetSpec>(controller, fields({ revisionHistoryLimit: notNegative })),
  DaemonSetUpdateStrategy: all<apps.DaemonSetUpdateStrategy>(
    fields({ type: listed }),
    when(
      ({ type }) => type === 'RollingUpdate',
      fields({
        rollingUpdate: all(
          fields({ maxUnavailable: countOrShare, maxSurge: countOrShare }),
          refuse(
            undefined,
            'exactly one of maxUnavailable and maxSurge must be 0',
            ({ maxUnavailable, maxSurge }) => isZero(maxUnavailable) === isZero(maxSurge),
          ),
        ),
      }),
    ),
  ),
  StatefulSetSpec: all<apps.StatefulSetSpec>(
    controller,
    fields({
      podManagementPolicy: listed,
      serviceName: when((name, { minor }) => name && minor >= TIGHTENED.statefulSetService, dnsLabel),
      ordinals: fields({ start: notNegative }),
      persistentVolumeClaimRetentionPolicy: fields({ whenDeleted: retention, whenScaled: retention }),
      updateStrategy: all(
        fields({ type: listed, rollingUpdate: fields({ partition: notNegative, maxUnavailable: countOrShare }) }),
        onlyWhenRolling,
      ),
    }),
  ),
};

function isTimeZone(timeZone: string): boolean {
  // Node knows the same zones as the server, except for these aliases of Unix.
  if (/^(?:Factory|posixrules|localtime|(?:posix|right)\/.+)$/.test(timeZone)) return true;
  try {
    return /^[A-Z]/.test(timeZone) && Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

const endsItsPods: Rule<batch.JobSpec> = ({ template, podFailurePolicy }, place) => {
  const at = place.at('template', 'spec', 'restartPolicy');
  const policy = template.spec!.restartPolicy;
  if (policy === 'Always') at.refuse('must be OnFailure or Never in a Job, and the default is Always');
  else if (podFailurePolicy && policy !== 'Never') at.refuse('must be Never beside a podFailurePolicy');
};

const rulesNameContainers: Rule<batch.JobSpec> = ({ template, podFailurePolicy, backoffLimitPerIndex }, place) => {
  const names = [...(template.spec!.containers ?? []), ...(template.spec!.initContainers ?? [])].map(
    ({ name }) => name,
  );
  for (const [i, { action, onExitCodes }] of (podFailurePolicy?.rules ?? []).entries()) {
    const at = place.at('podFailurePolicy', 'rules', i);
    if (onExitCodes?.containerName) oneOf(...names)(onExitCodes.containerName, at.at('onExitCodes', 'containerName'));
    if (action === 'FailIndex' && backoffLimitPerIndex === undefined)
      at.at('action').refuse('FailIndex needs backoffLimitPerIndex');
  }
};

const successIndexes: Rule<batch.JobSpec> = ({ successPolicy, completions = Infinity }, place) => {
  for (const [i, { succeededIndexes, succeededCount = 0 }] of (successPolicy?.rules ?? []).entries()) {
    const at = place.at('successPolicy', 'rules', i);
    const indexes = succeededIndexes
      ? succeededIndexes.split(/[,-]/).map((index) => (/^\+?\d+$/.test(index) ? Number(index) : NaN))
      : [];
    if (!indexes.every((index, j) => index < completions && index > (indexes[j - 1] ?? -1))) {
      at.at('succeededIndexes').refuse('must be rising indexes below completions, such as "0,2-4"');
    }
    if (succeededCount > completions) at.at('succeededCount').refuse('must not exceed completions');
  }
};

/** Without `manualSelector`, the server selects by labels of its own making, and a given selector must agree. */
const generatedSelector: Rule<batch.Job> = ({ metadata: { name }, spec: { selector, template } }, place) => {
  if (name && name.length > 63)
    place.at('metadata', 'name').refuse('must have at most 63 characters, since it becomes a label');
  const hint = 'Remove it, or set manualSelector: true.';
  const given = template.metadata?.labels ?? {};
  for (const key of ['controller-uid', 'job-name'].flatMap((key) => [key, `batch.kubernetes.io/${key}`])) {
    if (key in given && (key.endsWith('uid') || given[key] !== name))
      place.at('spec', 'template', 'metadata', 'labels', key).refuse('is set by the server', hint);
  }
  if (Object.keys(selector?.matchLabels ?? {}).some((key) => !key.endsWith('job-name')))
    place.at('spec', 'selector').refuse('is made by the server', hint);
};

export const BATCH: Table = {
  Job: all<batch.Job>(
    when(({ spec }) => spec.manualSelector, fields({ spec: all(needs('selector'), matchesTemplate) })),
    when(({ spec }, { old }) => !spec.manualSelector && !old, generatedSelector),
  ),
  JobSpec: all<batch.JobSpec>(
    fields({
      parallelism: notNegative,
      completions: notNegative,
      activeDeadlineSeconds: notNegative,
      backoffLimit: notNegative,
      ttlSecondsAfterFinished: notNegative,
      backoffLimitPerIndex: notNegative,
      maxFailedIndexes: notNegative,
      completionMode: listed,
      podReplacementPolicy: listed,
      managedBy: domainPath,
    }),
    endsItsPods,
    rulesNameContainers,
    successIndexes,
    when(
      ({ completionMode }) => completionMode === 'Indexed',
      refuse('completions', 'is required in an Indexed Job', ({ completions }) => completions === undefined),
      fields({ parallelism: between(0, 100_000) }),
    ),
    when(
      ({ completionMode }) => completionMode !== 'Indexed',
      without('unless completionMode is Indexed', 'backoffLimitPerIndex', 'maxFailedIndexes', 'successPolicy'),
    ),
    when(
      ({ backoffLimitPerIndex }) => backoffLimitPerIndex === undefined,
      without('without backoffLimitPerIndex', 'maxFailedIndexes'),
    ),
    refuse(
      'maxFailedIndexes',
      'must not exceed completions',
      ({ maxFailedIndexes = 0, completions = Infinity }) => maxFailedIndexes > completions,
    ),
    when(({ podFailurePolicy }) => podFailurePolicy, fields({ podReplacementPolicy: oneOf('Failed') })),
  ),
  PodFailurePolicyRule: all<batch.PodFailurePolicyRule>(
    needs('action'),
    fields({ action: listed }),
    exactlyOne('onExitCodes', 'onPodConditions'),
  ),
  PodFailurePolicyOnExitCodesRequirement: all<batch.PodFailurePolicyOnExitCodesRequirement>(
    needs('operator', 'values'),
    fields({
      operator: listed,
      values: all(
        unique(),
        refuse(undefined, 'must be in rising order', (codes) => codes.some((code, i) => code < codes[i - 1]!)),
      ),
    }),
    refuse(
      'values',
      'cannot have 0 for the operator In',
      ({ operator, values }) => operator === 'In' && values?.includes(0),
    ),
  ),
  PodFailurePolicyOnPodConditionsPattern: all<batch.PodFailurePolicyOnPodConditionsPattern>(
    needs('type'),
    fields({ type: qualifiedName, status: oneOf('True', 'False', 'Unknown') }),
  ),
  SuccessPolicy: all<batch.SuccessPolicy>(
    needs('rules'),
    fields({
      rules: all(
        atMostItems(20),
        each(atLeastOne('succeededCount', 'succeededIndexes'), fields({ succeededCount: notNegative })),
      ),
    }),
  ),
  CronJobSpec: all<batch.CronJobSpec>(
    needs('schedule'),
    fields({
      schedule: spelled(scheduleProblem),
      timeZone: must('be a time zone such as "Europe/Paris"', isTimeZone),
      concurrencyPolicy: listed,
      startingDeadlineSeconds: notNegative,
      successfulJobsHistoryLimit: notNegative,
      failedJobsHistoryLimit: notNegative,
      jobTemplate: fields({ spec: all(without('in a CronJob', 'selector'), fields({ manualSelector: oneOf(false) })) }),
    }),
  ),
};

const reference = all<autoscaling.CrossVersionObjectReference>(
  needs('kind', 'name'),
  fields({ kind: pathSegment, name: pathSegment }),
);
const scaler = all<Omit<autoscalingV1.HorizontalPodAutoscalerSpec, 'targetCPUUtilizationPercentage'>>(
  needs('maxReplicas'),
  fields({
    minReplicas: positive,
    scaleTargetRef: refuse(
      'apiVersion',
      'must have a group, such as "apps/v1"',
      ({ apiVersion = '', kind }, { minor }) =>
        minor >= TIGHTENED.scaleTargetGroup && kind !== 'ReplicationController' && !/^[^/]+\/[^/]*$/.test(apiVersion),
    ),
  }),
  refuse('maxReplicas', 'must be at least minReplicas', ({ minReplicas, maxReplicas }) => maxReplicas < minReplicas!),
);
const METRIC_SOURCES = {
  Object: 'object',
  Pods: 'pods',
  Resource: 'resource',
  ContainerResource: 'containerResource',
  External: 'external',
} as const;
const usage = all<autoscaling.ResourceMetricSource>(
  needs('name'),
  fields({ target: exactlyOne('averageUtilization', 'averageValue') }),
);

export const AUTOSCALING_V1: Table = {
  HorizontalPodAutoscalerSpec: all<autoscalingV1.HorizontalPodAutoscalerSpec>(
    scaler,
    fields({ targetCPUUtilizationPercentage: positive }),
  ),
  CrossVersionObjectReference: reference,
};

export const AUTOSCALING: Table = {
  HorizontalPodAutoscalerSpec: scaler,
  CrossVersionObjectReference: reference,
  MetricSpec: all<autoscaling.MetricSpec>(
    needs('type'),
    fields({ type: oneOf(...Object.keys(METRIC_SOURCES)) }),
    atMostOne(...Object.values(METRIC_SOURCES)),
    ...Object.entries(METRIC_SOURCES).map(([name, source]) =>
      when<autoscaling.MetricSpec>(({ type }) => type === name, needs(source)),
    ),
  ),
  ResourceMetricSource: usage,
  ContainerResourceMetricSource: all<autoscaling.ContainerResourceMetricSource>(
    usage,
    needs('container'),
    fields({ container: dnsLabel, name: containerResource }),
  ),
  PodsMetricSource: fields<autoscaling.PodsMetricSource>({ target: needs('averageValue') }),
  ObjectMetricSource: fields<autoscaling.ObjectMetricSource>({ target: atLeastOne('value', 'averageValue') }),
  ExternalMetricSource: fields<autoscaling.ExternalMetricSource>({ target: exactlyOne('value', 'averageValue') }),
  MetricIdentifier: all<autoscaling.MetricIdentifier>(needs('name'), fields({ name: pathSegment })),
  MetricTarget: all<autoscaling.MetricTarget>(
    needs('type'),
    fields({
      type: oneOf('Utilization', 'Value', 'AverageValue'),
      value: positiveAmount,
      averageValue: positiveAmount,
      averageUtilization: positive,
    }),
  ),
  HPAScalingRules: fields<autoscaling.HPAScalingRules>({
    policies: refuse(undefined, 'must not be empty', ({ length }) => length === 0),
    stabilizationWindowSeconds: between(0, 3600),
    selectPolicy: oneOf('Max', 'Min', 'Disabled'),
  }),
  HPAScalingPolicy: all<autoscaling.HPAScalingPolicy>(
    needs('type', 'value', 'periodSeconds'),
    fields({ type: oneOf('Pods', 'Percent'), value: positive, periodSeconds: between(1, 1800) }),
  ),
};

export const DISRUPTION: Table = {
  PodDisruptionBudgetSpec: all<policy.PodDisruptionBudgetSpec>(
    atMostOne('minAvailable', 'maxUnavailable'),
    fields({ minAvailable: countOrShare, maxUnavailable: countOrShare, unhealthyPodEvictionPolicy: listed }),
  ),
};
