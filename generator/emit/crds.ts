import { setOwn } from '../../lib/core/json.js';
import type { Schema } from '../../lib/validator/crd.js';
import type { Api } from '../model/api.js';
import { compareText } from '../model/order.js';
import type { OutputFile } from '../model/output.js';
import { generatedYaml } from './yaml.js';

/** What a field is comes first, then its limits, then its children, so that a reviewer reads top down. */
const KEYWORD_ORDER = [
  ...['title', 'description', 'type', 'format', 'nullable', 'default', 'example', 'externalDocs', 'enum'],
  ...['minimum', 'exclusiveMinimum', 'maximum', 'exclusiveMaximum', 'multipleOf', 'minLength', 'maxLength', 'pattern'],
  ...['minItems', 'maxItems', 'uniqueItems', 'minProperties', 'maxProperties'],
  ...['x-kubernetes-int-or-string', 'x-kubernetes-preserve-unknown-fields', 'x-kubernetes-embedded-resource'],
  ...['x-kubernetes-list-type', 'x-kubernetes-list-map-keys', 'x-kubernetes-map-type', 'x-kubernetes-validations'],
  ...['required', 'allOf', 'anyOf', 'oneOf', 'not', 'properties', 'additionalProperties', 'items'],
];
const KEYWORD_RANK = new Map(KEYWORD_ORDER.map((keyword, rank) => [keyword, rank]));
const rankOf = (keyword: string): number => KEYWORD_RANK.get(keyword) ?? KEYWORD_RANK.size;

/** Keywords whose false or empty value says something. The server drops that of any other. */
const MEANINGFUL_WHEN_EMPTY = new Set(['default', 'example', 'additionalProperties', 'items', 'not']);

function fileNameOf({ crd }: Api): string {
  return `${crd.spec.group}_${crd.spec.names.plural}.yaml`;
}

export function emitCrd(api: Api): OutputFile {
  return { path: `crds/${fileNameOf(api)}`, text: generatedYaml(crdManifest(api)) };
}

const manifests = new WeakMap<Api, object>();

/** The same object for `crds/`, the chart and the installer. */
export function crdManifest(api: Api): object {
  if (!manifests.has(api)) manifests.set(api, manifestOf(api));
  return manifests.get(api)!;
}

function manifestOf(api: Api): object {
  const { spec } = api.crd;
  const versions = spec.versions.map((version) => ({
    ...version,
    schema: { openAPIV3Schema: tidied(version.schema.openAPIV3Schema) },
  }));
  return { ...api.crd, spec: { ...spec, versions } };
}

export function emitCrdKustomization(apis: readonly Api[]): OutputFile {
  const resources = apis.map(fileNameOf).sort(compareText);
  const kustomization = { apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization', resources };
  return { path: 'crds/kustomization.yaml', text: generatedYaml(kustomization) };
}

/** The schema with its keywords in one order, and without those that the server would drop. */
function tidied(schema: Schema): Schema {
  const result: Record<string, unknown> = {};
  for (const keyword of Object.keys(schema).sort((a, b) => rankOf(a) - rankOf(b))) {
    const value = schema[keyword as keyof Schema];
    if (MEANINGFUL_WHEN_EMPTY.has(keyword) || !isEmpty(value)) setOwn(result, keyword, tidiedValue(keyword, value));
  }
  return result;
}

function tidiedValue(keyword: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  switch (keyword) {
    case 'allOf':
    case 'anyOf':
    case 'oneOf':
      return (value as Schema[]).map(tidied);
    case 'items':
    case 'not':
    case 'additionalProperties':
      return tidied(value);
    case 'properties': {
      const fields: Record<string, Schema> = {};
      for (const name of Object.keys(value)) setOwn(fields, name, tidied((value as Record<string, Schema>)[name]!));
      return fields;
    }
    default:
      return value;
  }
}

function isEmpty(value: unknown): boolean {
  return value === false || value === '' || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
}
