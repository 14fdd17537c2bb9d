// Follows each `request.client(Kind)` to the methods that are called on it, for the permissions that they need.
import type TypeScript from 'typescript';
import { getOwn } from '../../../lib/core/json.js';
import type { ObjectCalls, ScaleCalls, StatusCalls } from '../../../lib/runtime/client/types.js';
import type { Resource } from '../../../lib/runtime/resource.js';
import type { Config } from '../../config/config.js';
import type { DeclaredController, DeclaredResource } from '../../model/controller.js';
import { warning, type Diagnostic } from '../../model/diagnostic.js';
import { locate, ts } from '../typescript/compiler.js';
import { Constants, ifReadable } from './constants.js';
import { readResource } from './declaration.js';

export interface FoundCalls {
  uses: DeclaredController['uses'];
  diagnostics: Diagnostic[];
}

type Member = keyof (ObjectCalls<Resource> & StatusCalls<Resource> & ScaleCalls<Resource>);

/** Each is `verb` or `verb subresource`. A replace reads the version if it is given none, and an apply may create. */
export const NEEDS: Record<Member, string[]> = {
  resource: [],
  get: ['get'],
  find: ['get'],
  list: ['list'],
  pages: ['list'],
  watch: ['list', 'watch'],
  create: ['create'],
  replace: ['get', 'update'],
  update: ['get', 'update'],
  patch: ['patch'],
  jsonPatch: ['patch'],
  apply: ['create', 'patch'],
  delete: ['delete'],
  deleteCollection: ['deletecollection'],
  getStatus: ['get status'],
  replaceStatus: ['get status', 'update status'],
  updateStatus: ['get', 'update status'],
  patchStatus: ['patch status'],
  jsonPatchStatus: ['patch status'],
  applyStatus: ['patch status'],
  getScale: ['get scale'],
  replaceScale: ['update scale'],
  scale: ['patch scale'],
};

/** Of the files that `roots` import, only what they refer to counts, since a controller may share those files. */
export function clientCalls(
  roots: TypeScript.SourceFile[],
  ownFiles: TypeScript.SourceFile[],
  checker: TypeScript.TypeChecker,
  config: Config,
): FoundCalls {
  const constants = new Constants(checker);
  const { calls, references } = reachedFrom(roots, new Set(ownFiles), checker);
  const found: FoundCalls = { uses: [], diagnostics: [] };
  const lose = (node: TypeScript.Node, what: string, resource?: DeclaredResource): void => {
    const isGranted = config.operator.rules?.some(
      ({ resources }) => !resource || resources.includes(resource.plural) || resources.includes('*'),
    );
    if (isGranted || !config.operator.name || !config.outputs.rbac) return;
    const hint = 'Call it as in request.client(Secret).get(name), or grant what it needs under operator.rules.';
    const message = `cannot tell ${what}, so the operator gets no permission for it`;
    found.diagnostics.push(warning('unreadable-client', locate(node), message, hint));
  };

  const follow = (client: TypeScript.Node, resource: DeclaredResource, seen: Set<TypeScript.Node>): void => {
    if (seen.has(client)) return;
    seen.add(client);
    const { parent } = client;
    if (isTransparent(parent)) return follow(parent, resource, seen);
    const needs = ts.isPropertyAccessExpression(parent) && getOwn<string[]>(NEEDS, parent.name.text);
    if (needs) {
      for (const [verb, subresource] of needs.map((need) => need.split(' ')))
        found.uses.push({ resource, subresource, verbs: [verb!] });
      return;
    }
    const holder = holderOf(client, constants);
    if (!holder || !ts.isIdentifier(holder.name)) return lose(client, 'which calls this client makes', resource);
    for (const reference of references.get(holder) ?? []) follow(reference, resource, seen);
  };

  for (const call of calls) {
    const resource = ifReadable(() => readResource(call.arguments[0]!, constants));
    if (resource) follow(call, resource, new Set());
    else if (isOnParameter(call, checker)) lose(call.arguments[0]!, 'which kind this is');
  }
  return found;
}

interface Reached {
  /** Of anything that is named `client`, with one argument. */
  calls: TypeScript.CallExpression[];
  /** By declaration. */
  references: Map<TypeScript.Node, TypeScript.Node[]>;
}

function reachedFrom(
  roots: TypeScript.SourceFile[],
  ownFiles: Set<TypeScript.SourceFile>,
  checker: TypeScript.TypeChecker,
): Reached {
  const reached: Reached = { calls: [], references: new Map() };
  const nodes = new Set<TypeScript.Node>(roots);
  for (const node of nodes) {
    if (ts.isImportDeclaration(node) || ts.isTypeQueryNode(node)) continue;
    if (ts.isCallExpression(node) && node.arguments.length === 1 && isClient(node.expression, checker)) {
      reached.calls.push(node);
    }
    const declaration = ts.isIdentifier(node) ? declarationOf(node, checker) : undefined;
    if (declaration && ownFiles.has(declaration.getSourceFile()) && !ts.isSourceFile(declaration)) {
      nodes.add(declaration);
      if (ts.getNameOfDeclaration(declaration) !== node) {
        reached.references.set(declaration, [...(reached.references.get(declaration) ?? []), node]);
      }
    }
    ts.forEachChild(node, (child) => void nodes.add(child));
  }
  return reached;
}

function declarationOf(name: TypeScript.Node, checker: TypeScript.TypeChecker): TypeScript.Declaration | undefined {
  const symbol = ts.isShorthandPropertyAssignment(name.parent)
    ? checker.getShorthandAssignmentValueSymbol(name.parent)
    : checker.getSymbolAtLocation(name);
  return (symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol)?.valueDeclaration;
}

/** `request.client`, or what was taken out of a request as `{ client }`. */
function isClient(callee: TypeScript.Node, checker: TypeScript.TypeChecker): boolean {
  if (ts.isPropertyAccessExpression(callee)) return callee.name.text === 'client';
  const declaration = ts.isIdentifier(callee) ? declarationOf(callee, checker) : undefined;
  if (!declaration || !(ts.isBindingElement(declaration) || ts.isParameter(declaration))) return false;
  return ((ts.isBindingElement(declaration) && declaration.propertyName) || declaration.name).getText() === 'client';
}

/** A request is always handed in. Any other `client` belongs to some library. */
function isOnParameter({ expression }: TypeScript.CallExpression, checker: TypeScript.TypeChecker): boolean {
  if (!ts.isPropertyAccessExpression(expression)) return true;
  const owner = declarationOf(expression.expression, checker);
  return owner !== undefined && ts.isParameter(owner);
}

function isTransparent(node: TypeScript.Node): boolean {
  return [ts.isParenthesizedExpression, ts.isAsExpression, ts.isSatisfiesExpression, ts.isNonNullExpression].some(
    (is) => is(node),
  );
}

/** The variable that `value` starts, or the parameter of the project's own function that it is passed to. */
function holderOf(
  value: TypeScript.Node,
  constants: Constants,
): TypeScript.VariableDeclaration | TypeScript.ParameterDeclaration | undefined {
  const { parent } = value;
  if (ts.isVariableDeclaration(parent)) return parent;
  if (!ts.isCallExpression(parent)) return undefined;
  const callee = ifReadable(() => constants.follow(parent.expression));
  const index = parent.arguments.findIndex((argument) => argument === value);
  return callee && ts.isFunctionLike(callee) && 'body' in callee && callee.body ? callee.parameters[index] : undefined;
}
