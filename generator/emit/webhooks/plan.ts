// Which webhooks a project has, and which of them it deploys.
import type { AdmissionType, Operation } from '../../../lib/runtime/webhook/configuration.js';
import type { AdmissionSettings } from '../../../lib/runtime/webhook/define.js';
import type { CustomResourceDefinition } from '../../../lib/validator/crd.js';
import { getOwn } from '../../../lib/core/json.js';
import type { Config } from '../../config/config.js';
import { operatorNames, webhookKey, type WebhookConfig, type WebhookType } from '../../config/operator.js';
import { isConvertedByUs, singularOf, type Api } from '../../model/api.js';
import { conversionStubPath, type Link, type Links } from '../../model/conversion.js';
import { UNREAD_HANDLERS } from '../../model/handlers.js';
import { sortedBy } from '../../model/order.js';
import { builtInTargets } from './built-in.js';
import { linksOf } from './links.js';

export interface PlannedWebhook {
  type: WebhookType;
  crd: CustomResourceDefinition;
  version: string;
  /** Served by the operator, and in the deployed kustomization. */
  optedIn: boolean;
  settings: AdmissionSettings;
  /** Undefined for all of them. */
  operations?: readonly Operation[] | undefined;
  /** For a built-in kind, its module below `crdgen/k8s/`. */
  module?: string | undefined;
  link?: Link;
}

export const ADMISSION_TYPES: AdmissionType[] = ['validating', 'mutating'];

/** Without `links`, the conversions are those of a project that has none on disk. */
export function planWebhooks(
  apis: readonly Api[],
  config: Config,
  links?: Links,
  handlers = UNREAD_HANDLERS,
): PlannedWebhook[] {
  const custom = sortedBy(apis, ({ crd }) => crd.metadata.name).flatMap((api) => [
    ...planAdmission(api, config),
    ...planConversions(api, links),
  ]);
  const defined = new Set(custom.map(keyOf));
  const builtIn = Object.keys(config.operator.webhooks ?? {})
    .filter((key) => !defined.has(key))
    .sort()
    .flatMap((key) => builtInTargets().get(key) ?? [])
    .flatMap((target) => planAdmission({ ...target, ours: false }, config));
  return [...custom, ...builtIn].map((webhook) => ({
    ...webhook,
    operations: handlers.operations.get(stubPath(webhook)),
  }));
}

export function deployedWebhooks(apis: readonly Api[], config: Config, handlers = UNREAD_HANDLERS): PlannedWebhook[] {
  const { webhooks, clients } = config.outputs;
  return webhooks && clients ? planWebhooks(apis, config, undefined, handlers).filter(({ optedIn }) => optedIn) : [];
}

/** Of its entry under `operator.webhooks`. */
export function keyOf({ crd, version }: Pick<PlannedWebhook, 'crd' | 'version'>): string {
  return webhookKey(crd.spec.group, version, crd.spec.names.kind);
}

function planAdmission(
  { crd, ours, module }: Pick<Api, 'crd' | 'ours'> & { module?: string },
  config: Config,
): PlannedWebhook[] {
  const served = crd.spec.versions.filter((version) => version.served);
  const planned = served.flatMap(({ name: version, subresources }): PlannedWebhook[] => {
    const entry = getOwn(config.operator.webhooks ?? {}, keyOf({ crd, version })) ?? {};
    const { failurePolicy, timeoutSeconds, guardFinalizers, namespaces, namespaceSelector } = entry;
    const {
      objectSelector,
      matchConditions,
      excludeNamespaces = module ? vitalNamespaces(entry, config) : undefined,
    } = entry;
    const common = {
      ...{ failurePolicy, timeoutSeconds, guardFinalizers, namespaces, excludeNamespaces },
      ...{ namespaceSelector, objectSelector, matchConditions },
    };
    const settings = {
      validating: {
        ...common,
        replicasPath: looksAtObjects(entry) ? undefined : subresources?.scale?.specReplicasPath,
      },
      mutating: { ...common, reinvocationPolicy: entry.reinvocationPolicy },
    };
    const types = ADMISSION_TYPES.filter((type) => entry[type]);
    return types.map((type) => ({ type, crd, version, module, optedIn: true, settings: settings[type] }));
  });

  // One validator is enough for a kind, since the server converts each write to the version that it asks for.
  const preferred = served.find((version) => version.storage) ?? served[0];
  if (ours && preferred && !planned.some(({ type }) => type === 'validating')) {
    planned.unshift({ type: 'validating', crd, version: preferred.name, optedIn: false, settings: {} });
  }
  return planned;
}

/** A webhook that is down would keep its own Pods, and the cluster's, from starting. To name one is to ask for it. */
function vitalNamespaces({ namespaces = [] }: WebhookConfig, config: Config): string[] {
  const vital = new Set([operatorNames(config.operator).namespace, 'kube-system']);
  return [...vital].filter((name) => !namespaces.includes(name));
}

/** The server would hold these to the Scale, which has neither the object's labels nor its fields. */
export function looksAtObjects({ objectSelector = {}, matchConditions = [] }: AdmissionSettings): boolean {
  const { matchLabels = {}, matchExpressions = [] } = objectSelector;
  return Object.keys(matchLabels).length + matchExpressions.length + matchConditions.length > 0;
}

function planConversions(api: Api, links: Links | undefined): PlannedWebhook[] {
  if (!isConvertedByUs(api)) return [];
  const common = { type: 'conversion', crd: api.crd, optedIn: true, settings: {} } as const;
  return (links?.get(api) ?? linksOf(api, [])).map((link) => ({ ...common, version: link.folder, link }));
}

/** Beside the output folder, and without an extension. */
export function stubPath({ type, crd, version }: PlannedWebhook): string {
  if (type === 'conversion') return conversionStubPath(crd, version);
  return `webhooks/${crd.spec.group || 'core'}/${version}/${singularOf(crd)}${type === 'validating' ? '' : `.${type}`}`;
}
