// Turns the checker's types into ours. The checker decides every shape; origins add aliases, tags and order.
import type TypeScript from 'typescript';
import { getOwn } from '../../../../lib/core/json.js';
import { warning, type SourceLocation } from '../../../model/diagnostic.js';
import { groupBy } from '../../../model/order.js';
import { locate, ts } from '../compiler.js';
import { MAX_TRACE_STEPS } from '../limits.js';
import { isOwnFile, ownSchemaOf } from '../own-modules.js';
import { emptyDoc } from '../tags/doc.js';
import { BOXED, derivedFrom, notData, opaque, UTILITIES } from '../types/globals.js';
import type { Context } from '../types/scope.js';
import { alternativesOf, builtIn, coreOf, inheriting, mapMembers, peel } from '../types/structure.js';
import { template } from '../types/template.js';
import * as types from '../types/type.js';
import type { Field, Type } from '../types/type.js';
import {
  isList,
  isScalar,
  literalIn,
  literalValueOf,
  membersOf,
  sourcesOf,
  type FieldOrigin,
  type Origin,
  type Origins,
} from './origin.js';
import type { FullProgram } from './program.js';
import { Tracer } from './trace.js';

const { TypeFlags, SymbolFlags, ElementFlags } = ts;

interface Place {
  at: SourceLocation;
  /** The objects and lists on the way here. One that comes again is a recursive type. */
  around: ReadonlyMap<TypeScript.Type, () => Type>;
}

/** A member of a union, with the origin that it was found to have. */
interface Match {
  type: Type;
  origin?: Origin;
}

const PRIMITIVES: [TypeScript.TypeFlags, Type][] = [
  [TypeFlags.String, types.STRING],
  [TypeFlags.Number | TypeFlags.Enum, types.NUMBER],
  [TypeFlags.Null, types.NULL],
  [TypeFlags.Undefined | TypeFlags.Void, types.UNDEFINED],
  [TypeFlags.Any | TypeFlags.Unknown, types.UNKNOWN],
  [TypeFlags.NonPrimitive, types.OBJECT],
];

/** Strings, numbers, lists, objects: the sorts of value in a type. */
function sortsOf(members: Origin[]): string {
  const sorts = members.flatMap(({ written, field, item }) => {
    if (item ?? field) return item ? 'list' : 'object';
    const core = written && coreOf(written);
    if (core?.kind === 'literal') return typeof core.value;
    return core?.kind === 'template' ? 'string' : core?.kind === 'primitive' ? core.name : [];
  });
  return [...new Set(sorts)]
    .filter((sort) => sort !== 'null' && sort !== 'undefined')
    .sort()
    .join();
}

/** What an instance has and its JSON has not. Functions elsewhere are errors. */
function isBehaviour({ valueDeclaration: declaration, declarations }: TypeScript.Symbol): boolean {
  const member = declaration ?? declarations?.[0];
  if (!member || !(ts.isClassElement(member) || ts.isParameter(member)) || !ts.findAncestor(member, ts.isClassLike))
    return false;
  const isHidden = ts.getCombinedModifierFlags(member) & ts.ModifierFlags.NonPublicAccessibilityModifier;
  if (isHidden || (member.name && ts.isPrivateIdentifier(member.name))) return true;
  const { initializer } = member as TypeScript.PropertyDeclaration;
  return (
    ts.isMethodDeclaration(member) ||
    ts.isAccessor(member) ||
    (initializer !== undefined && ts.isFunctionLike(initializer))
  );
}

function withWarning(type: Type, at: SourceLocation): Type {
  const message = 'crdgen cannot tell which alias this computed type comes from, so some limits may be missing';
  const diagnostics = [
    warning('ignored-tag', at, message, 'Write out the type that results, or tag the field itself.'),
  ];
  return types.annotated({ doc: { ...emptyDoc(), diagnostics } }, type);
}

/** The written union that `type` is, if nothing was done to it. A recursive one must stay the very same type. */
function unchangedUnion(type: TypeScript.Type, origins: Origin[]): Type | undefined {
  const whole = origins[0]?.home?.whole;
  const isIntact = ({ written, home, layers, unsure }: Origin): boolean =>
    home?.checked === type && home.whole === whole && written === home.member && !layers?.length && !unsure;
  if (!whole || !type.isUnion() || !origins.every(isIntact)) return undefined;
  return mapMembers(whole, (member) => (origins.some(({ written }) => written === member) ? member : types.NEVER)) ===
    whole
    ? whole
    : undefined;
}

export class Reader {
  private readonly checker: TypeScript.TypeChecker;
  private readonly tracer: Tracer;

  constructor(
    private readonly program: FullProgram,
    private readonly context: Context,
  ) {
    this.checker = program.checker;
    this.tracer = new Tracer(program, context);
  }

  expression(node: TypeScript.TypeNode): Type {
    const place = { at: locate(node), around: new Map() };
    return this.read(this.checker.getTypeFromTypeNode(node), () => this.tracer.root(node), place);
  }

  /** The name that a computed key gives a field; a symbol gives none. */
  keyOf({ expression }: TypeScript.ComputedPropertyName): string | undefined {
    const type = this.checker.getTypeAtLocation(expression);
    if (type.isStringLiteral() || type.isNumberLiteral()) return String(type.value);
    if (type.flags & TypeFlags.ESSymbolLike) return undefined;
    throw types.invalidType(
      locate(expression),
      `the key ${expression.getText()} is not a constant`,
      'Name the field with a string.',
    );
  }

  instanceOf(declaration: TypeScript.ClassDeclaration | TypeScript.InterfaceDeclaration): Type {
    const type = this.checker.getDeclaredTypeOfSymbol(this.checker.getSymbolAtLocation(declaration.name!)!);
    const [origin] = this.tracer.shape([declaration], new Map());
    return this.made(type, origin, { at: locate(declaration), around: new Map() });
  }

  private read(type: TypeScript.Type, find: Origins, place: Place, isOptional = false): Type {
    const outerSteps = this.tracer.steps;
    this.tracer.steps = 0;
    try {
      const origins = find();
      if (type.flags & TypeFlags.Any) this.checkKnown(type, origins, place);
      const whole = unchangedUnion(type, origins);
      if (whole) return whole;
      // An intersection whose parts contradict each other is `never` only on a closer look.
      const members = membersOf(type).filter((member) =>
        member.isIntersection()
          ? !this.checker.isTypeAssignableTo(member, this.checker.getNeverType())
          : !(isOptional && member.flags & TypeFlags.Undefined),
      );
      const result = this.assemble(
        members.flatMap((member) => this.matches(member, origins, place)),
        origins,
      );
      // No limit can be missing from a list of values.
      const isListed = members.every((member) => literalValueOf(member, this.checker) !== undefined);
      return this.tracer.steps > MAX_TRACE_STEPS && !isListed ? withWarning(result, place.at) : result;
    } finally {
      this.tracer.steps = outerSteps;
    }
  }

  /** Where the checker meets an error, it goes on with an `any` of its own. */
  private checkKnown(type: TypeScript.Type, origins: Origin[], { at }: Place): void {
    const isError = type !== this.checker.getAnyType();
    const fault = origins.find(({ fault, unsure }) => fault && (isError || !unsure))?.fault;
    if (fault) throw fault;
    if (isError)
      throw types.invalidType(at, 'TypeScript cannot work out this type', 'Run tsc to see why, or write out the type.');
  }

  /** Puts members back into the written unions that they come from, in the order written. */
  private assemble(matches: Match[], origins: Origin[]): Type {
    const rankOf = ({ origin }: Match): number => (origin ? origins.indexOf(origin) : origins.length);
    // The checker's own order depends on what it was asked before.
    const textOf = ({ type }: Match): string => (type.kind === 'literal' ? String(type.value) : '');
    const ordered = matches.toSorted(
      (a, b) => rankOf(a) - rankOf(b) || textOf(a).localeCompare(textOf(b), 'en', { numeric: true }),
    );
    const groups = groupBy(ordered, (match) => match.origin?.home?.whole ?? match);
    return types.union(
      [...groups.values()].map((group) => {
        const whole = group[0]!.origin?.home?.whole;
        if (!whole) return group[0]!.type;
        const byMember = groupBy(group, ({ origin }) => origin!.home!.member);
        return mapMembers(whole, (member) => types.union(byMember.get(member)?.map(({ type }) => type) ?? []));
      }),
    );
  }

  private matches(member: TypeScript.Type, origins: Origin[], place: Place): Match[] {
    const type = this.unbranded(member);
    const value = literalValueOf(type, this.checker);
    const isSame = ({ checked, written }: Origin): boolean => {
      const core = written && coreOf(written);
      return core?.kind === 'literal'
        ? core.value === value || checked === type
        : checked === member || checked === type;
    };
    const same = origins.filter((origin) => origin.written && isSame(origin));
    if (same.length > 0) return this.unchanged(value === undefined ? same : same.slice(0, 1), place);
    if (!(type.flags & (TypeFlags.Object | TypeFlags.Intersection))) return [{ type: this.scalar(type, place) }];

    const declared = this.declaredAs(type);
    if (declared) return [{ type: declared }];
    const isEmpty = type.getProperties().length + this.checker.getIndexInfosOfType(type).length === 0;
    // A mapped type makes `{}` of free-form data.
    const free = origins.find(
      ({ written }) => written && [types.UNKNOWN, types.OBJECT].includes(coreOf(written) as types.Primitive),
    );
    if (isEmpty && free && type.getCallSignatures().length === 0) return [{ type: free.written!, origin: free }];
    const origin = this.closest(type, origins);
    // It makes an object of a Date or a function too, which is still no data.
    const refused = origins.find(({ written }) => written && coreOf(written).kind === 'opaque');
    const isMapped =
      type.flags & TypeFlags.Object && (type as TypeScript.ObjectType).objectFlags & ts.ObjectFlags.Mapped;
    if (!origin && refused && isMapped) return [{ type: refused.written!, origin: refused }];
    return [{ type: place.around.get(type)?.() ?? this.made(type, origin, place), origin }];
  }

  private unchanged(origins: Origin[], { at }: Place): Match[] {
    const matches = origins
      .filter(
        ({ written, home }, index) =>
          origins.findIndex((other) => other.written === written && other.home?.whole === home?.whole) === index,
      )
      .map((origin) => {
        const tagged = origin.layers?.filter(({ doc }) => doc).map(({ name: _name, ...layer }) => layer) ?? [];
        return { origin, type: this.layered(origin.written!, tagged) };
      });
    const isAmbiguous =
      matches.length > 1 &&
      matches.some(({ origin }) => origin.unsure) &&
      matches.some(({ type }) => type.kind !== 'primitive');
    return isAmbiguous ? matches.map(({ origin, type }) => ({ origin, type: withWarning(type, at) })) : matches;
  }

  private layered(type: Type, layers: types.Annotation[] = []): Type {
    return layers.reduceRight((inner, layer) => types.annotated({ ...layer, narrowed: true }, inner), type);
  }

  /** Fields beside a string, a number or a list are a brand, which no value carries. */
  private unbranded(type: TypeScript.Type): TypeScript.Type {
    if (!type.isIntersection()) return type;
    return (
      type.types.find(
        (part) => !(part.flags & (TypeFlags.Object | TypeFlags.NonPrimitive)) || this.checker.isTupleType(part),
      ) ?? type
    );
  }

  private scalar(type: TypeScript.Type, place: Place): Type {
    const { at } = place;
    const value = literalValueOf(type, this.checker);
    if (value !== undefined) return types.literal(value as string);
    const primitive = PRIMITIVES.find(([flags]) => type.flags & flags)?.[1];
    if (primitive) return primitive;
    if (type.flags & TypeFlags.TemplateLiteral) {
      const { texts, types: holes } = type as TypeScript.TemplateLiteralType;
      return template(
        [texts[0]!, ...holes.flatMap((hole, index) => [this.scalar(this.unbranded(hole), place), texts[index + 1]!])],
        at,
      );
    }
    if (type.flags & TypeFlags.StringMapping) {
      const inner = this.scalar((type as TypeScript.StringMappingType).type, place);
      return UTILITIES[type.symbol.name]!.apply(inner, inner, at);
    }
    if (type.flags & (TypeFlags.BigIntLike | TypeFlags.ESSymbolLike))
      return opaque(type.flags & TypeFlags.BigIntLike ? 'bigint' : 'symbol', at)!;
    return notData(this.checker.typeToString(type), at);
  }

  /** A type that is declared by name is read as it is written, however the checker came to it. */
  private declaredAs(type: TypeScript.Type): Type | undefined {
    const first = type.getSymbol()?.declarations?.[0];
    if (!first || this.program.isLibrary(first) || type.aliasTypeArguments) return undefined;
    const declaration = ts.isTypeLiteralNode(first) ? first.parent : first;
    if (isOwnFile(first.getSourceFile().fileName)) {
      const schema = ownSchemaOf(declaration);
      return schema && builtIn(schema);
    }
    const isNamed =
      type.isClassOrInterface() || (ts.isTypeLiteralNode(first) && ts.isTypeAliasDeclaration(declaration));
    const { name, typeParameters } = declaration as TypeScript.InterfaceDeclaration;
    return isNamed && name && !typeParameters && !ts.isClassExpression(declaration)
      ? this.context.declared(name)
      : undefined;
  }

  /** The origin that explains most of an object or a list. */
  private closest(type: TypeScript.Type, origins: Origin[]): Origin | undefined {
    const { checker } = this;
    const wantsList = isList(type, checker);
    const candidates = origins.filter((origin) => (wantsList ? origin.item : origin.field));
    if (candidates.length < 2) return candidates[0];
    const scoreOf = (origin: Origin): number => {
      // One that the checker knows as another type is the least likely.
      const prior = origin.checked ? -0.5 : 0;
      if (wantsList) {
        const items = membersOf(type.getNumberIndexType() ?? type);
        const isAlike = (origin.length !== undefined) === checker.isTupleType(type);
        return (
          prior + Number(isAlike) + Number(origin.item!().some(({ checked }) => checked && items.includes(checked)))
        );
      }
      const properties = type.getProperties();
      const extra = origin.names!().filter((name) => !type.getProperty(name)).length;
      return properties.reduce(
        (sum, property) => sum + this.agreement(property, origin.field!(property.name)),
        prior - extra / 4,
      );
    };
    const scores = candidates.map(scoreOf);
    return candidates[scores.indexOf(Math.max(...scores))];
  }

  private agreement(property: TypeScript.Symbol, field: FieldOrigin | undefined): number {
    if (!field) return 0;
    const isDeclaredThere = property.declarations
      ?.map(locate)
      .some(
        ({ file, line, column }) => file === field.at?.file && line === field.at.line && column === field.at.column,
      );
    const values = membersOf(this.checker.getTypeOfSymbol(property)).filter(
      ({ flags }) => !(flags & TypeFlags.Undefined),
    );
    const origins = field.origins();
    const literals = origins.map(literalIn);
    const isExplained =
      values.length === 0
        ? origins.every(({ written }) => !written)
        : values.every((value) =>
            value.isLiteral()
              ? literals.includes(String(value.value as string))
              : origins.some((origin) => (isScalar(origin) ? origin.checked === value : (origin.field ?? origin.item))),
          );
    return 1 + Number(isDeclaredThere === true) + Number(isExplained);
  }

  /** An object or a list that no one wrote as it is. */
  private made(type: TypeScript.Type, origin: Origin | undefined, outside: Place): Type {
    const place: Place = { at: outside.at, around: new Map(outside.around).set(type, () => result) };
    const core = this.structure(type, origin, place);
    const sources = origin ? sourcesOf(origin) : [];
    const derived =
      core.kind === 'object'
        ? derivedFrom(sources, core)
        : inheriting(
            sources.flatMap((source) => peel(source).layers),
            core,
          );
    const result: Type = this.layered(derived, origin?.layers);
    return result;
  }

  private structure(type: TypeScript.Type, origin: Origin | undefined, place: Place): Type {
    const { checker } = this;
    const { at } = place;
    const item = (inner: TypeScript.Type, position?: number, isOptional = false): Type =>
      types.deferred(at, () => this.read(inner, () => origin?.item?.(position) ?? [], place, isOptional), true);
    if (checker.isTupleType(type)) {
      const reference = type as TypeScript.TupleTypeReference;
      const { elementFlags, fixedLength } = reference.target;
      const items = checker.getTypeArguments(reference);
      if (elementFlags.length > fixedLength + 1) return notData('a tuple with elements after its `...`', at);
      const elements = elementFlags.slice(0, fixedLength).map((flags, index) => {
        const optional = (flags & ElementFlags.Optional) !== 0;
        return { optional, type: item(items[index]!, index, optional) };
      });
      const rest: Type | undefined =
        elementFlags.length > fixedLength
          ? { kind: 'array', element: item(items[fixedLength]!, fixedLength) }
          : undefined;
      return { kind: 'tuple', elements, rest };
    }
    if (isList(type, checker)) return { kind: 'array', element: item(type.getNumberIndexType()!) };
    if (type.getCallSignatures().length > 0) return opaque('function', at)!;
    const symbol = type.getSymbol();
    const isGlobal =
      symbol &&
      symbol.flags & SymbolFlags.Interface &&
      symbol.declarations?.some((each) => this.program.isLibrary(each));
    if (isGlobal) return getOwn(BOXED, symbol.name) ?? opaque(symbol.name, at) ?? notData(symbol.name, at);
    // Of a class, the static fields are data.
    if (type.getConstructSignatures().length > 0 && !(symbol && symbol.flags & SymbolFlags.Class))
      return opaque('function', at)!;
    return this.object(type, origin, place);
  }

  private object(type: TypeScript.Type, origin: Origin | undefined, place: Place): types.ObjectType {
    const { checker } = this;
    const order = origin?.names?.() ?? [];
    const rankOf = ({ name }: TypeScript.Symbol): number => (order.includes(name) ? order.indexOf(name) : order.length);
    const isData = (property: TypeScript.Symbol): boolean =>
      !property.name.startsWith('__@') && !(property.flags & SymbolFlags.Prototype) && !isBehaviour(property);
    const properties = type
      .getProperties()
      .filter(isData)
      .sort(
        (a, b) =>
          rankOf(a) - rankOf(b) || ((a.declarations ?? b.declarations) ? 0 : a.name.localeCompare(b.name, 'en')),
      );
    const fields = properties.map((property): [string, Field] => {
      const declaration = property.declarations?.find(
        (each) => !isOwnFile(each.getSourceFile().fileName) && !this.program.isLibrary(each),
      );
      const found = origin?.field?.(property.name) ?? (declaration && this.tracer.member(declaration));
      const optional = (property.flags & SymbolFlags.Optional) !== 0;
      return [property.name, this.field(() => checker.getTypeOfSymbol(property), optional, found, place)];
    });
    const written = origin?.indexes?.() ?? [];
    const isEnum = ((type.getSymbol()?.flags ?? 0) & SymbolFlags.Enum) !== 0;
    const infos = isEnum
      ? []
      : checker.getIndexInfosOfType(type).filter(({ keyType }) => !(keyType.flags & TypeFlags.ESSymbolLike));
    const indexes = infos.map(({ keyType, type: value, declaration }) => {
      const found = written.find(({ key }) => key.checked === keyType) ?? written[0];
      const key = this.read(keyType, () => (found ? [found.key] : []), place);
      return {
        key,
        value: this.field(() => value, true, found?.value ?? (declaration && this.tracer.member(declaration)), place),
      };
    });
    const objectFlags = type.flags & TypeFlags.Object ? (type as TypeScript.ObjectType).objectFlags : 0;
    const closed = (objectFlags & ts.ObjectFlags.Mapped) !== 0 || type.getProperties().length > 0;
    return { kind: 'object', fields: new Map(fields), indexes, closed };
  }

  private field(
    checked: () => TypeScript.Type,
    optional: boolean,
    origin: FieldOrigin | undefined,
    outside: Place,
  ): Field {
    const at = origin?.at ?? outside.at;
    const type = types.lazy(at, () => {
      const value = this.read(checked(), () => origin?.origins() ?? [], { ...outside, at }, optional);
      return origin?.original ? this.withDocsOf(origin.original, value) : value;
    });
    return { optional, at, docs: origin?.docs ?? [], type };
  }

  /** A mapped field keeps its tags where it holds the same sort of value as before, and otherwise its description. */
  private withDocsOf(original: FieldOrigin, type: Type): Type {
    const docs = [...(original.original?.docs ?? []), ...original.docs];
    if (docs.length === 0 || alternativesOf(type).length === 0) return type;
    const isSameSort = sortsOf(original.origins()) === sortsOf(this.tracer.pairing.originsOf(type));
    return docs.reduce((inner, doc) => {
      const kept = isSameSort
        ? doc
        : { ...doc, keywords: {}, keywordAt: {}, values: [], fits: [], nullable: undefined };
      return types.annotated({ doc: kept, narrowed: true }, inner);
    }, type);
  }
}
