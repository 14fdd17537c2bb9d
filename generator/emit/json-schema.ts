// A JSON Schema (draft 7) of each version, which gives YAML editors completion and checks as people type.
import type { CrdVersion, Schema } from '../../lib/validator/crd.js';
import { getOwn } from '../../lib/core/json.js';
import { schemaOf, singularOf, type Api } from '../model/api.js';
import { withoutAddedChecks } from '../model/corrections.js';
import { GENERATED_NOTICE, type OutputFile } from '../model/output.js';

type EditorSchema = Record<string, unknown>;

/** Flags, named groups, POSIX classes and escapes that an editor's regular expressions read otherwise or refuse. */
const ONLY_RE2 = /\(\?(?!:)|\[:|\\[^dDwWsSbBnrt\\^$.*+?()[\]{}|/-]/;

const text = { type: 'string' };
const textMap = { type: 'object', additionalProperties: text };
const METADATA_FIELDS = {
  name: text,
  generateName: text,
  namespace: text,
  labels: textMap,
  annotations: textMap,
  finalizers: { type: 'array', items: text },
};

export function emitJsonSchemas(api: Api): OutputFile[] {
  const { group, versions } = api.crd.spec;
  return versions.map((version) => ({
    path: `json-schema/${group}_${version.name}_${singularOf(api.crd)}.json`,
    text: `${indentedJson(documentOf(api, version))}\n`,
  }));
}

function documentOf({ crd }: Api, version: CrdVersion): EditorSchema {
  const root = converted({ ...schemaOf(version), 'x-kubernetes-embedded-resource': true });
  const header = { apiVersion: { const: `${crd.spec.group}/${version.name}` }, kind: { const: crd.spec.names.kind } };
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    $comment: GENERATED_NOTICE,
    title: crd.spec.names.kind,
    ...root,
    required: [...new Set(['apiVersion', 'kind', 'metadata', ...((root.required as string[] | undefined) ?? [])])],
    properties: { ...(root.properties as EditorSchema), ...header },
  };
}

/** `owner` is the node that declares the fields: the schema itself, or the one that holds it in a `oneOf` or its kin. */
function converted(node: Schema, holder: Schema = node): EditorSchema {
  const schema = withoutAddedChecks(node);
  const owner = holder === node ? schema : holder;
  const isOwner = owner === schema;
  const types = schema['x-kubernetes-int-or-string'] ? ['integer', 'string'] : schema.type ? [schema.type] : [];
  if (types.length > 0 && schema.nullable) types.push('null');
  const { required, properties, additionalProperties } = fieldsOf(schema, owner);
  const { anyOf, allOf }: EditorSchema = isOwner ? choicesOf(schema) : {};
  return {
    type: types.length > 1 ? types : types[0],
    title: schema.title,
    description: schema.description,
    default: schema.default,
    enum: schema.enum,
    multipleOf: schema.multipleOf,
    minLength: schema.minLength,
    maxLength: schema.maxLength,
    minItems: schema.minItems,
    maxItems: schema.maxItems,
    minProperties: schema.minProperties,
    maxProperties: schema.maxProperties,
    examples: schema.example === undefined ? undefined : [schema.example],
    minimum: schema.exclusiveMinimum ? undefined : schema.minimum,
    exclusiveMinimum: schema.exclusiveMinimum ? schema.minimum : undefined,
    maximum: schema.exclusiveMaximum ? undefined : schema.maximum,
    exclusiveMaximum: schema.exclusiveMaximum ? schema.maximum : undefined,
    uniqueItems: schema['x-kubernetes-list-type'] === 'set' ? true : undefined,
    pattern: isOwner && !ONLY_RE2.test(schema.pattern ?? '') ? schema.pattern : undefined,
    items: schema.items && converted(schema.items, isOwner ? schema.items : (owner.items ?? {})),
    required,
    properties,
    additionalProperties,
    anyOf,
    allOf,
  };
}

function fieldsOf(schema: Schema, owner: Schema): EditorSchema {
  const isOwner = owner === schema;
  const declared = (name: string): Schema => getOwn(owner.properties, name) ?? {};
  const fields = Object.entries(schema.properties ?? {}).map(([name, child]) => [
    name,
    converted(child, declared(name)),
  ]);
  const properties = Object.fromEntries(fields) as Record<string, EditorSchema>;
  if (schema['x-kubernetes-embedded-resource']) {
    const metadata = {
      type: 'object',
      properties: { ...METADATA_FIELDS, ...(properties.metadata?.properties as object) },
    };
    Object.assign(properties, { apiVersion: text, kind: text, metadata });
  }
  // The server fills in a default before it asks for a required field.
  const required = schema.required?.filter((name) => declared(name).default === undefined);
  const { additionalProperties: values } = schema;
  const isClosed = isOwner && schema.type === 'object' && !schema['x-kubernetes-preserve-unknown-fields'];
  return {
    required: required?.length ? required : undefined,
    properties: Object.keys(properties).length > 0 ? properties : undefined,
    additionalProperties: typeof values === 'object' ? converted(values) : (values ?? (isClosed ? false : undefined)),
  };
}

/** An editor sees no defaults and no CEL, so it gets only what can never refuse a valid object: no `not`, no "only one". */
function choicesOf(schema: Schema): EditorSchema {
  const arms = schema['x-kubernetes-int-or-string'] ? undefined : (schema.anyOf ?? schema.oneOf);
  const nullArm = schema.nullable ? [{ type: 'null' }] : [];
  return {
    anyOf: arms && [...arms.map((arm) => converted(arm, schema)), ...nullArm],
    allOf: schema.nullable ? undefined : schema.allOf?.map((arm) => converted(arm, schema)),
  };
}

/** An editor holds numbers as doubles anyway. */
function indentedJson(value: EditorSchema): string {
  try {
    return JSON.stringify(value, undefined, 2);
  } catch {
    return JSON.stringify(value, (_, item: unknown) => (typeof item === 'bigint' ? Number(item) : item), 2);
  }
}
