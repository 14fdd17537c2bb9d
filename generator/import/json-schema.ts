// Prints one version of a CRD as a JSON Schema source, in YAML.
import { equalJson, type JsonObject } from '../../lib/core/json.js';
import { toYaml } from '../emit/yaml.js';
import { parseDocuments } from '../files/documents.js';
import { readJsonSchemas } from '../sources/json-schema/index.js';
import type { CommonFile, Format, SourceFile } from './format.js';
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

/** How a file with the definitions `own` refers to one. */
function referencesFrom(own: Definition[], homeOf: (definition: Definition) => string): (to: Definition) => string {
  const here = new Set(own);
  return (to) =>
    to.module
      ? `${to.module}#/${to.name}`
      : `${here.has(to) ? '' : homeOf(to) + EXTENSION}#/$defs/${encodeURIComponent(to.name)}`;
}

function defsOf(definitions: Definition[], referenceTo: (to: Definition) => string): object | undefined {
  const named = definitions.map(({ name, body }) => [name, schemaOf(body, referenceTo)] as const);
  return named.length > 0 ? Object.fromEntries(named) : undefined;
}

function print({ header, outline: { root, definitions }, sharedFile, commonFile }: SourceFile): string {
  const referenceTo = referencesFrom(definitions, ({ isCommon }) => (isCommon ? commonFile : sharedFile));
  return toYaml({
    $schema: DRAFT,
    'x-crd': header,
    ...schemaOf(root, referenceTo),
    $defs: defsOf(definitions, referenceTo),
  });
}

function printCommon({ notice, definitions }: CommonFile): string | undefined {
  const $defs = defsOf(
    definitions,
    referencesFrom(definitions, () => ''),
  );
  return $defs && `${notice.map((line) => `# ${line}\n`).join('')}\n${toYaml({ $schema: DRAFT, $defs })}`;
}

export const format: Format = {
  extension: EXTENSION,
  namesTaggedItems: false,
  print,
  printCommon,
  read: (texts) => readJsonSchemas([...texts].flatMap(([file, text]) => parseDocuments(text, file))),
};
