// A parsed expression. Macros are already expanded into loops, since costs are defined on that form.
import type { Value } from '../values/values.js';

/** `a.b`, `a.?b` or `has(a.b)`. */
export type SelectMode = 'plain' | 'optional' | 'test';

export interface ListItem<E> {
  value: E;
  optional: boolean;
}

export interface MapEntry<E> extends ListItem<E> {
  key: E;
}

/** Runs `step` for each item of `range` while `condition` holds, keeping its value in `accumulator`. */
export interface Loop<E> {
  kind: 'loop';
  range: E;
  /** One (item or key), two (index and item, or key and value), or none where the loop only binds `accumulator`. */
  variables: string[];
  accumulator: string;
  initial: E;
  condition: E;
  step: E;
  result: E;
}

export interface Select<E> {
  kind: 'select';
  operand: E;
  field: string;
  mode: SelectMode;
}

export interface Logic<E> {
  kind: 'logic';
  operator: '&&' | '||';
  terms: E[];
}

export type Leaf = { kind: 'literal'; value: Value } | { kind: 'name'; name: string };

/** `offset` is where errors point, in UTF-16 units. Operators are calls named like `_+_`. */
export type Expr = { offset: number } & (
  | Leaf
  | Select<Expr>
  | Logic<Expr>
  | Loop<Expr>
  | { kind: 'list'; items: ListItem<Expr>[] }
  | { kind: 'map'; entries: MapEntry<Expr>[] }
  | { kind: 'call'; name: string; target: Expr | undefined; args: Expr[] }
  | { kind: 'message'; name: string }
);

export function callExpr(offset: number, name: string, args: Expr[], target?: Expr): Expr {
  return { kind: 'call', offset, name, target, args };
}

/** `a.b.c` as text, where the expression is nothing else. */
export function dottedName(expr: Expr): string | undefined {
  if (expr.kind === 'name') return expr.name;
  if (expr.kind !== 'select' || expr.mode !== 'plain') return undefined;
  const prefix = dottedName(expr.operand);
  return prefix === undefined ? undefined : `${prefix}.${expr.field}`;
}
