// What an operator needs to issue its own webhook certificate. No manifest holds a certificate or a `caBundle`, so
// applying them again undoes nothing.
import { CONFIGURATION_KINDS } from '../../../lib/runtime/webhook/configuration.js';
import type { SelfManagedCertificates } from '../../../lib/runtime/webhook/self-managed-options.js';
import type { Config } from '../../config/config.js';
import { operatorNames, type PolicyRule } from '../../config/operator.js';
import { operatorMetadata, type Manifest } from '../operator-objects.js';
import { boundRole } from '../rbac/operator-roles.js';

const KEEP = ['get', 'list', 'watch', 'patch'];

/** `callers` are the webhook configurations and CRDs that call the operator. */
export function selfManagedSettings(callers: readonly Manifest[], config: Config): SelfManagedCertificates {
  const { name, webhookService } = operatorNames(config.operator);
  const namesOf = (wanted: string): string[] =>
    callers.filter(({ kind }) => kind === wanted).map(({ metadata }) => metadata.name);
  return {
    // Not cert-manager's Secret, which outlives a change from one to the other.
    secret: `${name}-webhook-tls`,
    service: webhookService,
    validating: namesOf(CONFIGURATION_KINDS.validating),
    mutating: namesOf(CONFIGURATION_KINDS.mutating),
    crds: namesOf('CustomResourceDefinition'),
  };
}

/** The Secret is empty. It is here so that it goes when the operator is removed. */
export function selfManagedObjects(settings: SelfManagedCertificates, config: Config): Manifest[] {
  const { name, namespace } = operatorNames(config.operator);
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: operatorMetadata(settings.secret, config) };
  if (!config.outputs.rbac) return [secret];

  // Without names, a rule would hold for every object.
  const on = (group: string, resource: string, names: readonly string[] = [], verbs = KEEP): PolicyRule[] =>
    names.length > 0 ? [{ apiGroups: [group], resources: [resource], resourceNames: [...names], verbs }] : [];
  const bundleRules = [
    ...on('admissionregistration.k8s.io', 'validatingwebhookconfigurations', settings.validating),
    ...on('admissionregistration.k8s.io', 'mutatingwebhookconfigurations', settings.mutating),
    ...on('apiextensions.k8s.io', 'customresourcedefinitions', settings.crds),
  ];
  return [
    secret,
    ...boundRole(`${name}-certificate`, namespace, on('', 'secrets', [settings.secret], [...KEEP, 'create']), config),
    ...boundRole(`${name}-ca-bundles`, undefined, bundleRules, config),
  ] as Manifest[];
}
