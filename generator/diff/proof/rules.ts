// Proves that a new rule passes whatever the old schema took. What it cannot follow, it takes to be anything at all.
import { unescapeFieldName } from '../../../lib/validator/cel/field-names.js';
import type { Expr } from '../../../lib/validator/cel/syntax/ast.js';
import type { Schema, ValidationRule } from '../../../lib/validator/crd.js';
import { mentionsOldSelf, operandsOf, parseRule } from '../../values/rule-syntax.js';
import { rulesOf } from '../../values/schema-parts.js';
import { withoutNeedlessTests } from './needless-tests.js';
import { expressionKey } from './rule-key.js';
import { fieldOf, isComparable, itemOf, representatives, sizeOf, type Constant, type Term } from './terms.js';
import { Budget, holdsInEveryWorld, type World } from '../../values/world.js';

const ERROR = Symbol('error');
/** An optional without a value. */
const NONE = Symbol('none');

type Truth = boolean | typeof ERROR;
type Value = Constant | Term | typeof ERROR;
type Scope = ReadonlyMap<string, Term>;
type Call = Expr & { kind: 'call' };
type Loop = Expr & { kind: 'loop' };

interface Statement {
  expr: Expr;
  scope: Scope;
}

const ANY_TRUTH = [true, false, ERROR] as const;
const RELATIONS = new Map<string, { holds: (a: Constant, b: Constant) => boolean; mirrored: string }>([
  ['_==_', { holds: (a, b) => a === b, mirrored: '_==_' }],
  ['_<_', { holds: (a, b) => a < b, mirrored: '_>_' }],
  ['_<=_', { holds: (a, b) => a <= b, mirrored: '_>=_' }],
  ['_>_', { holds: (a, b) => a > b, mirrored: '_<_' }],
  ['_>=_', { holds: (a, b) => a >= b, mirrored: '_<=_' }],
]);

export function provesRule(old: Schema, next: Schema, rule: ValidationRule): boolean {
  const expr = parseRule(rule.rule);
  if (!expr) return false;
  const self: Term = { key: 'self', old, new: next };
  const oldSelf: Term = rule.optionalOldSelf ? { key: 'optional oldSelf' } : { ...self, key: 'oldSelf' };
  const scope = new Map(Object.entries({ self, oldSelf }));
  // An old rule is known to have passed only if it runs whenever the new one does.
  const premises = rulesOf(old).flatMap(({ rule: text, optionalOldSelf }) => {
    const premise = parseRule(text);
    const runsAlike = mentionsOldSelf(expr) && Boolean(optionalOldSelf) === Boolean(rule.optionalOldSelf);
    return premise && (runsAlike || !mentionsOldSelf(premise)) ? [{ expr: premise, scope }] : [];
  });
  return follows({ expr, scope }, true, premises, new Budget());
}

function follows(goal: Statement, wanted: boolean, premises: Statement[], budget: Budget): boolean {
  // Premises about other fields only multiply the cases, so the closest ones are asked first.
  const fields = fieldsIn(goal.expr);
  const distance = ({ expr }: Statement): number => fieldsIn(expr).filter((field) => !fields.includes(field)).length;
  const related = premises
    .filter(({ expr }) => fieldsIn(expr).length === 0 || distance({ ...goal, expr }) < fieldsIn(expr).length)
    .sort((a, b) => distance(a) - distance(b));
  return holdsInEveryWorld((world) => {
    const reader = new Reader(world, premises, budget);
    if (reader.truth(goal.expr, goal.scope) === wanted) return true;
    reader.isInGoal = false;
    return related.some(({ expr, scope }) => reader.truth(expr, scope) !== true);
  }, budget);
}

function fieldsIn(expr: Expr): string[] {
  return [...(expr.kind === 'select' ? [expr.field] : []), ...operandsOf(expr).flatMap(fieldsIn)];
}

function not(truth: Truth): Truth {
  return truth === ERROR ? ERROR : !truth;
}

/** The test that a macro applies to each item, and which macro it is. */
function macroOf({ step, variables, initial }: Loop): { name: string; test: Expr } | undefined {
  if (variables.length !== 1) return undefined;
  if (step.kind === 'logic') return { name: step.operator === '&&' ? 'all' : 'exists', test: step.terms[1]! };
  if (step.kind !== 'call' || step.name !== '_?_:_') return undefined;
  return { name: initial.kind === 'literal' ? 'exists_one' : 'filter', test: step.args[0]! };
}

/** Evaluates expressions in one world. */
class Reader {
  /** Inner proofs are costly, and pay only in the rule that is to be proved. */
  isInGoal = true;
  /** What has been assumed so far about each term. */
  private readonly facts = new Map<string, { constant: Constant; holds: (value: Constant) => boolean }[]>();

  constructor(
    private readonly world: World,
    private readonly premises: Statement[],
    private readonly budget: Budget,
  ) {}

  truth(expr: Expr, scope: Scope): Truth {
    const value = this.value(expr, scope);
    if (value === ERROR || typeof value === 'boolean') return value;
    return typeof value === 'object' ? this.compare('_==_', value, true) : ERROR;
  }

  private value(expr: Expr, scope: Scope): Value {
    switch (expr.kind) {
      case 'literal': {
        const value = typeof expr.value === 'bigint' ? Number(expr.value) : expr.value;
        const isExact = typeof value !== 'number' || Math.abs(value) < 2 ** 50;
        return typeof value !== 'object' && isExact ? value : this.unknown(expr, scope);
      }
      case 'name':
        return scope.get(expr.name) ?? this.unknown(expr, scope);
      case 'select': {
        if (isOptional(expr)) return this.unknown(expr, scope);
        const field = this.field(this.value(expr.operand, scope), expr.field);
        if (expr.mode === 'test') return field === ERROR ? ERROR : field !== NONE;
        return field === NONE ? ERROR : field;
      }
      case 'logic': {
        const terms = expr.terms.map((term) => () => this.truth(term, scope));
        return this.junction(expr.operator === '||', terms);
      }
      case 'call':
        return this.call(expr, scope) ?? this.unknown(expr, scope);
      case 'loop':
        return this.loop(expr, scope) ?? this.unknown(expr, scope);
      default:
        return this.unknown(expr, scope);
    }
  }

  /** It may turn out to be an error when it is used. */
  private unknown(expr: Expr, scope: Scope): Term {
    return { key: expressionKey(withoutNeedlessTests(expr, scope), scope) };
  }

  /** One term that is `deciding` settles it, even beside an error. */
  private junction(deciding: boolean, terms: (() => Truth)[]): Truth {
    let result: Truth = !deciding;
    for (const term of terms) {
      const truth = term();
      if (truth === deciding) return deciding;
      if (truth === ERROR) result = ERROR;
    }
    return result;
  }

  private fails(term: Term): boolean {
    return !term.old && this.world.choose(`fails ${term.key}`, [false, true]);
  }

  private field(parent: Value, escapedName: string): Term | typeof ERROR | typeof NONE {
    if (typeof parent !== 'object' || this.fails(parent)) return ERROR;
    const { term, presence } = fieldOf(parent, unescapeFieldName(escapedName) ?? escapedName);
    return this.world.choose(`has ${term.key}`, presence) ? term : NONE;
  }

  private optional(expr: Expr, scope: Scope): Value | typeof NONE {
    if (expr.kind !== 'select') return ERROR;
    const parent = isOptional(expr.operand) ? this.optional(expr.operand, scope) : this.value(expr.operand, scope);
    return parent === NONE ? NONE : this.field(parent, expr.field);
  }

  private call(call: Call, scope: Scope): Value | undefined {
    const [first, second, third] = operandsOf(call) as [Expr, Expr, Expr];
    const both = (): [Value, Value] => [this.value(first, scope), this.value(second, scope)];
    if (RELATIONS.has(call.name)) return this.compare(call.name, ...both());
    switch (call.name) {
      case '!_':
        return not(this.truth(first, scope));
      case '_!=_':
        return not(this.compare('_==_', ...both()));
      case '_?_:_': {
        const condition = this.truth(first, scope);
        return condition === ERROR ? ERROR : this.value(condition ? second : third, scope);
      }
      case '@in': {
        if (second.kind !== 'list' || !second.items.every(({ value }) => value.kind === 'literal')) return undefined;
        const needle = this.value(first, scope);
        if (needle === ERROR || (typeof needle === 'object' && this.fails(needle))) return ERROR;
        return this.junction(
          true,
          second.items.map(
            ({ value }) =>
              () =>
                this.compare('_==_', needle, this.value(value, scope)),
          ),
        );
      }
      case '_+_': {
        const [a, b] = both();
        if (typeof a === 'number' && typeof b === 'number') return a + b;
        return a === ERROR || b === ERROR ? ERROR : undefined;
      }
      case 'size': {
        const sized = this.value(first, scope);
        if (typeof sized !== 'object') return sized === ERROR ? ERROR : undefined;
        return this.fails(sized) ? ERROR : sized.old?.['x-kubernetes-int-or-string'] ? undefined : sizeOf(sized);
      }
      case 'hasValue':
      case 'orValue': {
        if (!first || !isOptional(first) || (second && second.kind !== 'literal')) return undefined;
        const held = this.optional(first, scope);
        if (call.name === 'hasValue') return held === ERROR ? ERROR : held !== NONE;
        return held === NONE ? this.value(second, scope) : held;
      }
      default:
        return undefined;
    }
  }

  private compare(name: string, a: Value, b: Value): Truth {
    if (a === ERROR || b === ERROR) return ERROR;
    const { holds, mirrored } = RELATIONS.get(name)!;
    const isDecidable = (constant: Constant): boolean => name === '_==_' || typeof constant === 'number';
    if (typeof a !== 'object') {
      if (typeof b === 'object') return this.compare(mirrored, b, a);
      if (typeof a === typeof b && isDecidable(a)) return holds(a, b);
    }
    const [left, right] = [a, b].map((side) => (typeof side === 'object' ? side.key : JSON.stringify(side)));
    const question = `${left} ${name} ${right}`;
    if (typeof a !== 'object' || typeof b === 'object' || !isComparable(a, b) || !isDecidable(b)) {
      return this.world.choose(question, ANY_TRUTH);
    }
    const facts = this.facts.get(a.key) ?? [];
    const values = representatives(a, [b, ...facts.map(({ constant }) => constant)]);
    const possible = values.filter((value) => facts.every((fact) => fact.holds(value)));
    const answers = [...new Set(possible.map((value) => holds(value, b)))];
    const answer = this.world.choose(question, answers.length > 0 ? answers : [true, false]);
    this.facts.set(a.key, [...facts, { constant: b, holds: (value) => holds(value, b) === answer }]);
    return answer;
  }

  /** The result of a macro whose test comes out the same for every item that the old schema took. */
  private loop(loop: Loop, scope: Scope): Value | undefined {
    const macro = macroOf(loop);
    if (!macro) return undefined;
    const range = this.value(loop.range, scope);
    if (range === ERROR) return ERROR;
    if (typeof range !== 'object' || !range.old) return undefined;
    const item = itemOf(range, `item ${this.budget.cases}`);
    const goal = { expr: macro.test, scope: new Map(scope).set(loop.variables[0]!, item) };
    const isAll = macro.name === 'all';
    if (!this.isInGoal || !follows(goal, isAll, this.premisesAbout(range, item), this.budget)) return undefined;
    return macro.name === 'filter' ? { key: 'nothing', old: { type: 'array', maxItems: 0 } } : isAll;
  }

  /** The item's own old rules, and the tests of old rules that hold for all items of the same list. */
  private premisesAbout(range: Term, item: Term): Statement[] {
    const own = rulesOf(item.old ?? {}).flatMap(({ rule }) => {
      const expr = parseRule(rule);
      return expr && !mentionsOldSelf(expr) ? [{ expr, scope: new Map([['self', item]]) }] : [];
    });
    const forAll = this.premises.flatMap(({ expr, scope }) => {
      const macro = expr.kind === 'loop' ? macroOf(expr) : undefined;
      if (expr.kind !== 'loop' || macro?.name !== 'all') return [];
      const over = this.value(expr.range, scope);
      const isSameList = typeof over === 'object' && over.key === range.key;
      return isSameList ? [{ expr: macro.test, scope: new Map(scope).set(expr.variables[0]!, item) }] : [];
    });
    return [...own, ...forAll];
  }
}

/** `a.?b`, and whatever is selected from it. */
function isOptional(expr: Expr): boolean {
  return expr.kind === 'select' && (expr.mode === 'optional' || isOptional(expr.operand));
}
