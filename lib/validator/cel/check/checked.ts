// An expression whose names are resolved and whose every node has a type.
import type { Overload } from '../library/overload.js';
import type { Value } from '../values/values.js';
import type { Leaf, ListItem, Logic, Loop, MapEntry, Select } from '../syntax/ast.js';
import type { Type } from '../types.js';

export type Checked = { offset: number; type: Type } & (
  | Leaf
  | Select<Checked>
  | Logic<Checked>
  | Loop<Checked>
  | { kind: 'list'; items: ListItem<Checked>[] }
  | { kind: 'map'; entries: MapEntry<Checked>[] }
  /** A name with a fixed value, such as the type `string`. */
  | { kind: 'constant'; name: string; value: Value }
  /** A method's target is its first argument. Several overloads remain where an argument is `dyn`. */
  | { kind: 'call'; name: string; overloads: Overload[]; args: Checked[] }
);

export type CheckedNode<Kind extends Checked['kind']> = Extract<Checked, { kind: Kind }>;

export function childrenOf(node: Checked): Checked[] {
  switch (node.kind) {
    case 'select':
      return [node.operand];
    case 'logic':
      return node.terms;
    case 'call':
      return node.args;
    case 'list':
      return node.items.map((item) => item.value);
    case 'map':
      return node.entries.flatMap((entry) => [entry.key, entry.value]);
    case 'loop':
      return [node.range, node.initial, node.condition, node.step, node.result];
    default:
      return [];
  }
}
