// What a schema demands of one field or of the items, whichever of its alternatives a value takes.
import { getOwn, type JsonValue } from '../../lib/core/json.js';
import { patternEngine } from '../../lib/runtime/webhook/ajv-setup.js';
import { isCatchAll } from '../lower/conditions/keys.js';
import { ARRAY, OBJECT, type Types } from '../lower/types.js';
import { ANYTHING, inPlace, NOTHING, type Node } from './graph.js';
import { coreOf, takesAll, typesOf } from './kinds.js';
import { withinTime } from '../../lib/runtime/webhook/time-limit.js';
import { compileRegex } from '../../lib/validator/regex.js';
import { translatePattern } from '../model/ecma-pattern.js';

/** A schema as far as values of one kind go. */
export interface View {
  /** The schemas that every such value fits. */
  parts: Set<Node>;
  /** Of each list, it fits at least one. */
  choices: Node[][];
}

const PATTERN_MILLISECONDS = 1000;

/** `node` and all that speaks of the same value. */
export function alongside(...nodes: Node[]): Set<Node> {
  const found = new Set(nodes);
  for (const node of found) for (const inner of inPlace(node)) found.add(inner);
  return found;
}

/** The pattern as the server takes it, if RE2 can match it. */
export function serverPattern(written: string, isEcma: boolean): string | undefined {
  const { pattern, refusal } = translatePattern(written, isEcma);
  return !refusal && compileRegex(pattern).regex ? pattern : undefined;
}

export class Projections {
  /** Schemas looked at so far. */
  steps = 0;
  private readonly ids = new Map<Node, number>();
  private readonly joined = new Map<string, Node>();
  private readonly made = new Set<Node>();
  private readonly memos = new Map<string, Map<Node, Node>>();
  private readonly matches = new Map<string, boolean>();

  /** Whether the node joins schemas of the original, and is none of them. */
  isMade(node: Node): boolean {
    return this.made.has(node);
  }

  viewOf(node: Node, kind: Types): View {
    const view: View = { parts: new Set([node]), choices: [] };
    for (const part of view.parts) {
      this.steps++;
      for (const member of part.allOf ?? []) view.parts.add(member);
      for (const arms of this.choicesOf(part, kind)) {
        if (arms.length === 1) view.parts.add(arms[0]!);
        else view.choices.push(arms);
      }
    }
    return view;
  }

  field(node: Node, name: string): Node {
    return this.project(node, OBJECT, `.${name}`, (part) => this.ownField(part, name));
  }

  /** For the keys that no `properties` names. */
  otherFields(node: Node): Node {
    return this.project(node, OBJECT, 'others', (part) => this.ownOtherFields(part));
  }

  items(node: Node): Node {
    return this.project(node, ARRAY, 'items', ({ prefixItems = [], items = ANYTHING, maxItems = Infinity }) =>
      this.any(maxItems <= prefixItems.length ? prefixItems : [...prefixItems, items]),
    );
  }

  /** Every value that the schema may take, where it lists them. */
  listed(node: Node, memo = new Map<Node, JsonValue[] | undefined>()): JsonValue[] | undefined {
    if (memo.has(node)) return memo.get(node);
    this.steps++;
    const ofUnion = (arms?: Node[]): JsonValue[] | undefined => {
      const lists = arms?.map((arm) => (arm.type === 'null' ? [] : this.listed(arm, memo)));
      return lists?.every((list) => list !== undefined) ? [...new Set(lists.flat())] : undefined;
    };
    const ofMembers = node.allOf?.map((member) => this.listed(member, memo)).find(Boolean);
    memo.set(node, node.enum ?? ofMembers ?? ofUnion(node.anyOf) ?? ofUnion(node.oneOf));
    return memo.get(node);
  }

  /** What the node's own keywords say of a field. */
  ownField(node: Node, name: string): Node {
    const named = getOwn(node.properties, name);
    const patterns = Object.entries(node.patternProperties ?? {}).filter(([pattern]) => this.isMatch(pattern, name));
    if (named ?? patterns[0]) return this.all([named ?? ANYTHING, ...patterns.map(([, schema]) => schema)]);
    if (node.additionalProperties ?? !node.unevaluatedProperties) return node.additionalProperties ?? ANYTHING;
    const isNamedNearby = [...alongside(node)].some(({ properties }) => getOwn(properties, name));
    return isNamedNearby ? ANYTHING : this.ownOtherFields(node);
  }

  isMatch(pattern: string, name: string): boolean {
    const key = JSON.stringify([pattern, name]);
    if (!this.matches.has(key)) {
      const linear = serverPattern(pattern, true);
      const test = (): boolean => patternEngine(pattern)!.test(name);
      this.matches.set(key, linear ? compileRegex(linear).regex!.test(name) : withinTime(PATTERN_MILLISECONDS, test));
    }
    return this.matches.get(key)!;
  }

  any(members: Node[]): Node {
    const possible = members.filter((member) => typesOf(member) !== 0);
    if (possible.length > 1 && possible.some(takesAll)) return ANYTHING;
    return this.join('anyOf', possible) ?? NOTHING;
  }

  private all(members: Node[]): Node {
    const telling = members.filter((member) => member !== ANYTHING);
    return this.join('allOf', telling) ?? ANYTHING;
  }

  private ownOtherFields(node: Node): Node {
    const patterned = (part: Node): Node[] => Object.values(part.patternProperties ?? {});
    const forAll = Object.entries(node.patternProperties ?? {}).filter(([pattern]) => isCatchAll(pattern));
    if (forAll.length > 0) return this.all(forAll.map(([, schema]) => schema));
    if (node.additionalProperties) return this.any([...patterned(node), node.additionalProperties]);
    if (!node.unevaluatedProperties) return ANYTHING;
    const takers = (part: Node): Node[] => [
      ...patterned(part),
      part.additionalProperties ?? part.unevaluatedProperties ?? NOTHING,
    ];
    return this.any([...alongside(node)].flatMap(takers));
  }

  private choicesOf(node: Node, kind: Types): Node[][] {
    const branches = node.if && node.then && node.else && [node.then, node.else];
    return [node.anyOf, node.oneOf, branches].flatMap((arms) =>
      arms ? [arms.filter((arm) => typesOf(arm) & kind)] : [],
    );
  }

  private project(root: Node, kind: Types, key: string, own: (part: Node) => Node): Node {
    const memo = this.memos.get(key) ?? new Map<Node, Node>();
    this.memos.set(key, memo);
    const of = (node: Node): Node => {
      this.steps++;
      if (!memo.has(node)) {
        const choices = this.choicesOf(node, kind).map((arms) => this.any(arms.map(of)));
        memo.set(node, this.all([own(node), ...(node.allOf ?? []).map(of), ...choices]));
      }
      return memo.get(node)!;
    };
    return of(root);
  }

  /** The same members give the same node, by which recursion is seen. */
  private join(junctor: 'allOf' | 'anyOf', members: Node[]): Node | undefined {
    const byId = new Map<number, Node>();
    for (const member of members.flatMap((each) => (this.made.has(each) && each[junctor]) || each)) {
      // Of two references to one schema, an `allOf` needs what each says beside it.
      const same = junctor === 'anyOf' ? coreOf(member) : member;
      if (!this.ids.has(same)) this.ids.set(same, this.ids.size);
      if (!byId.has(this.ids.get(same)!)) byId.set(this.ids.get(same)!, member);
    }
    if (byId.size < 2) return [...byId.values()][0];
    const key = `${junctor} ${[...byId.keys()].sort((a, b) => a - b).join()}`;
    if (!this.joined.has(key)) this.joined.set(key, { [junctor]: [...byId.values()] });
    this.made.add(this.joined.get(key)!);
    return this.joined.get(key);
  }
}
