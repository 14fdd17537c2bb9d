// Where a part of a computed type may come from. The checker says what a type is, but it forgets aliases, and with
// them tags and order. Origins bring those back; they never decide which values a type has.
import type TypeScript from 'typescript';
import type { SourceLocation } from '../../../model/diagnostic.js';
import { ts } from '../compiler.js';
import type { Doc } from '../tags/doc.js';
import { indexedTypeOf } from '../types/globals.js';
import { docsHandedDownBy } from '../types/members.js';
import { intersect } from '../types/operators.js';
import { coreOf, mapMembers } from '../types/structure.js';
import * as types from '../types/type.js';
import type { Annotation, CoreType, Field, Type } from '../types/type.js';

export type Origins = () => Origin[];

export interface FieldOrigin {
  at?: SourceLocation;
  docs: Doc[];
  /** The field that a mapped type made this one from. */
  original?: FieldOrigin;
  /** The field that an author wrote, if this is one. */
  written?: Field;
  origins: Origins;
}

/** One member of a union. An origin without any of these says that nothing is known. */
export interface Origin {
  /** The type as it was written, where it is unchanged. */
  written?: Type;
  /** What the checker makes of `written`. */
  checked?: TypeScript.Type;
  /** The written union that it is a member of, or is made from a member of. */
  home?: { whole: Type; member: Type; checked?: TypeScript.Type };
  /** The written types that it is made from, which hand down their tags. */
  sources?: Type[];
  /** The generic aliases on the way, from the outermost in. */
  layers?: Annotation[];
  /** It is in a branch that may not be the one taken. */
  unsure?: boolean;
  /** Why a written type could not be read. */
  fault?: types.TypeFault;
  /** It is an `infer`, which takes what stands in its place. */
  capture?(origins: Origins): void;
  names?(): string[];
  field?(name: string): FieldOrigin | undefined;
  indexes?(): { key: Origin; value: FieldOrigin }[];
  /** Without a position, all the items. */
  item?(position?: number): Origin[];
  /** Of a tuple, without its `...`. */
  length?: number;
  isOpenEnded?: boolean;
  /** The `...infer Rest` of a tuple. */
  tail?(): { position: number; origins: Origin[] } | undefined;
  awaited?: Origins;
  returns?: Origins;
  parameters?: Origins;
}

/** The origins of each type parameter in sight. */
export type Bindings = ReadonlyMap<string, Origins>;

/** What the tracing of one kind of node needs from the whole. */
export interface Tracing {
  readonly checker: TypeScript.TypeChecker;
  readonly pairing: Pairing;
  trace(node: TypeScript.TypeNode | undefined, bindings: Bindings): Origin[];
}

export const NOTHING_KNOWN: Origin[] = [{}];

/** Combinations of the members of an intersection that are followed. */
const MAX_COMBINATIONS = 1000;

export function once<T>(compute: () => T): () => T {
  let result: [T] | undefined;
  return () => (result ??= [compute()])[0];
}

/** A written type that cannot be read is an error only if the checker's result needs it. */
export function attempt(find: Origins): Origin[] {
  try {
    return find();
  } catch (thrown) {
    if (!(thrown instanceof types.TypeFault)) throw thrown;
    return [{ fault: thrown }];
  }
}

export function membersOf(type: TypeScript.Type): TypeScript.Type[] {
  // In the true branch of a conditional type, the checker wraps the type that was tested.
  if (type.flags & ts.TypeFlags.Substitution) return membersOf((type as TypeScript.SubstitutionType).baseType);
  return type.isUnion() ? type.types.flatMap(membersOf) : type.flags & ts.TypeFlags.Never ? [] : [type];
}

export function isList(type: TypeScript.Type, checker: TypeScript.TypeChecker): boolean {
  return type.getNumberIndexType() !== undefined && checker.isArrayLikeType(type);
}

export function isScalar({ written }: Origin): boolean {
  return written !== undefined && ['primitive', 'literal', 'template'].includes(coreOf(written).kind);
}

/** The comments that a field hands to one that is declared in its place. */
export function inheritedDocsOf({ docs, written }: FieldOrigin): Doc[] {
  return written ? docsHandedDownBy(written) : docs;
}

export function literalIn({ written }: Origin): string | undefined {
  const core = written && coreOf(written);
  return core?.kind === 'literal' ? String(core.value) : undefined;
}

export function literalValueOf(type: TypeScript.Type, checker: TypeScript.TypeChecker): unknown {
  if (type.isStringLiteral() || type.isNumberLiteral()) return type.value;
  return type.flags & ts.TypeFlags.BooleanLiteral ? checker.typeToString(type) === 'true' : undefined;
}

/** Pairs written types with what the checker makes of them, part by part. */
export class Pairing {
  constructor(private readonly checker: TypeScript.TypeChecker) {}

  originsOf(whole: Type, checked?: TypeScript.Type): Origin[] {
    const members: Type[] = [];
    mapMembers(whole, (member) => (members.push(member), member));
    const candidates = checked ? membersOf(checked) : [];
    return members.map((member) => {
      const core = coreOf(member);
      const partner = this.partnerOf(core, candidates);
      return { written: member, checked: partner, home: { whole, member, checked }, ...this.partsOf(core, partner) };
    });
  }

  /** The origins of a field's type, with the tags that `T['field']` has. */
  indexed(field: FieldOrigin): Origin[] {
    const { written, docs, original } = field;
    const origins = field.origins();
    const all = [...(original?.docs ?? []), ...docs];
    if (all.length === 0 || origins.some(({ fault }) => fault)) return origins;
    if (!written) {
      const layers = all.map((doc): Annotation => ({ doc, origin: 'indexed' }));
      return origins.map((origin) => ({ ...origin, layers: [...layers, ...(origin.layers ?? [])] }));
    }
    const whole = indexedTypeOf(written);
    return origins.map((origin) => {
      const member = origin.home?.member === origin.home?.whole ? whole : origin.written!;
      return { ...origin, written: member, home: { whole, member } };
    });
  }

  private partnerOf(core: CoreType, candidates: TypeScript.Type[]): TypeScript.Type | undefined {
    const { checker } = this;
    const { TypeFlags } = ts;
    const only = (test: (type: TypeScript.Type) => unknown): TypeScript.Type | undefined => {
      const found = candidates.filter(test);
      return found.length === 1 ? found[0] : undefined;
    };
    if (core.kind === 'literal') {
      const { value } = core;
      if (typeof value === 'boolean') return value ? checker.getTrueType() : checker.getFalseType();
      const plain =
        typeof value === 'string' ? checker.getStringLiteralType(value) : checker.getNumberLiteralType(Number(value));
      // The members of an enum are types of their own.
      return candidates.find((type) => type.isLiteral() && type.value === value) ?? plain;
    }
    if (core.kind === 'template') return only(({ flags }) => flags & TypeFlags.TemplateLiteral);
    if (core.kind === 'array') return only((type) => isList(type, checker) && !checker.isTupleType(type));
    if (core.kind === 'tuple') return only((type) => checker.isTupleType(type));
    if (core.kind === 'object') {
      const objects = candidates.filter(
        (type) => type.flags & (TypeFlags.Object | TypeFlags.Intersection) && !isList(type, checker),
      );
      return objects.length === 1 ? objects[0] : only((type) => objects.includes(type) && this.isAlike(core, type));
    }
    if (core.kind !== 'primitive') return candidates.length === 1 ? candidates[0] : undefined;
    if (core === types.UNKNOWN) return only(({ flags }) => flags & (TypeFlags.Any | TypeFlags.Unknown));
    if (core === types.OBJECT) return only(({ flags }) => flags & (TypeFlags.NonPrimitive | TypeFlags.Object));
    if (core === types.NULL) return checker.getNullType();
    if (core === types.UNDEFINED) return checker.getUndefinedType();
    const plain = core.name === 'string' ? checker.getStringType() : checker.getNumberType();
    const isNarrowed = (type: TypeScript.Type): unknown =>
      type.isIntersection()
        ? type.types.includes(plain)
        : core.name === 'string' && type.flags & TypeFlags.StringMapping;
    return (candidates.includes(plain) ? undefined : only(isNarrowed)) ?? plain;
  }

  /** Whether two arms of a union have the same fields, and the same literals in them. */
  private isAlike({ fields }: types.ObjectType, type: TypeScript.Type): boolean {
    const properties = this.checker.getPropertiesOfType(type);
    return (
      properties.length === fields.size &&
      properties.every((property) => {
        const field = fields.get(property.name);
        const value = literalValueOf(this.checker.getTypeOfSymbol(property), this.checker);
        if (!field || value === undefined) return field !== undefined;
        return attempt(() => this.originsOf(field.type())).some((origin) => literalIn(origin) === String(value));
      })
    );
  }

  private fieldOrigin(written: Field, checked: () => TypeScript.Type | undefined): FieldOrigin {
    const origins = once(() => attempt(() => this.originsOf(written.type(), checked())));
    return { at: written.at, docs: written.docs, written, origins };
  }

  private partsOf(core: CoreType, checked: TypeScript.Type | undefined): Origin {
    const { checker } = this;
    if (core.kind === 'array') {
      return { item: once(() => attempt(() => this.originsOf(core.element, checked?.getNumberIndexType()))) };
    }
    if (core.kind === 'tuple') {
      const partners = checked ? checker.getTypeArguments(checked as TypeScript.TypeReference) : [];
      const at = (position: number): Origin[] =>
        attempt(() => {
          const rest = core.rest && coreOf(core.rest);
          const type = core.elements[position]?.type ?? (rest?.kind === 'array' ? rest.element : types.NEVER);
          return this.originsOf(type, partners[Math.min(position, core.elements.length)]);
        });
      const all = (): Origin[] => [...core.elements.keys(), core.elements.length].flatMap(at);
      return {
        length: core.elements.length,
        isOpenEnded: core.rest !== undefined,
        item: (position) => (position === undefined ? all() : at(position)),
      };
    }
    if (core.kind !== 'object') return {};
    return {
      names: () => [...core.fields.keys()],
      field: (name) => {
        const field = core.fields.get(name);
        const property = field && checked && checker.getPropertyOfType(checked, name);
        return field && this.fieldOrigin(field, () => property && checker.getTypeOfSymbol(property));
      },
      indexes: () =>
        core.indexes.flatMap(({ key, value }) =>
          this.originsOf(key).map((each) => {
            const infos = checked ? checker.getIndexInfosOfType(checked) : [];
            return { key: each, value: this.fieldOrigin(value, () => infos[0]?.type) };
          }),
        ),
    };
  }

  /** The origins of `A & B`. */
  both(left: Origin[], right: Origin[], at: SourceLocation): Origin[] {
    if (left.length * right.length > MAX_COMBINATIONS)
      return [...left, ...right].map((each) => ({ ...each, unsure: true }));
    return [...new Set(left.flatMap((a) => right.flatMap((b) => this.pair(a, b, at))))];
  }

  private pair(a: Origin, b: Origin, at: SourceLocation): Origin[] {
    const addsNothing = ({ written, field, item }: Origin): boolean => {
      const core = written && coreOf(written);
      if (!core) return !field && !item;
      return (
        core === types.UNKNOWN ||
        core === types.OBJECT ||
        (core.kind === 'object' && core.fields.size + core.indexes.length === 0)
      );
    };
    if (addsNothing(b) || (a.written === b.written && a.written)) return [a];
    if (addsNothing(a)) return [b];
    const unsure = a.unsure || b.unsure;
    if (a.written && b.written && !a.field && !b.field) {
      const whole = intersect(a.written, b.written, at);
      const checked = a.checked === b.checked ? a.checked : undefined;
      return this.originsOf(whole, checked).map((origin) => ({ ...origin, unsure }));
    }
    if (!a.field || !b.field) return [a.field ? b : a];
    const field = (name: string): FieldOrigin | undefined => {
      const [first, second] = [a.field!(name), b.field!(name)];
      if (!first || !second) return first ?? second;
      return {
        at: second.at ?? first.at,
        docs: [...new Set([...first.docs, ...second.docs])],
        original: second.original ?? first.original,
        origins: once(() => attempt(() => this.both(first.origins(), second.origins(), at))),
      };
    };
    return [
      {
        unsure,
        sources: [...new Set([a, b].flatMap(sourcesOf))],
        layers: [...(a.layers ?? []), ...(b.layers ?? [])]
          .filter(({ doc }) => doc)
          .map(({ doc }) => ({ doc, origin: 'derived' })),
        names: () => [...new Set([...a.names!(), ...b.names!()])],
        field,
        indexes: () => [...a.indexes!(), ...b.indexes!()],
      },
    ];
  }
}

export function sourcesOf({ written, sources = [] }: Origin): Type[] {
  return written ? [written] : sources;
}
