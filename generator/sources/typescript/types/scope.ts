import type TypeScript from 'typescript';
import type { Type } from './type.js';

/** What each type parameter in sight stands for. */
export type Scope = ReadonlyMap<string, Type>;

/** What the evaluation of one kind of node needs from the whole. */
export interface Context {
  readonly checker: TypeScript.TypeChecker;
  evaluate(node: TypeScript.TypeNode, scope: Scope): Type;
}

export function binding(scope: Scope, name: string, type: Type): Scope {
  return new Map(scope).set(name, type);
}
