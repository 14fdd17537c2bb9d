// `<singular>.validator.ts`: what the offline validator needs of one version, in a module that loads when it is used.
import type { CrdVersion, CustomResourceDefinition, Schema } from '../../../lib/validator/crd.js';
import { schemaOf } from '../../model/api.js';
import { GENERATED_NOTICE } from '../../model/output.js';
import { propertyKey, stringLiteral, valueLiteral } from '../identifiers.js';
import { renderTemplate } from '../template.js';
import { kindNames } from './names.js';

const ONLY_FOR_PEOPLE = new Set(['description', 'title', 'example', 'externalDocs']);
const RULES = 'x-kubernetes-validations';
/** That of `openAPIV3Schema` in the template. */
const ROOT_INDENT = ' '.repeat(10);

export function validatorModule(crd: CustomResourceDefinition, version: CrdVersion, clientSpecifier: string): string {
  const { group, names, scope } = crd.spec;
  return renderTemplate('clients/validator.ts', {
    notice: GENERATED_NOTICE,
    clientSpecifier: stringLiteral(clientSpecifier),
    names: kindNames(names.kind),
    group: stringLiteral(group),
    crdNames: valueLiteral({ kind: names.kind, plural: names.plural }),
    scope: stringLiteral(scope),
    version: stringLiteral(version.name),
    subresources: valueLiteral(version.subresources ?? {}),
    schema: printSchema(schemaOf(version), ROOT_INDENT),
  });
}

/** Each field and each rule starts a line, so that a change to one is a diff of one. */
function printSchema(schema: Schema, indent: string): string {
  const entries = Object.entries(schema).filter(([key, value]) => value !== undefined && !ONLY_FOR_PEOPLE.has(key));
  if (entries.length === 0) return '{}';
  const print = (inner: string): string[] =>
    entries.map(([key, value]) => `${propertyKey(key)}: ${printKeyword(key, value, inner)}`);
  return isLeaf(schema) ? `{ ${print(indent).join(', ')} }` : block('{', print(`${indent}  `), '}', indent);
}

function isLeaf(schema: Schema): boolean {
  const inner = schema.items ?? schema.additionalProperties;
  return !schema.properties && !schema[RULES] && (!inner || inner === true || isLeaf(inner));
}

function printKeyword(keyword: string, value: unknown, indent: string): string {
  if (typeof value !== 'object' || value === null) return valueLiteral(value);
  if (keyword === 'items' || keyword === 'additionalProperties') return printSchema(value, indent);
  if (keyword === RULES) return block('[', (value as unknown[]).map(valueLiteral), ']', indent);
  if (keyword !== 'properties') return valueLiteral(value);
  const fields = Object.entries(value as Record<string, Schema>);
  const lines = fields.map(([name, field]) => `${propertyKey(name)}: ${printSchema(field, `${indent}  `)}`);
  return block('{', lines, '}', indent);
}

function block(opening: string, lines: string[], closing: string, indent: string): string {
  return `${opening}\n${lines.map((line) => `${indent}  ${line},\n`).join('')}${indent}${closing}`;
}
