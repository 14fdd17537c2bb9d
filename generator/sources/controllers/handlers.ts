// Reads which handlers the files of admission webhooks have, and which calls those make.
import type TypeScript from 'typescript';
import { HANDLER_NAMES } from '../../../lib/runtime/webhook/configuration.js';
import type { Config } from '../../config/config.js';
import { nativePath, ts } from '../typescript/compiler.js';
import { clientCalls, type FoundCalls } from './client-calls.js';
import { Constants, ifReadable } from './constants.js';
import { runtimeName } from './find.js';
import { createProgram, WEBHOOK_DECLARERS } from './program.js';

export interface FoundHandlers extends FoundCalls {
  /** The keys of each file's declaration. Undefined where only running it would tell. */
  members: Map<string, string[] | undefined>;
  /** Every file that was read, for `--watch`. */
  files: string[];
}

export function readHandlers(files: string[], clients: ReadonlyMap<string, string>, config: Config): FoundHandlers {
  const { program, ownFiles } = createProgram(files, clients, config);
  const checker = program.getTypeChecker();
  const constants = new Constants(checker);
  const sources = files.map((file) => program.getSourceFile(file)!);

  const membersOf = (source: TypeScript.SourceFile): string[] | undefined => {
    if (program.getSyntacticDiagnostics(source).length > 0) return undefined;
    const module = checker.getSymbolAtLocation(source);
    const exported = constants.valueOf(module && checker.tryGetMemberInModuleExports('default', module));
    const call = exported && constants.follow(exported);
    if (!call || !ts.isCallExpression(call) || !call.arguments[0]) return undefined;
    if (!WEBHOOK_DECLARERS.includes(runtimeName(call.expression, constants) ?? '')) return undefined;
    const declaration = constants.follow(call.arguments[0]);
    const isAddedTo = ownFiles.some((file) => addsTo(file, [call, declaration], constants));
    return isAddedTo ? undefined : [...constants.properties(declaration).keys()];
  };
  return {
    members: new Map(files.map((file, index) => [file, ifReadable(() => membersOf(sources[index]!))])),
    files: ownFiles.map(({ fileName }) => nativePath(fileName)),
    ...clientCalls(sources, ownFiles, checker, config),
  };
}

/** Whether code below `node` may give one of `objects` a handler after it is declared. */
function addsTo(node: TypeScript.Node, objects: TypeScript.Node[], constants: Constants): boolean {
  const changed = changedBy(node);
  if (changed && objects.includes(constants.follow(changed))) return true;
  return ts.forEachChild(node, (child) => addsTo(child, objects, constants)) ?? false;
}

function changedBy(node: TypeScript.Node): TypeScript.Node | undefined {
  if (ts.isCallExpression(node)) return node.expression.getText() === 'Object.assign' ? node.arguments[0] : undefined;
  if (!ts.isBinaryExpression(node)) return undefined;
  const { left, operatorToken } = node;
  if (operatorToken.kind < ts.SyntaxKind.FirstAssignment || operatorToken.kind > ts.SyntaxKind.LastAssignment) {
    return undefined;
  }
  const isHandler = ts.isPropertyAccessExpression(left) && HANDLER_NAMES.some((name) => name === left.name.text);
  return isHandler || ts.isElementAccessExpression(left) ? left.expression : undefined;
}
