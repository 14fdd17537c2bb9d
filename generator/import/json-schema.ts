// Prints one version of a CRD as a JSON Schema source, in YAML.
import { equalJson, type JsonObject } from '../../lib/core/json.js';
import { toYaml } from '../emit/yaml.js';
import { parseDocuments } from '../files/documents.js';
import { readJsonSchemas } from '../sources/json-schema/index.js';
import type { Format, SourceFile } from './format.js';
import type { Definition, Outline } from './outline.js';
import { INT_OR_STRING_ARMS, wellKnownScalarOf } from './well-known.js';

const EXTENSION = '.yaml';
const DRAFT = 'https://json-schema.org/draft/2020-12/schema';

/** Says with a type list or a reference what takes Kubernetes several keywords. */
function standardKeywordsOf(keywords: JsonObject): JsonObject {
  const isIntOrString = keywords['x-kubernetes-int-or-string'] && equalJson(keywords.anyOf, INT_OR_STRING_ARMS);
  if (!isIntOrString || keywords['x-kubernetes-preserve-unknown-fields']) return keywords;
  const { name, rest } = wellKnownScalarOf(keywords)!;
  return name === 'Quantity' ? { $ref: 'crdgen/schema#/Quantity', ...rest } : { ...rest, type: ['integer', 'string'] };
}

function schemaOf(outline: Outline, referenceTo: (definition: Definition) => string): Record<string, unknown> {
  const { definition, fields, items, values } = outline;
  const { description, type, required, ...keywords } = standardKeywordsOf(outline.keywords);
  const properties = [...fields].map(([name, field]) => [name, schemaOf(field, referenceTo)]);
  // Without `properties`, an object would keep its data.
  const isClosed = type === 'object' && !values && !keywords['x-kubernetes-preserve-unknown-fields'];
  return {
    description,
    $ref: definition && referenceTo(definition),
    type,
    required,
    ...keywords,
    properties: fields.size > 0 || isClosed ? Object.fromEntries(properties) : undefined,
    items: items && schemaOf(items, referenceTo),
    additionalProperties: values && schemaOf(values, referenceTo),
  };
}

function print({ header, outline: { root, definitions, imports }, sharedFile }: SourceFile): string {
  const referenceTo = (definition: Definition): string =>
    `${imports.includes(definition) ? sharedFile + EXTENSION : ''}#/$defs/${encodeURIComponent(definition.name)}`;
  const named = definitions.map(({ name, body }) => [name, schemaOf(body, referenceTo)]);
  return toYaml({
    $schema: DRAFT,
    'x-crd': header,
    ...schemaOf(root, referenceTo),
    $defs: named.length > 0 ? Object.fromEntries(named) : undefined,
  });
}

export const format: Format = {
  extension: EXTENSION,
  namesTaggedItems: false,
  print,
  read: (texts) => readJsonSchemas([...texts].flatMap(([file, text]) => parseDocuments(text, file))),
};
