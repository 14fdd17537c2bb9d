// A literal template is checked against a literal list of arguments before it ever runs.
import { type Checked, type CheckedNode, childrenOf } from './checked.js';
import { Failure } from '../values/values.js';
import type { Problem } from '../syntax/problem.js';
import { type Clause, refusalOf, templateParts } from '../library/string-format.js';

/** The argument itself, or an item of it where it is a literal list or map. */
function unprintable(node: Checked, clause: Clause): Checked | undefined {
  if (node.type.kind !== 'dyn' && !clause.accepts.includes(node.type.name)) return node;
  if (node.kind !== 'list' && node.kind !== 'map') return undefined;
  return childrenOf(node)
    .map((child) => unprintable(child, clause))
    .find((child) => child !== undefined);
}

export function formatProblem({ offset, args: [template, list] }: CheckedNode<'call'>): Problem | undefined {
  if (template?.kind !== 'literal' || typeof template.value !== 'string' || list?.kind !== 'list') return undefined;
  let used = 0;
  for (const part of templateParts(template.value, list.items.length)) {
    if (part instanceof Failure) return { offset, message: part.message };
    if (typeof part === 'string') continue;
    const odd = unprintable(list.items[used++]!.value, part.clause);
    if (odd) return { offset: odd.offset, message: refusalOf(part.clause, odd.type.name) };
  }
  if (used === list.items.length) return undefined;
  return {
    offset,
    message: `too many arguments supplied to string.format (expected ${used}, got ${list.items.length})`,
  };
}
