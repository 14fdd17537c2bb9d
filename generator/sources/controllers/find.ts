// Finds the `defineController` calls of a program, and the names that export them.
import path from 'node:path';
import type TypeScript from 'typescript';
import type { Config } from '../../config/config.js';
import type { DeclaredController, FoundControllers } from '../../model/controller.js';
import { error, warning, type Diagnostic } from '../../model/diagnostic.js';
import { locate, locationAt, nativePath, ts } from '../typescript/compiler.js';
import { Constants, ifReadable, type Unreadable } from './constants.js';
import { readDeclaration } from './declaration.js';
import { createProgram, RUNTIME_MODULE } from './program.js';
import { TYPED_CALLS } from './typed-calls.js';
import { unservedVersions } from './unserved.js';

const MAX_QUOTED_LENGTH = 40;
const DECLARERS = new Set<string | undefined>(['defineController', 'defineMigration']);

type Exported = NonNullable<DeclaredController['exported']>;

export function findControllers(
  roots: string[],
  clients: ReadonlyMap<string, string>,
  config: Config,
): FoundControllers {
  const { program, ownFiles } = createProgram(roots, clients, config);
  const files = ownFiles.map(({ fileName }) => nativePath(fileName));
  const diagnostics = ownFiles.flatMap((file) => syntaxErrors(program, file));
  if (diagnostics.length > 0) return { controllers: [], diagnostics, files };

  const constants = new Constants(program.getTypeChecker());
  const { calls, recordsEvents, uses } = scan(ownFiles, constants);
  const exports = exportedValues(program, roots, constants);

  const controllers = calls.flatMap((call): DeclaredController[] => {
    const declaration = readDeclaration(call, constants, (fault) => diagnostics.push(unreadable(fault)));
    if (declaration) diagnostics.push(...unservedVersions(call, constants));
    const exported = exports.get(call);
    if (!exported && !ts.findAncestor(call, ts.isFunctionLike)) {
      const hint = 'Export it from a file in the controllers folder.';
      diagnostics.push(
        warning('controller-not-exported', locate(call), 'the operator will not run this controller', hint),
      );
    }
    if (declaration && runtimeName(call.expression, constants) === 'defineMigration') {
      return [{ ...declaration, isMigration: true, recordsEvents: false, exported }];
    }
    return declaration ? [{ ...declaration, uses: [...declaration.uses, ...uses], recordsEvents, exported }] : [];
  });
  return { controllers, diagnostics, files };
}

function syntaxErrors(program: TypeScript.Program, file: TypeScript.SourceFile): Diagnostic[] {
  return program
    .getSyntacticDiagnostics(file)
    .slice(0, 1)
    .map(({ start, messageText }) =>
      error('unreadable-controller', locationAt(file, start), ts.flattenDiagnosticMessageText(messageText, '\n')),
    );
}

/** A helper may record Events or make a typed call for any controller, so one mention counts for all of them. */
function scan(
  files: TypeScript.SourceFile[],
  constants: Constants,
): { calls: TypeScript.CallExpression[]; recordsEvents: boolean; uses: DeclaredController['uses'] } {
  const calls: TypeScript.CallExpression[] = [];
  const uses = new Set<DeclaredController['uses'][number]>();
  let recordsEvents = false;
  const visit = (node: TypeScript.Node): void => {
    if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node) || ts.isTypeQueryNode(node)) return;
    if ((ts.isIdentifier(node) || ts.isStringLiteral(node)) && node.text === 'recordEvent') recordsEvents = true;
    if (ts.isCallExpression(node) && DECLARERS.has(runtimeName(node.expression, constants))) calls.push(node);
    const isReference = ts.isIdentifier(node) || ts.isShorthandPropertyAssignment(node);
    const use = isReference && TYPED_CALLS.get(runtimeName(node, constants) ?? '');
    if (use) uses.add(use);
    ts.forEachChild(node, visit);
  };
  files.forEach(visit);
  return { calls, recordsEvents, uses: [...uses] };
}

/** The runtime's own name for the function that `node` stands for, if it is one. */
export function runtimeName(node: TypeScript.Node, constants: Constants): string | undefined {
  const value = ifReadable(() => constants.follow(node));
  if (!value || !ts.isFunctionDeclaration(value)) return undefined;
  return path.resolve(value.getSourceFile().fileName) === RUNTIME_MODULE ? value.name?.text : undefined;
}

/** The first name under which each value is exported, so that a controller in an index file too runs only once. */
function exportedValues(
  program: TypeScript.Program,
  roots: string[],
  constants: Constants,
): Map<TypeScript.Node, Exported> {
  const checker = program.getTypeChecker();
  const values = new Map<TypeScript.Node, Exported>();
  for (const file of roots) {
    const module = checker.getSymbolAtLocation(program.getSourceFile(file)!);
    for (const symbol of module ? checker.getExportsOfModule(module) : []) {
      const value = ifReadable(() => {
        const declared = constants.valueOf(symbol);
        return declared && constants.follow(declared);
      });
      if (value && !values.has(value)) values.set(value, { file, name: symbol.name });
    }
  }
  return values;
}

function unreadable({ node, wanted }: Unreadable): Diagnostic {
  const text = node.getText().replace(/\s+/g, ' ');
  const quoted = text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}...` : text;
  return error(
    'unreadable-controller',
    locate(node),
    `cannot read \`${quoted}\` as ${wanted}, so this controller's permissions are unknown`,
    'Declarations are read, never run. Use literals and constants, with kinds from the generated clients or crdgen/k8s.',
  );
}
