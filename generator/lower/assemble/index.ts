// Makes one CRD of the sources that share a group and a kind.
import type { CrdConversion, CustomResourceDefinition } from '../../../lib/validator/crd.js';
import type { Config } from '../../config/config.js';
import type { Api } from '../../model/api.js';
import { error, type Diagnostic } from '../../model/diagnostic.js';
import { sortedBy } from '../../model/order.js';
import type { ResourceSource } from '../../model/resource.js';
import { locateInSources } from './locate.js';
import { headerPlace, identityOf } from './names.js';
import { assembleVersion, keepSelectableFieldsApart, versionNameOf } from './version.js';

export interface Assembled {
  api?: Api;
  diagnostics: Diagnostic[];
}

/** Gives the CRD's `conversion`, if it has one. `isTagged` is true where a source asks for a webhook. */
export type ConversionOf = (crd: CustomResourceDefinition, isTagged: boolean) => CrdConversion | undefined;

export function groupOf({ header }: ResourceSource): string {
  return header.apiVersion.split('/')[0]!;
}

export function assemble(unordered: readonly ResourceSource[], config: Config, conversionOf: ConversionOf): Assembled {
  const sources = sortedBy(unordered, versionNameOf);
  const faults = [...sources.flatMap(checkApiVersion), ...checkDistinct(sources)];
  if (faults.length > 0) return { diagnostics: faults };

  const diagnostics: Diagnostic[] = [];
  const storage = storageOf(sources, diagnostics);
  const { names, scope, labels, annotations, conversionWebhook: webhook } = identityOf(sources, diagnostics);
  const versions = sources.flatMap((source) => assembleVersion(source, source === storage, config, diagnostics) ?? []);
  if (versions.length < sources.length) return { diagnostics };

  keepSelectableFieldsApart(versions);

  const group = groupOf(storage);
  const crd: CustomResourceDefinition = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${names.plural}.${group}`, labels, annotations },
    spec: { group, names, scope, conversion: undefined, versions: versions.map(({ version }) => version) },
  };
  crd.spec.conversion = webhook
    ? { strategy: 'Webhook', webhook }
    : conversionOf(
        crd,
        sources.some(({ header }) => header.conversion === 'webhook'),
      );
  return {
    api: {
      crd: withoutUndefined(crd),
      ours: true,
      ...(webhook && { isConvertedElsewhere: true }),
      locate: (path) => locateInSources(versions, path),
    },
    diagnostics,
  };
}

/** Optional parts are written as `undefined` above, which JSON values do not have. Keeps the schemas' notes. */
function withoutUndefined<T>(value: T): T {
  if (Array.isArray(value)) return value.map(withoutUndefined) as T;
  if (typeof value !== 'object' || value === null) return value;
  const copy = { ...value } as Record<string, unknown>;
  for (const key of Object.keys(copy)) {
    if (copy[key] === undefined) delete copy[key];
    else if (key !== 'properties') copy[key] = withoutUndefined(copy[key]);
  }
  return copy as T;
}

function checkApiVersion(source: ResourceSource): Diagnostic[] {
  if (/^[^/]+\/[^/]+$/.test(source.header.apiVersion)) return [];
  const message = `"${source.header.apiVersion}" is not a group and a version`;
  return [error('invalid-api-version', headerPlace(source, 'apiVersion'), message, 'Write it like example.com/v1.')];
}

function checkDistinct(sorted: readonly ResourceSource[]): Diagnostic[] {
  return sorted.flatMap((source, index) => {
    if (index === 0 || versionNameOf(sorted[index - 1]!) !== versionNameOf(source)) return [];
    const message = `${source.header.kind} is declared more than once in ${source.header.apiVersion}`;
    const hint = 'Remove one, or give it another version or kind.';
    return [sorted[index - 1]!, source].map(({ at }) => error('duplicate-kind', at, message, hint));
  });
}

function storageOf(sources: readonly ResourceSource[], diagnostics: Diagnostic[]): ResourceSource {
  const marked = sources.filter(({ header }) => header.storage ?? sources.length === 1);
  if (marked.length !== 1) {
    const { kind } = sources[0]!.header;
    const message =
      marked.length === 0
        ? `no version of ${kind} (${sources.map(versionNameOf).join(', ')}) is the storage version`
        : `${kind} has several storage versions: ${marked.map(versionNameOf).join(', ')}`;
    const hint = 'Put @storage (or storage: true in x-crd) on exactly one.';
    diagnostics.push(error('storage-version', headerPlace(marked[1] ?? sources[0]!, 'storage'), message, hint));
  }
  return marked[0] ?? sources[0]!;
}
