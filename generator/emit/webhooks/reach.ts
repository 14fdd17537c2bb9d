// Whether the server takes a webhook's settings, and whether they let writes pass that the webhook is meant to see.
import type { JsonPath } from '../../../lib/core/json.js';
import { pathText } from '../../../lib/core/path.js';
import { FINALIZER_CONDITION } from '../../../lib/runtime/webhook/configuration.js';
import type { AdmissionSelector, AdmissionSettings } from '../../../lib/runtime/webhook/define.js';
import { labelValueProblem, qualifiedNameProblem } from '../../../lib/validator/names.js';
import { checkMatchConditions } from '../../../lib/validator/admission/compile.js';
import type { Config } from '../../config/config.js';
import { locateSetting } from '../../config/locate.js';
import { error, warning, type Diagnostic, type SourceLocation } from '../../model/diagnostic.js';
import { keyOf, looksAtObjects, stubPath, type PlannedWebhook } from './plan.js';

type Problem = [path: JsonPath, problem: string | undefined];

export function checkAdmission(deployed: readonly PlannedWebhook[], config: Config): Diagnostic[] {
  return deployed
    .filter(({ type }) => type !== 'conversion')
    .flatMap((webhook) => {
      const at = (...path: JsonPath): SourceLocation =>
        locateSetting(config, ['operator', 'webhooks', keyOf(webhook), ...path]);
      const refused = settingProblems(webhook.settings).flatMap(([path, problem]) =>
        problem ? error('invalid-webhook-setting', at(...path), `${pathText(path)} ${problem}`) : [],
      );
      const { kubernetesVersion } = config;
      const uncompiled = checkMatchConditions(webhook.settings.matchConditions ?? [], { kubernetesVersion }).map(
        ({ segments, path, message, hint }) =>
          error('invalid-webhook-setting', at(...segments), `${path}: ${message}`, hint),
      );
      const [idle, bypass] = [whyNeverCalled(webhook, config), whyScaleSkips(webhook, deployed)];
      return [
        ...refused,
        ...uncompiled,
        ...(idle ? [warning('webhook-never-called', at(webhook.type), ...idle)] : []),
        ...(bypass ? [warning('scale-skips-webhook', at(webhook.type), ...bypass)] : []),
      ];
    });
}

function settingProblems(settings: AdmissionSettings): Problem[] {
  const { matchConditions = [] } = settings;
  const names = [FINALIZER_CONDITION, ...matchConditions.map(({ name }) => name)];
  return [
    ...selectorProblems('namespaceSelector', settings.namespaceSelector),
    ...selectorProblems('objectSelector', settings.objectSelector),
    ...matchConditions.flatMap(({ name }, index): Problem[] => [
      [['matchConditions', index, 'name'], names.indexOf(name) <= index ? 'is taken' : qualifiedNameProblem(name)],
    ]),
  ];
}

function selectorProblems(
  field: string,
  { matchLabels = {}, matchExpressions = [] }: AdmissionSelector = {},
): Problem[] {
  return [
    ...Object.entries(matchLabels).map(([key, value]): Problem => [
      [field, 'matchLabels', key],
      qualifiedNameProblem(key) ?? labelValueProblem(value),
    ]),
    ...matchExpressions.flatMap(({ key, operator, values = [] }, index): Problem[] => {
      const at = [field, 'matchExpressions', index];
      const takesValues = operator === 'In' || operator === 'NotIn';
      const misfit = `must have ${takesValues ? '' : 'no '}values, as its operator is ${operator}`;
      return [
        [[...at, 'key'], qualifiedNameProblem(key)],
        [at, takesValues === values.length > 0 ? undefined : misfit],
        ...values.map((value, place): Problem => [[...at, 'values', place], labelValueProblem(value)]),
      ];
    }),
  ];
}

function whyNeverCalled(webhook: PlannedWebhook, { operator }: Config): [string, string] | undefined {
  const head = `the ${webhook.type} webhook of ${keyOf(webhook)} is never called`;
  if (webhook.operations?.length === 0) return [`${head}: it has no handler`, `Write one in ${stubPath(webhook)}.ts.`];
  const { watchNamespaces } = operator;
  const { namespaces = watchNamespaces, excludeNamespaces = [] } = webhook.settings;
  const isReached = (name: string): boolean =>
    !excludeNamespaces.includes(name) && (watchNamespaces?.includes(name) ?? true);
  if (webhook.crd.spec.scope === 'Cluster' || !namespaces || namespaces.some(isReached)) return undefined;
  return [
    `${head}: ${namespaces.join(', ')} ${namespaces.length === 1 ? 'is' : 'are'} excluded or not watched`,
    "Compare namespaces, excludeNamespaces and watchNamespaces. By default, a built-in kind's webhook leaves out the operator's namespace.",
  ];
}

function whyScaleSkips(webhook: PlannedWebhook, deployed: readonly PlannedWebhook[]): [string, string] | undefined {
  const { type, crd, operations, settings } = webhook;
  const scalable = crd.spec.versions.find(({ served, subresources }) => served && subresources?.scale);
  if (!scalable || type !== 'validating' || !operations?.includes('UPDATE')) return undefined;
  const head = `kubectl scale and autoscalers change the replicas of ${keyOf(webhook)} without its validating webhook`;
  if (looksAtObjects(settings)) {
    return [
      `${head}, since objectSelector and matchConditions cannot see the object behind a Scale`,
      'If the webhook limits replicas, select by namespace or in the handler instead.',
    ];
  }
  if (deployed.some((other) => other.crd === crd && other.settings.replicasPath)) return undefined;
  return [`${head}, since that version has no scale subresource`, `Move the webhook to ${scalable.name}.`];
}
