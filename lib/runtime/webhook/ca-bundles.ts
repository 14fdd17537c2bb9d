// The places where an API server is told which CAs to trust for a Service.
import { ResourceClient } from '../client/resource-client.js';
import type { Session } from '../client/resource-reader.js';
import type { CallOptions, JsonPatchOperation } from '../client/types.js';
import type { KubeObject } from '../meta.js';
import { CONFIGURATION_KINDS, type ClientConfig } from './configuration.js';
import type { SelfManagedCertificates } from './self-managed-options.js';

export const FIELD_MANAGER = 'crdgen-certificates';

/** A webhook configuration or a CRD. */
export interface Holder {
  client: ResourceClient;
  name: string;
}

/** What one holder trusts for the Service, as PEM by the JSON Pointer of each `caBundle`. */
export interface Bundles extends Holder {
  resourceVersion: string | undefined;
  byPointer: Map<string, string>;
  /** Where a CRD's `managedFields` say that the bundle is ours, or -1. */
  claimAt: number;
}

type HolderObject = KubeObject & {
  webhooks?: { clientConfig?: ClientConfig }[];
  spec?: { conversion?: { webhook?: { clientConfig?: ClientConfig } } };
};

export const fromBase64 = (text = ''): string => Buffer.from(text, 'base64').toString();
export const toBase64 = (text: string): string => Buffer.from(text).toString('base64');

export function holdersOf(session: Session, options: SelfManagedCertificates): Holder[] {
  const holders = (group: string, kind: string, names: readonly string[] = []): Holder[] => {
    const plural = `${kind.toLowerCase()}s`;
    const client = new ResourceClient(session, {
      group,
      version: 'v1',
      kind,
      plural,
      scope: 'Cluster',
      subresources: [],
    });
    return names.map((name) => ({ client, name }));
  };
  return [
    ...holders('admissionregistration.k8s.io', CONFIGURATION_KINDS.validating, options.validating),
    ...holders('admissionregistration.k8s.io', CONFIGURATION_KINDS.mutating, options.mutating),
    ...holders('apiextensions.k8s.io', 'CustomResourceDefinition', options.crds),
  ];
}

/** Webhooks that call another Service are left out: two installations share their CRDs, and only one converts. */
export async function readBundles(
  holder: Holder,
  service: { name: string; namespace: string },
  options: CallOptions,
): Promise<Bundles> {
  const object: HolderObject | undefined = await holder.client.find(holder.name, options);
  const places = new Map((object?.webhooks ?? []).map(({ clientConfig }, at) => [`/webhooks/${at}`, clientConfig]));
  places.set('/spec/conversion/webhook', object?.spec?.conversion?.webhook?.clientConfig);
  const byPointer = new Map<string, string>();
  for (const [place, config] of places) {
    if (config?.service?.name === service.name && config.service.namespace === service.namespace) {
      byPointer.set(`${place}/clientConfig/caBundle`, fromBase64(config.caBundle));
    }
  }
  const claims = (object?.spec?.conversion && object.metadata.managedFields) || [];
  const claimAt = claims.findIndex((claim) => (claim as { manager?: string }).manager === FIELD_MANAGER);
  return { ...holder, resourceVersion: object?.metadata.resourceVersion, byPointer, claimAt };
}

/**
 * Fails with a conflict if the holder has changed since it was read. Once a CRD's bundle is right, this gives up the
 * claim on it: a bundle with an owner would stay behind when an apply drops the webhook, and the apply be refused.
 */
export async function writeBundles(bundles: Bundles, pem: string, options: CallOptions): Promise<void> {
  const edits: JsonPatchOperation[] = [...bundles.byPointer]
    .filter(([, current]) => current !== pem)
    .map(([path]) => ({ op: 'add' as const, path, value: toBase64(pem) }));
  if (edits.length === 0 && bundles.claimAt >= 0)
    edits.push({ op: 'remove', path: `/metadata/managedFields/${bundles.claimAt}` });
  if (edits.length === 0) return;
  const unchanged = { op: 'replace' as const, path: '/metadata/resourceVersion', value: bundles.resourceVersion };
  await bundles.client.jsonPatch(bundles.name, [unchanged, ...edits], options);
}
