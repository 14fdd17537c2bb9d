// Decides which parts of a schema get a name: every object, and whatever else repeats or needs a place for its tags.
import { stringifyJson, type JsonObject } from '../../lib/core/json.js';
import { pascalCase } from '../emit/identifiers.js';
import { compareText, valueKey } from '../model/order.js';
import { claimName, descriptiveNameOf, itemNameOf, ownNameOf } from './names.js';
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
  /** For a type of Kubernetes, its module. Its body is then empty. */
  module?: string;
  /** It is in the file of the types that several kinds share. */
  isCommon?: true;
}

export interface FileOutline {
  root: Outline;
  /** In the order in which a reader meets them. */
  definitions: Definition[];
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

export interface Kind {
  name: string;
  /** Of its versions, the storage version first. */
  roots: PlanNode[];
}

type Use = Shape['uses'][number];

/** Outlines the files of kinds that may share types. Each outliner does so once. */
export class Outliner {
  private readonly ids = new Map<string, number>();
  private readonly shapeIds = new Map<PlanNode, number>();
  private readonly builtIns = new Map<string, Definition>();
  /** Those of the file at hand, and those of the files that it can import from. */
  private shapes = new Map<number, Shape>();
  private importable: Map<number, Shape>[] = [];
  private taken = new Set<string>();
  private wrappers = new Map<string, Definition>();

  /** In TypeScript, the tags of an item or a map's value need an alias to sit on. */
  constructor(private readonly namesTaggedItems: boolean) {}

  /** The types that several kinds have, and for each kind the files of its versions. */
  outline(kinds: Kind[]): { common: Definition[]; files: FileOutline[][] } {
    const topsOf = ({ name, roots }: Kind): Use[] => roots.flatMap((root) => this.childrenOf(root, [name]));
    const counts = new Map<number, number>();
    for (const kind of kinds) for (const id of this.idsIn(topsOf(kind))) counts.set(id, (counts.get(id) ?? 0) + 1);

    const common = new Set<Definition>();
    this.open(
      kinds.flatMap(topsOf),
      [...kinds.map(({ name }) => name), ...this.builtIns.keys()],
      (id) => counts.get(id)! > 1,
    );
    for (const { uses, definition } of this.shapes.values())
      if (definition) this.outlineOf({ ...uses[0]!, isField: true }, common);
    for (const definition of common) definition.isCommon = true;
    const [commonShapes, reserved] = [this.shapes, [...this.builtIns.keys(), ...[...common].map(({ name }) => name)]];

    const files = kinds.map(({ name, roots }) => {
      this.importable = [commonShapes];
      return roots.map((root, index) => {
        this.open(this.childrenOf(root, [name]), [name, ...reserved]);
        const definitions = new Set<Definition>();
        const outline = this.withChildren(sourceKeywordsOf(root), root, [name], definitions);
        if (index === 0) this.importable.push(this.shapes);
        return { root: outline, definitions: [...definitions] };
      });
    });
    return { common: [...common], files };
  }

  /** The shapes at and below `tops`. Notes the built-in types among them. */
  private idsIn(tops: Use[]): Set<number> {
    const ids = new Set<number>();
    for (const { node } of tops) {
      const { module, name } = node.builtIn ?? {};
      if (name && !this.builtIns.has(name))
        this.builtIns.set(name, { name, module, body: { keywords: {}, fields: new Map() } });
      if (!ids.has(this.shapeIdOf(node))) tops.push(...this.childrenOf(node, ['']));
      ids.add(this.shapeIdOf(node));
    }
    return ids;
  }

  /** Starts a file, and names the shapes that it will hold. */
  private open(tops: Use[], reserved: string[], holds: (id: number) => boolean = () => true): void {
    this.shapes = new Map();
    this.wrappers = new Map();
    this.taken = new Set(reserved);
    for (const { name } of this.gather(tops)) this.taken.add(name);
    for (const [id, shape] of this.shapes) {
      if (!holds(id) || !this.deservesName(shape)) continue;
      const { node, isField } = shape.uses.find((use) => !use.isField) ?? shape.uses[0]!;
      const trails = shape.uses.map(({ trail }) => trail);
      // `spec` and `status` are named for the kind, whatever they look like. Of several kinds, for the shortest.
      const parts = trails.filter((trail) => trail.length === 2 && /^(Spec|Status)$/.test(trail[1]!));
      const [part] =
        isField && parts[0] === trails[0]
          ? parts.map((trail) => trail.join('')).sort((a, b) => a.length - b.length)
          : [];
      const name = claimName(trails, this.taken, part ?? ownNameOf(node, isField), descriptiveNameOf(node));
      shape.definition = { name, body: { keywords: this.keywordsOfType(shape), fields: new Map() } };
    }
  }

  private imported(id: number): Definition | undefined {
    return this.importable.map((shapes) => shapes.get(id)?.definition).find(Boolean);
  }

  private shapeIdOf(node: PlanNode): number {
    let id = this.shapeIds.get(node);
    if (id !== undefined) return id;
    const whole = (child?: PlanNode): unknown => child && [this.shapeIdOf(child), valueKey(sourceKeywordsOf(child))];
    const fields = [...node.fields].sort(([a], [b]) => compareText(a, b)).map(([name, field]) => [name, whole(field)]);
    const keywords = valueKey(without(sourceKeywordsOf(node), ...OF_THE_USE));
    const key = stringifyJson([keywords, fields, whole(node.items), whole(node.values), node.builtIn?.name]);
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
  private gather(queue: Use[]): Definition[] {
    const imports = new Set<Definition>();
    for (const use of queue) {
      const id = this.shapeIdOf(use.node);
      const imported = this.imported(id);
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
    if (node.items ?? node.values ?? node.builtIn) return false;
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
    const definition = node.builtIn ? this.builtIns.get(node.builtIn.name) : (own ?? this.imported(id));
    const all = sourceKeywordsOf(node);
    if (own && !met.has(own)) {
      met.add(own);
      own.body = this.withChildren(own.body.keywords, node, trail, met);
    }
    let outline: Outline;
    if (node.builtIn) {
      outline = { keywords: all, definition, fields: new Map() };
    } else if (definition) {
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
