// How an API server is told to call a webhook. Generated manifests and test control planes share it.
import type { CrdConversion } from '../../validator/crd.js';
import type { Resource } from '../resource.js';
import type { AdmissionSelector, AdmissionSettings } from './define.js';
import { NOT_A_FINALIZER_REMOVAL } from './finalizer-removal.js';

export const DEFAULT_WEBHOOK_PORT = 9443;
/** How long a Pod goes on serving after SIGTERM, while its Service stops sending it requests. */
export const DEFAULT_DRAIN_SECONDS = 5;
export const DEFAULT_TIMEOUT_SECONDS = 10;

export const NAMESPACE_LABEL = 'kubernetes.io/metadata.name';
export const FINALIZER_CONDITION = 'not-a-finalizer-removal';
export const HANDLER_NAMES = ['create', 'update', 'delete'] as const;

export type Operation = Uppercase<(typeof HANDLER_NAMES)[number]>;
export type AdmissionType = 'validating' | 'mutating';
export type ClientConfig = NonNullable<NonNullable<CrdConversion['webhook']>['clientConfig']>;

type Target = Pick<Resource, 'group' | 'version' | 'plural' | 'scope'>;

export const CONFIGURATION_KINDS = {
  validating: 'ValidatingWebhookConfiguration',
  mutating: 'MutatingWebhookConfiguration',
} as const;

export function admissionPath(type: AdmissionType, { group, version, plural }: Target): string {
  return `/${type === 'validating' ? 'validate' : 'mutate'}/${group || 'core'}/${version}/${plural}`;
}

export function conversionPath({ group, plural }: Pick<Resource, 'group' | 'plural'>): string {
  return `/convert/${group}/${plural}`;
}

export function allOperations(type: AdmissionType): Operation[] {
  return type === 'validating' ? ['CREATE', 'UPDATE', 'DELETE'] : ['CREATE', 'UPDATE'];
}

/** The operations that a webhook with these members has work for. */
export function operationsFor(type: AdmissionType, has: (member: string) => boolean): Operation[] {
  return allOperations(type).filter(
    (operation) => has(operation.toLowerCase()) || (operation !== 'DELETE' && has('checks')),
  );
}

/** One item of a configuration's `webhooks`. Writes in a kind's other versions are converted and sent to it too. */
export function admissionEntry(
  type: AdmissionType,
  target: Target,
  clientConfig: ClientConfig,
  settings: AdmissionSettings,
  operations: readonly Operation[] = allOperations(type),
): object {
  const { failurePolicy = 'Fail', timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, guardFinalizers } = settings;
  const { group, version, plural, scope } = target;
  const rule = (resources: string[], on: readonly Operation[]): object[] =>
    resources.length > 0 && on.length > 0
      ? [{ apiGroups: [group], apiVersions: [version], resources, operations: on, scope }]
      : [];
  const sideDoors = type === 'validating' && operations.includes('UPDATE') ? editingSubresources(target, settings) : [];
  const matchConditions = [
    ...(guardFinalizers ? [] : [{ name: FINALIZER_CONDITION, expression: NOT_A_FINALIZER_REMOVAL }]),
    ...(settings.matchConditions ?? []),
  ];
  return {
    name: `${plural}.${version}.${group || 'core'}`,
    admissionReviewVersions: ['v1'],
    clientConfig,
    rules: [...rule([plural], operations), ...rule(sideDoors, ['UPDATE'])],
    namespaceSelector: namespaceSelectorOf(settings),
    objectSelector: settings.objectSelector,
    matchConditions: matchConditions.length > 0 ? matchConditions : undefined,
    matchPolicy: 'Equivalent',
    reinvocationPolicy: type === 'mutating' ? settings.reinvocationPolicy : undefined,
    failurePolicy,
    sideEffects: 'NoneOnDryRun',
    timeoutSeconds,
  };
}

/** These change `spec`, and would otherwise store what the webhook refuses in an edit. */
function editingSubresources({ group, plural }: Target, { replicasPath }: AdmissionSettings): string[] {
  if (group === '' && plural === 'pods') return ['pods/ephemeralcontainers', 'pods/resize'];
  return replicasPath ? [`${plural}/scale`] : [];
}

/** All that the settings say about namespaces, as one selector. */
export function namespaceSelectorOf(settings: AdmissionSettings): AdmissionSelector | undefined {
  const { namespaces, excludeNamespaces, namespaceSelector } = settings;
  const matchExpressions = [
    ...(namespaceSelector?.matchExpressions ?? []),
    ...(namespaces ? [{ key: NAMESPACE_LABEL, operator: 'In', values: namespaces }] : []),
    ...(excludeNamespaces?.length ? [{ key: NAMESPACE_LABEL, operator: 'NotIn', values: excludeNamespaces }] : []),
  ];
  return matchExpressions.length > 0 ? { ...namespaceSelector, matchExpressions } : namespaceSelector;
}

export function webhookConfiguration(type: AdmissionType, metadata: object, entries: object[]): object {
  return {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: CONFIGURATION_KINDS[type],
    metadata,
    webhooks: entries,
  };
}

export function webhookConversion(clientConfig: ClientConfig): CrdConversion {
  return { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig } };
}
