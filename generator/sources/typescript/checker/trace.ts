// Follows a computed type back to the written types that its parts come from. It looks only at what it is asked for,
// and where the checker cannot tell it the branch of a conditional type, it follows both.
import type TypeScript from 'typescript';
import { docOf, docOfType } from '../comments.js';
import { isDependency, locate, ts } from '../compiler.js';
import { MAX_TRACE_STEPS } from '../limits.js';
import { nameOfInstance } from '../types/declarations.js';
import { missingField } from '../types/operators.js';
import type { Context } from '../types/scope.js';
import { deferred, literal, union, type Annotation } from '../types/type.js';
import { traceConditional } from './conditional.js';
import { traceMapped } from './mapped.js';
import { isKeyof, isOpen, referenceNameOf, typeParametersOf } from '../types/needs.js';
import {
  attempt,
  inheritedDocsOf,
  literalIn,
  NOTHING_KNOWN,
  once,
  Pairing,
  sourcesOf,
  type Bindings,
  type Tracing,
  type FieldOrigin,
  type Origin,
  type Origins,
} from './origin.js';
import type { FullProgram } from './program.js';

type Node = TypeScript.Node;
type Shape = TypeScript.InterfaceDeclaration | TypeScript.ClassLikeDeclaration | TypeScript.TypeLiteralNode;

/** How often a generic is followed into itself without passing a field or a list. */
const MAX_UNROLLING = 12;
const NONE: Bindings = new Map();

function isShape(node: Node): node is Shape {
  return ts.isInterfaceDeclaration(node) || ts.isClassLike(node);
}

export class Tracer implements Tracing {
  readonly checker: TypeScript.TypeChecker;
  readonly pairing: Pairing;
  /** Taken since the reader last asked. */
  steps = 0;
  private readonly closed = new Map<Node, Origin[]>();
  private readonly entered: TypeScript.Symbol[] = [];

  constructor(
    private readonly program: FullProgram,
    private readonly context: Context,
  ) {
    this.checker = program.checker;
    this.pairing = new Pairing(this.checker);
  }

  trace(node: TypeScript.TypeNode | undefined, bindings = NONE): Origin[] {
    if (!node || ++this.steps > MAX_TRACE_STEPS) return NOTHING_KNOWN;
    const name = referenceNameOf(node);
    if (isOpen(node) || (name && (this.program.isLibrary(node) || name.getText() === 'Promise'))) {
      const origins = this.inside(node, bindings);
      this.steps += origins.length;
      return this.steps > MAX_TRACE_STEPS ? NOTHING_KNOWN : origins;
    }
    const written = (): Origin[] =>
      this.pairing.originsOf(this.context.evaluate(node, new Map()), this.checker.getTypeFromTypeNode(node));
    if (!this.closed.has(node)) {
      const calls = ts.isTypeQueryNode(node)
        ? this.callsOf(node)
        : ts.isFunctionTypeNode(node) && this.signature(node, NONE);
      this.closed.set(
        node,
        attempt(written).map((origin) => ({ ...origin, ...calls })),
      );
    }
    return this.closed.get(node)!;
  }

  /** The origins of what `node` computes. The tags of a generic that it names are the caller's to add. */
  root(node: TypeScript.TypeNode): Origin[] {
    return attempt(() => (referenceNameOf(node) ? this.reference(node, NONE, false) : this.inside(node, NONE)));
  }

  /** The origins of a variable, a field or a parameter: its type, or the one that its value is asserted to have. */
  declared(declaration: Node, bindings = NONE): Origin[] {
    const { type, initializer } = declaration as TypeScript.VariableDeclaration;
    const asserted = initializer && ts.isAssertionExpression(initializer) ? initializer.type : undefined;
    if (type ?? (asserted && !ts.isConstTypeReference(asserted))) return this.trace(type ?? asserted, bindings);
    const name = ts.isShorthandPropertyAssignment(declaration) ? declaration.name : initializer;
    const symbol = ts.isShorthandPropertyAssignment(declaration)
      ? this.checker.getShorthandAssignmentValueSymbol(declaration)
      : name && (ts.isIdentifier(name) || ts.isPropertyAccessExpression(name)) && this.program.symbolOf(name);
    const other = symbol && symbol.valueDeclaration;
    return other && ++this.steps <= MAX_TRACE_STEPS ? this.declared(other) : NOTHING_KNOWN;
  }

  member(declaration: Node, bindings = NONE): FieldOrigin {
    const doc = docOf(declaration);
    const origins = once(() => attempt(() => this.declared(declaration, bindings)));
    return { at: locate(declaration), docs: doc ? [doc] : [], origins };
  }

  /** For the types that the walk over syntax can work out even here, such as template literals. */
  evaluated(node: TypeScript.TypeNode, bindings: Bindings): Origin[] {
    const scope = [...bindings].map(([name, origins]) => {
      const type = deferred(locate(node), () => union(origins().flatMap(({ written }) => written ?? [])));
      return [name, type] as const;
    });
    const origins = attempt(() => this.pairing.originsOf(this.context.evaluate(node, new Map(scope))));
    return origins.length > 0 && origins.every(({ written }) => written) ? origins : NOTHING_KNOWN;
  }

  keysOf(operand: Origin[]): Origin[] {
    return operand.flatMap(({ names, indexes, unsure }) => {
      if (!names) return NOTHING_KNOWN;
      const keys = [
        ...names().flatMap((name) => this.pairing.originsOf(literal(name))),
        ...indexes!().map(({ key }) => key),
      ];
      return keys.map((key) => ({ ...key, unsure: unsure || operand.length > 1 }));
    });
  }

  /** An interface, a class or an object literal type, with the fields of its bases first. */
  shape(declarations: Shape[], outer: Bindings): Origin[] {
    const bindings = ts.isTypeLiteralNode(declarations[0]!) ? outer : new Map(outer).set('this', () => self);
    const members = new Map<string, Node>();
    for (const member of declarations.flatMap((each) => [...each.members] as Node[])) {
      for (const each of ts.isConstructorDeclaration(member) ? member.parameters : [member]) {
        const declaration = each as TypeScript.NamedDeclaration;
        const isField = !ts.isParameter(each) || ts.isParameterPropertyDeclaration(each, member);
        const isStatic = ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Static;
        if (isField && !isStatic && declaration.name && 'text' in declaration.name)
          members.set(declaration.name.text, each);
      }
    }
    const bases = declarations
      .flatMap((each) => (ts.isTypeLiteralNode(each) ? [] : (each.heritageClauses ?? [])))
      .flatMap(({ token, types }) => (token === ts.SyntaxKind.ExtendsKeyword ? types : []))
      .flatMap((base) => this.trace(base, bindings));
    if (bases.some(({ item }) => item)) return bases;
    const field = (name: string): FieldOrigin | undefined => {
      const inherited = bases.map((base) => base.field?.(name)).find(Boolean);
      const own = members.has(name) ? this.member(members.get(name)!, bindings) : undefined;
      return own && inherited ? { ...own, docs: [...inheritedDocsOf(inherited), ...own.docs] } : (own ?? inherited);
    };
    const indexes = (): ReturnType<NonNullable<Origin['indexes']>> =>
      declarations
        .flatMap((each) => ([...each.members] as Node[]).filter(ts.isIndexSignatureDeclaration))
        .flatMap((index) =>
          this.trace(index.parameters[0]?.type, bindings).map((key) => ({ key, value: this.member(index, bindings) })),
        )
        .concat(bases.flatMap((base) => base.indexes?.() ?? []));
    const names = (): string[] => [...new Set([...bases.flatMap((base) => base.names?.() ?? []), ...members.keys()])];
    const self: Origin[] = [{ sources: bases.flatMap(sourcesOf), names, field, indexes }];
    return self;
  }

  private inside(node: TypeScript.TypeNode, bindings: Bindings): Origin[] {
    const trace = (child: TypeScript.TypeNode): Origin[] => this.trace(child, bindings);
    if (referenceNameOf(node)) return this.reference(node, bindings, true);
    if (ts.isConditionalTypeNode(node)) return traceConditional(node, bindings, this);
    if (ts.isMappedTypeNode(node)) return traceMapped(node, bindings, this);
    if (ts.isIndexedAccessTypeNode(node)) return this.access(node, bindings);
    if (ts.isUnionTypeNode(node)) return node.types.flatMap(trace);
    if (ts.isIntersectionTypeNode(node))
      return node.types.map(trace).reduce((a, b) => this.pairing.both(a, b, locate(node)));
    if (ts.isTypeLiteralNode(node)) return this.shape([node], bindings);
    if (ts.isArrayTypeNode(node)) return [{ item: once(() => trace(node.elementType)) }];
    if (ts.isTupleTypeNode(node)) return [this.tuple(node.elements, bindings)];
    if (ts.isTemplateLiteralTypeNode(node)) return this.evaluated(node, bindings);
    if (ts.isFunctionTypeNode(node) || ts.isConstructorTypeNode(node)) return [this.signature(node, bindings)];
    if (ts.isInferTypeNode(node)) return bindings.get(node.typeParameter.name.text)?.() ?? NOTHING_KNOWN;
    if (ts.isThisTypeNode(node)) return bindings.get('this')?.() ?? NOTHING_KNOWN;
    if (ts.isTypeQueryNode(node)) return this.value(node);
    if (isKeyof(node)) return this.keysOf(trace(node.type));
    return ts.isParenthesizedTypeNode(node) || ts.isTypeOperatorNode(node) ? trace(node.type) : NOTHING_KNOWN;
  }

  private value(node: TypeScript.TypeQueryNode): Origin[] {
    const declaration = this.program.symbolOf(node.exprName)?.valueDeclaration;
    return declaration && !ts.isFunctionLike(declaration) ? this.declared(declaration) : NOTHING_KNOWN;
  }

  private callsOf(node: TypeScript.TypeQueryNode): Origin {
    const declaration = this.checker.getTypeFromTypeNode(node).getCallSignatures().at(-1)?.getDeclaration();
    return declaration ? this.signature(declaration, NONE) : {};
  }

  private signature({ type, parameters }: TypeScript.SignatureDeclaration, bindings: Bindings): Origin {
    const [first] = parameters;
    return {
      returns: () => this.trace(type, bindings),
      parameters: () => (first?.dotDotDotToken ? this.trace(first.type, bindings) : [this.tuple(parameters, bindings)]),
    };
  }

  private tuple(elements: readonly Node[], bindings: Bindings): Origin {
    const slots = once(() =>
      elements.flatMap((element): { origins: Origins; lists?: Origins }[] => {
        const isWrapped = [ts.isRestTypeNode, ts.isOptionalTypeNode, ts.isNamedTupleMember, ts.isParameter].some((is) =>
          is(element),
        );
        const { type, dotDotDotToken } = element as TypeScript.NamedTupleMember;
        const origins = once(() => this.trace(isWrapped ? type : (element as TypeScript.TypeNode), bindings));
        if (!ts.isRestTypeNode(element) && !dotDotDotToken) return [{ origins }];
        const [{ item, length, isOpenEnded } = {}, other] = origins();
        if (item && length !== undefined && !isOpenEnded && !other)
          return Array.from({ length }, (_, index) => ({ origins: () => item(index) }));
        return [
          { lists: origins, origins: () => origins().flatMap((list) => (list.capture ? [] : (list.item?.() ?? {}))) },
        ];
      }),
    );
    const item = (position?: number): Origin[] => {
      // Tuples that count, as in `[...T, ...T]`, double their items at each level.
      if (++this.steps > MAX_TRACE_STEPS) return NOTHING_KNOWN;
      const rest = slots().findIndex(({ lists }) => lists);
      const isFixed = position !== undefined && (rest < 0 || position < rest);
      const found = isFixed ? slots().slice(position, position + 1) : slots().slice(position === undefined ? 0 : rest);
      return [...new Set(found.flatMap(({ origins }) => origins()))];
    };
    const tail = (): ReturnType<NonNullable<Origin['tail']>> => {
      const position = slots().findIndex(({ lists }) => lists);
      return position < 0 ? undefined : { position, origins: slots()[position]!.lists!() };
    };
    return {
      length: slots().filter(({ lists }) => !lists).length,
      isOpenEnded: slots().some(({ lists }) => lists),
      item,
      tail,
    };
  }

  private access(node: TypeScript.IndexedAccessTypeNode, bindings: Bindings): Origin[] {
    const keys = this.trace(node.indexType, bindings);
    return this.trace(node.objectType, bindings).flatMap((object) =>
      keys.flatMap((key) => {
        const name = literalIn(key);
        const found = this.valuesAt(object, name, key);
        if (!found && name !== undefined && object.names)
          return [{ fault: missingField(name, object.names(), locate(node)) }];
        const unsure = object.unsure || key.unsure || !key.written;
        return (found ?? [{ fault: object.fault }]).map((origin) => (unsure ? { ...origin, unsure } : origin));
      }),
    );
  }

  private valuesAt(object: Origin, name: string | undefined, key: Origin): Origin[] | undefined {
    if (object.item)
      return name === undefined ? object.item() : /^\d+$/.test(name) ? object.item(Number(name)) : undefined;
    if (!object.field) return undefined;
    const names = name !== undefined ? [name] : key.written ? [] : object.names!();
    const named = names.flatMap((each) => object.field!(each) ?? []);
    const fields = named.length > 0 ? named : object.indexes!().map(({ value }) => value);
    return fields.length > 0 ? fields.flatMap((field) => this.pairing.indexed(field)) : undefined;
  }

  private reference(node: TypeScript.TypeNode, outer: Bindings, isLayer: boolean): Origin[] {
    const name = referenceNameOf(node)!;
    const parameter = ts.isIdentifier(name) ? outer.get(name.text) : undefined;
    if (parameter) return parameter();
    const symbol = this.program.symbolOf(name);
    const declarations = symbol?.declarations?.filter((each) => ts.isTypeAliasDeclaration(each) || isShape(each));
    const first = declarations?.[0];
    if (!symbol || !first) return NOTHING_KNOWN;

    const { typeArguments = [] } = node as TypeScript.NodeWithTypeArguments;
    const given = typeArguments.map((each) => once(() => this.trace(each, outer)));
    if (this.program.isLibrary(first) && !ts.isTypeAliasDeclaration(first)) {
      return /^(Readonly)?Array$/.test(symbol.name) ? [{ item: given[0] }] : [{ awaited: given[0] }];
    }
    if (this.program.isLibrary(first) && symbol.name === 'Awaited' && given[0]) {
      return given[0]().flatMap((origin) => origin.awaited?.() ?? origin);
    }
    if (ts.isTypeAliasDeclaration(first) && first.type.kind === ts.SyntaxKind.IntrinsicKeyword)
      return this.evaluated(node, outer);
    const depth = this.entered.filter((each) => each === symbol).length;
    const isBlind = (): boolean =>
      given.every((origins) => origins().every((origin) => !origin.written && !origin.field && !origin.item));
    if (depth > MAX_UNROLLING || (depth > 0 && isBlind())) return NOTHING_KNOWN;

    const bindings = new Map<string, Origins>();
    for (const [index, { name, default: fallback }] of typeParametersOf(first).entries()) {
      const earlier = new Map(bindings);
      bindings.set(name.text, given[index] ?? once(() => this.trace(fallback, earlier)));
    }
    this.entered.push(symbol);
    try {
      const origins = ts.isTypeAliasDeclaration(first)
        ? this.trace(first.type, bindings)
        : this.shape(declarations.filter(isShape), bindings);
      const layer = isLayer ? this.layerOf(first, symbol.name, given) : undefined;
      return layer ? origins.map((origin) => ({ ...origin, layers: [layer, ...(origin.layers ?? [])] })) : origins;
    } finally {
      this.entered.pop();
    }
  }

  private layerOf(declaration: Node, name: string, given: Origins[]): Annotation | undefined {
    if (this.program.isLibrary(declaration)) return undefined;
    const doc = docOfType(declaration);
    if (isDependency(declaration.getSourceFile().fileName)) return doc && { doc };
    const wholes = given.map((origins) =>
      union(origins().flatMap(({ home, written }) => (written && home?.whole) ?? [])),
    );
    return { doc, name: wholes.some(({ kind }) => kind === 'union') ? undefined : nameOfInstance(name, wholes) };
  }
}
