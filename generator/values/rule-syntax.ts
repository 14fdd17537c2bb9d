import type { Expr } from '../../lib/validator/cel/syntax/ast.js';
import { parse } from '../../lib/validator/cel/syntax/parser.js';
import { FatalProblem } from '../../lib/validator/cel/syntax/problem.js';

/** Nothing for a rule that is missing or does not parse, which the checks of the definition report. */
export function parseRule(rule = ''): Expr | undefined {
  try {
    return parse(rule);
  } catch (thrown) {
    if (thrown instanceof FatalProblem) return undefined;
    throw thrown;
  }
}

export function operandsOf(expr: Expr): Expr[] {
  switch (expr.kind) {
    case 'select':
      return [expr.operand];
    case 'logic':
      return expr.terms;
    case 'list':
      return expr.items.map(({ value }) => value);
    case 'map':
      return expr.entries.flatMap(({ key, value }) => [key, value]);
    case 'call':
      return expr.target ? [expr.target, ...expr.args] : expr.args;
    case 'loop':
      return [expr.range, expr.initial, expr.condition, expr.step, expr.result];
    default:
      return [];
  }
}

export function mentionsOldSelf(expr: Expr): boolean {
  return (expr.kind === 'name' && expr.name === 'oldSelf') || operandsOf(expr).some(mentionsOldSelf);
}
