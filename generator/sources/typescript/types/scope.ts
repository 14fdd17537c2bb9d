import type TypeScript from 'typescript';
import type { Type } from './type.js';

/** What each type parameter in sight stands for. */
export type Scope = ReadonlyMap<string, Type>;

/** What the evaluation of one kind of node needs from the whole. */
export interface Context {
  readonly checker: TypeScript.TypeChecker;
  evaluate(node: TypeScript.TypeNode, scope: Scope): Type;
  /** The type that is declared with this name, and has no type parameters. */
  declared(name: TypeScript.Identifier): Type;
  /** What the checker makes of a class, or of an interface that refers to `this`. */
  instanceOf(declaration: TypeScript.ClassDeclaration | TypeScript.InterfaceDeclaration): Type;
  keyOf(name: TypeScript.ComputedPropertyName): string | undefined;
}
