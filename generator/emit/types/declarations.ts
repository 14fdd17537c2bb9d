// Names the types of one kind. A name depends only on the source's own names and on the path from the nearest one.
import { nameSegment } from '../identifiers.js';
import { armLabel } from './arm-labels.js';
import type { ObjectShape } from './from-schema.js';
import {
  childrenOf,
  code,
  type DeclaredShape,
  declared,
  NULL,
  type Shape,
  type Leaf,
  type ListOf,
  type MapOf,
  type ObjectOf,
  type UnionOf,
  UNKNOWN,
  withoutNull,
} from './shape.js';

/** A type's names as read and as written. */
export interface Names {
  read: string;
  input: string;
}

export type Type =
  Leaf | ListOf<Type> | MapOf<Type> | UnionOf<Type> | ObjectOf<Type> | { form: 'reference'; to: Declaration };

export interface Declaration {
  names: Names;
  comment: string;
  body: Type;
  signature: string;
  /** The kind itself, its spec and its status always have both names. */
  role?: 'resource' | 'part';
}

export interface KindTypes {
  /** The kind as an identifier. */
  name: string;
  shape: ObjectShape;
  comment: string;
  /** What the source calls the whole object. */
  sourceName: string | undefined;
  /** Names that the file uses for other things. */
  reserved: readonly string[];
  /** Makes a repeated shape an alias of its first occurrence. */
  shareRepeats: boolean;
}

const PARTS = ['spec', 'status'];

const namesFor = (name: string): Names => ({ read: name, input: `${name}Input` });
const partNames = (kind: string, part: string): Names => namesFor(kind + nameSegment(part));
const below = ({ read, input }: Names, segment: string): Names => ({
  read: `${read}_${segment}`,
  input: `${input}_${segment}`,
});
const identityOf = ({ sourceName, signature }: DeclaredShape): string => `${sourceName}#${signature}`;

/** In reading order: each type comes before those that it is made of. */
export function declareKind(kind: KindTypes): Declaration[] {
  return new Declarer(kind).declareAll();
}

function sourceNamesIn(shape: Shape, names: Set<string>): Set<string> {
  if (shape.form === 'declared') {
    if (shape.sourceName) names.add(shape.sourceName);
    sourceNamesIn(shape.body, names);
  } else if (shape.form !== 'recursion') {
    for (const child of childrenOf(shape)) sourceNamesIn(child, names);
  }
  return names;
}

class Declarer {
  private readonly declarations: Declaration[] = [];
  private readonly taken: Set<string>;
  /** Source names that no declaration has yet. */
  private readonly unclaimed: Set<string>;
  private readonly bySourceIdentity = new Map<string, Declaration>();
  private readonly bySignature = new Map<string, Declaration>();
  private readonly enclosing = new Map<string, Declaration>();
  private readonly kind: KindTypes;

  constructor(kind: KindTypes) {
    const fixed = [namesFor(kind.name), ...PARTS.map((part) => partNames(kind.name, part))];
    this.kind = kind;
    this.taken = new Set([...kind.reserved, ...fixed.flatMap(({ read, input }) => [read, input])]);
    const sourceNames = sourceNamesIn(kind.shape, new Set());
    this.unclaimed = new Set([...sourceNames].filter((name) => !this.taken.has(name)));
    for (const name of sourceNames) this.taken.add(name);
  }

  declareAll(): Declaration[] {
    const { name, shape, comment, sourceName } = this.kind;
    const resource = this.add({ ...this.blank(namesFor(name), declared(shape, name, comment)), role: 'resource' });
    if (sourceName && !this.taken.has(sourceName)) {
      this.add({ ...resource, names: this.claim(namesFor(sourceName)), body: referenceTo(resource), role: 'part' });
    }

    // Both parts are known before either is read, since one may hold the other.
    const parts = new Map(PARTS.map((part) => [part, this.reservePart(part)]));
    const fields = shape.fields.map((field) => {
      const part = parts.get(field.name);
      if (!part) return { ...field, type: this.resolve(field.type, below(resource.names, nameSegment(field.name))) };
      const reference = referenceTo(this.define(part.declaration, part.shape));
      const isNullable = field.type.form === 'union' && field.type.members.includes(NULL);
      const members = [reference, this.resolve(NULL, resource.names)];
      return { ...field, type: isNullable ? { form: 'union' as const, members } : reference };
    });
    resource.body = { ...shape, fields };
    for (const [part, { declaration, shape: partShape }] of parts) {
      if (!fields.some((field) => field.name === part)) this.define(declaration, partShape);
    }
    return this.declarations;
  }

  /** `<Kind>Spec` or `<Kind>Status`: the type itself, or an alias where the source has another name for it. */
  private reservePart(part: string): { declaration: Declaration; shape: DeclaredShape } {
    const { name, shape: root } = this.kind;
    const names = partNames(name, part);
    const field = root.fields.find((candidate) => candidate.name === part);
    const type = field ? withoutNull(field.type) : root.open ? UNKNOWN : code('never');
    const isOwn = type.form === 'declared' && (type.sourceName ?? names.read) === names.read;
    const shape = isOwn ? type : declared(type, undefined, field ? '' : `${name} declares no ${part}.`);
    const declaration: Declaration = { ...this.blank(names, shape), role: 'part' };
    if (shape.sourceName) this.bySourceIdentity.set(identityOf(shape), declaration);
    return { declaration, shape };
  }

  private blank(names: Names, { comment, signature }: DeclaredShape): Declaration {
    return { names, comment, signature, body: { form: 'primitive', type: 'null' } };
  }

  private add(declaration: Declaration): Declaration {
    this.declarations.push(declaration);
    return declaration;
  }

  /** `place` is the name that a type without one gets here. */
  private resolve(shape: Shape, place: Names): Type {
    switch (shape.form) {
      case 'declared':
        return referenceTo(this.declare(shape, place));
      case 'recursion':
        return referenceTo(this.enclosing.get(shape.sourceName) as Declaration);
      case 'list':
        return { form: 'list', item: this.resolve(shape.item, place) };
      case 'map':
        return { form: 'map', value: this.resolve(shape.value, place) };
      case 'union':
        return { form: 'union', members: shape.members.map((member) => this.resolve(member, place)) };
      case 'object': {
        const fields = shape.fields.map((field) => ({
          ...field,
          type: this.resolve(field.type, below(place, nameSegment(field.name))),
        }));
        return { ...shape, fields };
      }
      default:
        return shape;
    }
  }

  private declare(shape: DeclaredShape, place: Names): Declaration {
    const { sourceName } = shape;
    const known = sourceName && this.bySourceIdentity.get(identityOf(shape));
    if (known) return known;

    const names =
      sourceName && this.unclaimed.delete(sourceName)
        ? { read: sourceName, input: this.claimName(`${sourceName}Input`) }
        : this.claim(place);
    const declaration = this.blank(names, shape);
    if (sourceName) this.bySourceIdentity.set(identityOf(shape), declaration);
    return this.define(declaration, shape);
  }

  private define(declaration: Declaration, { sourceName, body, signature }: DeclaredShape): Declaration {
    this.add(declaration);
    const isOutermost = sourceName !== undefined && !this.enclosing.has(sourceName);
    if (isOutermost) this.enclosing.set(sourceName, declaration);
    // A repeat's inner types are declared too, so that no name comes or goes when two shapes meet or part.
    declaration.body = this.resolveBody(body, declaration.names);
    if (isOutermost) this.enclosing.delete(sourceName);

    if (this.kind.shareRepeats && body.form === 'object' && !declaration.role) {
      const first = this.bySignature.get(signature);
      if (first) declaration.body = referenceTo(first);
      else this.bySignature.set(signature, declaration);
    }
    return declaration;
  }

  /** The declaration has taken the name of its place, so what is directly inside it needs another. */
  private resolveBody(body: Shape, names: Names): Type {
    if (body.form === 'union') {
      const members = body.members.map((arm) => this.resolve(arm, below(names, armLabel(arm, body.members))));
      return { form: 'union', members };
    }
    if (body.form === 'object') return this.resolve(body, names);
    return this.resolve(body, below(names, body.form === 'list' ? 'Item' : 'Value'));
  }

  private claim({ read, input }: Names): Names {
    return { read: this.claimName(read), input: this.claimName(input) };
  }

  private claimName(wanted: string): string {
    let name = wanted;
    for (let count = 2; this.taken.has(name); count++) name = `${wanted}_${count}`;
    this.taken.add(name);
    return name;
  }
}

function referenceTo(to: Declaration): Type {
  return { form: 'reference', to };
}
