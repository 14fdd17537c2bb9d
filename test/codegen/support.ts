// Small APIs, their generated code, and the compiler's verdict on it.
import path from 'node:path';
import ts from 'typescript';
import { emitClients } from '../../generator/emit/clients/index.js';
import { NOTES } from '../../generator/model/schema.js';
import { temporaryProject } from '../support/project.js';

export const string = { type: 'string' };
export const integer = { type: 'integer' };
export const list = (items, rest = {}) => ({ type: 'array', items, ...rest });
export const map = (additionalProperties) => ({ type: 'object', additionalProperties });
export const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
export const literal = (value) => ({ type: 'string', enum: [value] });
export const noted = (notes, schema) => ({ ...schema, [NOTES]: { ...schema[NOTES], ...notes } });
export const named = (typeName, schema) => noted({ typeName }, schema);
export const open = { 'x-kubernetes-preserve-unknown-fields': true };

/** One version of one kind in `example.com/v1`. */
export function apiOf(kind, properties, { ours = true, root = {}, version = {}, scope = 'Namespaced' } = {}): any {
  const singular = kind.toLowerCase();
  const schema = { openAPIV3Schema: object(properties, root) };
  return {
    ours,
    locate: () => ({ file: `/${singular}.ts`, line: 1, column: 1 }),
    crd: {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `${singular}s.example.com` },
      spec: {
        group: 'example.com',
        scope,
        names: { kind, singular, plural: `${singular}s`, listKind: `${kind}List` },
        versions: [{ name: 'v1', served: true, storage: true, schema, ...version }],
      },
    },
  };
}

/** The files of `example.com/v1`, by name. */
export async function generate(...apis): Promise<Record<string, string>> {
  const { files } = await emitClients(apis);
  return Object.fromEntries(files.map((file) => [path.basename(file.path), file.text]));
}

export const exportedTypes = (text: string) =>
  [...text.matchAll(/^export (?:interface|type) (\S+)/gm)].map((match) => match[1]);

const STRICT = {
  strict: true,
  exactOptionalPropertyTypes: true,
  verbatimModuleSyntax: true,
  noUncheckedIndexedAccess: true,
  noUnusedLocals: true,
  erasableSyntaxOnly: true,
  isolatedDeclarations: true,
  declaration: true,
  noEmit: true,
  skipLibCheck: true,
  target: 'es2022',
  lib: ['es2022'],
  types: ['node'],
};
export const NODENEXT = { module: 'nodenext' };
export const BUNDLER = { module: 'esnext', moduleResolution: 'bundler' };

/** Libraries are parsed once for all programs. */
const parsedDeclarations = new Map<string, ts.SourceFile | undefined>();

export function typeErrors(files: Record<string, string>, modules: object = NODENEXT) {
  const folder = temporaryProject(files);
  const { options } = ts.convertCompilerOptionsFromJson({ ...STRICT, ...modules }, folder);
  const host = ts.createCompilerHost(options);
  const parse = host.getSourceFile;
  host.getCurrentDirectory = () => folder;
  host.getSourceFile = (file, ...rest) => {
    if (!file.endsWith('.d.ts')) return parse(file, ...rest);
    if (!parsedDeclarations.has(file)) parsedDeclarations.set(file, parse(file, ...rest));
    return parsedDeclarations.get(file);
  };
  const roots = Object.keys(files).map((file) => path.join(folder, file));
  return ts.formatDiagnostics(ts.getPreEmitDiagnostics(ts.createProgram(roots, options, host)), host);
}
