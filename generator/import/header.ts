// What a source must say about the resource: all that differs from what `build` would assume.
import type { CrdVersion, CustomResourceDefinition, PrinterColumn } from '../../lib/validator/crd.js';
import { equalJson } from '../../lib/core/json.js';
import { columnTypeOf } from '../lower/assemble/columns.js';
import { pluralOf } from '../lower/assemble/names.js';
import { followPath } from '../model/column-path.js';
import type { ConversionWebhook, HeaderColumn, ResourceHeader } from '../model/resource.js';

const AGE = { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' };

/** Says how a CRD was generated or installed, which will no longer be so. */
const TOOL_KEYS =
  /^(kubectl\.kubernetes\.io\/|controller-gen\.kubebuilder\.io\/|meta\.helm\.sh\/|app\.kubernetes\.io\/managed-by$)/;

/** A column without the settings that say nothing. */
export function plainColumn({ name, type, jsonPath, format, description, priority }: PrinterColumn): PrinterColumn {
  return {
    name,
    jsonPath,
    type,
    ...(format && { format }),
    ...(description && { description }),
    ...(priority && { priority }),
  };
}

function columnsOf(version: CrdVersion): Pick<ResourceHeader, 'printColumns' | 'ageColumn'> {
  const columns = (version.additionalPrinterColumns ?? []).map(plainColumn);
  const isAge = ({ name, jsonPath }: PrinterColumn): boolean =>
    name.toLowerCase() === 'age' || jsonPath === AGE.jsonPath;
  const endsWithImpliedAge = columns.length > 1 && equalJson(columns.at(-1), AGE) && !columns.slice(0, -1).some(isAge);
  const printColumns = (endsWithImpliedAge ? columns.slice(0, -1) : columns).map(
    ({ type, ...column }): HeaderColumn => {
      const implied = columnTypeOf(followPath(version.schema.openAPIV3Schema, column.jsonPath).schema);
      return type === implied ? column : { ...column, type };
    },
  );
  return { printColumns, ageColumn: columns.length > 0 && !columns.some(isAge) ? false : undefined };
}

function ownPairs(pairs: Record<string, string> = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(pairs).filter(([key]) => !TOOL_KEYS.test(key)));
}

/** A bundle that cert-manager or OpenShift injects is renewed, and a copy in a source would go stale. */
export function conversionWebhookOf({
  metadata,
  spec,
}: Pick<CustomResourceDefinition, 'metadata' | 'spec'>): ConversionWebhook | undefined {
  const webhook = spec.conversion?.strategy === 'Webhook' ? spec.conversion.webhook : undefined;
  if (!webhook) return undefined;
  const { url, service, caBundle } = webhook.clientConfig!;
  const isInjected = Object.keys(metadata.annotations ?? {}).some((key) => /\/inject-(ca|apiserver-ca)/.test(key));
  const { namespace, name, path, port } = service ?? {};
  return {
    clientConfig: {
      ...(url && { url }),
      ...(service && { service: { namespace: namespace!, name: name!, ...(path && { path }), ...(port && { port }) } }),
      ...(caBundle && !isInjected && { caBundle }),
    },
    conversionReviewVersions: webhook.conversionReviewVersions,
  };
}

/** What holds for the whole CRD is said once, on the storage version. */
function identityOf({ metadata, spec }: CustomResourceDefinition): Partial<ResourceHeader> {
  const { kind, plural, singular, listKind, shortNames, categories } = spec.names;
  const unless = <T>(value: T, implied: T): T | undefined => (value === implied ? undefined : value);
  return {
    plural: unless(plural, pluralOf(kind.toLowerCase())),
    singular: unless(singular, kind.toLowerCase()),
    listKind: unless(listKind, `${kind}List`),
    shortNames,
    categories,
    scope: unless(spec.scope, 'Namespaced'),
    storage: spec.versions.length > 1 || undefined,
    conversionWebhook: conversionWebhookOf({ metadata, spec }),
    labels: ownPairs(metadata.labels),
    annotations: ownPairs(metadata.annotations),
  };
}

export function headerOf(crd: CustomResourceDefinition, version: CrdVersion): ResourceHeader {
  const hasSubresource = version.subresources?.status !== undefined;
  const hasField = version.schema.openAPIV3Schema.properties?.status !== undefined;
  const header: ResourceHeader = {
    apiVersion: `${crd.spec.group}/${version.name}`,
    kind: crd.spec.names.kind,
    ...(version.storage && identityOf(crd)),
    served: version.served ? undefined : false,
    deprecated: version.deprecated ? version.deprecationWarning || true : undefined,
    statusSubresource: hasSubresource === hasField ? undefined : hasSubresource,
    scale: version.subresources?.scale,
    ...columnsOf(version),
    selectableFields: version.selectableFields?.map(({ jsonPath }) => jsonPath),
  };
  const says = (value: unknown): boolean =>
    value !== undefined && (typeof value !== 'object' || Object.keys(value!).length > 0);
  return Object.fromEntries(Object.entries(header).filter(([, value]) => says(value))) as unknown as ResourceHeader;
}
