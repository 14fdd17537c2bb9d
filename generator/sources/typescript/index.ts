// The TypeScript reader. Importing this file loads the compiler.
//   project.ts  parses the sources and resolves their imports
//   tags/       reads doc comments
//   evaluate.ts evaluates a resource's type
//   types/      reads plain types by their syntax, and keeps the aliases and tags that the checker forgets
//   checker/    asks TypeScript's checker about computed types and classes, and is set up on first need
//   constants.ts finds the schemas of zod and its kin, which ../run runs
//   schema/     turns that into a SourceSchema
import path from 'node:path';
import type TypeScript from 'typescript';
import { hasErrors, type Diagnostic } from '../../model/diagnostic.js';
import type { ReadResult } from '../../model/resource.js';
import type { Runs } from './constants.js';
import { withStorageVersions } from './kubenode.js';
import { Project, type Texts } from './project.js';
import { readFile, type FileResult } from './resources.js';
import { Evaluator } from './evaluate.js';

type Inputs = (TypeScript.SourceFile | undefined)[];

/** Kept between builds, so that a source whose files and imports did not change gives the very same resources. */
export class TypeScriptCache {
  readonly parsed = new Map<string, TypeScript.SourceFile>();
  readonly results = new WeakMap<TypeScript.SourceFile, { inputs: Inputs; result: FileResult }>();
}

export function distinct(diagnostics: Diagnostic[]): Diagnostic[] {
  const keyOf = ({ file, line, column, message }: Diagnostic): string => `${file}:${line}:${column}:${message}`;
  return [...new Map(diagnostics.map((diagnostic) => [keyOf(diagnostic), diagnostic])).values()];
}

interface Options {
  cache?: TypeScriptCache;
  texts?: Texts;
}

/** Reads the resources that `files` declare. Throws a `UsageError` if a file cannot be read. */
export function readTypeScript(files: string[], options: Options = {}, runs?: Runs): ReadResult {
  const { cache = new TypeScriptCache(), texts = new Map() } = options;
  const roots = [...new Set(files.map((file) => path.resolve(file)))].sort();
  const project = new Project(roots, cache.parsed, texts);
  let evaluator: Evaluator | undefined;

  const read = (file: TypeScript.SourceFile): FileResult => {
    const inputs = project.inputsOf(file);
    const known = cache.results.get(file);
    if (known?.inputs.length === inputs.length && known.inputs.every((input, index) => input === inputs[index])) {
      return known.result;
    }
    const syntaxErrors = inputs.flatMap((input) => (input && project.syntaxErrorIn(input)) ?? []);
    if (syntaxErrors.length > 0) return { resources: [], kubenode: [], diagnostics: syntaxErrors };
    const result = readFile(file, (evaluator ??= new Evaluator(project, runs)));
    const borrows = inputs.some((input) => input && project.borrowers.has(input));
    if (!borrows && !evaluator.constants.areUsed && !hasErrors(result.diagnostics))
      cache.results.set(file, { inputs, result });
    return result;
  };

  const results = roots.flatMap((root) => project.fileNamed(root) ?? []).map(read);
  const resources = results.flatMap((result) => result.resources);
  const diagnostics = [project, project.resolver, ...results].flatMap((part) => part.diagnostics);
  return {
    resources: withStorageVersions(resources, new Set(results.flatMap(({ kubenode }) => kubenode))),
    diagnostics: distinct(diagnostics),
    files: project.files(),
  };
}
