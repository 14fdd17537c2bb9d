// Decides which parts of a schema get a name: every object, and whatever else repeats or needs a place for its tags.
import { stringifyJson, type JsonObject } from '../../lib/core/json.js';
import { pascalCase } from '../emit/identifiers.js';
import { compareText, valueKey } from '../model/order.js';
import { claimName, itemNameOf, ownNameOf } from './names.js';
import { sourceKeywordsOf, type PlanNode } from './plan.js';
import { wellKnownScalarOf, without } from './well-known.js';

/** A node as it is written. With a `definition`, its keywords are only those that it adds to that. */
export interface Outline {
  keywords: JsonObject;
  definition?: Definition;
  fields: Map<string, Outline>;
  items?: Outline;
  values?: Outline;
}

export interface Definition {
  name: string;
  body: Outline;
}

export interface FileOutline {
  root: Outline;
  /** In the order in which a reader meets them. */
  definitions: Definition[];
  /** Those of the storage version's file that this one uses too. */
  imports: Definition[];
}

/** Nodes with equal shapes can be one type. */
interface Shape {
  uses: { node: PlanNode; trail: string[]; isField: boolean }[];
  definition?: Definition;
}

/** These describe one use of a type. */
const OF_THE_USE = ['description', 'title', 'default', 'example', 'externalDocs', 'nullable', 'x-allow'];
const LONGEST_INLINE_ENUM = 4;

/** Whether TypeScript needs a comment to say these keywords. */
export function needsTags(keywords: JsonObject): boolean {
  const rest = wellKnownScalarOf(keywords)?.rest ?? keywords;
  const isStringEnum = Array.isArray(rest.enum) && rest.type === 'string' && !rest.enum.includes(null);
  const isFreeForm = rest.type === 'object' && rest['x-kubernetes-preserve-unknown-fields'] === true;
  const said = [
    'type',
    'nullable',
    isStringEnum ? 'enum' : '',
    isFreeForm ? 'x-kubernetes-preserve-unknown-fields' : '',
  ];
  return Object.keys(without(rest, ...said)).length > 0;
}

/** Outlines the versions of one CRD, the storage version first. */
export class Outliner {
  private readonly ids = new Map<string, number>();
  private readonly shapeIds = new Map<PlanNode, number>();
  private shared?: Map<number, Shape>;
  private shapes = new Map<number, Shape>();
  private taken = new Set<string>();
  private wrappers = new Map<string, Definition>();

  constructor(
    private readonly resourceName: string,
    /** In TypeScript, the tags of an item or a map's value need an alias to sit on. */
    private readonly namesTaggedItems: boolean,
  ) {}

  outline(root: PlanNode): FileOutline {
    this.shapes = new Map();
    this.wrappers = new Map();
    this.taken = new Set([this.resourceName]);
    const imports = this.gather(root);
    for (const { name } of imports) this.taken.add(name);
    for (const shape of this.shapes.values()) {
      if (!this.deservesName(shape)) continue;
      const { node, isField } = shape.uses.find((use) => !use.isField) ?? shape.uses[0]!;
      const trails = shape.uses.map(({ trail }) => trail);
      // `spec` and `status` are named for the kind, whatever they look like.
      const isPart = isField && /^(Spec|Status)$/.test(trails[0]![1]!) && trails[0]!.length === 2;
      const name = claimName(trails, this.taken, isPart ? trails[0]!.join('') : ownNameOf(node, isField));
      shape.definition = { name, body: { keywords: this.keywordsOfType(shape), fields: new Map() } };
    }
    const definitions = new Set<Definition>();
    const outline = this.withChildren(sourceKeywordsOf(root), root, [this.resourceName], definitions);
    this.shared ??= this.shapes;
    return { root: outline, definitions: [...definitions], imports };
  }

  private shapeIdOf(node: PlanNode): number {
    let id = this.shapeIds.get(node);
    if (id !== undefined) return id;
    const whole = (child?: PlanNode): unknown => child && [this.shapeIdOf(child), valueKey(sourceKeywordsOf(child))];
    const fields = [...node.fields].sort(([a], [b]) => compareText(a, b)).map(([name, field]) => [name, whole(field)]);
    const keywords = valueKey(without(sourceKeywordsOf(node), ...OF_THE_USE));
    const key = stringifyJson([keywords, fields, whole(node.items), whole(node.values)]);
    id = this.ids.get(key) ?? this.ids.size;
    this.ids.set(key, id);
    this.shapeIds.set(node, id);
    return id;
  }

  private childrenOf({ fields, items, values }: PlanNode, trail: string[]): Shape['uses'] {
    const [above, last] = [trail.slice(0, -1), trail.at(-1)!];
    // Below `spec`, names go on from the kind: `DatabaseStorage`, not `SpecStorage`.
    const parent = trail.length === 2 && last === 'Spec' ? above : trail;
    return [
      ...[...fields].map(([name, node]) => ({ node, trail: [...parent, pascalCase(name)], isField: true })),
      ...(items ? [{ node: items, trail: [...above, itemNameOf(last)], isField: false }] : []),
      ...(values
        ? [{ node: values, trail: [...above, itemNameOf(last).replace(/Item$/, 'Value')], isField: false }]
        : []),
    ];
  }

  /** Finds each shape's uses, the shallowest first so that they get the shortest names. Returns what is imported. */
  private gather(root: PlanNode): Definition[] {
    const imports = new Set<Definition>();
    const queue = this.childrenOf(root, [this.resourceName]);
    for (const use of queue) {
      const id = this.shapeIdOf(use.node);
      const imported = this.shared?.get(id)?.definition;
      if (imported) {
        imports.add(imported);
        continue;
      }
      const shape = this.shapes.get(id) ?? { uses: [] };
      this.shapes.set(id, shape);
      const isWrittenOnce = use.node.fields.size > 0;
      if (shape.uses.push(use) === 1 || !isWrittenOnce) queue.push(...this.childrenOf(use.node, use.trail));
    }
    return [...imports];
  }

  private deservesName({ uses }: Shape): boolean {
    const { node } = uses[0]!;
    if (node.fields.size > 0) return true;
    if (node.items ?? node.values) return false;
    const keywords = without(sourceKeywordsOf(node), ...OF_THE_USE);
    const checks = wellKnownScalarOf(keywords)?.rest ?? keywords;
    const choices = Array.isArray(checks.enum) ? checks.enum.length : 0;
    if (uses.length === 1)
      return this.namesTaggedItems && !uses[0]!.isField && (needsTags(keywords) || choices > LONGEST_INLINE_ENUM);
    return choices > 1 || 'pattern' in checks || 'x-kubernetes-validations' in checks;
  }

  /** A type takes the description of the item that it is, unless some use of it has none. */
  private keywordsOfType({ uses }: Shape): JsonObject {
    const keywords = without(sourceKeywordsOf(uses[0]!.node), ...OF_THE_USE);
    const descriptionOf = (use?: Shape['uses'][number]): unknown => use && sourceKeywordsOf(use.node).description;
    const description = descriptionOf(uses.find(({ isField }) => !isField));
    return typeof description === 'string' && uses.every(descriptionOf) ? { description, ...keywords } : keywords;
  }

  private withChildren(keywords: JsonObject, node: PlanNode, trail: string[], met: Set<Definition>): Outline {
    const children = this.childrenOf(node, trail).map((use) => this.outlineOf(use, met));
    const fields = new Map([...node.fields.keys()].map((name, index) => [name, children[index]!]));
    return { keywords, fields, items: node.items && children[fields.size], values: node.values && children.at(-1) };
  }

  private outlineOf({ node, trail, isField }: Shape['uses'][number], met: Set<Definition>): Outline {
    const id = this.shapeIdOf(node);
    const own = this.shapes.get(id)?.definition;
    const definition = own ?? this.shared?.get(id)?.definition;
    const all = sourceKeywordsOf(node);
    if (own && !met.has(own)) {
      met.add(own);
      own.body = this.withChildren(own.body.keywords, node, trail, met);
    }
    let outline: Outline;
    if (definition) {
      const keywords = Object.fromEntries(Object.entries(all).filter(([keyword]) => OF_THE_USE.includes(keyword)));
      if (keywords.description === definition.body.keywords.description) delete keywords.description;
      else keywords.description ??= '';
      outline = { keywords, definition, fields: new Map() };
    } else {
      outline = this.withChildren(all, node, trail, met);
    }
    if (isField || !this.namesTaggedItems || !needsTags(outline.keywords)) return outline;

    const key = stringifyJson([id, valueKey(all)]);
    if (!this.wrappers.has(key)) this.wrappers.set(key, { name: claimName([trail], this.taken), body: outline });
    met.add(this.wrappers.get(key)!);
    return { keywords: {}, definition: this.wrappers.get(key), fields: new Map() };
  }
}
