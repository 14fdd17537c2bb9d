// Points a control plane at webhooks that are served on this machine.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { qualifiedName, type Resource } from '../runtime/resource.js';
import {
  admissionEntry,
  admissionPath,
  CONFIGURATION_KINDS,
  conversionPath,
  operationsFor,
  webhookConfiguration,
  webhookConversion,
  type AdmissionType,
  type ClientConfig,
  type Operation,
} from '../runtime/webhook/configuration.js';
import type { AdmissionWebhook, Conversion } from '../runtime/webhook/define.js';
import type { PlaneAccess } from './access.js';
import { createCertificate } from './certificate.js';
import { CRDS_PATH } from './crds.js';
import { eventually } from './eventually.js';
import { freePort } from './ports.js';

const CONFIGURATION_NAME = 'crdgen-testing';
const PROBE = 'probe.crdgen.test';
const CONFIG_MAPS = { group: '', version: 'v1', plural: 'configmaps', scope: 'Namespaced' } as const;

/** A webhook, or just what it is for. */
export type WebhookTarget = Pick<AdmissionWebhook, 'type' | 'for' | 'settings'> | Pick<Conversion, 'type' | 'for'>;

/** The variables that make a manager serve where the control plane calls. */
export type WebhookEnvironment = Record<
  'CRDGEN_WEBHOOK_CERT_DIR' | 'CRDGEN_BIND_ADDRESS' | 'CRDGEN_WEBHOOK_PORT',
  string
>;

export async function createWebhookEnvironment(plane: PlaneAccess): Promise<WebhookEnvironment> {
  const folder = fs.mkdtempSync(path.join(plane.folder, 'webhook-'));
  const { cert, key } = await createCertificate();
  fs.writeFileSync(path.join(folder, 'tls.crt'), cert);
  fs.writeFileSync(path.join(folder, 'tls.key'), key, { mode: 0o600 });
  return {
    CRDGEN_WEBHOOK_CERT_DIR: folder,
    CRDGEN_BIND_ADDRESS: '127.0.0.1',
    CRDGEN_WEBHOOK_PORT: String(await freePort()),
  };
}

export async function routeWebhooks(
  plane: PlaneAccess,
  webhooks: readonly WebhookTarget[],
  environment: WebhookEnvironment,
): Promise<void> {
  const caBundle = fs.readFileSync(path.join(environment.CRDGEN_WEBHOOK_CERT_DIR, 'tls.crt'), 'base64');
  const origin = `https://${environment.CRDGEN_BIND_ADDRESS}:${environment.CRDGEN_WEBHOOK_PORT}`;
  const at = (urlPath: string): ClientConfig => ({ url: origin + urlPath, caBundle });

  for (const webhook of webhooks) {
    if (webhook.type === 'conversion') await routeConversion(plane, webhook.for, at(conversionPath(webhook.for)));
  }
  for (const type of ['mutating', 'validating'] as const) {
    const entries = webhooks.flatMap((webhook) =>
      webhook.type === type
        ? [
            admissionEntry(
              type,
              webhook.for,
              at(admissionPath(type, webhook.for)),
              webhook.settings ?? {},
              operationsOf(webhook),
            ),
          ]
        : [],
    );
    await configure(plane, type, entries, at('/probe'));
  }
}

/** Undefined, for all of them, where only the target is given and the handlers are in another process. */
function operationsOf(webhook: Pick<AdmissionWebhook, 'type'>): Operation[] | undefined {
  const operations = operationsFor(webhook.type, (member) => Reflect.get(webhook, member) !== undefined);
  return operations.length > 0 ? operations : undefined;
}

async function routeConversion(plane: PlaneAccess, resource: Resource, clientConfig: ClientConfig): Promise<void> {
  const patch = [{ op: 'add', path: '/spec/conversion', value: webhookConversion(clientConfig) }];
  await patchOrThrow(plane, `${CRDS_PATH}/${qualifiedName(resource)}`, patch, 'application/json-patch+json');
}

/**
 * A configuration takes effect some time after it is stored. So it gets one more entry, which nothing can answer
 * and only our probe matches: once the probe is refused in that entry's name, the others are in force as well.
 */
async function configure(
  plane: PlaneAccess,
  type: AdmissionType,
  entries: object[],
  nowhere: ClientConfig,
): Promise<void> {
  const labels = { [PROBE]: randomUUID() };
  const probeEntry = {
    ...admissionEntry(type, CONFIG_MAPS, { ...nowhere, caBundle: undefined }, {}),
    name: PROBE,
    objectSelector: { matchLabels: labels },
  };
  const collection = `/apis/admissionregistration.k8s.io/v1/${CONFIGURATION_KINDS[type].toLowerCase()}s`;
  const configuration = webhookConfiguration(type, { name: CONFIGURATION_NAME }, [...entries, probeEntry]);
  const url = `${collection}/${CONFIGURATION_NAME}?fieldManager=${CONFIGURATION_NAME}&force=true`;
  await patchOrThrow(plane, url, configuration, 'application/apply-patch+yaml');

  await eventually(async () => {
    const probe = { metadata: { name: CONFIGURATION_NAME, labels } };
    const { body } = await plane.request<{ message?: string }>(
      'POST',
      '/api/v1/namespaces/default/configmaps?dryRun=All',
      probe,
    );
    if (!body.message?.includes(PROBE)) throw new Error(`The ${CONFIGURATION_KINDS[type]} did not take effect.`);
  });
}

async function patchOrThrow(plane: PlaneAccess, url: string, patch: object, contentType: string): Promise<void> {
  const { status, body } = await plane.request<{ message?: string }>('PATCH', url, patch, { contentType });
  if (status >= 300) throw new Error(`The control plane cannot be pointed at the webhooks: ${body.message}`);
}
