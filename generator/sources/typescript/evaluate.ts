// Evaluates a type expression: by its syntax where it is plain, and with the checker where it is computed.
import type TypeScript from 'typescript';
import { decodedInteger } from '../../../lib/core/json.js';
import { LimitExceeded } from '../../../lib/core/limit.js';
import { isOpen, Needs, referenceNameOf, someNode } from './types/needs.js';
import { FullProgram } from './checker/program.js';
import { Reader } from './checker/read.js';
import { inlineDocOf } from './comments.js';
import { locate, ts } from './compiler.js';
import { Constants, type Runs } from './constants.js';
import { MAX_TYPE_STEPS } from './limits.js';
import type { Project } from './project.js';
import { Declarations } from './types/declarations.js';
import { opaque } from './types/globals.js';
import { objectOf } from './types/members.js';
import { resolveName, unresolvedName, type Name } from './types/names.js';
import { intersect } from './types/operators.js';
import type { Context, Scope } from './types/scope.js';
import { coreOf } from './types/structure.js';
import { template } from './types/template.js';
import * as types from './types/type.js';
import type { TupleType, Type } from './types/type.js';

const { SyntaxKind } = ts;

const KEYWORDS = new Map<TypeScript.SyntaxKind, Type>([
  [SyntaxKind.StringKeyword, types.STRING],
  [SyntaxKind.NumberKeyword, types.NUMBER],
  [SyntaxKind.BooleanKeyword, types.BOOLEAN],
  [SyntaxKind.ObjectKeyword, types.OBJECT],
  [SyntaxKind.UnknownKeyword, types.UNKNOWN],
  [SyntaxKind.AnyKeyword, types.UNKNOWN],
  [SyntaxKind.NeverKeyword, types.NEVER],
  [SyntaxKind.UndefinedKeyword, types.UNDEFINED],
  [SyntaxKind.VoidKeyword, types.UNDEFINED],
]);

function literalOf({ literal }: TypeScript.LiteralTypeNode): Type {
  if (ts.isStringLiteralLike(literal)) return types.literal(literal.text);
  if (literal.kind === SyntaxKind.NullKeyword) return types.NULL;
  if (literal.kind === SyntaxKind.TrueKeyword) return types.TRUE;
  if (literal.kind === SyntaxKind.FalseKeyword) return types.FALSE;
  const [sign, number] = ts.isPrefixUnaryExpression(literal) ? [-1, literal.operand] : [1, literal];
  if (!ts.isNumericLiteral(number)) return opaque('bigint', locate(literal))!;
  const digits = number.getText().replaceAll('_', '');
  const value = /^\d+$/.test(digits) ? decodedInteger(BigInt(sign) * BigInt(digits)) : sign * Number(number.text);
  if (Number.isFinite(Number(value))) return types.literal(value);
  throw types.invalidType(locate(literal), 'the number is too large for JSON', 'Write a smaller one.');
}

export class Evaluator implements Context {
  readonly checker: TypeScript.TypeChecker;
  readonly constants: Constants;
  private readonly declarations: Declarations;
  private readonly needs = new Needs((name) => this.declarations.symbolOf(name));
  private readonly computedTypes = new Map<TypeScript.Node, Type>();
  private full?: { program: FullProgram; reader: Reader };
  private steps = 0;

  constructor(
    private readonly project: Project,
    runs?: Runs,
  ) {
    this.checker = project.checker;
    this.declarations = new Declarations(project, this);
    this.constants = new Constants(this.checker, (name) => this.declarations.symbolOf(name), runs);
  }

  /** The type that a resource's declaration names. Each resource has its own allowance of steps. */
  resourceType(name: TypeScript.Identifier): Type {
    this.steps = 0;
    return this.declared(name);
  }

  declared(name: TypeScript.Identifier): Type {
    return this.declarations.instance(this.checker.getSymbolAtLocation(name)!, [], name);
  }

  keyOf(name: TypeScript.ComputedPropertyName): string | undefined {
    return this.fullChecker().reader.keyOf(name);
  }

  instanceOf(declaration: TypeScript.ClassDeclaration | TypeScript.InterfaceDeclaration): Type {
    return this.fullChecker().reader.instanceOf(declaration);
  }

  evaluate(node: TypeScript.TypeNode, scope: Scope): Type {
    if (++this.steps > MAX_TYPE_STEPS) {
      throw new LimitExceeded(`expanding the type takes more than the limit of ${MAX_TYPE_STEPS} steps`);
    }
    const type = KEYWORDS.get(node.kind) ?? this.evaluateBare(node, scope);
    const doc = inlineDocOf(node);
    return doc ? types.annotated({ doc }, type) : type;
  }

  private fullChecker(): { program: FullProgram; reader: Reader } {
    if (this.full) return this.full;
    const program = new FullProgram(this.project);
    return (this.full = { program, reader: new Reader(program, this) });
  }

  /**
   * Every computed type without free type parameters comes through here before the checker sees it, also one that is
   * an argument of another: `typeof X`, `Helper<typeof X>`, a conditional type.
   */
  private computed(node: TypeScript.TypeNode): Type {
    const { constants } = this;
    return (
      constants.inferred(node) ?? constants.withWarnings(node, this.checked(node), this.fullChecker().program.checker)
    );
  }

  private checked(node: TypeScript.TypeNode): Type {
    const { program, reader } = this.fullChecker();
    this.checkNames(node, program);
    const name = referenceNameOf(node);
    const symbol = name && this.declarations.symbolOf(name);
    if (!symbol) return reader.expression(node);
    const { typeArguments = [] } = node as TypeScript.NodeWithTypeArguments;
    // The arguments only give the instance its name.
    const named = typeArguments.map((each) =>
      referenceNameOf(each) || KEYWORDS.has(each.kind) ? this.nameable(each) : types.literal(''),
    );
    return this.declarations.computed(symbol, named, name, () => reader.expression(node));
  }

  private nameable(node: TypeScript.TypeNode): Type {
    try {
      return this.evaluate(node, new Map());
    } catch (thrown) {
      if (!(thrown instanceof types.TypeFault)) throw thrown;
      return types.literal('');
    }
  }

  /** The checker would take a name that it cannot find for `any`, and go on. */
  private checkNames(node: TypeScript.TypeNode, program: FullProgram): void {
    someNode(node, (each) => {
      const name = ts.isTypeQueryNode(each) ? each.exprName : referenceNameOf(each);
      if (!name || program.symbolOf(name) || resolveName(name, this.checker) || opaque(name.getText(), locate(name)))
        return false;
      throw unresolvedName(name, this.checker);
    });
  }

  private evaluateBare(node: TypeScript.TypeNode, scope: Scope): Type {
    const evaluate = (child: TypeScript.TypeNode): Type => this.evaluate(child, scope);
    if (this.needs.isComputed(node) && !isOpen(node)) {
      if (!this.computedTypes.has(node)) this.computedTypes.set(node, this.computed(node));
      return this.computedTypes.get(node)!;
    }
    if (ts.isTypeReferenceNode(node)) return this.reference(node.typeName, node, scope);
    if (ts.isLiteralTypeNode(node)) return literalOf(node);
    if (ts.isArrayTypeNode(node)) return { kind: 'array', element: evaluate(node.elementType) };
    if (ts.isUnionTypeNode(node)) return types.union(node.types.map(evaluate));
    if (ts.isTypeLiteralNode(node)) return objectOf(node, scope, this);
    if (ts.isParenthesizedTypeNode(node)) return evaluate(node.type);
    if (ts.isExpressionWithTypeArguments(node)) return this.reference(node.expression, node, scope);
    if (ts.isImportTypeNode(node) && node.qualifier && !node.isTypeOf)
      return this.reference(node.qualifier, node, scope);
    if (ts.isTupleTypeNode(node)) return this.tuple(node, scope);

    const at = locate(node);
    if (ts.isIntersectionTypeNode(node)) return node.types.map(evaluate).reduce((a, b) => intersect(a, b, at));
    if (ts.isTypeOperatorNode(node) && node.operator !== SyntaxKind.KeyOfKeyword) return evaluate(node.type);
    if (ts.isTemplateLiteralTypeNode(node)) {
      const spans = node.templateSpans.flatMap((span) => [evaluate(span.type), span.literal.text]);
      return template([node.head.text, ...spans], at);
    }
    const isFunction = ts.isFunctionTypeNode(node) || ts.isConstructorTypeNode(node);
    const refused = opaque(isFunction ? 'function' : node.getText(), at);
    if (refused) return refused;
    throw new types.TypeFault(types.unsupported(at, `the type ${node.getText()}`, 'Name the type, or write it out.'));
  }

  private reference(
    name: Name,
    { typeArguments = [] }: { typeArguments?: readonly TypeScript.TypeNode[] },
    scope: Scope,
  ): Type {
    const parameter = ts.isIdentifier(name) && !ts.isImportTypeNode(name.parent) ? scope.get(name.text) : undefined;
    return (
      parameter ??
      this.declarations.reference(
        name,
        typeArguments.map((node) => this.evaluate(node, scope)),
      )
    );
  }

  private tuple(node: TypeScript.TupleTypeNode, scope: Scope): Type {
    const tuple: TupleType = { kind: 'tuple', elements: [] };
    for (const element of node.elements) {
      const named = ts.isNamedTupleMember(element) ? element : undefined;
      const isRest = ts.isRestTypeNode(element) || named?.dotDotDotToken !== undefined;
      const optional = ts.isOptionalTypeNode(element) || named?.questionToken !== undefined;
      const type = this.evaluate(
        named || isRest || optional ? (element as TypeScript.RestTypeNode).type : element,
        scope,
      );
      const spread = isRest ? coreOf(type) : undefined;
      // `[...T[], T]` is `[T, ...T[]]`.
      const rest = tuple.rest && coreOf(tuple.rest);
      if (rest && (isRest || rest.kind !== 'array' || rest.element !== type)) {
        const hint = 'Put the `...` last, or write an array with @minItems.';
        throw new types.TypeFault(types.unsupported(locate(element), 'a tuple with elements after its `...`', hint));
      }
      if (!spread) tuple.elements.push({ type, optional });
      else if (spread.kind !== 'tuple') tuple.rest = type;
      else Object.assign(tuple, { elements: [...tuple.elements, ...spread.elements], rest: spread.rest });
      types.checkUnionSize(tuple.elements.length);
    }
    return tuple;
  }
}
