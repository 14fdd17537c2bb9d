// A CRD on its way to being a source: its schemas, and the escapes that each node has been found to need.
import type { CrdVersion, CustomResourceDefinition, Schema } from '../../lib/validator/crd.js';
import { getOwn, type JsonObject, type JsonValue } from '../../lib/core/json.js';
import type { Api } from '../model/api.js';
import { uncorrected } from '../model/corrections.js';
import type { SourceLocation } from '../model/diagnostic.js';
import { isImpliedField } from '../model/metadata.js';
import { ArgumentError } from '../sources/typescript/tags/arguments.js';
import { fitOfFormat } from '../sources/typescript/tags/schema-tags.js';
import { isKeyword, readKeyword } from '../sources/typescript/tags/subschema.js';
import { schemaTags } from '../sources/typescript/tags/table.js';

export interface PlanNode {
  /** The node's keywords in the CRD, without its children. */
  wanted: JsonObject;
  fields: Map<string, PlanNode>;
  items?: PlanNode;
  values?: PlanNode;
  /** The type that takes the place of a copy. The node then has only the keywords that it adds to that. */
  builtIn?: { module: string; name: string };
  allow: Set<string>;
  /** Keywords that go into `@schema`. A null removes one that lowering adds. */
  raw: JsonObject;
}

export interface VersionPlan {
  version: CrdVersion;
  root: PlanNode;
}

export interface Plan {
  crd: CustomResourceDefinition;
  at: SourceLocation;
  /** The storage version first. */
  versions: VersionPlan[];
}

const NOWHERE: SourceLocation = { file: '', line: 1, column: 1 };

/** The tags of the Kubernetes keywords that hold no more than their tag's argument. */
export const TAG_NAMES: Record<string, string> = {
  'x-kubernetes-list-type': 'listType',
  'x-kubernetes-list-map-keys': 'listMapKey',
  'x-kubernetes-map-type': 'mapType',
  'x-kubernetes-preserve-unknown-fields': 'preserveUnknownFields',
  'x-kubernetes-embedded-resource': 'embeddedResource',
  'x-allow': 'allow',
};

const WITHOUT_TAG = ['type', 'x-kubernetes-int-or-string', 'x-kubernetes-validations'];

/** The server drops a keyword that is false or empty, unless it holds data. */
function isKept(keyword: string, value: unknown): boolean {
  if (value === undefined || value === null) return false;
  if (['default', 'example', 'not'].includes(keyword)) return true;
  return value !== false && value !== '' && (typeof value !== 'object' || Object.keys(value).length > 0);
}

type Structure = Pick<Schema, 'properties' | 'items' | 'additionalProperties'>;

/** The children that values of the node's type can have. The server takes the others too, and never applies them. */
export function structureOf<S extends Structure & Pick<Schema, 'type'>>(schema: S): Pick<S, keyof Structure> {
  const { type = declaredTypeOf(schema), properties, items, additionalProperties } = schema;
  if (type === 'object') return { properties, additionalProperties };
  return type === 'array' ? { items } : {};
}

/** A node's own keywords, in the form in which two nodes are compared. */
export function ownKeywordsOf(schema: Schema): JsonObject {
  const { additionalProperties, description, required } = schema;
  const { description: _description, required: _required, ...all } = schema;
  const structure = structureOf(schema);
  const keywords = Object.fromEntries(Object.entries(all).filter(([keyword]) => !(keyword in structure)));
  const lines = description?.split(/\r\n?|\n/).map((line) => line.trimEnd());
  return {
    ...(description?.trim() && { description: lines!.join('\n').trim() }),
    ...Object.fromEntries(Object.entries(keywords).filter(([keyword, value]) => isKept(keyword, value))),
    ...(required?.length && { required: [...new Set(required)].sort() }),
    ...(typeof additionalProperties === 'boolean' && { additionalProperties }),
  } as JsonObject;
}

function isWellFormed(keyword: string, value: JsonValue): boolean {
  // The flag of an exclusive bound becomes the bound itself.
  if (!isKeyword(keyword) || keyword.startsWith('exclusive')) return true;
  try {
    readKeyword(keyword, value, NOWHERE);
    return true;
  } catch (thrown) {
    if (thrown instanceof ArgumentError) return false;
    throw thrown;
  }
}

/** A node without a `type` is written as the list or object that its children make of it. */
function declaredTypeOf({ items, properties, additionalProperties }: Schema): string | undefined {
  if (properties ?? additionalProperties) return 'object';
  return items && 'array';
}

/** Whether a source can say this in the ordinary way. The server takes much that means nothing. */
function isOrdinary(keyword: string, value: JsonValue, schema: Schema): boolean {
  if (keyword === 'default' || keyword === 'example') return true;
  if (['additionalProperties', 'properties', 'items'].includes(keyword)) return false;
  if (WITHOUT_TAG.includes(keyword)) return true;
  if (keyword === 'exclusiveMinimum') return schema.minimum !== undefined && isOrdinary('minimum', 0, schema);
  if (keyword === 'exclusiveMaximum') return schema.maximum !== undefined && isOrdinary('maximum', 0, schema);
  const tag = schemaTags.get(getOwn(TAG_NAMES, keyword) ?? keyword);
  const fit = keyword === 'format' ? fitOfFormat(value as string) : tag?.fits;
  const types = schema['x-kubernetes-int-or-string']
    ? ['number', 'string']
    : [schema.type ?? declaredTypeOf(schema) ?? fit];
  const fits = !fit || types.some((type) => (type === 'integer' ? 'number' : type) === fit);
  return tag !== undefined && fits && (keyword === 'anyOf' && types.length > 1 ? true : isWellFormed(keyword, value));
}

function nodeOf(schema: Schema): PlanNode {
  const wanted = ownKeywordsOf(schema);
  const { properties = {}, items, additionalProperties: values } = structureOf(schema);
  return {
    wanted,
    fields: new Map(Object.entries(properties).map(([name, child]) => [name, nodeOf(child)])),
    items: items && nodeOf(items),
    values: typeof values === 'object' ? nodeOf(values) : undefined,
    allow: new Set(),
    raw: Object.fromEntries(
      Object.entries(uncorrected(wanted)).filter(([keyword, value]) => !isOrdinary(keyword, value, schema)),
    ),
  };
}

/** The root without what every resource has. Only limits on the name are kept. */
export function withoutImplied(root: Schema): Schema {
  const limits = root.properties?.metadata?.properties ?? {};
  const fields = Object.entries(root.properties ?? {}).filter(([name]) => !isImpliedField(name));
  if (Object.keys(limits).length > 0) fields.unshift(['metadata', { type: 'object', properties: limits }]);
  return { ...root, properties: Object.fromEntries(fields) };
}

export function planOf({ crd, locate }: Api): Plan {
  const versions = crd.spec.versions.toSorted((a, b) => Number(b.storage ?? false) - Number(a.storage ?? false));
  const plans = versions.map((version) => {
    const root = nodeOf(withoutImplied(version.schema.openAPIV3Schema));
    if (version.schema.openAPIV3Schema.required?.includes('status')) root.allow.add('required-status');
    return { version, root };
  });
  return { crd, at: locate([]), versions: plans };
}

/** The node as a CRD holds it. */
export function schemaOfNode({ wanted, fields, items, values }: PlanNode): JsonObject {
  const properties = Object.fromEntries([...fields].map(([name, field]) => [name, schemaOfNode(field)]));
  return {
    ...wanted,
    ...(fields.size > 0 && { properties }),
    ...(items && { items: schemaOfNode(items) }),
    ...(values && { additionalProperties: schemaOfNode(values) }),
  };
}

/** The keywords that a source gives the node, with exclusive bounds in the form of JSON Schema 2020-12. */
export function sourceKeywordsOf({ wanted, fields, allow, raw }: PlanNode): JsonObject {
  const isStructure = (keyword: string): boolean => keyword === 'type' || (keyword === 'required' && fields.size > 0);
  const keywords = Object.fromEntries(
    Object.entries(uncorrected(wanted)).filter(([key]) => isStructure(key) || !Object.hasOwn(raw, key)),
  );
  for (const [bound, flag] of [
    ['minimum', 'exclusiveMinimum'],
    ['maximum', 'exclusiveMaximum'],
  ] as const) {
    if (keywords[flag] !== true) continue;
    if (keywords[bound] === undefined) delete keywords[flag];
    else keywords[flag] = keywords[bound];
    delete keywords[bound];
  }
  if (allow.size > 0) keywords['x-allow'] = [...allow].sort();
  if (Object.keys(raw).length > 0) keywords['x-schema'] = raw;
  return keywords;
}
