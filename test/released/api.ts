// Compares the declarations in fixtures/ with those that `crdgen` and its subpaths resolve to today.
import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { repositoryRoot } from '../support/project.js';
import { typeComparer } from './compare-types.js';

const here = path.join(repositoryRoot, 'test/released');
const SNAPSHOTS = ['api.d.ts', 'k8s.d.ts'].map((name) => path.join(here, 'fixtures', name));
const PROBE = path.join(here, 'probe.ts');
const OPTIONS = { module: ts.ModuleKind.NodeNext, lib: ['lib.es2023.d.ts'], types: ['node'], strict: true };

/** Generic exports are compared with these as their arguments, since conditional types say nothing without any. */
const sampleKind = (side: string) => `
  type Fields_${side} = { spec: { size: number; tags?: string[] }; status?: { conditions?: import('${side}/runtime').Condition[] } };
  type Object_${side} = import('${side}/runtime').KubeObject & Fields_${side};
  type Input_${side} = { apiVersion: string; kind: string; metadata: import('${side}/runtime').ObjectMetaInput } & Fields_${side};
  type Kind_${side} = import('${side}/runtime').Resource<Object_${side}, Input_${side}, 'Namespaced'>;`;

const parsed = new Map<string, ts.SourceFile>();

type Edit = (file: string, text: string) => string;
const unedited: Edit = (_, text) => text;

function programWith(probe: string, edit: Edit, options: ts.CompilerOptions = OPTIONS): ts.Program {
  const host = ts.createCompilerHost(OPTIONS);
  host.getCurrentDirectory = () => repositoryRoot;
  host.getSourceFile = (file, version) => {
    const text = file === PROBE ? probe : edit(file, fs.readFileSync(file, 'utf8'));
    if (parsed.get(file)?.text !== text) parsed.set(file, ts.createSourceFile(file, text, version, true));
    return parsed.get(file);
  };
  return ts.createProgram([...SNAPSHOTS, PROBE], options, host);
}

function releasedExports(edit = unedited) {
  const checker = programWith('', edit, { ...OPTIONS, types: [], noResolve: true }).getTypeChecker();
  return checker.getAmbientModules().flatMap((module) => {
    const subpath = /^"released(.*)"$/.exec(module.name)?.[1];
    if (subpath === undefined) return [];
    return checker.getExportsOfModule(module).flatMap((exported) => {
      const { flags, declarations } =
        exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
      const parameters = ts.getEffectiveTypeParameterDeclarations(declarations![0] as ts.DeclarationWithTypeParameters);
      const samples = parameters
        .filter((parameter, index) => index === 0 || !parameter.default)
        .map((parameter) => (parameter.constraint?.getText() === 'Resource' ? 'Kind' : 'Object'));
      const isValue = flags & ts.SymbolFlags.Value && !exported.declarations!.some(ts.isTypeOnlyExportDeclaration);
      const prefixes = [...(isValue ? ['typeof '] : []), ...(flags & ts.SymbolFlags.Type ? [''] : [])];
      return prefixes.map((prefix) => ({ subpath, name: exported.name, prefix, samples }));
    });
  });
}

/** What a program written against the release would trip over. `edit` changes declarations as they are read. */
export function apiBreaks(edit = unedited): string[] {
  const exported = releasedExports(edit);
  const pairs = exported.map(({ subpath, name, prefix, samples }) =>
    ['released', 'crdgen'].map((side) => {
      const typeArguments = samples.length ? `<${samples.map((sample) => `${sample}_${side}`)}>` : '';
      return `${prefix}import('${side}${subpath}').${name}${typeArguments}`;
    }),
  );
  const probe = `export type Pairs = [${pairs.map((pair) => `[${pair}]`).join(',\n')}];`;
  const program = programWith(probe + sampleKind('released') + sampleKind('crdgen'), edit);
  const checker = program.getTypeChecker();
  const compare = typeComparer(program);
  const { elements } = (program.getSourceFile(PROBE)!.statements[0] as ts.TypeAliasDeclaration)
    .type as ts.TupleTypeNode;

  return exported.flatMap(({ subpath, name, prefix }, index) => {
    const [old, now] = (elements[index] as ts.TupleTypeNode).elements.map((node) => checker.getTypeFromTypeNode(node));
    const label = `crdgen${subpath} ${name}`;
    if (old.flags & ts.TypeFlags.Any) throw new Error(`The snapshot of ${label} has no type.`);
    if (now.flags & ts.TypeFlags.Any) return `${label} is gone`;
    const isWritten = subpath === '/schema' || /(Input|Options)$/.test(name);
    // Only generic methods give a `Client`, so no walk from a value learns who makes it.
    const isHandedOut = prefix || name === 'Client';
    return compare(old, now, isHandedOut ? 'crdgen' : isWritten ? 'user' : 'either').map((text) => label + text);
  });
}

/** The values that each released module must still have when it is loaded. */
export function releasedValues() {
  return releasedExports().flatMap(({ subpath, name, prefix }) => (prefix ? { module: `crdgen${subpath}`, name } : []));
}
