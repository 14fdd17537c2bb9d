// The `x-crd` header, which says what the resource tags say in TypeScript.
import {
  getOwn,
  isJsonObject,
  setOwn,
  type JsonObject,
  type JsonPath,
  type JsonValue,
} from '../../../lib/core/json.js';
import { error, type Diagnostic, type SourceLocation } from '../../model/diagnostic.js';
import type { ResourceHeader, ResourceSource } from '../../model/resource.js';
import { ArgumentError } from '../typescript/tags/arguments.js';
import { resourceColumnOf } from '../typescript/tags/columns.js';
import { schemaCheck } from './meta-schema.js';
import { locate, type Place } from './place.js';
import { asWords, closed, COLUMN_OPTIONS, flag, text, words } from './vocabulary.js';

export const HEADER = 'x-crd';

const textByKey = { type: 'object', additionalProperties: text };

const HEADER_SCHEMA = closed(
  {
    apiVersion: text,
    kind: text,
    listKind: text,
    plural: text,
    singular: text,
    shortNames: words,
    categories: words,
    scope: { enum: ['Namespaced', 'Cluster'] },
    storage: flag,
    served: flag,
    deprecated: { type: ['boolean', 'string'] },
    labels: textByKey,
    annotations: textByKey,
    printColumns: { type: 'array', items: closed({ ...COLUMN_OPTIONS, jsonPath: text }, ['name', 'jsonPath']) },
    ageColumn: flag,
    statusSubresource: flag,
    scale: closed({ specReplicasPath: text, statusReplicasPath: text, labelSelectorPath: text }, [
      'specReplicasPath',
      'statusReplicasPath',
    ]),
    selectableFields: words,
    conversion: { enum: ['webhook'] },
    conversionWebhook: closed(
      {
        clientConfig: closed(
          {
            url: text,
            caBundle: text,
            service: closed({ namespace: text, name: text, path: text, port: { type: 'integer' } }, [
              'namespace',
              'name',
            ]),
          },
          [],
        ),
        conversionReviewVersions: words,
      },
      ['clientConfig', 'conversionReviewVersions'],
    ),
  },
  ['apiVersion', 'kind'],
);

/** The tags' own names, and the CRD's. */
const ALIASES: Record<string, keyof ResourceHeader> = {
  shortName: 'shortNames',
  category: 'categories',
  label: 'labels',
  annotation: 'annotations',
  printColumn: 'printColumns',
  columns: 'printColumns',
  additionalPrinterColumns: 'printColumns',
  selectable: 'selectableFields',
  deprecationWarning: 'deprecated',
};

const SCALE_PATHS = ['specReplicasPath', 'statusReplicasPath', 'labelSelectorPath'];

/** From each short form to the long one. What fits none is left for the check to refuse. */
const LONG_FORMS: Partial<Record<string, (value: JsonValue) => JsonValue>> = {
  shortNames: asWords,
  categories: asWords,
  labels: asPairs,
  annotations: asPairs,
  scope: (value) => ['Namespaced', 'Cluster'].find((scope) => scope.toLowerCase() === value) ?? value,
  conversion: (value) => (value === 'Webhook' ? 'webhook' : value),
  printColumns: (value) => [value].flat().map(asColumn),
  selectableFields: (value) => [asWords(value)].flat().map((field) => (isJsonObject(field) && field.jsonPath) || field),
  scale(value) {
    const paths = asWords(value);
    return Array.isArray(paths)
      ? Object.fromEntries(paths.map((path, i) => [SCALE_PATHS[i] ?? String(i), path]))
      : paths;
  },
};

function asPairs(value: JsonValue): JsonValue {
  const pairs = [value].flat().map((pair) => (typeof pair === 'string' ? /^([^=]+)=(.*)$/s.exec(pair) : null));
  return pairs.every((pair) => pair !== null) ? Object.fromEntries(pairs.map(([, key, inner]) => [key, inner])) : value;
}

function asColumn(value: JsonValue): JsonValue {
  if (typeof value === 'string') return columnFromText(value);
  if (!isJsonObject(value) || value.path === undefined) return value;
  const { path, ...column } = value;
  return { jsonPath: path, ...column };
}

/** As `@printColumn` takes it. */
function columnFromText(written: string): JsonValue {
  try {
    return { ...resourceColumnOf(written) };
  } catch (thrown) {
    if (thrown instanceof ArgumentError) return written;
    throw thrown;
  }
}

const check = schemaCheck({ properties: { [HEADER]: HEADER_SCHEMA } });

export function readHeader(root: Place): { found?: Omit<ResourceSource, 'schema'>; diagnostics: Diagnostic[] } {
  const written = (root.value as JsonObject)[HEADER]!;
  const at = locate(root, HEADER);
  if (!isJsonObject(written)) {
    const hint = 'Write x-crd: {apiVersion: example.com/v1, kind: Database}.';
    return { diagnostics: [error('invalid-header', at, `${HEADER} must be an object`, hint)] };
  }

  const header: JsonObject = {};
  const writtenAs = new Map<unknown, string>();
  const diagnostics: Diagnostic[] = [];
  for (const [key, value] of Object.entries(written)) {
    const name = getOwn(ALIASES, key) ?? key;
    const isWarningOfDeprecated = name === 'deprecated' && (value === true || header.deprecated === true);
    if (writtenAs.has(name) && !isWarningOfDeprecated) {
      const message = `${HEADER} has both ${writtenAs.get(name)} and ${key}`;
      diagnostics.push(error('invalid-header', locate(root, HEADER, key), message, `Put it all under ${name}.`));
    } else if (!writtenAs.has(name) || value !== true) setOwn(header, name, getOwn(LONG_FORMS, name)?.(value) ?? value);
    writtenAs.set(name, key);
  }
  const placeOf = ([name, ...rest]: JsonPath): SourceLocation =>
    name === undefined ? at : locate(root, HEADER, writtenAs.get(name) ?? name, ...rest);

  for (const { path, message, hint } of check({ [HEADER]: header })) {
    diagnostics.push(error('invalid-header', placeOf(path.slice(1)), message, hint));
  }
  if (typeof header.apiVersion === 'string' && !/^[^/\s]+\/[^/\s]+$/.test(header.apiVersion)) {
    const message = `${HEADER}.apiVersion takes a group and a version, not ${header.apiVersion}`;
    diagnostics.push(error('invalid-header', placeOf(['apiVersion']), message, 'Write it like example.com/v1.'));
  }
  if (diagnostics.length > 0) return { diagnostics };

  const headerAt: Record<string, SourceLocation> = {};
  for (const [name, value] of Object.entries(header)) {
    headerAt[name] = placeOf([name]);
    const parts = Array.isArray(value) ? [...value.keys()] : isJsonObject(value) ? Object.keys(value) : [];
    for (const part of parts) headerAt[`${name}/${part}`] = placeOf([name, part]);
  }
  return { found: { header: header as unknown as ResourceHeader, at, headerAt }, diagnostics };
}
