// Modules that crdgen answers for itself, installed or not. Only computed types need more of them than their names.
import type TypeScript from 'typescript';
import { getOwn } from '../../../lib/core/json.js';
import { closestWord, suggest } from '../../../lib/core/suggest.js';
import {
  builtInModules,
  builtInNames,
  builtInSchema,
  clientNodeNames,
  clientNodeSchema,
} from '../../model/built-in.js';
import { NOTES, type SourceSchema } from '../../model/schema.js';
import { WELL_KNOWN } from '../../model/well-known.js';
import { ts } from './compiler.js';

interface OwnModule {
  names(): string[];
  schemaOf(name: string): SourceSchema | undefined;
  /** Further declarations, which are read like any source. */
  text?: string;
}

const FOLDER = '/<crdgen>/';
const EXTENSION = '.d.ts';
const BUILT_IN = 'crdgen/k8s/';
const CLIENT_NODE = '@kubernetes/client-node';

const CLIENT_NODE_SCALARS: Record<string, SourceSchema> = {
  IntOrString: WELL_KNOWN.IntOrString,
  V1MicroTime: WELL_KNOWN.Time,
};

function moduleNamed(specifier: string): OwnModule | undefined {
  if (specifier === 'crdgen/schema') {
    return { names: () => Object.keys(WELL_KNOWN), schemaOf: (name) => getOwn<SourceSchema>(WELL_KNOWN, name) };
  }
  if (specifier === CLIENT_NODE) {
    return {
      names: () => [...new Set([...clientNodeNames(), ...Object.keys(CLIENT_NODE_SCALARS)])],
      schemaOf: (name) => getOwn(CLIENT_NODE_SCALARS, name) ?? clientNodeSchema(name),
      text: 'export interface KubernetesObject { apiVersion?: string; kind?: string; metadata?: V1ObjectMeta }',
    };
  }
  const module = specifier.slice(BUILT_IN.length);
  if (!specifier.startsWith(BUILT_IN) || !builtInModules().includes(module)) return undefined;
  return { names: () => builtInNames(module)!, schemaOf: (name) => builtInSchema(module, name) };
}

function moduleInFile(fileName: string): OwnModule | undefined {
  return isOwnFile(fileName) ? moduleNamed(fileName.slice(FOLDER.length, -EXTENSION.length)) : undefined;
}

/** The name of a file that exists only in memory. */
export function ownFileName(name: string): string {
  return FOLDER + name + EXTENSION;
}

export function isOwnFile(fileName: string): boolean {
  return fileName.startsWith(FOLDER);
}

export function resolveOwnModule(specifier: string): string | undefined {
  const name = specifier.startsWith(`${CLIENT_NODE}/`) ? CLIENT_NODE : specifier;
  return moduleNamed(name) && ownFileName(name);
}

export function textOfOwnModule(fileName: string): string | undefined {
  const module = moduleInFile(fileName);
  return module && [...module.names().map((name) => `export type ${name} = never;`), module.text].join('\n');
}

function typeText(schema: SourceSchema, isDeclaration = false): string {
  const builtIn = schema[NOTES]?.builtIn;
  if (builtIn && !isDeclaration) return `import('${BUILT_IN}${builtIn.module}').${builtIn.name}`;
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
  if (schema.items) return `(${typeText(schema.items)})[]`;
  if (typeof schema.additionalProperties === 'object')
    return `{ [key: string]: ${typeText(schema.additionalProperties)} }`;
  if (!schema.properties) return [schema.type ?? 'unknown'].flat().join(' | ').replace('integer', 'number');
  const fields = Object.entries(schema.properties).map(
    ([name, field]) => `${JSON.stringify(name)}${schema.required?.includes(name) ? '' : '?'}: ${typeText(field)}`,
  );
  return `{ ${fields.join('; ')} }`;
}

/** The module with the fields of its types, for the checker. */
export function declarationsOfOwnModule(fileName: string): string | undefined {
  const module = moduleInFile(fileName);
  const declarations = module?.names().map((name) => {
    const schema = module.schemaOf(name)!;
    const text = typeText(schema, !fileName.includes(CLIENT_NODE));
    return text.startsWith('{') && schema.properties
      ? `export interface ${name} ${text}`
      : `export type ${name} = ${text};`;
  });
  return declarations && [...declarations, module?.text].join('\n');
}

/** The schema behind a declaration in one of these modules. */
export function ownSchemaOf(declaration: TypeScript.Node): SourceSchema | undefined {
  if (!ts.isTypeAliasDeclaration(declaration) && !ts.isInterfaceDeclaration(declaration)) return undefined;
  return moduleInFile(declaration.getSourceFile().fileName)?.schemaOf(declaration.name.text);
}

export function hintForMissingModule(specifier: string): string {
  if (specifier.startsWith('.')) return 'Correct the path, which is relative to this file.';
  if (!/^crdgen(\/|$)/.test(specifier))
    return "Install the package, or add it to `paths` in the project's tsconfig.json.";
  const known = ['crdgen/schema', ...builtInModules().map((module) => BUILT_IN + module)];
  const closest = closestWord(specifier, known);
  return suggest(closest && `'${closest}'`) ?? `Sources can import ${known.join(', ')}.`;
}
