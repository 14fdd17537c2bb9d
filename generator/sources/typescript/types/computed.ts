// Mapped and conditional types.
import type TypeScript from 'typescript';
import { docOf } from '../comments.js';
import { locate, ts } from '../compiler.js';
import { inferFrom } from './assignable.js';
import { addMember, closedObject, derivedFrom, sharedField } from './globals.js';
import { keysOf, operandOf } from './operators.js';
import { binding, type Context, type Scope } from './scope.js';
import { alternativesOf, coreOf, inheriting, mapMembers, peel, withoutUndefined } from './structure.js';
import { annotated, lazy, literal, NEVER, NUMBER, UNKNOWN, type Field, type Type } from './type.js';

/** The name of the type parameter that `node` is, if it is one. Such types distribute over a union. */
function parameterIn(node: TypeScript.TypeNode, scope: Scope): string | undefined {
  if (ts.isParenthesizedTypeNode(node)) return parameterIn(node.type, scope);
  const name = ts.isTypeReferenceNode(node) && ts.isIdentifier(node.typeName) ? node.typeName.text : undefined;
  return name !== undefined && scope.has(name) ? name : undefined;
}

function keyofOperand(node: TypeScript.TypeNode | undefined): TypeScript.TypeNode | undefined {
  return node && ts.isTypeOperatorNode(node) && node.operator === ts.SyntaxKind.KeyOfKeyword ? node.type : undefined;
}

/** The `T` of `K in keyof T`, or of `K in Keys` with `Keys extends keyof T`. Its fields hand down `?` and comments. */
function sourceNodeOf(keys: TypeScript.TypeNode, context: Context): TypeScript.TypeNode | undefined {
  if (!ts.isTypeReferenceNode(keys)) return keyofOperand(keys);
  const declaration = context.checker.getSymbolAtLocation(keys.typeName)?.declarations?.[0];
  return declaration && ts.isTypeParameterDeclaration(declaration) ? keyofOperand(declaration.constraint) : undefined;
}

/** Strings, numbers, lists, objects: the sorts of value in a type. */
function sortsOf(type: Type): string {
  const sorts = alternativesOf(type).map((member) => {
    const core = coreOf(member);
    return core.kind === 'literal' ? typeof core.value : core.kind === 'primitive' ? core.name : core.kind;
  });
  return [...new Set(sorts)]
    .filter((sort) => sort !== 'null' && sort !== 'undefined')
    .sort()
    .join();
}

/** A mapped field keeps its tags where it holds the same sort of value as before, and otherwise its description. */
function withDocsOf(original: Field, type: Type): Type {
  if (original.docs.length === 0) return type;
  const isSameSort = sortsOf(original.type()) === sortsOf(type);
  return original.docs.reduce((inner, doc) => {
    const kept = isSameSort ? doc : { ...doc, keywords: {}, keywordAt: {}, values: [], fits: [], nullable: undefined };
    return annotated({ doc: kept }, inner);
  }, type);
}

function mapFields(node: TypeScript.MappedTypeNode, scope: Scope, source: Type | undefined, context: Context): Type {
  const at = locate(node);
  const { name, constraint } = node.typeParameter;
  const keys = source && keyofOperand(constraint) ? keysOf(source, at) : context.evaluate(constraint!, scope);
  const makesRequired = node.questionToken?.kind === ts.SyntaxKind.MinusToken;
  const doc = docOf(node.typeParameter, node.getStart() + 1);
  const result = closedObject();
  for (const key of alternativesOf(keys)) {
    const inner = binding(scope, name.text, key);
    const original = source && sharedField(source, key, at);
    const optional = node.questionToken ? !makesRequired : (original?.optional ?? false);
    const type = lazy(at, () => {
      const written = node.type ? context.evaluate(node.type, inner) : UNKNOWN;
      const value = makesRequired || optional ? withoutUndefined(written) : written;
      return original ? withDocsOf(original, value) : value;
    });
    for (const renamed of node.nameType ? alternativesOf(context.evaluate(node.nameType, inner)) : [key]) {
      addMember(result, renamed, { optional, at: original?.at ?? at, docs: doc ? [doc] : [], type }, at);
    }
  }
  return source ? derivedFrom(source, result) : result;
}

export function evaluateMapped(node: TypeScript.MappedTypeNode, scope: Scope, context: Context): Type {
  const { name, constraint } = node.typeParameter;
  const sourceNode = sourceNodeOf(constraint!, context);
  const source = sourceNode && context.evaluate(sourceNode, scope);
  const parameter = sourceNode && keyofOperand(constraint) && parameterIn(sourceNode, scope);
  if (!source || !parameter) return mapFields(node, scope, source, context);

  return mapMembers(source, (member) => {
    const inner = binding(scope, parameter, member);
    const core = operandOf(member);
    const valueAt = (key: Type): Type =>
      node.type ? context.evaluate(node.type, binding(inner, name.text, key)) : UNKNOWN;
    if (core.kind === 'array') return inheriting(peel(member).layers, { kind: 'array', element: valueAt(NUMBER) });
    if (core.kind === 'tuple' && !core.rest) {
      return { ...core, elements: core.elements.map((each, index) => ({ ...each, type: valueAt(literal(index)) })) };
    }
    return core.kind === 'object' || core.kind === 'tuple' ? mapFields(node, inner, member, context) : member;
  });
}

function inferNamesIn(node: TypeScript.Node, names: string[] = []): string[] {
  if (ts.isInferTypeNode(node)) names.push(node.typeParameter.name.text);
  ts.forEachChild(node, (child) => void inferNamesIn(child, names));
  return names;
}

export function evaluateConditional(node: TypeScript.ConditionalTypeNode, scope: Scope, context: Context): Type {
  const choose = (checked: Type, inner: Scope): Type => {
    const inferred = inferFrom(checked, context.evaluate(node.extendsType, inner), locate(node));
    if (!inferred) return context.evaluate(node.falseType, inner);
    const unmatched = inferNamesIn(node.extendsType).map(
      (name) => [name, checked === NEVER ? NEVER : UNKNOWN] as const,
    );
    return context.evaluate(node.trueType, new Map([...inner, ...unmatched, ...inferred]));
  };
  const checked = context.evaluate(node.checkType, scope);
  const parameter = parameterIn(node.checkType, scope);
  if (parameter === undefined) return choose(checked, scope);
  return mapMembers(checked, (member) => choose(member, binding(scope, parameter, member)));
}
