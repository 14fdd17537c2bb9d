// Records a release's public API: `npx tsx test/released/take-snapshot.ts BUILT_CHECKOUT`.
// Run it on a release only. To run it on work in progress would approve whatever that work broke.
import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { readCommands } from './commands.js';

const release = path.resolve(process.argv[2]);
const dist = path.join(release, 'dist');
const { exports } = JSON.parse(fs.readFileSync(path.join(release, 'package.json'), 'utf8'));

const entries = new Map<string, string>();
for (const [subpath, target] of Object.entries<string | null>(exports)) {
  if (!target?.endsWith('.js')) continue;
  const [prefix, suffix] = path.join(release, target.replace(/\.js$/, '.d.ts')).split('*');
  if (suffix === undefined) entries.set(subpath, prefix);
  else {
    for (const file of fs.readdirSync(prefix, { recursive: true, encoding: 'utf8' }).sort()) {
      const name = subpath.replace('*', file.slice(0, -suffix.length));
      if (file.endsWith(suffix) && exports[name] !== null) entries.set(name, prefix + file);
    }
  }
}

const program = ts.createProgram([...entries.values()], { module: ts.ModuleKind.NodeNext, types: [] });
const checker = program.getTypeChecker();
const reached = new Set<ts.Node>();

/** Marks the statements that declare `symbol`, the imports that lead to it, and all that they mention. */
function reach(symbol: ts.Symbol | undefined) {
  for (const declaration of symbol?.declarations ?? []) {
    if (ts.isSourceFile(declaration) || !declaration.getSourceFile().fileName.startsWith(dist)) continue;
    const statement = ts.findAncestor(declaration, (node) => ts.isSourceFile(node.parent))!;
    if (symbol!.flags & ts.SymbolFlags.Alias) {
      reached.add(statement).add(declaration);
      reach(checker.getImmediateAliasedSymbol(symbol!));
    } else if (!reached.has(statement)) {
      reached.add(statement);
      const visit = (node: ts.Node) =>
        ts.isIdentifier(node) ? reach(checker.getSymbolAtLocation(node)) : ts.forEachChild(node, visit);
      visit(statement);
    }
  }
}
for (const file of entries.values()) {
  checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)!)!).forEach(reach);
}

function moduleName(file: string) {
  const subpath = [...entries].find(([, entry]) => entry === file)?.[0];
  return subpath ? path.posix.join('released', subpath) : `inner/${path.relative(dist, file).replace('.d.ts', '')}`;
}

const printer = ts.createPrinter({ removeComments: true });
function lineOf(statement: ts.Statement, file: ts.SourceFile) {
  let text = printer.printNode(ts.EmitHint.Unspecified, statement, file);
  const list = ts.isImportDeclaration(statement)
    ? statement.importClause?.namedBindings
    : ts.isExportDeclaration(statement) && statement.exportClause;
  if (list && 'elements' in list) {
    const used = (list.elements as readonly ts.Node[]).filter((element) => reached.has(element));
    text = text.replace(/\{.*\}/s, `{ ${used.map((element) => element.getText()).join(', ')} }`);
  }
  const target = (relative: string) => moduleName(path.resolve(file.fileName, '..', `${relative}.d.ts`));
  return text
    .replace(/\s*\n\s*/g, ' ')
    .replace(/^(export )?declare /, '$1')
    .replace(/['"](\.[^'"]*)\.js['"]/g, (_, relative) => `'${target(relative)}'`);
}

const isExportStar = (node: ts.Node) => ts.isExportDeclaration(node) && !node.exportClause;
const modules = program
  .getSourceFiles()
  .filter((file) => file.statements.some((statement) => reached.has(statement)))
  .map((file) => {
    const kept = file.statements.filter((statement) => reached.has(statement) || isExportStar(statement));
    const lines = kept.map((statement) => lineOf(statement, file));
    return `declare module '${moduleName(file.fileName)}' {\n${lines.join('\n')}\nexport {};\n}\n`;
  })
  .sort();

const write = (name: string, text: string) => fs.writeFileSync(new URL(`fixtures/${name}`, import.meta.url), text);
const isBuiltIn = (module: string) => module.startsWith("declare module 'released/k8s/");
write('api.d.ts', modules.filter((module) => !isBuiltIn(module)).join(''));
write('k8s.d.ts', modules.filter(isBuiltIn).join(''));
const commands = Object.entries(readCommands(path.join(release, 'bin/crdgen.js')));
write('commands.json', `{\n${commands.map(([name, facts]) => `"${name}": ${JSON.stringify(facts)}`).join(',\n')}\n}\n`);
