// Resolves an expression's names and infers its types.
import { RESERVED_WORDS } from '../field-names.js';
import { CONSTANTS, overloadsOf } from '../library/index.js';
import type { Overload } from '../library/overload.js';
import { MAX_EXPANDED_NODES } from '../limits.js';
import { typeNameOf } from '../values/values.js';
import { dottedName, type Expr, type ListItem } from '../syntax/ast.js';
import { SORTED_LIST } from '../syntax/macros.js';
import { FatalProblem, type Problem } from '../syntax/problem.js';
import { FIRST_VERSION, tooNewHint } from '../../versions.js';
import { Bindings, moreGeneral, plainlyDiffer } from './bindings.js';
import type { Checked } from './checked.js';
import { overloadHint, unknownFunctionHint, unknownNameHint } from './hints.js';
import { BOOL, BYTES, DOUBLE, DYN, ERROR, INT, NULL, STRING, UINT } from '../types.js';
import { isDynamic, isOptional, listOf, mapOf, optionalOf, printType, sameType, type Type } from '../types.js';

type Node<Kind extends Expr['kind']> = Extract<Expr, { kind: Kind }>;

export interface Environment {
  variables: Readonly<Record<string, Type>>;
  /** The server's minor version. */
  version: number;
}

export interface CheckResult {
  checked: Checked;
  problems: Problem[];
  /** Every variable that is read, a macro's too. */
  namesUsed: Set<string>;
}

const LITERAL_TYPES = new Map([BOOL, INT, UINT, DOUBLE, STRING, BYTES, NULL].map((type) => [type.name, type]));

export function check(expr: Expr, environment: Environment): CheckResult {
  return new Checker(environment).whole(expr);
}

class Checker {
  private readonly bindings = new Bindings();
  private readonly problems: Problem[] = [];
  private readonly namesUsed = new Set<string>();
  private readonly nodes: Checked[] = [];
  /** Innermost last. */
  private readonly scope: [name: string, type: Type][];
  private readonly version: number;
  private optMaps = 0;

  constructor({ variables, version }: Environment) {
    this.scope = Object.entries(variables);
    this.version = version;
  }

  whole(expr: Expr): CheckResult {
    const checked = this.visit(expr);
    for (const node of this.nodes) node.type = this.bindings.finish(node.type);
    return { checked, problems: this.problems, namesUsed: this.namesUsed };
  }

  private report(offset: number, message: string, hint?: string): Type {
    this.problems.push({ offset, message, hint });
    return ERROR;
  }

  private undeclared(offset: number, name: string, hint: string | undefined): Checked {
    const type = this.report(offset, `undeclared reference to '${name}' (in container '')`, hint);
    return { kind: 'name', offset, type, name };
  }

  private expect(node: Checked, wanted: Type): void {
    if (this.bindings.unify([wanted], [node.type])) return;
    this.report(node.offset, `expected type '${printType(wanted)}' but found '${printType(node.type)}'`);
  }

  private visit(expr: Expr): Checked {
    const node = this.checkNode(expr);
    if (this.nodes.push(node) > MAX_EXPANDED_NODES) {
      const message = `expression has more than ${MAX_EXPANDED_NODES} nodes once its macros are expanded`;
      throw new FatalProblem(expr.offset, message, 'Each optMap in a chain doubles it. Use fewer.');
    }
    return node;
  }

  private checkNode(expr: Expr): Checked {
    const { offset } = expr;
    switch (expr.kind) {
      case 'literal':
        return { kind: 'literal', offset, type: LITERAL_TYPES.get(typeNameOf(expr.value))!, value: expr.value };
      case 'name':
        return this.name(expr);
      case 'select':
        return this.constant(dottedName(expr), offset) ?? this.select(expr);
      case 'call':
        return this.call(expr);
      case 'logic': {
        const terms = expr.terms.map((term) => this.visit(term));
        for (const term of terms) this.expect(term, BOOL);
        return { kind: 'logic', offset, type: BOOL, operator: expr.operator, terms };
      }
      case 'list': {
        const items = expr.items.map(({ value, optional }) => ({ value: this.visit(value), optional }));
        return { kind: 'list', offset, type: listOf(this.commonType(items)), items };
      }
      case 'map':
        return this.map(expr);
      case 'loop':
        return this.loop(expr);
      case 'message':
        return this.undeclared(offset, expr.name, "Rules cannot build objects. A map is written {'key': value}.");
    }
  }

  private name({ name, offset }: Node<'name'>): Checked {
    const type = this.scope.findLast((variable) => variable[0] === name)?.[1];
    if (type) {
      this.namesUsed.add(name);
      return { kind: 'name', offset, type, name };
    }
    return this.constant(name, offset) ?? this.undeclared(offset, name, unknownNameHint(name, new Map(this.scope)));
  }

  private constant(name: string | undefined, offset: number): Checked | undefined {
    const constant = name === undefined ? undefined : CONSTANTS.get(name);
    if (!constant) return undefined;
    if (constant.since > this.version) return this.undeclared(offset, name!, tooNewHint(name!, constant.since));
    return { kind: 'constant', offset, type: constant.type, name: name!, value: constant.value };
  }

  private select(expr: Node<'select'>): Checked {
    const { offset, field, mode } = expr;
    const operand = this.visit(expr.operand);
    const operandType = this.bindings.resolve(operand.type);
    const throughOptional = isOptional(operandType);
    let type = this.fieldType(throughOptional ? operandType.parameters[0]! : operandType, field, offset);
    if (mode === 'test') type = BOOL;
    else if (mode === 'optional' || throughOptional) type = optionalOf(type);
    return { kind: 'select', offset, type, operand, field, mode };
  }

  private fieldType(owner: Type, field: string, offset: number): Type {
    if (owner.kind === 'map') return owner.parameters[1]!;
    if (owner.kind === 'variable') this.bindings.unify([DYN], [owner]);
    if (owner.kind === 'variable' || isDynamic(owner)) return DYN;
    if (owner.kind !== 'object') {
      return this.report(offset, `type '${printType(owner)}' does not support field selection`);
    }
    const isKeyword = RESERVED_WORDS.has(field) && !owner.fields?.hasPlainNames;
    const type = owner.fields?.typeOf(isKeyword ? `__${field}__` : field);
    if (!type) return this.report(offset, `undefined field '${field}'`, owner.fields?.hintFor(field));
    if (!isKeyword || this.version >= FIRST_VERSION.keywordFields) return type;
    return this.report(offset, `undefined field '${field}'`, `Before Kubernetes 1.32, write __${field}__.`);
  }

  private call(expr: Node<'call'>): Checked {
    const { offset } = expr;
    let { name, target } = expr;
    const args = expr.args.map((argument) => this.visit(argument));
    const namespace = target && dottedName(target);
    if (namespace !== undefined && overloadsOf(`${namespace}.${name}`)) {
      [name, target] = [`${namespace}.${name}`, undefined];
    }
    if (target) args.unshift(this.visit(target));

    const declared = overloadsOf(name);
    if (!declared) return this.undeclared(offset, name, unknownFunctionHint(name, namespace));
    const offered = declared.filter((overload) => overload.since <= this.version);
    if (offered.length === 0) return this.undeclared(offset, name, tooNewHint(`${name}()`, declared[0]!.since));

    const isMethod = target !== undefined;
    const argumentTypes = args.map((argument) => argument.type);
    const { overloads, type } = this.resolveOverloads(offered, isMethod, argumentTypes);
    if (type) return { kind: 'call', offset, type, name, overloads, args };

    const types = argumentTypes.map((argumentType) => this.bindings.finish(argumentType));
    const printed = types.map(printType);
    const signature = `${isMethod ? `${printed.shift()}.` : ''}(${printed.join(', ')})`;
    const message = `found no matching overload for '${name}' applied to '${signature}'`;
    return { kind: 'name', offset, type: this.report(offset, message, overloadHint(name, offered, types)), name };
  }

  private resolveOverloads(
    offered: Overload[],
    isMethod: boolean,
    argumentTypes: Type[],
  ): { overloads: Overload[]; type: Type | undefined } {
    const overloads: Overload[] = [];
    let type: Type | undefined;
    for (const overload of offered) {
      if (overload.isMethod !== isMethod || overload.parameters.length !== argumentTypes.length) continue;
      if (plainlyDiffer(argumentTypes[0], overload.parameters[0])) continue;
      let { parameters, result } = overload;
      if (overload.isGeneric) {
        const renamed = this.bindings.instantiate([...parameters, result]);
        [parameters, result] = [renamed.slice(0, -1), renamed.at(-1)!];
      }
      if (!this.bindings.unify(argumentTypes, parameters)) continue;
      overloads.push(overload);
      result = this.bindings.resolve(result);
      type = type === undefined || sameType(type, result) ? result : DYN;
    }
    return { overloads, type };
  }

  private map(expr: Node<'map'>): Checked {
    const entries = expr.entries.map(({ key, value, optional }) => {
      return { key: this.visit(key), value: this.visit(value), optional };
    });
    const keyType = this.commonType(entries.map(({ key }) => ({ value: key, optional: false })));
    return { kind: 'map', offset: expr.offset, type: mapOf(keyType, this.commonType(entries)), entries };
  }

  /** Mixed items give `dyn` here. They are refused later, except among the arguments of `format`. */
  private commonType(items: ListItem<Checked>[]): Type {
    let common: Type | undefined;
    for (const { value, optional } of items) {
      let { type } = value;
      if (optional && isOptional(type)) {
        type = type.parameters[0]!;
      } else if (optional && type.kind !== 'dyn') {
        this.report(value.offset, `expected type '${printType(optionalOf(type))}' but found '${printType(type)}'`);
      }
      if (common === undefined) common = type;
      else common = this.bindings.unify([common], [type]) ? moreGeneral(common, type) : DYN;
    }
    return common ?? this.bindings.newVariable();
  }

  private loop(expr: Node<'loop'>): Checked {
    const { offset, variables, accumulator } = expr;
    if (variables.length === 2 && this.version < FIRST_VERSION.twoVariableMacros) {
      const hint = tooNewHint('A macro with two variables', FIRST_VERSION.twoVariableMacros);
      return this.undeclared(offset, variables[0]!, hint);
    }
    if (accumulator === SORTED_LIST && this.version < FIRST_VERSION.listExtensions) {
      return this.undeclared(offset, 'sortBy', tooNewHint('sortBy()', FIRST_VERSION.listExtensions));
    }
    const range = this.visit(expr.range);
    const optMapsBefore = this.optMaps;
    const initial = this.visit(expr.initial);
    if (variables.length === 0 && this.optMaps++ > optMapsBefore && this.version < FIRST_VERSION.chainedOptMap) {
      const hint = tooNewHint('A chain of optMap or optFlatMap', FIRST_VERSION.chainedOptMap);
      this.report(offset, 'incompatible type already exists for expression', hint);
    }
    const variableTypes = this.loopVariableTypes(range, variables.length);

    const outerLength = this.scope.length;
    this.scope.push([accumulator, initial.type]);
    variables.forEach((name, i) => this.scope.push([name, variableTypes[i]!]));
    const condition = this.visit(expr.condition);
    const step = this.visit(expr.step);
    this.expect(step, initial.type);
    this.scope.length = outerLength + 1;
    const result = this.visit(expr.result);
    this.scope.length = outerLength;

    const type = this.bindings.resolve(result.type);
    return { kind: 'loop', offset, type, range, variables, accumulator, initial, condition, step, result };
  }

  private loopVariableTypes(range: Checked, count: number): readonly Type[] {
    const type = this.bindings.resolve(range.type);
    if (type.kind === 'map') return type.parameters;
    if (type.kind === 'list') return count === 2 ? [INT, ...type.parameters] : type.parameters;
    if (type.kind === 'variable' || isDynamic(type)) {
      this.bindings.unify([DYN], [type]);
      return [DYN, DYN];
    }
    const cause = 'cannot be range of a comprehension (must be list, map, or dynamic)';
    this.report(range.offset, `expression of type '${printType(type)}' ${cause}`);
    return [ERROR, ERROR];
  }
}
