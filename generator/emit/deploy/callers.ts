// The objects by which the API server calls the operator, and which must therefore trust its certificate.
import type { CustomResourceDefinition } from '../../../lib/validator/crd.js';
import type { Config } from '../../config/config.js';
import { operatorNames } from '../../config/operator.js';
import type { Manifest } from '../operator-objects.js';
import { configurationsOf } from '../webhooks/manifests.js';
import type { PlannedWebhook } from '../webhooks/plan.js';

export function webhookConfigurations(deployed: readonly PlannedWebhook[], config: Config): Manifest[] {
  return configurationsOf(deployed, config).map(({ manifest }) => manifest as Manifest);
}

/** False for a CRD whose conversion webhook is served by somebody else. */
export function isConvertedByOperator(crd: CustomResourceDefinition, config: Config): boolean {
  const { webhookService, namespace } = operatorNames(config.operator);
  const service = crd.spec.conversion?.webhook?.clientConfig?.service;
  return service?.name === webhookService && service.namespace === namespace;
}

export function convertedCrds(deployed: readonly PlannedWebhook[], config: Config): Manifest[] {
  const crds = new Set(deployed.filter(({ type }) => type === 'conversion').map(({ crd }) => crd));
  return [...crds]
    .filter((crd) => isConvertedByOperator(crd, config))
    .map(({ apiVersion, kind, metadata: { name } }) => ({ apiVersion, kind, metadata: { name } }));
}
