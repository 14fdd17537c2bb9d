// Evaluates a type expression.
import type TypeScript from 'typescript';
import { decodedInteger } from '../../../../lib/core/json.js';
import { LimitExceeded } from '../../../../lib/core/limit.js';
import { inlineDocOf } from '../comments.js';
import { locate, ts } from '../compiler.js';
import { MAX_TYPE_STEPS } from '../limits.js';
import type { Project } from '../project.js';
import { evaluateConditional, evaluateMapped } from './computed.js';
import { Declarations } from './declarations.js';
import { opaque } from './globals.js';
import { objectOf } from './members.js';
import type { Name } from './names.js';
import { indexInto, intersect, keysOf } from './operators.js';
import type { Context, Scope } from './scope.js';
import { coreOf } from './structure.js';
import { template } from './template.js';
import * as types from './type.js';
import type { TupleType, Type } from './type.js';
import { evaluateTypeof } from './values.js';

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
  private readonly declarations: Declarations;
  private steps = 0;

  constructor(project: Project) {
    this.checker = project.checker;
    this.declarations = new Declarations(project, this);
  }

  /** The type that a resource's declaration names. Each resource has its own allowance of steps. */
  resourceType(name: TypeScript.Identifier): Type {
    this.steps = 0;
    return this.declarations.instance(this.checker.getSymbolAtLocation(name)!, [], name);
  }

  evaluate(node: TypeScript.TypeNode, scope: Scope): Type {
    if (++this.steps > MAX_TYPE_STEPS) {
      throw new LimitExceeded(`expanding the type takes more than the limit of ${MAX_TYPE_STEPS} steps`);
    }
    const type = KEYWORDS.get(node.kind) ?? this.evaluateBare(node, scope);
    const doc = inlineDocOf(node);
    return doc ? types.annotated({ doc }, type) : type;
  }

  private evaluateBare(node: TypeScript.TypeNode, scope: Scope): Type {
    const evaluate = (child: TypeScript.TypeNode): Type => this.evaluate(child, scope);
    if (ts.isTypeReferenceNode(node)) return this.reference(node.typeName, node, scope);
    if (ts.isLiteralTypeNode(node)) return literalOf(node);
    if (ts.isArrayTypeNode(node)) return { kind: 'array', element: evaluate(node.elementType) };
    if (ts.isUnionTypeNode(node)) return types.union(node.types.map(evaluate));
    if (ts.isTypeLiteralNode(node)) return objectOf(node, scope, this);
    if (ts.isParenthesizedTypeNode(node)) return evaluate(node.type);
    if (ts.isExpressionWithTypeArguments(node)) return this.reference(node.expression, node, scope);
    if (ts.isImportTypeNode(node) && node.qualifier && !node.isTypeOf)
      return this.reference(node.qualifier, node, scope);
    if (ts.isMappedTypeNode(node)) return evaluateMapped(node, scope, this);
    if (ts.isConditionalTypeNode(node)) return evaluateConditional(node, scope, this);
    if (ts.isTypeQueryNode(node)) return evaluateTypeof(node, this);
    if (ts.isTupleTypeNode(node)) return this.tuple(node, scope);

    const at = locate(node);
    if (ts.isIntersectionTypeNode(node)) return node.types.map(evaluate).reduce((a, b) => intersect(a, b, at));
    if (ts.isIndexedAccessTypeNode(node)) return indexInto(evaluate(node.objectType), evaluate(node.indexType), at);
    if (ts.isTypeOperatorNode(node)) {
      const isKeyofAny = node.operator === SyntaxKind.KeyOfKeyword && node.type.kind === SyntaxKind.AnyKeyword;
      if (isKeyofAny) return types.union([types.STRING, types.NUMBER]);
      return node.operator === SyntaxKind.KeyOfKeyword ? keysOf(evaluate(node.type), at) : evaluate(node.type);
    }
    if (ts.isTemplateLiteralTypeNode(node)) {
      const spans = node.templateSpans.flatMap((span) => [evaluate(span.type), span.literal.text]);
      return template([node.head.text, ...spans], at);
    }
    if (ts.isInferTypeNode(node)) {
      const { name, constraint } = node.typeParameter;
      return { kind: 'infer', name: name.text, constraint: constraint && evaluate(constraint) };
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
      if (tuple.rest) {
        const hint = 'Put the `...` last, or write an array with @minItems.';
        throw new types.TypeFault(types.unsupported(locate(element), 'a tuple with elements after its `...`', hint));
      }
      const named = ts.isNamedTupleMember(element) ? element : undefined;
      const isRest = ts.isRestTypeNode(element) || named?.dotDotDotToken !== undefined;
      const optional = ts.isOptionalTypeNode(element) || named?.questionToken !== undefined;
      const type = this.evaluate(
        named || isRest || optional ? (element as TypeScript.RestTypeNode).type : element,
        scope,
      );
      const spread = isRest ? coreOf(type) : undefined;
      if (!spread) tuple.elements.push({ type, optional });
      else if (spread.kind !== 'tuple') tuple.rest = type;
      else Object.assign(tuple, { elements: [...tuple.elements, ...spread.elements], rest: spread.rest });
      types.checkUnionSize(tuple.elements.length);
    }
    return tuple;
  }
}
