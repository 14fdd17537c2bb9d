// The compiler's view of the sources: parsed files, and a checker that is asked only about names.
import path from 'node:path';
import type TypeScript from 'typescript';
import { readText } from '../../files/read.js';
import { error, type Diagnostic } from '../../model/diagnostic.js';
import { locationAt, nativePath, ts } from './compiler.js';
import { isOwnFile, ownFileName, textOfOwnModule } from './own-modules.js';
import { RESOLUTION, Resolver } from './resolver.js';

type SourceFile = TypeScript.SourceFile;

/** Files that are not on disk, by absolute path. */
export type Texts = ReadonlyMap<string, string>;

const LIBRARY_FILE = ownFileName('library');

/** TypeScript's own library takes longer to load than a build, so only checker/program.ts has it. */
const LIBRARY = 'interface Array<T> {} interface Object {}';

export const OPTIONS: TypeScript.CompilerOptions = {
  ...RESOLUTION,
  target: ts.ScriptTarget.ESNext,
  // Two files without imports or exports may then declare the same names.
  moduleDetection: ts.ModuleDetectionKind.Force,
  strict: true,
  noLib: true,
  noEmit: true,
  // Or a source named `THING.TS` would be passed over.
  allowNonTsExtensions: true,
  types: [],
};

export function isLibrary(file: SourceFile): boolean {
  return file.fileName === LIBRARY_FILE;
}

function isScript({ statements }: SourceFile): boolean {
  const isExported = (node: TypeScript.Node): boolean =>
    ts.canHaveModifiers(node) && (ts.getModifiers(node) ?? []).some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword);
  return !statements.some((node) => ts.isImportDeclaration(node) || ts.isExportDeclaration(node) || isExported(node));
}

/** Whether a file can change what a name means in a file that does not import it. */
function isAmbient(file: SourceFile): boolean {
  const augments = (node: TypeScript.Node): boolean =>
    ts.isModuleDeclaration(node) && (ts.isStringLiteral(node.name) || node.name.text === 'global');
  return !ts.isExternalModule(file) || file.statements.some(augments);
}

export class Project {
  readonly resolver: Resolver;
  /** About files that could not be parsed at all. */
  readonly diagnostics: Diagnostic[] = [];
  /** Files that use a name of another script, and so depend on more than their imports. */
  readonly borrowers = new Set<SourceFile>();
  private readonly imports = new Map<SourceFile, (string | undefined)[]>();
  private readonly program: TypeScript.Program;
  private readonly ambientFiles: SourceFile[];

  constructor(
    readonly roots: string[],
    private readonly parsed: Map<string, SourceFile>,
    private readonly texts: Texts,
  ) {
    this.resolver = new Resolver((file) => texts.has(nativePath(file)) || ts.sys.fileExists(file));
    this.program = ts.createProgram([LIBRARY_FILE, ...roots], OPTIONS, this.host());
    this.ambientFiles = this.program.getSourceFiles().filter(isAmbient);
    for (const fileName of parsed.keys()) if (!this.program.getSourceFile(fileName)) parsed.delete(fileName);
  }

  get checker(): TypeScript.TypeChecker {
    return this.program.getTypeChecker();
  }

  fileNamed(file: string): SourceFile | undefined {
    return this.program.getSourceFile(file);
  }

  /** Every file that was read or looked for. */
  files(): string[] {
    const read = this.program.getSourceFiles().filter(({ fileName }) => !isOwnFile(fileName));
    return [...new Set([...read.map(({ fileName }) => nativePath(fileName)), ...this.resolver.probed])];
  }

  /** All that the meaning of `root` rests on, with each import's target in its place, or `undefined` if it has none. */
  inputsOf(root: SourceFile): (SourceFile | undefined)[] {
    const inputs: (SourceFile | undefined)[] = [root, ...this.ambientFiles];
    const reached = new Set([root, ...this.ambientFiles]);
    for (const file of reached) {
      for (const fileName of this.imports.get(file) ?? []) {
        const imported = fileName === undefined ? undefined : this.program.getSourceFile(fileName);
        inputs.push(imported);
        if (imported) reached.add(imported);
      }
    }
    return inputs;
  }

  /** The first only, since the rest mostly follow from it. */
  syntaxErrorIn(file: SourceFile): Diagnostic | undefined {
    const [first] = file.fileName.includes('/node_modules/') ? [] : this.program.getSyntacticDiagnostics(file);
    if (!first) return undefined;
    const message = `syntax error: ${ts.flattenDiagnosticMessageText(first.messageText, ' ')}`;
    return error('typescript-syntax', locationAt(file, first.start), message, 'Correct the TypeScript here.');
  }

  scripts(): SourceFile[] {
    return this.program.getSourceFiles().filter((file) => !isLibrary(file) && isScript(file));
  }

  /** Files without imports or exports see each other's types, if only one declares the name or one is beside them. */
  findInScripts(name: string, from: SourceFile): TypeScript.Symbol | undefined {
    this.borrowers.add(from);
    const symbols = this.scripts()
      .filter((file) => file !== from)
      .flatMap((file) => {
        const declaration = file.statements.find(
          (node) => (node as TypeScript.DeclarationStatement).name?.text === name,
        );
        const symbol =
          declaration && this.checker.getSymbolAtLocation((declaration as TypeScript.DeclarationStatement).name!);
        return symbol ? [{ symbol, isBeside: path.dirname(file.fileName) === path.dirname(from.fileName) }] : [];
      });
    const candidates = symbols.length > 1 ? symbols.filter(({ isBeside }) => isBeside) : symbols;
    return candidates.length === 1 ? candidates[0]!.symbol : undefined;
  }

  private parse(
    fileName: string,
    options: TypeScript.ScriptTarget | TypeScript.CreateSourceFileOptions,
  ): SourceFile | undefined {
    const known = this.parsed.get(fileName);
    if (known && isOwnFile(fileName)) return known;
    const given = fileName === LIBRARY_FILE ? LIBRARY : this.texts.get(nativePath(fileName));
    const text = given ?? textOfOwnModule(fileName) ?? readText(nativePath(fileName));
    if (known?.text === text) return known;
    try {
      const file = ts.createSourceFile(fileName, text, options);
      this.parsed.set(fileName, file);
      return file;
    } catch (thrown) {
      if (!(thrown instanceof RangeError)) throw thrown;
      const at = { file: nativePath(fileName), line: 1, column: 1 };
      this.diagnostics.push(
        error('type-too-large', at, 'the file is nested too deeply to parse', 'Name its inner types.'),
      );
      return undefined;
    }
  }

  host(): TypeScript.CompilerHost {
    return {
      jsDocParsingMode: ts.JSDocParsingMode.ParseNone,
      getSourceFile: (fileName, options) => this.parse(fileName, options),
      resolveModuleNameLiterals: (specifiers, importer, _reference, _options, file) => {
        const modules = specifiers.map(({ text }) => this.resolver.resolve(text, importer));
        this.imports.set(
          file,
          modules.map((module) => module?.resolvedFileName),
        );
        return modules.map((resolvedModule) => ({ resolvedModule }));
      },
      // Ambient packages such as @types/node declare nothing that a CRD can hold.
      resolveTypeReferenceDirectiveReferences: (references) =>
        references.map(() => ({ resolvedTypeReferenceDirective: undefined })),
      fileExists: () => false,
      readFile: () => undefined,
      writeFile: () => undefined,
      getDefaultLibFileName: () => LIBRARY_FILE,
      getCurrentDirectory: () => process.cwd(),
      getCanonicalFileName: (fileName) => fileName,
      useCaseSensitiveFileNames: () => true,
      getNewLine: () => '\n',
    };
  }
}
