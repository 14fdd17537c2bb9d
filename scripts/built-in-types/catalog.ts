// From the server's OpenAPI schemas to ones that work inside a CRD.
import type { Descriptor } from '../../generator/emit/clients/descriptor.js';
import type { StoredSchema } from '../../generator/model/built-in.js';
import { sortedBy } from '../../generator/model/order.js';
import { isJsonObject, type JsonValue } from '../../lib/core/json.js';
import type { OpenApiSchema, ServerApi } from './server.js';

export interface BuiltInType {
  module: string;
  name: string;
  schema: StoredSchema;
  /** Set for a kind that the server serves. */
  descriptor: Descriptor | undefined;
  /** Whether the server's answers always have a `spec`. */
  alwaysHasSpec: boolean;
  /** The fields that hold an object even where a request has none. */
  alwaysPresent: string[];
}

const VERSIONED_NAME = /\.(?<group>[a-z]+)\.(?<version>v\d+)\.(?<name>\w+)$/;
const KEPT_KEYWORDS = ['type', 'format', 'enum', 'required', 'x-kubernetes-map-type'] as const;
/** Only the body of a PATCH request, which has no structure. */
const OMITTED = ['io.k8s.apimachinery.pkg.apis.meta.v1.Patch'];

export function catalogOf({ schemas, descriptors }: ServerApi): BuiltInType[] {
  const types = [...schemas].flatMap(([openApiName, schema]) => {
    const place = placeOf(openApiName);
    if (!place || !schema.properties || isListKind(schema) || OMITTED.includes(openApiName)) return [];
    const kinds = schema['x-kubernetes-group-version-kind'] ?? [];
    const descriptor = descriptors.find(({ group, version, kind }) =>
      kinds.some((other) => other.group === group && other.version === version && other.kind === kind),
    );
    const alwaysHasSpec = schema.properties.spec?.default !== undefined;
    const alwaysPresent = Object.keys(schema.properties).filter((name) =>
      isJsonObject(schema.properties![name]!.default),
    );
    return [{ ...place, schema: convert(schema, schemas), descriptor, alwaysHasSpec, alwaysPresent }];
  });
  return sortedBy(types, ({ module, name }) => `${module} ${name}`);
}

function placeOf(openApiName: string): { module: string; name: string } | undefined {
  const { group, version, name } = VERSIONED_NAME.exec(openApiName)?.groups ?? {};
  return name === undefined ? undefined : { module: `${group}/${version}`, name };
}

/** The runtime's `ObjectList` stands for all of these. */
function isListKind(schema: OpenApiSchema): boolean {
  return Boolean(schema['x-kubernetes-group-version-kind']?.[0]?.kind.endsWith('List') && schema.properties?.items);
}

function referenceOf(schema: OpenApiSchema | undefined): string | undefined {
  return (schema?.$ref ?? schema?.allOf?.[0]?.$ref)?.split('/').at(-1);
}

/** The server publishes Go's zero values as defaults, though it applies none of them. */
function isZero(value: JsonValue): boolean {
  return !value || (typeof value === 'object' && Object.keys(value).length === 0);
}

function convert(schema: OpenApiSchema, all: ServerApi['schemas']): StoredSchema {
  const reference = referenceOf(schema);
  const result: StoredSchema = reference ? convertReference(reference, all) : {};
  for (const keyword of KEPT_KEYWORDS) if (schema[keyword]) Object.assign(result, { [keyword]: schema[keyword] });
  if (schema.default !== undefined && !isZero(schema.default)) result.default = schema.default;

  if (schema.items) Object.assign(result, { items: convert(schema.items, all) }, listTopology(schema, all));
  if (schema.additionalProperties) result.additionalProperties = convert(schema.additionalProperties, all);
  if (schema.properties) {
    const entries = Object.entries(schema.properties).map(([name, child]) => [name, convert(child, all)]);
    result.properties = Object.fromEntries(entries) as Record<string, StoredSchema>;
  }
  return result;
}

function convertReference(openApiName: string, all: ServerApi['schemas']): StoredSchema {
  if (openApiName.endsWith('.resource.Quantity')) return { wellKnown: 'Quantity' };
  if (openApiName.endsWith('.intstr.IntOrString')) return { wellKnown: 'IntOrString' };
  const target = all.get(openApiName);
  if (!target) throw new Error(`The server does not describe ${openApiName}.`);

  const place = placeOf(openApiName);
  if (place && target.properties) return { ref: `${place.module}/${place.name}` };
  const isFreeForm = target.type === undefined || target.type === 'object';
  return { ...convert(target, all), ...(isFreeForm && { 'x-kubernetes-preserve-unknown-fields': true }) };
}

/** In a CRD, each key of a keyed list must be required or defaulted. */
function listTopology(list: OpenApiSchema, all: ServerApi['schemas']): StoredSchema {
  const listType = list['x-kubernetes-list-type'];
  if (listType !== 'map') return listType ? { 'x-kubernetes-list-type': listType } : {};

  const item = all.get(referenceOf(list.items) ?? '');
  const keys = list['x-kubernetes-list-map-keys'] ?? [];
  const keyDefaults: Record<string, JsonValue> = {};
  for (const key of keys.filter((name) => !item?.required?.includes(name))) {
    const value = item?.properties?.[key]?.default;
    if (value === undefined) return { 'x-kubernetes-list-type': 'atomic' };
    if (isZero(value)) keyDefaults[key] = value;
  }
  return {
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': keys,
    ...(Object.keys(keyDefaults).length > 0 && { keyDefaults }),
  };
}
