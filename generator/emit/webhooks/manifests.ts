// Webhook configurations, and the Service that they point at.
import {
  admissionEntry,
  admissionPath,
  CONFIGURATION_KINDS,
  conversionPath,
  DEFAULT_WEBHOOK_PORT,
  NAMESPACE_LABEL,
  webhookConfiguration,
  webhookConversion,
  type AdmissionType,
  type ClientConfig,
} from '../../../lib/runtime/webhook/configuration.js';
import type { CrdConversion, CustomResourceDefinition } from '../../../lib/validator/crd.js';
import type { Config } from '../../config/config.js';
import { operatorNames } from '../../config/operator.js';
import { groupBy } from '../../model/order.js';
import type { OutputFile } from '../../model/output.js';
import { kustomization, operatorLabels, operatorMetadata, type Manifest } from '../operator-objects.js';
import { generatedYaml } from '../yaml.js';
import { ADMISSION_TYPES, type PlannedWebhook } from './plan.js';

export { NAMESPACE_LABEL };

export interface Requirement {
  key: string;
  operator: string;
  values?: string[];
}

export interface NamespaceSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: Requirement[];
}

export interface Configuration {
  file: string;
  kind: string;
  name: string;
  optedIn: boolean;
  manifest: object;
}

function throughService(path: string, config: Config): ClientConfig {
  const { webhookService, namespace } = operatorNames(config.operator);
  return { service: { name: webhookService, namespace, path, port: DEFAULT_WEBHOOK_PORT } };
}

/** The `spec.conversion` of a CRD that converts by webhook. */
export function conversionFor(crd: CustomResourceDefinition, config: Config): CrdConversion {
  return webhookConversion(throughService(conversionPath({ ...crd.spec, ...crd.spec.names }), config));
}

/** One for each kind and type of webhook. */
export function configurationsOf(plan: readonly PlannedWebhook[], config: Config): Configuration[] {
  return [...groupBy(plan, ({ crd }) => crd.metadata.name).values()].flatMap((ofKind) =>
    ADMISSION_TYPES.flatMap((type) => {
      const webhooks = ofKind.filter((webhook) => webhook.type === type);
      return webhooks[0] ? configurationOf(webhooks[0].crd, type, webhooks, config) : [];
    }),
  );
}

function configurationOf(
  { spec: { group, names, scope } }: CustomResourceDefinition,
  type: AdmissionType,
  webhooks: PlannedWebhook[],
  config: Config,
): Configuration {
  const entries = webhooks.map(({ version, settings, operations }) => {
    const target = { group, version, plural: names.plural, scope };
    const entry = admissionEntry(
      type,
      target,
      throughService(admissionPath(type, target), config),
      settings,
      operations,
    );
    return inWatchedNamespaces(entry, config);
  });
  const name = `${operatorNames(config.operator).name}-${names.plural}.${group || 'core'}`;
  return {
    file: `${group || 'core'}_${names.plural}.${type}.yaml`,
    kind: CONFIGURATION_KINDS[type],
    name,
    optedIn: webhooks.some(({ optedIn }) => optedIn),
    manifest: webhookConfiguration(type, { name, labels: operatorLabels(config) }, entries),
  };
}

/** A selector has no say over a cluster-scoped kind, except Namespace. */
function inWatchedNamespaces(entry: { namespaceSelector?: NamespaceSelector }, config: Config): object {
  const values = config.operator.watchNamespaces;
  if (!values) return entry;
  const { matchExpressions = [], ...rest } = entry.namespaceSelector ?? {};
  const watched = { key: NAMESPACE_LABEL, operator: 'In', values };
  return { ...entry, namespaceSelector: { ...rest, matchExpressions: [...matchExpressions, watched] } };
}

export function manifestFiles(plan: readonly PlannedWebhook[], config: Config): OutputFile[] {
  const configurations = configurationsOf(plan, config);
  const files = configurations.map(({ file, manifest }) => ({
    path: `webhooks/${file}`,
    text: generatedYaml(manifest),
  }));
  if (!plan.some(({ optedIn }) => optedIn)) return files;

  const deployed = configurations.filter(({ optedIn }) => optedIn).map(({ file }) => file);
  return [
    ...files,
    { path: 'webhooks/service.yaml', text: generatedYaml(webhookService(config)) },
    { path: 'webhooks/kustomization.yaml', text: generatedYaml(kustomization(['service.yaml', ...deployed])) },
  ];
}

export function webhookService(config: Config): Manifest {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: operatorMetadata(operatorNames(config.operator).webhookService, config),
    spec: {
      selector: operatorLabels(config),
      ports: [{ name: 'webhook', port: DEFAULT_WEBHOOK_PORT, targetPort: 'webhook' }],
    },
  };
}
