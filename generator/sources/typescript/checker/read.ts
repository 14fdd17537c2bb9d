// Turns the checker's types into ours. The checker decides every shape; origins add aliases, tags and order.
import type TypeScript from 'typescript';
import { getOwn } from '../../../../lib/core/json.js';
import type { SourceLocation } from '../../../model/diagnostic.js';
import { locate, ts } from '../compiler.js';
import { MAX_TRACE_STEPS } from '../limits.js';
import { isOwnFile, ownSchemaOf } from '../own-modules.js';
import { BOXED, derivedFrom, notData, opaque, UTILITIES } from '../types/globals.js';
import type { Context } from '../types/scope.js';
import { alternativesOf, builtIn, coreOf, inheriting, peel } from '../types/structure.js';
import { template } from '../types/template.js';
import * as types from '../types/type.js';
import type { Field, Type } from '../types/type.js';
import { assemble, layered, matches, unbranded, unchangedUnion, withWarning, type Reading } from './match.js';
import { isList, literalValueOf, membersOf, sourcesOf, type FieldOrigin, type Origin, type Origins } from './origin.js';
import type { FullProgram } from './program.js';
import { Tracer } from './trace.js';

const { TypeFlags, SymbolFlags, ElementFlags } = ts;

interface Place {
  at: SourceLocation;
  /** The objects and lists on the way here. One that comes again is a recursive type. */
  around: ReadonlyMap<TypeScript.Type, () => Type>;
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
      const reading = this.readingAt(place);
      const result = assemble(
        members.flatMap((member) => matches(member, origins, reading)),
        origins,
      );
      // No limit can be missing from a list of values.
      const isListed = members.every((member) => literalValueOf(member, this.checker) !== undefined);
      return this.tracer.steps > MAX_TRACE_STEPS && !isListed ? withWarning(result, place.at) : result;
    } finally {
      this.tracer.steps = outerSteps;
    }
  }

  private readingAt(place: Place): Reading {
    return {
      checker: this.checker,
      at: place.at,
      scalar: (type) => this.scalar(type, place),
      declaredAs: (type) => this.declaredAs(type),
      made: (type, origin) => place.around.get(type)?.() ?? this.made(type, origin, place),
    };
  }

  /** Where the checker meets an error, it goes on with an `any` of its own. */
  private checkKnown(type: TypeScript.Type, origins: Origin[], { at }: Place): void {
    const isError = type !== this.checker.getAnyType();
    const fault = origins.find(({ fault, unsure }) => fault && (isError || !unsure))?.fault;
    if (fault) throw fault;
    if (isError)
      throw types.invalidType(at, 'TypeScript cannot work out this type', 'Run tsc to see why, or write out the type.');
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
        [
          texts[0]!,
          ...holes.flatMap((hole, index) => [this.scalar(unbranded(hole, this.checker), place), texts[index + 1]!]),
        ],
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
    const result: Type = layered(derived, origin?.layers);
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
