// Reads which versions a `defineConversion` call links, and whether its handlers have been written.
import type TypeScript from 'typescript';
import type { CustomResourceDefinition } from '../../../lib/validator/crd.js';
import type { Config } from '../../config/config.js';
import type { ConversionHandler, FoundConversion } from '../../model/conversion.js';
import { locate, ts } from '../typescript/compiler.js';
import { Constants, ifReadable } from './constants.js';
import { createProgram } from './program.js';

interface Place {
  crd: CustomResourceDefinition;
  folder: string;
  file: string;
}

export function readConversionFiles(
  places: Place[],
  clients: ReadonlyMap<string, string>,
  config: Config,
): FoundConversion[] {
  const files = places.map(({ file }) => file);
  const { program } = createProgram(files, clients, config);
  const checker = program.getTypeChecker();
  const constants = new Constants(checker);

  return places.map(({ crd, folder, file }) => {
    const source = program.getSourceFile(file)!;
    const declared = ifReadable(() => {
      const module = checker.getSymbolAtLocation(source);
      const exported = constants.valueOf(module && checker.tryGetMemberInModuleExports('default', module));
      const call = exported && constants.follow(exported);
      return call && ts.isCallExpression(call) && call.arguments[0]
        ? constants.properties(call.arguments[0])
        : undefined;
    });
    const read = <T>(key: string, reader: (node: TypeScript.Node) => T): T | undefined => {
      const node = declared?.get(key);
      return node && ifReadable(() => reader(node));
    };
    const [own, storage] = ['for', 'storage'].map((key) =>
      read(key, (node) => constants.text(constants.properties(node).get('version') ?? node)),
    );
    const [toStorage, fromStorage] = ['toStorage', 'fromStorage'].map((key) =>
      read(key, (node): ConversionHandler => ({ sort: sortOf(constants.follow(node)), at: locate(node) })),
    );
    const imported = importedVersions(source, crd);
    const isKnown = (version: string): boolean => crd.spec.versions.some(({ name }) => name === version);
    const others = imported.filter((version) => version !== folder);
    const guessed: [string, string] | undefined = others.length === 1 ? [folder, others[0]!] : undefined;
    return {
      crd: crd.metadata.name,
      folder,
      at: { file, line: 1, column: 1 },
      versions: own && storage ? [own, storage] : guessed,
      goneVersion: own && storage ? undefined : imported.find((version) => !isKnown(version)),
      toStorage,
      fromStorage,
    };
  });
}

function importedVersions(source: TypeScript.SourceFile, { spec }: CustomResourceDefinition): string[] {
  const versions = source.statements
    .filter(ts.isImportDeclaration)
    .flatMap(
      ({ moduleSpecifier }) => moduleSpecifier.getText().split(`/clients/${spec.group}/`)[1]?.split('/')[0] ?? [],
    );
  return [...new Set(versions)];
}

function sortOf(handler: TypeScript.Node): ConversionHandler['sort'] {
  if (!ts.isFunctionLike(handler) || !('body' in handler) || !handler.body) return 'written';
  const { body, parameters } = handler;
  const first = ts.isBlock(body) ? body.statements[0] : undefined;
  if (first && ts.isThrowStatement(first)) return 'unwritten';
  const result = ts.isBlock(body) ? first && ts.isReturnStatement(first) && first.expression : body;
  return result && parameters[0] && isHandedOn(result, parameters[0].name) ? 'pass-through' : 'written';
}

/** Whether `node` is the parameter, or is put together from its fields under their own names. */
function isHandedOn(node: TypeScript.Node, parameter: TypeScript.BindingName): boolean {
  const whole = ts.isIdentifier(parameter) ? parameter.text : undefined;
  const value = withoutCasts(node);
  if (ts.isIdentifier(value)) return value.text === whole;
  if (!ts.isObjectLiteralExpression(value)) return false;
  return value.properties.every((property) => {
    if (ts.isSpreadAssignment(property)) return isHandedOn(property.expression, parameter);
    const name = property.name.getText();
    const text = ts.isPropertyAssignment(property) ? withoutCasts(property.initializer).getText() : name;
    if (whole !== undefined) return text === `${whole}.${name}`;
    const isField = (element: TypeScript.BindingElement): boolean => element.getText() === name;
    return text === name && ts.isObjectBindingPattern(parameter) && parameter.elements.some(isField);
  });
}

function withoutCasts(node: TypeScript.Node): TypeScript.Node {
  const isCast = ts.isParenthesizedExpression(node) || ts.isAsExpression(node) || ts.isSatisfiesExpression(node);
  return isCast ? withoutCasts(node.expression) : node;
}
