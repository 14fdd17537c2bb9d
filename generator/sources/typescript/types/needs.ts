// Which type expressions go to the checker. It can be asked only about one that has no free type parameters.
import type TypeScript from 'typescript';
import { ts } from '../compiler.js';

type Node = TypeScript.Node;
type Name = TypeScript.EntityName | TypeScript.Expression;

/** The computed types of TypeScript's library that the walk over syntax does not know. */
export const COMPUTED_GLOBALS = [
  ...['Exclude', 'Extract', 'Awaited', 'ReturnType', 'Parameters'],
  ...['InstanceType', 'ConstructorParameters', 'ThisParameterType', 'OmitThisParameter'],
];

export function referenceNameOf(node: Node): Name | undefined {
  if (ts.isTypeReferenceNode(node)) return node.typeName;
  if (ts.isExpressionWithTypeArguments(node)) return node.expression;
  return ts.isImportTypeNode(node) && !node.isTypeOf ? node.qualifier : undefined;
}

export function someNode(node: Node, test: (node: Node) => boolean): boolean {
  return test(node) || ts.forEachChild(node, (child) => someNode(child, test)) === true;
}

export function inferNamesIn(node: Node): string[] {
  const names: string[] = [];
  someNode(node, (each) => ts.isInferTypeNode(each) && names.push(each.typeParameter.name.text) < 0);
  return names;
}

export function typeParametersOf(node: Node): readonly TypeScript.TypeParameterDeclaration[] {
  return (node as TypeScript.InterfaceDeclaration).typeParameters ?? [];
}

function declares(node: Node, name: string): boolean {
  if (ts.isMappedTypeNode(node)) return node.typeParameter.name.text === name;
  if (ts.isConditionalTypeNode(node)) return inferNamesIn(node.extendsType).includes(name);
  return typeParametersOf(node).some((parameter) => parameter.name.text === name);
}

const openness = new WeakMap<Node, boolean>();

/** Whether `node` uses a type parameter that is declared outside it. */
export function isOpen(node: Node): boolean {
  const isFree = (use: Node): boolean => {
    if (ts.isThisTypeNode(use)) return true;
    const name = ts.isInferTypeNode(use) ? use.typeParameter.name : ts.isTypeReferenceNode(use) && use.typeName;
    const binder = name && ts.isIdentifier(name) && ts.findAncestor(use, (around) => declares(around, name.text));
    return !!binder && !ts.findAncestor(binder, (around) => around === node);
  };
  if (!openness.has(node)) openness.set(node, someNode(node, isFree));
  return openness.get(node)!;
}

export function isKeyof(node: Node | undefined): node is TypeScript.TypeOperatorNode {
  return node !== undefined && ts.isTypeOperatorNode(node) && node.operator === ts.SyntaxKind.KeyOfKeyword;
}

function isOperator(node: Node): boolean {
  return (
    ts.isConditionalTypeNode(node) ||
    ts.isMappedTypeNode(node) ||
    ts.isIndexedAccessTypeNode(node) ||
    ts.isTypeQueryNode(node) ||
    ts.isThisTypeNode(node) ||
    (ts.isImportTypeNode(node) && node.isTypeOf) ||
    isKeyof(node)
  );
}

export class Needs {
  private readonly generics = new Map<TypeScript.Symbol, boolean>();

  constructor(private readonly symbolOf: (name: Name) => TypeScript.Symbol | undefined) {}

  /** Whether `node` is a computed type, or an instance of a generic that computes with its parameters. */
  isComputed(node: Node, seen = new Set<TypeScript.Symbol>()): boolean {
    const name = referenceNameOf(node);
    if (!name) return isOperator(node);
    const symbol = this.symbolOf(name);
    if (!symbol) return ts.isIdentifier(name) && COMPUTED_GLOBALS.includes(name.text);
    const known = this.generics.get(symbol);
    if (known !== undefined || seen.has(symbol)) return known ?? false;
    const isOutermost = seen.size === 0;
    seen.add(symbol);
    const computes = symbol.declarations!.some(
      (declaration) =>
        typeParametersOf(declaration).length > 0 &&
        (ts.isClassDeclaration(declaration) ||
          someNode(declaration, (inner) => ts.isTypeNode(inner) && isOpen(inner) && this.isComputed(inner, seen))),
    );
    // Inside a circle of generics, a "no" holds only once the whole circle was seen.
    if (computes || isOutermost) this.generics.set(symbol, computes);
    return computes;
  }
}
