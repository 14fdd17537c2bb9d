// Which webhooks a project has, and which of them it deploys.
import type { AdmissionType } from '../../../lib/runtime/webhook/configuration.js';
import type { AdmissionSettings } from '../../../lib/runtime/webhook/define.js';
import type { CustomResourceDefinition } from '../../../lib/validator/crd.js';
import { getOwn } from '../../../lib/core/json.js';
import { didYouMean } from '../../../lib/core/suggest.js';
import type { Config } from '../../config/config.js';
import { locateSetting } from '../../config/locate.js';
import { webhookKey, type WebhookType } from '../../config/operator.js';
import { isConvertedByUs, singularOf, type Api } from '../../model/api.js';
import { conversionStubPath, type Link, type Links } from '../../model/conversion.js';
import { error, type Diagnostic, type SourceLocation } from '../../model/diagnostic.js';
import { sortedBy } from '../../model/order.js';
import { linksOf } from './links.js';

export interface PlannedWebhook {
  type: WebhookType;
  crd: CustomResourceDefinition;
  version: string;
  /** Served by the operator, and in the deployed kustomization. */
  optedIn: boolean;
  settings: AdmissionSettings;
  link?: Link;
}

export const ADMISSION_TYPES: AdmissionType[] = ['validating', 'mutating'];

/** Without `links`, the conversions are those of a project that has none on disk. */
export function planWebhooks(apis: readonly Api[], config: Config, links?: Links): PlannedWebhook[] {
  return sortedBy(apis, ({ crd }) => crd.metadata.name).flatMap((api) => [
    ...planAdmission(api, config),
    ...planConversions(api, links),
  ]);
}

export function deployedWebhooks(apis: readonly Api[], config: Config): PlannedWebhook[] {
  const { webhooks, clients } = config.outputs;
  return webhooks && clients ? planWebhooks(apis, config).filter(({ optedIn }) => optedIn) : [];
}

function planAdmission({ crd, ours }: Api, config: Config): PlannedWebhook[] {
  const served = crd.spec.versions.filter((version) => version.served);
  const planned = served.flatMap(({ name: version }): PlannedWebhook[] => {
    const entry = getOwn(config.operator.webhooks ?? {}, webhookKey(crd.spec.group, version, crd.spec.names.kind));
    const { failurePolicy, timeoutSeconds, guardFinalizers, namespaces } = entry ?? {};
    const settings = { failurePolicy, timeoutSeconds, guardFinalizers, namespaces };
    const types = ADMISSION_TYPES.filter((type) => entry?.[type]);
    return types.map((type) => ({ type, crd, version, optedIn: true, settings }));
  });

  // One validator is enough for a kind, since the server converts each write to the version that it asks for.
  const preferred = served.find((version) => version.storage) ?? served[0];
  if (ours && preferred && !planned.some(({ type }) => type === 'validating')) {
    planned.unshift({ type: 'validating', crd, version: preferred.name, optedIn: false, settings: {} });
  }
  return planned;
}

function planConversions(api: Api, links: Links | undefined): PlannedWebhook[] {
  if (!isConvertedByUs(api)) return [];
  const common = { type: 'conversion', crd: api.crd, optedIn: true, settings: {} } as const;
  return (links?.get(api) ?? linksOf(api, [])).map((link) => ({ ...common, version: link.folder, link }));
}

/** Beside the output folder, and without an extension. */
export function stubPath({ type, crd, version }: PlannedWebhook): string {
  if (type === 'conversion') return conversionStubPath(crd, version);
  return `webhooks/${crd.spec.group}/${version}/${singularOf(crd)}${type === 'validating' ? '' : `.${type}`}`;
}

/** A misspelled entry would otherwise leave its kind unguarded in silence. */
export function checkWebhookConfig(apis: readonly Api[], config: Config): Diagnostic[] {
  const known = new Map(
    apis.flatMap((api) => {
      const { group, names, versions } = api.crd.spec;
      return versions.map(({ name, served }) => [webhookKey(group, name, names.kind), { api, served }] as const);
    }),
  );

  return Object.entries(config.operator.webhooks ?? {}).flatMap(([key, entry]) => {
    const at = (): SourceLocation => locateSetting(config, ['operator', 'webhooks', key]);
    const found = known.get(key);
    if (!found) {
      const hint = didYouMean(key, [...known.keys()]) ?? 'Write group/version/Kind, such as example.com/v1/Database.';
      return error('unknown-webhook-kind', at(), `no source defines ${key}`, hint);
    }
    if (!found.served && (entry.validating || entry.mutating)) {
      const message = `${key} is not served, so its webhook would never be called`;
      return error('unusable-webhook', at(), message, 'Move the entry and its stubs to a served version.');
    }
    if (entry.conversion && found.api.isConvertedElsewhere) {
      const message = `${key} names another program's conversion webhook, so this one would never be called`;
      return error('unusable-webhook', at(), message, 'Remove @conversionWebhook from the source to take over.');
    }
    if (entry.conversion && !found.api.ours) {
      const message = `${key} comes from a CRD manifest, which this project does not deploy`;
      return error('unusable-webhook', at(), message, 'Remove conversion, or take the API over with crdgen import.');
    }
    return [];
  });
}
