// Finds the file behind an import, with the `paths` of the nearest tsconfig.json.
import path from 'node:path';
import type TypeScript from 'typescript';
import { readText } from '../../files/read.js';
import { error, type Diagnostic } from '../../model/diagnostic.js';
import { locationAt, nativePath, ts } from './compiler.js';
import { resolveOwnModule } from './own-modules.js';

/** The most lenient resolution: an import may end in `.js`, in `.ts` or in nothing. */
export const RESOLUTION: TypeScript.CompilerOptions = {
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  resolveJsonModule: true,
};

const CANNOT_READ_FILE = 5083;
const FILE_NOT_FOUND = 6053;

export class Resolver {
  /** Every file outside node_modules that was looked for. */
  readonly probed = new Set<string>();
  readonly diagnostics: Diagnostic[] = [];
  private readonly optionsByFolder = new Map<string, TypeScript.CompilerOptions>();
  private readonly resolved = new Map<string, TypeScript.ResolvedModuleFull | undefined>();

  private readonly host: TypeScript.ModuleResolutionHost & TypeScript.ParseConfigHost = {
    useCaseSensitiveFileNames: true,
    fileExists: (file) => {
      if (!file.includes('/node_modules/')) this.probed.add(path.resolve(file));
      return this.exists(file);
    },
    readFile: (file) => (this.host.fileExists(file) ? readText(nativePath(file)) : undefined),
    realpath: ts.sys.realpath,
    readDirectory: () => [],
  };

  constructor(private readonly exists: (file: string) => boolean = ts.sys.fileExists) {}

  resolve(specifier: string, importer: string): TypeScript.ResolvedModuleFull | undefined {
    const own = resolveOwnModule(specifier);
    if (own) return { resolvedFileName: own, extension: ts.Extension.Dts };
    const folder = path.dirname(importer);
    const key = `${folder}\0${specifier}`;
    if (!this.resolved.has(key)) {
      const resolveWith = (options: TypeScript.CompilerOptions): TypeScript.ResolvedModuleFull | undefined =>
        ts.resolveModuleName(specifier, importer, options, this.host).resolvedModule;
      const needsNoConfig = specifier.startsWith('.') || importer.includes('/node_modules/');
      this.resolved.set(key, (needsNoConfig && resolveWith(RESOLUTION)) || resolveWith(this.optionsIn(folder)));
    }
    return this.resolved.get(key);
  }

  private optionsIn(folder: string): TypeScript.CompilerOptions {
    let options = this.optionsByFolder.get(folder);
    if (!options) {
      const file = path.join(folder, 'tsconfig.json');
      const parent = path.dirname(folder);
      if (this.host.fileExists(file) && !folder.includes('/node_modules/')) options = this.readConfig(file);
      else options = parent === folder ? RESOLUTION : this.optionsIn(parent);
      this.optionsByFolder.set(folder, options);
    }
    return options;
  }

  /** Only what stops the file from being read is reported: its options may be those of another TypeScript. */
  private readConfig(file: string): TypeScript.CompilerOptions {
    const source = ts.parseJsonText(file, readText(file));
    const config = ts.parseJsonSourceFileConfigFileContent(source, this.host, path.dirname(file), undefined, file);
    const problem = ts
      .getConfigFileParsingDiagnostics(config)
      .find(({ code }) => code < 2000 || code === CANNOT_READ_FILE || code === FILE_NOT_FOUND);
    if (problem) {
      const at = problem.file ? locationAt(problem.file, problem.start ?? 0) : { file, line: 1, column: 1 };
      const message = ts.flattenDiagnosticMessageText(problem.messageText, ' ');
      this.diagnostics.push(error('invalid-tsconfig', at, message, 'Correct it: its `paths` say where imports lead.'));
    }
    return { ...config.options, ...RESOLUTION, traceResolution: false };
  }
}
