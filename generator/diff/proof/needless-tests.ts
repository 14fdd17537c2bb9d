// A rule often gains `&& has(x.y)` when `y` becomes optional. For old values, it is still the old rule.
import { unescapeFieldName } from '../../../lib/validator/cel/field-names.js';
import type { Expr } from '../../../lib/validator/cel/syntax/ast.js';
import { fieldOf, itemOf, type Term } from './terms.js';

type Scope = ReadonlyMap<string, Term>;

/** The term that `expr` names, if every old value has it. */
function certainTerm(expr: Expr, scope: Scope): Term | undefined {
  if (expr.kind === 'name') return scope.get(expr.name);
  const parent = expr.kind === 'select' && expr.mode !== 'optional' ? certainTerm(expr.operand, scope) : undefined;
  if (!parent || expr.kind !== 'select') return undefined;
  const { term, presence } = fieldOf(parent, unescapeFieldName(expr.field) ?? expr.field);
  return presence.includes(false) ? undefined : term;
}

export function withoutNeedlessTests(expr: Expr, scope: Scope): Expr {
  const simplify = (inner: Expr): Expr => withoutNeedlessTests(inner, scope);
  switch (expr.kind) {
    case 'logic': {
      const isNeedless = (term: Expr): boolean =>
        expr.operator === '&&' &&
        term.kind === 'select' &&
        term.mode === 'test' &&
        certainTerm(term, scope) !== undefined;
      const terms = expr.terms.filter((term) => !isNeedless(term)).map(simplify);
      return terms.length === 0 ? expr : terms.length === 1 ? terms[0]! : { ...expr, terms };
    }
    case 'call':
      return { ...expr, args: expr.args.map(simplify), target: expr.target && simplify(expr.target) };
    case 'loop': {
      const inner = new Map(scope);
      for (const name of [expr.accumulator, ...expr.variables]) inner.delete(name);
      const range = expr.variables.length === 1 ? certainTerm(expr.range, scope) : undefined;
      if (range) inner.set(expr.variables[0]!, itemOf(range, 'item'));
      return { ...expr, range: simplify(expr.range), step: withoutNeedlessTests(expr.step, inner) };
    }
    default:
      return expr;
  }
}
