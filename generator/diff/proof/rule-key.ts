import type { Expr } from '../../../lib/validator/cel/syntax/ast.js';
import type { ValidationRule } from '../../../lib/validator/crd.js';
import { stringifyJson } from '../../../lib/core/json.js';
import { operandsOf, parseRule } from '../../values/rule-syntax.js';

export type Names = ReadonlyMap<string, { key: string }>;

/** Text that two expressions share only if they mean the same, whatever their layout and their variables' names. */
export function expressionKey(expr: Expr, names: Names, depth = 0): string {
  if (expr.kind === 'literal') return `${typeof expr.value}:${stringifyJson(expr.value)}`;
  if (expr.kind === 'name') return names.get(expr.name)?.key ?? expr.name;
  if (expr.kind === 'loop') {
    const inner = new Map(names);
    [expr.accumulator, ...expr.variables].forEach((name, i) => inner.set(name, { key: `$${depth}.${i}` }));
    const outside = [expr.range, expr.initial].map((part) => expressionKey(part, names, depth));
    const inside = [expr.condition, expr.step, expr.result].map((part) => expressionKey(part, inner, depth + 1));
    return `loop${expr.variables.length}(${[...outside, ...inside].join()})`;
  }
  const operands = operandsOf(expr).map((operand) => expressionKey(operand, names, depth));
  switch (expr.kind) {
    case 'select':
      return `${expr.mode}(${operands[0]},${expr.field})`;
    case 'logic':
      return `${expr.operator}(${operands.sort().join()})`;
    case 'list':
    case 'map': {
      const members = expr.kind === 'list' ? expr.items : expr.entries;
      return `${expr.kind}${members.map(({ optional }) => Number(optional)).join('')}(${operands.join()})`;
    }
    default:
      return `${expr.name}(${operands.join()})`;
  }
}

/** The same for two rules that refuse the same things because they are the same rule. */
export function ruleKey({ rule, optionalOldSelf }: ValidationRule): string {
  const expr = parseRule(rule);
  return `${optionalOldSelf === true} ${expr ? expressionKey(expr, new Map()) : rule}`;
}
