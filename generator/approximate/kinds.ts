// Which kinds of value a schema may take: never fewer than it does, and for null exactly.
import type { JsonValue } from '../../lib/core/json.js';
import { ANY, ARRAY, BOOLEAN, FRACTION, NUMBER, OBJECT, STRING, TYPE_FLAGS, typeOfValue } from '../lower/types.js';
import type { Types } from '../lower/types.js';
import type { Node } from './graph.js';

export const NULL = 64;
/** What one keyword speaks of. */
export const KINDS = [OBJECT, ARRAY, STRING, NUMBER, BOOLEAN];

const EVERY = ANY | NULL;
const DESCRIBING = /^(description|title|default|example|deprecated|externalDocs|x-.*)$/;
const known = new WeakMap<Node, Types>();

/** The keywords of JSON Schema that can refuse a value. */
export function demandsOf(node: Node): (keyof Node & string)[] {
  const keywords = Object.keys(node) as (keyof Node & string)[];
  return keywords.filter((keyword) => node[keyword] !== undefined && !DESCRIBING.test(keyword));
}

/** What a mere reference leads to. */
export function coreOf(node: Node): Node {
  return node.allOf?.length === 1 && demandsOf(node).length === 1 ? coreOf(node.allOf[0]!) : node;
}

export function takesAll(node: Node): boolean {
  return demandsOf(coreOf(node)).length === 0;
}

export function kindOfValue(value: JsonValue): Types {
  return value === null ? NULL : typeOfValue(value) === FRACTION ? NUMBER : typeOfValue(value);
}

export function writtenTypes({ type }: Node): Types {
  if (type === undefined) return EVERY;
  return [type].flat().reduce((types, name) => types | (name === 'null' ? NULL : TYPE_FLAGS[name]), 0);
}

export function typesOf(node: Node): Types {
  let types = known.get(node);
  if (types !== undefined) return types;
  const either = (arms: Node[]): Types => arms.reduce((found, arm) => found | typesOf(arm), 0);
  types = (node.allOf ?? []).reduce((left, member) => left & typesOf(member), writtenTypes(node));
  if (node.enum) types &= node.enum.reduce<Types>((found, value) => found | kindOfValue(value), 0);
  if (node.anyOf) types &= either(node.anyOf);
  if (node.oneOf) types &= either(node.oneOf) & (node.oneOf.filter(takesNull).length === 1 ? EVERY : ANY);
  if (node.not) types &= ~(wholeKindsOf(coreOf(node.not)) | (typesOf(node.not) & NULL));
  if (node.if) {
    const [then, otherwise] = [node.then, node.else].map((branch) => (branch ? typesOf(branch) : EVERY));
    types &= ((then! | otherwise!) & ANY) | ((takesNull(node.if) ? then! : otherwise!) & NULL);
  }
  if (node.nullable) types |= NULL;
  known.set(node, types);
  return types;
}

export function takesNull(node: Node): boolean {
  return (typesOf(node) & NULL) !== 0;
}

/** The kinds of which it takes every value. */
function wholeKindsOf(node: Node): Types {
  if (demandsOf(node).some((keyword) => keyword !== 'type')) return 0;
  return KINDS.reduce((found, kind) => ((writtenTypes(node) & kind) === kind ? found | kind : found), 0);
}
