// What the server checks in an expression's literals once its types are sound.
import { compileRegex } from '../../regex.js';
import { formatProblem } from './string-format.js';
import { toDuration, toTimestamp } from '../library/time.js';
import { Failure } from '../values/values.js';
import type { ListItem } from '../syntax/ast.js';
import type { Problem } from '../syntax/problem.js';
import { type Checked, type CheckedNode, childrenOf } from './checked.js';
import { printType, sameType, type Type } from '../types.js';

export function literalProblems(root: Checked): Problem[] {
  const problems: (Problem | undefined)[] = [];
  const visit = (node: Checked, allowsMixed: boolean): void => {
    if (node.kind === 'call') problems.push(argumentProblem(node));
    if (node.kind === 'list' && !allowsMixed) problems.push(mixedTypes(node.items));
    if (node.kind === 'map' && !allowsMixed) {
      problems.push(mixedTypes(node.entries.map(({ key }) => ({ value: key, optional: false }))));
      problems.push(mixedTypes(node.entries));
    }
    const isFormat = node.kind === 'call' && node.name === 'format';
    for (const child of childrenOf(node)) visit(child, allowsMixed || isFormat);
  };
  visit(root, false);
  return problems.filter((problem) => problem !== undefined);
}

function mixedTypes(items: ListItem<Checked>[]): Problem | undefined {
  const untyped = items.find(({ value, optional }) => optional && value.type.kind === 'dyn');
  if (untyped)
    return { offset: untyped.value.offset, message: 'the API server crashes on an optional item of type dyn' };
  const types = items.map(({ value: { type }, optional }): Type => (optional ? type.parameters[0]! : type));
  const odd = types.findIndex((type) => !sameType(type, types[0]!));
  if (odd < 0) return undefined;
  return {
    offset: items[odd]!.value.offset,
    message: `expected type '${printType(types[0]!)}' but found '${printType(types[odd]!)}'`,
    hint: 'The items of a literal must have one type. To mix them, wrap each in dyn().',
  };
}

function argumentProblem(call: CheckedNode<'call'>): Problem | undefined {
  if (call.name === 'format') return formatProblem(call);
  // For matches(text, pattern) as a function, the server really does look at the text.
  const argument = call.args[call.overloads[0]!.isMethod ? 1 : 0];
  if (argument?.kind !== 'literal') return undefined;
  const hint = invalidBecause(call.name, argument);
  return hint === undefined ? undefined : { offset: argument.offset, message: `invalid ${call.name} argument`, hint };
}

function invalidBecause(functionName: string, { value }: CheckedNode<'literal'>): string | undefined {
  if (functionName === 'matches' && typeof value === 'string') return compileRegex(value).error;
  if (functionName === 'duration' && typeof value === 'string' && toDuration(value) instanceof Failure) {
    return "A duration is written like '1h30m', with the units h, m, s, ms, us and ns.";
  }
  const isConvertible = typeof value === 'string' || typeof value === 'bigint';
  if (functionName === 'timestamp' && isConvertible && toTimestamp(value) instanceof Failure) {
    return "A timestamp is written like '2030-01-31T12:00:00Z', in the years 1 to 9999.";
  }
  return undefined;
}
