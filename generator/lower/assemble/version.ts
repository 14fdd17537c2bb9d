import type { CrdVersion } from '../../../lib/validator/crd.js';
import { equalJson } from '../../../lib/core/json.js';
import type { Config } from '../../config/config.js';
import { hasErrors, type Diagnostic, type SourceLocation } from '../../model/diagnostic.js';
import type { ResourceSource } from '../../model/resource.js';
import { sitesOf } from '../../model/walk.js';
import { lowerSchema } from '../index.js';
import { columnsOf, selectableFieldsOf, type Placed } from './columns.js';
import { completeRoot } from './root.js';

export interface AssembledVersion {
  version: CrdVersion;
  source: ResourceSource;
  /** The place of each entry of the version's lists. */
  listPlaces: Record<string, SourceLocation[]>;
}

export function versionNameOf({ header }: ResourceSource): string {
  return header.apiVersion.slice(header.apiVersion.indexOf('/') + 1);
}

/** Undefined where lowering fails. */
export function assembleVersion(
  source: ResourceSource,
  isStorage: boolean,
  { maxDescriptionLength, kubernetesVersion }: Config,
  diagnostics: Diagnostic[],
): AssembledVersion | undefined {
  const { served = true, deprecated, scale, statusSubresource } = source.header;
  const lowered = lowerSchema(source.schema, { maxDescriptionLength, statusSubresource, kubernetesVersion });
  diagnostics.push(...lowered.diagnostics);
  if (hasErrors(lowered.diagnostics)) return undefined;

  const root = completeRoot(lowered.schema, source.header, diagnostics);
  const sites = sitesOf(root);
  const [columns, selectable] = [columnsOf(source, sites), selectableFieldsOf(source, sites)];
  const status = (statusSubresource ?? root.properties?.status !== undefined) ? {} : undefined;

  const version: CrdVersion = {
    name: versionNameOf(source),
    served,
    storage: isStorage,
    deprecated: deprecated === undefined || deprecated === false ? undefined : true,
    deprecationWarning: typeof deprecated === 'string' && deprecated !== '' ? deprecated : undefined,
    subresources: (status ?? scale) && { status, scale },
    additionalPrinterColumns: valuesIn(columns),
    selectableFields: valuesIn(selectable),
    schema: { openAPIV3Schema: root },
  };
  const listPlaces = {
    additionalPrinterColumns: columns.map(({ at }) => at),
    selectableFields: selectable.map(({ at }) => at),
  };
  return { version, source, listPlaces };
}

/**
 * The server refuses versions that list the very same selectable fields but differ in their schemas. The order of the
 * fields means nothing else, so the last version gets them reversed.
 */
export function keepSelectableFieldsApart(versions: readonly AssembledVersion[]): void {
  const last = versions.at(-1)!;
  const allShare = (part: 'schema' | 'selectableFields'): boolean =>
    versions.every(({ version }) => equalJson(version[part], last.version[part]));
  if (!last.version.selectableFields || !allShare('selectableFields') || allShare('schema')) return;
  last.version.selectableFields.reverse();
  last.listPlaces.selectableFields!.reverse();
}

function valuesIn<T>(list: Placed<T>[]): T[] | undefined {
  return list.length > 0 ? list.map(({ value }) => value) : undefined;
}
