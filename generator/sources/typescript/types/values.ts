// `typeof` a constant, such as an `as const` list. The checker works out the types of values.
import type TypeScript from 'typescript';
import { locate, ts } from '../compiler.js';
import { opaque } from './globals.js';
import { resolveName } from './names.js';
import type { Context } from './scope.js';
import {
  BOOLEAN,
  invalidType,
  lazy,
  literal,
  NULL,
  NUMBER,
  STRING,
  UNDEFINED,
  union,
  type Field,
  type Type,
} from './type.js';

function fromChecker(type: TypeScript.Type, node: TypeScript.TypeQueryNode, checker: TypeScript.TypeChecker): Type {
  const at = locate(node);
  const convert = (inner: TypeScript.Type): Type => fromChecker(inner, node, checker);
  const { flags } = type;
  if (type.isStringLiteral() || type.isNumberLiteral()) return literal(type.value);
  if (flags & ts.TypeFlags.BooleanLiteral) return literal(checker.typeToString(type) === 'true');
  if (flags & ts.TypeFlags.Boolean) return BOOLEAN;
  if (flags & ts.TypeFlags.String) return STRING;
  if (flags & ts.TypeFlags.Number) return NUMBER;
  if (flags & ts.TypeFlags.Null) return NULL;
  if (flags & ts.TypeFlags.Undefined) return UNDEFINED;
  if (flags & ts.TypeFlags.ESSymbolLike) return opaque('symbol', at)!;
  if (type.isUnion()) return union(type.types.map(convert));
  if (checker.isArrayType(type) || checker.isTupleType(type)) {
    const reference = type as TypeScript.TupleTypeReference;
    const elements = checker.getTypeArguments(reference).map(convert);
    const isFixed = checker.isTupleType(type) && !(reference.target.combinedFlags & ts.ElementFlags.Variable);
    if (!isFixed) return { kind: 'array', element: union(elements) };
    return { kind: 'tuple', elements: elements.map((element) => ({ type: element, optional: false })) };
  }
  if (!(flags & ts.TypeFlags.Object)) {
    const message = `crdgen cannot work out the type of ${node.exprName.getText()}`;
    throw invalidType(at, message, 'Make the constant a plain literal with `as const`, or write out the type.');
  }
  if (type.getCallSignatures().length + type.getConstructSignatures().length > 0) return opaque('function', at)!;
  const fields = checker.getPropertiesOfType(type).map((property): [string, Field] => {
    const optional = (property.flags & ts.SymbolFlags.Optional) !== 0;
    return [
      property.name,
      { optional, at, docs: [], type: lazy(at, () => convert(checker.getTypeOfSymbol(property))) },
    ];
  });
  return { kind: 'object', fields: new Map(fields), indexes: [] };
}

export function evaluateTypeof(node: TypeScript.TypeQueryNode, context: Context): Type {
  const { checker } = context;
  const declaration = resolveName(node.exprName, checker)?.valueDeclaration;
  // A declared type is read as written, since the checker's would have lost its aliases.
  if (declaration && ts.isVariableDeclaration(declaration) && declaration.type) {
    return context.evaluate(declaration.type, new Map());
  }
  // The checker knows few global types, and gives up on a value that `satisfies` any other.
  const value = declaration && ts.isVariableDeclaration(declaration) ? declaration.initializer : undefined;
  const isChecked = value && ts.isSatisfiesExpression(value);
  const type = isChecked ? checker.getTypeAtLocation(value.expression) : checker.getTypeFromTypeNode(node);
  return fromChecker(type, node, checker);
}
