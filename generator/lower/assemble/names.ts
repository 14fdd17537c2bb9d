// What the versions of a kind say about the CRD as a whole, merged into one answer.
import type { CrdNames, Scope } from '../../../lib/validator/crd.js';
import { getOwn, setOwn } from '../../../lib/core/json.js';
import { error, type Diagnostic, type SourceLocation } from '../../model/diagnostic.js';
import { valueKey } from '../../model/order.js';
import type { ConversionWebhook, ResourceSource } from '../../model/resource.js';

export interface Identity {
  names: CrdNames;
  scope: Scope;
  conversionWebhook?: ConversionWebhook;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
}

export function pluralOf(singular: string): string {
  if (/(s|x|z|ch|sh)$/.test(singular)) return `${singular}es`;
  return /[^aeiou]y$/.test(singular) ? `${singular.slice(0, -1)}ies` : `${singular}s`;
}

export function headerPlace(source: ResourceSource, key: string, index?: number | string): SourceLocation {
  return source.headerAt[`${key}/${index}`] ?? source.headerAt[key] ?? source.at;
}

/** A setting given on one version holds for all; two versions that give different ones are an error. */
export function identityOf(sources: readonly ResourceSource[], diagnostics: Diagnostic[]): Identity {
  const { kind } = sources[0]!.header;

  const agreed = <T extends string>(
    key: string,
    what: string,
    valueIn: (source: ResourceSource) => T | undefined,
  ): T | undefined => {
    const [first, ...others] = sources.filter((source) => valueIn(source) !== undefined);
    for (const other of others.filter((source) => valueIn(source) !== valueIn(first!))) {
      const message = `the ${what} of ${kind} is ${valueIn(other)} here, but ${valueIn(first!)} in ${first!.header.apiVersion}`;
      diagnostics.push(
        error('versions-disagree', headerPlace(other, key), message, 'All versions share one CRD: make them agree.'),
      );
    }
    return first && valueIn(first);
  };
  const nameFor = (key: 'plural' | 'singular' | 'listKind'): string | undefined =>
    agreed(key, key, ({ header }) => header[key]);

  const union = (key: 'shortNames' | 'categories'): string[] | undefined => {
    const words = new Set(sources.flatMap(({ header }) => header[key] ?? []));
    return words.size > 0 ? [...words] : undefined;
  };
  const mergedMap = (key: 'labels' | 'annotations'): Record<string, string> | undefined => {
    const names = new Set(sources.flatMap(({ header }) => Object.keys(header[key] ?? {})));
    const map: Record<string, string> = {};
    for (const name of names)
      setOwn(
        map,
        name,
        agreed(key, `value of ${name}`, ({ header }) => getOwn(header[key], name))!,
      );
    return names.size > 0 ? map : undefined;
  };

  agreed(
    'conversionWebhook',
    'conversion webhook',
    ({ header }) => header.conversionWebhook && valueKey(header.conversionWebhook),
  );
  return {
    conversionWebhook: sources.find(({ header }) => header.conversionWebhook)?.header.conversionWebhook,
    names: {
      kind,
      listKind: nameFor('listKind') ?? `${kind}List`,
      plural: nameFor('plural') ?? pluralOf(kind.toLowerCase()),
      singular: nameFor('singular') ?? kind.toLowerCase(),
      shortNames: union('shortNames'),
      categories: union('categories'),
    },
    scope: agreed('scope', 'scope', ({ header }) => header.scope) ?? 'Namespaced',
    labels: mergedMap('labels'),
    annotations: mergedMap('annotations'),
  };
}
