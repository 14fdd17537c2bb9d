// How an API server is told to call a webhook. Generated manifests and test control planes share it.
import type { CrdConversion } from '../../validator/crd.js';
import type { Resource } from '../resource.js';
import type { AdmissionSettings } from './define.js';
import { NOT_A_FINALIZER_REMOVAL } from './finalizer-removal.js';

export const DEFAULT_WEBHOOK_PORT = 9443;
/** How long a Pod goes on serving after SIGTERM, while its Service stops sending it requests. */
export const DEFAULT_DRAIN_SECONDS = 5;
export const DEFAULT_TIMEOUT_SECONDS = 10;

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

/** One item of a configuration's `webhooks`. Writes in a kind's other versions are converted and sent to it too. */
export function admissionEntry(
  type: AdmissionType,
  target: Target,
  clientConfig: ClientConfig,
  { failurePolicy = 'Fail', timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, guardFinalizers, namespaces }: AdmissionSettings,
): object {
  const { group, version, plural, scope } = target;
  const operations = type === 'validating' ? ['CREATE', 'UPDATE', 'DELETE'] : ['CREATE', 'UPDATE'];
  return {
    name: `${plural}.${version}.${group || 'core'}`,
    admissionReviewVersions: ['v1'],
    clientConfig,
    rules: [{ apiGroups: [group], apiVersions: [version], resources: [plural], operations, scope }],
    namespaceSelector: namespaces && {
      matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'In', values: namespaces }],
    },
    matchConditions: guardFinalizers
      ? undefined
      : [{ name: 'not-a-finalizer-removal', expression: NOT_A_FINALIZER_REMOVAL }],
    matchPolicy: 'Equivalent',
    failurePolicy,
    sideEffects: 'NoneOnDryRun',
    timeoutSeconds,
  };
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
