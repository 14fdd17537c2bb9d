// A program of the controllers and the project's files that they import, with no library and no package's types.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type TypeScript from 'typescript';
import type { Config } from '../../config/config.js';
import { readText } from '../../files/read.js';
import { PACKED_DESCRIPTORS } from '../../model/output.js';
import { packageRoot } from '../../package.js';
import { ts } from '../typescript/compiler.js';
import { RESOLUTION, Resolver } from '../typescript/resolver.js';
import { TYPED_CALLS } from './typed-calls.js';

/** Stands for `crdgen/runtime`, so that its functions are recognised under any name. */
export const RUNTIME_MODULE = path.resolve('/crdgen-runtime.ts');
export const WEBHOOK_DECLARERS = ['defineValidatingWebhook', 'defineMutatingWebhook'];
const BUILT_IN_MODULE = /^crdgen\/k8s\/([a-z]+\/v\w+)$/;

export interface ControllerProgram {
  program: TypeScript.Program;
  /** The project's own files, without generated ones. */
  ownFiles: TypeScript.SourceFile[];
}

export function createProgram(
  files: string[],
  clients: ReadonlyMap<string, string>,
  config: Config,
): ControllerProgram {
  const inMemory = new Map(clients);
  const functions = ['defineController', 'defineMigration', ...WEBHOOK_DECLARERS, ...TYPED_CALLS.keys()];
  inMemory.set(RUNTIME_MODULE, functions.map((name) => `export declare function ${name}(): unknown;`).join('\n'));
  const builtIn = new Set<string>();
  const options: TypeScript.CompilerOptions = {
    ...RESOLUTION,
    allowJs: true,
    noLib: true,
    types: [],
  };

  const isOutput = (file: string): boolean => path.resolve(file).startsWith(config.out + path.sep);
  const host = ts.createCompilerHost(options, true);
  // The output on disk may be stale or not there yet, and must not decide what this build writes.
  const exists = (file: string): boolean =>
    inMemory.has(path.resolve(file)) || (!isOutput(file) && ts.sys.fileExists(file));
  const resolver = new Resolver(exists);
  host.getSourceFile = (file, version) =>
    ts.createSourceFile(file, inMemory.get(path.resolve(file)) ?? readText(file), version, true);

  const resolve = (specifier: string, importer: string): string | undefined => {
    if (specifier === 'crdgen/runtime') return RUNTIME_MODULE;
    const builtInFile = builtInModuleFile(specifier);
    if (builtInFile) {
      builtIn.add(builtInFile);
      return builtInFile;
    }
    if (builtIn.has(path.resolve(importer))) return undefined;
    const resolved = /^crdgen($|\/)/.test(specifier) ? undefined : resolver.resolve(specifier, importer);
    const packed = resolved?.extension === '.d.ts' && resolved.resolvedFileName.replace(/\.d\.ts$/, PACKED_DESCRIPTORS);
    if (packed && exists(packed)) {
      inMemory.set(path.resolve(packed), readText(packed));
      return packed;
    }
    return resolved && !resolved.isExternalLibraryImport && /\.[mc]?[jt]s$/.test(resolved.resolvedFileName)
      ? resolved.resolvedFileName
      : undefined;
  };
  host.resolveModuleNameLiterals = (literals, importer) =>
    literals.map(({ text }) => {
      const file = resolve(text, importer);
      return { resolvedModule: file ? { resolvedFileName: file, extension: path.extname(file) } : undefined };
    });

  const program = ts.createProgram(files, options, host);
  const isOwn = (file: string): boolean => !inMemory.has(file) && !builtIn.has(file);
  return { program, ownFiles: program.getSourceFiles().filter(({ fileName }) => isOwn(path.resolve(fileName))) };
}

/** Compiled where crdgen is installed, and a source in a checkout that is not built. */
function builtInModuleFile(specifier: string): string | undefined {
  const module = BUILT_IN_MODULE.exec(specifier)?.[1];
  if (module === undefined) return undefined;
  return [`dist/lib/k8s/${module}.js`, `lib/k8s/${module}.ts`]
    .map((file) => path.join(packageRoot, file))
    .find(existsSync);
}
