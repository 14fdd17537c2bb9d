// Follows an expression to the literal that it stands for, through constants, imports and spreads.
import type TypeScript from 'typescript';
import { ts } from '../typescript/compiler.js';

/** Far more than any chain of constants needs; it ends one that refers to itself or doubles at each level. */
const MAX_STEPS = 100_000;
const MAX_DEPTH = 100;

/** The value of `node` depends on running the code, or is not of the wanted sort. */
export class Unreadable extends Error {
  constructor(
    readonly node: TypeScript.Node,
    readonly wanted: string,
  ) {
    super(wanted);
  }
}

export type Properties = Map<string, TypeScript.Node>;

export class Constants {
  private steps = 0;
  private depth = 0;

  constructor(private readonly checker: TypeScript.TypeChecker) {}

  /** As far as `node` can be followed: a literal, or else the expression that would have to be run. */
  follow(node: TypeScript.Node): TypeScript.Node {
    return this.bounded(node, () => {
      const next = this.step(node);
      return next ? this.follow(next) : node;
    });
  }

  /** What an exported or imported name stands for. */
  valueOf(symbol: TypeScript.Symbol | undefined): TypeScript.Node | undefined {
    const target = symbol && symbol.flags & ts.SymbolFlags.Alias ? this.checker.getAliasedSymbol(symbol) : symbol;
    const declaration = target?.valueDeclaration;
    if (!declaration) return undefined;
    if (ts.isExportAssignment(declaration)) return declaration.expression;
    if (ts.isFunctionDeclaration(declaration) || ts.isSourceFile(declaration)) return declaration;
    if (ts.isBindingElement(declaration)) return this.destructured(declaration);
    return isConstant(declaration) ? declaration.initializer : undefined;
  }

  text(node: TypeScript.Node): string {
    const value = this.follow(node);
    if (ts.isStringLiteralLike(value)) return value.text;
    throw new Unreadable(node, 'a string');
  }

  list(node: TypeScript.Node): TypeScript.Node[] {
    const value = this.follow(node);
    if (!ts.isArrayLiteralExpression(value)) throw new Unreadable(node, 'a list');
    return this.bounded(node, () =>
      value.elements.flatMap((item) => (ts.isSpreadElement(item) ? this.list(item.expression) : item)),
    );
  }

  /** Those set to `undefined` are left out. */
  properties(node: TypeScript.Node, wanted = 'an object'): Properties {
    const value = this.follow(node);
    if (!ts.isObjectLiteralExpression(value)) throw new Unreadable(node, wanted);
    const properties: Properties = new Map();
    for (const property of value.properties) {
      if (ts.isSpreadAssignment(property)) {
        const spread = this.bounded(node, () => this.properties(property.expression));
        for (const [key, item] of spread) properties.set(key, item);
        continue;
      }
      const key = ts.isComputedPropertyName(property.name) ? this.text(property.name.expression) : property.name.text;
      const item = ts.isPropertyAssignment(property) ? property.initializer : property;
      if (ts.isIdentifier(item) && item.text === 'undefined') properties.delete(key);
      else properties.set(key, item);
    }
    return properties;
  }

  /** `const { a, b: c } = owner`. */
  private destructured(element: TypeScript.BindingElement): TypeScript.Node | undefined {
    const { parent: pattern, propertyName: key = element.name } = element;
    const isPlain = ts.isObjectBindingPattern(pattern) && !element.dotDotDotToken && ts.isIdentifier(key);
    const owner = isPlain && isConstant(pattern.parent) && pattern.parent.initializer;
    return owner ? this.member(owner, key.text) : undefined;
  }

  private member(ownerNode: TypeScript.Node, name: string): TypeScript.Node | undefined {
    const owner = this.follow(ownerNode);
    if (ts.isObjectLiteralExpression(owner)) return this.properties(owner).get(name);
    const module = ts.isSourceFile(owner) ? this.checker.getSymbolAtLocation(owner) : undefined;
    return module && this.valueOf(this.checker.tryGetMemberInModuleExports(name, module));
  }

  private step(node: TypeScript.Node): TypeScript.Node | undefined {
    if (ts.isParenthesizedExpression(node) || ts.isAsExpression(node)) return node.expression;
    if (ts.isSatisfiesExpression(node) || ts.isNonNullExpression(node)) return node.expression;
    if (ts.isIdentifier(node)) return this.valueOf(this.checker.getSymbolAtLocation(node));
    if (ts.isShorthandPropertyAssignment(node))
      return this.valueOf(this.checker.getShorthandAssignmentValueSymbol(node));
    if (ts.isCallExpression(node)) return returnedBy(this.follow(node.expression));
    return ts.isPropertyAccessExpression(node) ? this.member(node.expression, node.name.text) : undefined;
  }

  private bounded<T>(node: TypeScript.Node, work: () => T): T {
    if (this.depth === 0) this.steps = 0;
    try {
      if (++this.depth <= MAX_DEPTH && ++this.steps <= MAX_STEPS) return work();
      throw new Unreadable(node, `a value within the limits of ${MAX_DEPTH} levels and ${MAX_STEPS} steps`);
    } finally {
      this.depth--;
    }
  }
}

function isConstant(node: TypeScript.Node): node is TypeScript.VariableDeclaration {
  return ts.isVariableDeclaration(node) && (ts.getCombinedNodeFlags(node) & ts.NodeFlags.Const) !== 0;
}

/** The result of a plain function that has one `return`, at its end. */
function returnedBy(callee: TypeScript.Node): TypeScript.Node | undefined {
  const isFunction = ts.isFunctionDeclaration(callee) || ts.isFunctionExpression(callee) || ts.isArrowFunction(callee);
  if (!isFunction || !callee.body || ts.getCombinedModifierFlags(callee) & ts.ModifierFlags.Async) return undefined;
  if (!ts.isBlock(callee.body)) return callee.body;
  const last = callee.body.statements.at(-1);
  const isStraight = callee.body.statements.slice(0, -1).every(ts.isVariableStatement);
  return isStraight && last && ts.isReturnStatement(last) ? last.expression : undefined;
}

/** Code that has nothing to do with a declaration may be as tangled as it likes. */
export function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (thrown) {
    if (thrown instanceof Unreadable) return undefined;
    throw thrown;
  }
}
