// Finds the declaration behind a name, or says why there is none.
import type TypeScript from 'typescript';
import { closestWord, didYouMean, suggest } from '../../../../lib/core/suggest.js';
import { error } from '../../../model/diagnostic.js';
import { WELL_KNOWN } from '../../../model/well-known.js';
import { locate, ts } from '../compiler.js';
import { hintForMissingModule } from '../own-modules.js';
import { COMPUTED_GLOBALS } from './needs.js';
import { UTILITIES } from './globals.js';
import { TypeFault } from './type.js';

export type Name = TypeScript.EntityName | TypeScript.Expression;

function moduleSpecifierAround(node: TypeScript.Node): TypeScript.StringLiteral | undefined {
  for (let around: TypeScript.Node | undefined = node; around; around = around.parent) {
    let specifier: TypeScript.Node | undefined;
    if (ts.isImportDeclaration(around) || ts.isExportDeclaration(around)) specifier = around.moduleSpecifier;
    if (ts.isImportTypeNode(around) && ts.isLiteralTypeNode(around.argument)) specifier = around.argument.literal;
    if (specifier && ts.isStringLiteral(specifier)) return specifier;
    if (ts.isTypeNode(around) && around !== node) return undefined;
  }
  return undefined;
}

function missingExport(name: string, node: TypeScript.Node, from: string, exported: TypeScript.Symbol[]): TypeFault {
  const hint =
    didYouMean(
      name,
      exported.map((symbol) => symbol.name),
    ) ?? 'Export it there, or import it from where it is declared.';
  return new TypeFault(error('unresolved-import', locate(node), `${from} does not export ${name}`, hint));
}

/** Throws if `node` names something in a module that is missing, or that lacks the export. */
function checkImport(node: TypeScript.Node, name: string | undefined, checker: TypeScript.TypeChecker): void {
  const specifier = moduleSpecifierAround(node);
  if (!specifier) return;
  const module = checker.getSymbolAtLocation(specifier);
  if (!module) {
    const message = `cannot find the module '${specifier.text}'`;
    throw new TypeFault(error('unresolved-import', locate(specifier), message, hintForMissingModule(specifier.text)));
  }
  const exported = checker.getExportsOfModule(module);
  if (name === undefined || exported.some((symbol) => symbol.name === name)) return;
  // The export may be behind an `export *` of a module that is missing.
  const file = module.valueDeclaration;
  for (const statement of file && ts.isSourceFile(file) ? file.statements : []) {
    if (ts.isExportDeclaration(statement) && !statement.exportClause) checkImport(statement, undefined, checker);
  }
  throw missingExport(name, node, `'${specifier.text}'`, exported);
}

/** Follows imports and re-exports to the one that is broken. */
function checkAliases(start: TypeScript.Symbol, checker: TypeScript.TypeChecker): void {
  const seen = new Set<TypeScript.Symbol>();
  let symbol: TypeScript.Symbol | undefined = start;
  while (symbol && symbol.flags & ts.SymbolFlags.Alias && !seen.has(symbol)) {
    seen.add(symbol);
    const declaration = symbol.declarations?.[0];
    if (!declaration) return;
    const isNamed = ts.isImportSpecifier(declaration) || ts.isExportSpecifier(declaration);
    const imported = isNamed ? (declaration.propertyName ?? declaration.name).text : undefined;
    checkImport(declaration, ts.isImportClause(declaration) ? 'default' : imported, checker);
    symbol = checker.getImmediateAliasedSymbol(symbol);
  }
}

/** The symbol that `name` stands for. Throws where an import or a namespace is at fault; `undefined` otherwise. */
export function resolveName(name: Name, checker: TypeScript.TypeChecker): TypeScript.Symbol | undefined {
  const local = checker.getSymbolAtLocation(name);
  const symbol = local && local.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(local) : local;
  if (symbol?.declarations?.length) return symbol;
  if (local) checkAliases(local, checker);
  if (ts.isIdentifier(name)) {
    checkImport(name, name.text, checker);
  } else if (ts.isQualifiedName(name) || ts.isPropertyAccessExpression(name)) {
    const [left, right] = ts.isQualifiedName(name) ? [name.left, name.right] : [name.expression, name.name];
    const container = resolveName(left, checker);
    if (container) throw missingExport(right.text, right, left.getText(), checker.getExportsOfModule(container));
  }
  return undefined;
}

export function unresolvedName(name: Name, checker: TypeScript.TypeChecker): TypeFault {
  const text = name.getText();
  const inScope = checker.getSymbolsInScope(name, ts.SymbolFlags.Type | ts.SymbolFlags.Alias | ts.SymbolFlags.Variable);
  const closest = closestWord(text, [
    ...inScope.map((symbol) => symbol.name),
    ...Object.keys({ ...UTILITIES, ...WELL_KNOWN }),
    ...COMPUTED_GLOBALS,
    ...['string', 'number', 'boolean'],
  ]);
  let hint = suggest(closest) ?? 'Declare it, or import it.';
  if (closest === text) hint = `${text} is a value. Write typeof ${text}.`;
  if (closest && Object.hasOwn(WELL_KNOWN, closest)) hint = `Write: import type { ${closest} } from 'crdgen/schema';`;
  return new TypeFault(error('unresolved-name', locate(name), `cannot find the type ${text}`, hint));
}
