import { RESERVED_WORDS } from '../field-names.js';
import { MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_LENGTH } from '../limits.js';
import { codePointLength } from '../values/text.js';
import { Uint, type Value } from '../values/values.js';
import { callExpr, dottedName, type Expr, type ListItem, type MapEntry } from './ast.js';
import { type Token, tokenize } from './lexer.js';
import { expandCall } from './macros.js';
import { FatalProblem } from './problem.js';

const RELATIONS = ['==', '!=', '<', '<=', '>', '>=', 'in'];
const SUMS = ['+', '-'];
const PRODUCTS = ['*', '/', '%'];
const KEYWORD_VALUES = new Map<string, Value>([
  ['true', true],
  ['false', false],
  ['null', null],
]);
const TOO_DEEP_HINT = `An expression nests at most ${MAX_EXPRESSION_DEPTH} levels. Split it into several rules.`;

/** Throws a FatalProblem at the first fault. */
export function parse(source: string): Expr {
  const length = codePointLength(source);
  if (length > MAX_EXPRESSION_LENGTH) {
    const message = `expression code point size exceeds limit: size: ${length}, limit ${MAX_EXPRESSION_LENGTH}`;
    throw new FatalProblem(0, message, 'Split it into several rules.');
  }
  return new Parser(tokenize(source)).whole();
}

class Parser {
  private position = 0;
  /** The server limits the nesting of each of these grammar rules on its own. */
  private readonly open = { expression: 0, relation: 0, arithmetic: 0 };
  /** It also limits the operators, selections and method calls on any one path down the tree. */
  private readonly heights = new Map<Expr, number>();

  constructor(private readonly tokens: Token[]) {}

  whole(): Expr {
    const expr = this.expression();
    if (this.next.kind !== 'end') throw this.unexpected('an operator or the end');
    return expr;
  }

  private get next(): Token {
    return this.tokens[this.position]!;
  }

  private take(): Token {
    return this.tokens[this.position++]!;
  }

  private accept(symbol: string): Token | undefined {
    return this.next.text === symbol ? this.take() : undefined;
  }

  private expect(symbol: string): void {
    if (!this.accept(symbol)) throw this.unexpected(`'${symbol}'`);
  }

  private unexpected(wanted: string): FatalProblem {
    const { offset, text } = this.next;
    return new FatalProblem(offset, `Syntax error: mismatched input '${text}' expecting ${wanted}`);
  }

  private nested(rule: keyof Parser['open'], read: () => Expr): Expr {
    if (++this.open[rule] > MAX_EXPRESSION_DEPTH) {
      const message = `expression recursion limit exceeded: ${MAX_EXPRESSION_DEPTH}`;
      throw new FatalProblem(this.next.offset, message, TOO_DEEP_HINT);
    }
    const expr = read();
    this.open[rule]--;
    return expr;
  }

  private above(children: Expr[], ownHeight: 0 | 1, expr: Expr): Expr {
    const height = ownHeight + children.reduce((most, child) => Math.max(most, this.heights.get(child) ?? 0), 0);
    if (height > MAX_EXPRESSION_DEPTH)
      throw new FatalProblem(expr.offset, 'max recursion depth exceeded', TOO_DEEP_HINT);
    this.heights.set(expr, height);
    return expr;
  }

  private operation(offset: number, name: string, operands: Expr[]): Expr {
    return this.above(operands, 1, callExpr(offset, name, operands));
  }

  private expression(): Expr {
    return this.nested('expression', () => {
      const condition = this.disjunction();
      const question = this.accept('?');
      if (!question) return condition;
      const whenTrue = this.disjunction();
      this.expect(':');
      return this.operation(question.offset, '_?_:_', [condition, whenTrue, this.expression()]);
    });
  }

  private disjunction(): Expr {
    return this.logic('||', () => this.logic('&&', () => this.relation()));
  }

  private logic(operator: '&&' | '||', term: () => Expr): Expr {
    const terms = [term()];
    const { offset } = this.next;
    while (this.accept(operator)) terms.push(term());
    return terms.length === 1 ? terms[0]! : this.above(terms, 0, { kind: 'logic', offset, operator, terms });
  }

  private chain(rule: keyof Parser['open'], operators: string[], operand: () => Expr): Expr {
    let left = operand();
    while (operators.includes(this.next.text)) {
      const { offset, text } = this.take();
      left = this.operation(offset, text === 'in' ? '@in' : `_${text}_`, [left, this.nested(rule, operand)]);
    }
    return left;
  }

  private relation(): Expr {
    const product = (): Expr => this.chain('arithmetic', PRODUCTS, () => this.unary());
    const sum = (): Expr => this.nested('arithmetic', () => this.chain('arithmetic', SUMS, product));
    return this.nested('relation', () => this.chain('relation', RELATIONS, sum));
  }

  private unary(): Expr {
    const { offset, text } = this.next;
    if ((text !== '!' && text !== '-') || this.atNegativeNumber()) return this.member();
    let count = 0;
    while (this.accept(text)) count++;
    const operand = this.member();
    return count % 2 === 0 ? operand : this.above([operand], 0, callExpr(offset, `${text}_`, [operand]));
  }

  private atNegativeNumber(): boolean {
    const following = this.tokens[this.position + 1]?.kind;
    return this.next.text === '-' && (following === 'int' || following === 'double');
  }

  private member(): Expr {
    let expr = this.primary();
    for (;;) {
      const { offset } = this.next;
      if (this.accept('.')) {
        expr = this.selection(expr, offset);
      } else if (this.accept('[')) {
        expr = this.operation(offset, this.accept('?') ? '_[?_]' : '_[_]', [expr, this.expression()]);
        this.expect(']');
      } else if (this.next.text === '{' && dottedName(expr) !== undefined) {
        expr = this.message(dottedName(expr)!);
      } else {
        return expr;
      }
    }
  }

  private selection(operand: Expr, offset: number): Expr {
    const mode = this.accept('?') ? 'optional' : 'plain';
    const { text } = this.next;
    if (RESERVED_WORDS.has(text) && this.next.kind !== 'name') {
      throw new FatalProblem(this.next.offset, this.unexpected('a name').message, `Write __${text}__ for this field.`);
    }
    const field = this.name();
    const bracket = mode === 'plain' && this.accept('(');
    if (!bracket) return this.above([operand], 1, { kind: 'select', offset, operand, field, mode });
    const args = this.arguments();
    return this.above([operand, ...args], 1, expandCall(bracket.offset, field, args, operand));
  }

  private name(): string {
    if (this.next.kind !== 'name') throw this.unexpected('a name');
    return this.take().text;
  }

  private arguments(): Expr[] {
    const args: Expr[] = [];
    if (this.accept(')')) return args;
    do args.push(this.expression());
    while (this.accept(','));
    this.expect(')');
    return args;
  }

  private primary(): Expr {
    const { kind, text, offset } = this.next;
    if (kind === 'name' || text === '.') return this.nameOrCall();
    if (this.accept('[')) return this.list(offset);
    if (this.accept('{')) return this.map(offset);
    if (!this.accept('(')) return { kind: 'literal', offset, value: this.literal() };
    const inner = this.expression();
    this.expect(')');
    return inner;
  }

  private nameOrCall(): Expr {
    const isRooted = this.accept('.') !== undefined;
    const { offset } = this.next;
    const name = this.name();
    if (RESERVED_WORDS.has(name)) throw new FatalProblem(offset, `reserved identifier: ${name}`);
    const bracket = this.accept('(');
    if (!bracket) return { kind: 'name', offset, name };
    const args = this.arguments();
    return this.above(args, 0, (isRooted ? callExpr : expandCall)(bracket.offset, name, args));
  }

  /** Items up to `closing`, with a comma allowed after the last, or even alone. */
  private items<T>(closing: string, item: (optional: boolean) => T): T[] {
    const items: T[] = [];
    if (!this.accept(',')) {
      while (this.next.text !== closing) {
        items.push(item(this.accept('?') !== undefined));
        if (!this.accept(',')) break;
      }
    }
    this.expect(closing);
    return items;
  }

  private list(offset: number): Expr {
    const items = this.items(']', (optional): ListItem<Expr> => ({ value: this.expression(), optional }));
    const values = items.map((item) => item.value);
    return this.above(values, 0, { kind: 'list', offset, items });
  }

  private map(offset: number): Expr {
    const entries = this.items('}', (optional): MapEntry<Expr> => {
      const key = this.expression();
      this.expect(':');
      return { key, value: this.expression(), optional };
    });
    const children = entries.flatMap((entry) => [entry.key, entry.value]);
    return this.above(children, 0, { kind: 'map', offset, entries });
  }

  private message(name: string): Expr {
    const { offset } = this.take();
    this.items('}', () => {
      this.name();
      this.expect(':');
      return this.expression();
    });
    return { kind: 'message', offset, name };
  }

  private literal(): Value {
    const { offset } = this.next;
    const isNegative = this.atNegativeNumber() && this.accept('-') !== undefined;
    const { kind, text, value } = this.next;
    if (kind === 'end' || (kind === 'symbol' && !KEYWORD_VALUES.has(text))) throw this.unexpected('an expression');
    this.take();
    if (kind === 'symbol') return KEYWORD_VALUES.get(text) as Value;
    if (value !== undefined) return value;
    const number = numberLiteral(kind, text, isNegative);
    if (number === undefined) throw new FatalProblem(offset, `invalid ${kind} literal`);
    return number;
  }
}

/** Undefined where the number is out of its type's range. */
function numberLiteral(kind: Token['kind'], text: string, isNegative: boolean): Value | undefined {
  if (kind === 'double') {
    const double = Number(text);
    return Number.isFinite(double) ? double * (isNegative ? -1 : 1) : undefined;
  }
  if (kind === 'uint') {
    const unsigned = BigInt(text.slice(0, -1));
    return BigInt.asUintN(64, unsigned) === unsigned ? new Uint(unsigned) : undefined;
  }
  const integer = isNegative ? -BigInt(text) : BigInt(text);
  return BigInt.asIntN(64, integer) === integer ? integer : undefined;
}
