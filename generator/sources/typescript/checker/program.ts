// The sources as tsc sees them: with TypeScript's library, and with the fields of the built-in types.
import path from 'node:path';
import type TypeScript from 'typescript';
import { ts } from '../compiler.js';
import { declarationsOfOwnModule, ownFileName } from '../own-modules.js';
import { OPTIONS, type Project } from '../project.js';
import type { Name } from '../types/names.js';

const LIBRARY_FOLDER = path.dirname(ts.getDefaultLibFilePath(OPTIONS)).replaceAll('\\', '/');
const LENT_NAMES = ownFileName('scripts');

/** The library and crdgen's own modules never change, so `--watch` parses them once. */
const constantFiles = new Map<string, TypeScript.SourceFile | undefined>();

function isInLibrary(fileName: string): boolean {
  return fileName.startsWith(`${LIBRARY_FOLDER}/lib.`);
}

/** Makes global the types that only one script declares. Each script is a module, so that names may repeat. */
function lentNames(scripts: TypeScript.SourceFile[]): string {
  const names = scripts.map(
    ({ statements }) =>
      new Set(statements.flatMap((node) => (node as TypeScript.DeclarationStatement).name?.text ?? [])),
  );
  return scripts
    .flatMap(({ text }, index) => [
      `declare namespace $script${index} {\n${text}\n}`,
      ...[...names[index]!]
        .filter((name) => names.filter((other) => other.has(name)).length === 1)
        .map((name) => `import ${name} = $script${index}.${name};`),
    ])
    .join('\n');
}

export class FullProgram {
  readonly checker: TypeScript.TypeChecker;

  constructor(private readonly project: Project) {
    const getSourceFile: TypeScript.CompilerHost['getSourceFile'] = (fileName, options) => {
      const parse = (text?: string): TypeScript.SourceFile | undefined =>
        text === undefined ? undefined : ts.createSourceFile(fileName, text, options);
      if (fileName === LENT_NAMES) return parse(lentNames(project.roots.length > 1 ? project.scripts() : []));
      if (!constantFiles.has(fileName)) {
        const text = isInLibrary(fileName) ? ts.sys.readFile(fileName) : declarationsOfOwnModule(fileName);
        if (text === undefined) return project.fileNamed(fileName);
        constantFiles.set(fileName, parse(text));
      }
      return constantFiles.get(fileName);
    };
    const host = { ...project.host(), getSourceFile, getDefaultLibLocation: () => LIBRARY_FOLDER };
    const options = { ...OPTIONS, noLib: false, lib: ['lib.esnext.d.ts'] };
    this.checker = ts.createProgram([...project.roots, LENT_NAMES], options, host).getTypeChecker();
  }

  isLibrary(node: TypeScript.Node): boolean {
    return isInLibrary(node.getSourceFile().fileName);
  }

  /** The symbol behind a name, through imports. */
  symbolOf(name: Name): TypeScript.Symbol | undefined {
    const local = this.checker.getSymbolAtLocation(name);
    const symbol = local && local.flags & ts.SymbolFlags.Alias ? this.checker.getAliasedSymbol(local) : local;
    const file = symbol?.declarations?.[0]?.getSourceFile();
    if (file?.fileName === LENT_NAMES) return this.project.findInScripts(symbol!.name, name.getSourceFile());
    return file && symbol;
  }
}
