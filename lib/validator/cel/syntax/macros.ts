// Calls that the parser rewrites. Their exact expansion matters, because both kinds of cost are counted on it.
import type { Value } from '../values/values.js';
import { callExpr, type Expr, type Loop } from './ast.js';
import { FatalProblem } from './problem.js';

const ACCUMULATOR = '@result';
export const SORTED_LIST = '@__sortBy_input__';

type LoopBody = Pick<Loop<Expr>, 'initial' | 'condition' | 'step' | 'result'>;

/** Makes nodes that all point at the macro's call. */
class Builder {
  readonly sum: Expr;

  constructor(readonly offset: number) {
    this.sum = { kind: 'name', offset, name: ACCUMULATOR };
  }

  literal(value: Value): Expr {
    return { kind: 'literal', offset: this.offset, value };
  }

  call(name: string, ...args: Expr[]): Expr {
    return callExpr(this.offset, name, args);
  }

  list(...values: Expr[]): Expr {
    return { kind: 'list', offset: this.offset, items: values.map((value) => ({ value, optional: false })) };
  }

  quantifier(operator: '&&' | '||', predicate: Expr): LoopBody {
    const isAll = operator === '&&';
    return {
      initial: this.literal(isAll),
      condition: this.call('@not_strictly_false', isAll ? this.sum : this.call('!_', this.sum)),
      step: { kind: 'logic', offset: this.offset, operator, terms: [this.sum, predicate] },
      result: this.sum,
    };
  }

  /** Visits every item, taking `step` for those that pass `filter`. */
  gather(initial: Expr, step: Expr, filter: Expr | undefined): LoopBody {
    const filtered = filter ? this.call('_?_:_', filter, step, this.sum) : step;
    return { initial, condition: this.literal(true), step: filtered, result: this.sum };
  }

  exactlyOne(predicate: Expr): LoopBody {
    const counting = this.gather(this.literal(0n), this.call('_+_', this.sum, this.literal(1n)), predicate);
    return { ...counting, result: this.call('_==_', this.sum, this.literal(1n)) };
  }

  toList(item: Expr, filter: Expr | undefined): LoopBody {
    return this.gather(this.list(), this.call('_+_', this.sum, this.list(item)), filter);
  }

  toMap(inserted: Expr[], filter: Expr | undefined): LoopBody {
    const empty: Expr = { kind: 'map', offset: this.offset, entries: [] };
    return this.gather(empty, this.call('cel.@mapInsert', this.sum, ...inserted), filter);
  }
}

/** `last` is the macro's last argument, and `filter` the one before it where that is not a variable. */
type Expansion = (build: Builder, last: Expr, filter: Expr | undefined, firstVariable: Expr) => LoopBody;

const all: Expansion = (build, last) => build.quantifier('&&', last);
const exists: Expansion = (build, last) => build.quantifier('||', last);
const existsOne: Expansion = (build, last) => build.exactlyOne(last);
const filter: Expansion = (build, last, _filter, variable) => build.toList(variable, last);
const toList: Expansion = (build, last, filter) => build.toList(last, filter);
const toMap: Expansion = (build, last, filter, key) => build.toMap([key, last], filter);
const toEntries: Expansion = (build, last, filter) => build.toMap([last], filter);

/** By name and number of arguments: how many of those are variables, and the expansion. */
const LOOP_MACROS = new Map<string, [number, Expansion]>([
  ['all/2', [1, all]],
  ['exists/2', [1, exists]],
  ['exists_one/2', [1, existsOne]],
  ['filter/2', [1, filter]],
  ['map/2', [1, toList]],
  ['map/3', [1, toList]],
  ['all/3', [2, all]],
  ['exists/3', [2, exists]],
  ['exists_one/3', [2, existsOne]],
  ['existsOne/3', [2, existsOne]],
  ['transformList/3', [2, toList]],
  ['transformList/4', [2, toList]],
  ['transformMap/3', [2, toMap]],
  ['transformMap/4', [2, toMap]],
  ['transformMapEntry/3', [2, toEntries]],
  ['transformMapEntry/4', [2, toEntries]],
]);

export const MACRO_NAMES: readonly string[] = [
  ...new Set([...LOOP_MACROS.keys()].map((key) => key.split('/')[0]!)),
  ...['has', 'optMap', 'optFlatMap', 'sortBy'],
];

/** The call itself where it is no macro. */
export function expandCall(offset: number, name: string, args: Expr[], target?: Expr): Expr {
  if (target === undefined) {
    return name === 'has' && args.length === 1 ? presenceTest(args[0]!) : callExpr(offset, name, args);
  }
  const build = new Builder(offset);
  if ((name === 'optMap' || name === 'optFlatMap') && args.length === 2) {
    return mapOptional(build, name, target, args[0]!, args[1]!);
  }
  if (name === 'sortBy' && args.length === 2) return sortBy(build, target, args);
  const macro = LOOP_MACROS.get(`${name}/${args.length}`);
  if (!macro) return callExpr(offset, name, args, target);

  const [variableCount, expand] = macro;
  const variables = args.slice(0, variableCount).map(variableName);
  if (variables[0] === variables[1])
    throw new FatalProblem(args[1]!.offset, `duplicate variable name: ${variables[0]}`);
  const body = expand(build, args.at(-1)!, args.slice(variableCount, -1)[0], args[0]!);
  return { kind: 'loop', offset, range: target, variables, accumulator: ACCUMULATOR, ...body };
}

function variableName(expr: Expr): string {
  if (expr.kind !== 'name') throw new FatalProblem(expr.offset, 'argument must be a simple name');
  if (expr.name === '__result__') {
    throw new FatalProblem(expr.offset, 'iteration variable overwrites accumulator variable');
  }
  return expr.name;
}

function presenceTest(argument: Expr): Expr {
  if (argument.kind === 'select' && argument.mode === 'plain') return { ...argument, mode: 'test' };
  const hint = "has() takes a field, as in has(self.name). For a map's key, write 'key' in self.map.";
  throw new FatalProblem(argument.offset, 'invalid argument to has() macro', hint);
}

/** `result` with `name` bound to `value`, as a loop that never runs. */
function binding(build: Builder, name: string, value: Expr, result: Expr): Expr {
  const { offset } = build;
  const body = {
    initial: value,
    condition: build.literal(false),
    step: { kind: 'name', offset, name } as const,
    result,
  };
  return { kind: 'loop', offset, range: build.list(), variables: [], accumulator: name, ...body };
}

function sortBy(build: Builder, target: Expr, args: Expr[]): Expr {
  const { offset } = build;
  const list: Expr = { kind: 'name', offset, name: SORTED_LIST };
  const keys = expandCall(offset, 'map', args, list);
  return binding(build, SORTED_LIST, target, callExpr(offset, '@sortByAssociatedKeys', [keys], list));
}

function mapOptional(build: Builder, name: string, target: Expr, variable: Expr, mapped: Expr): Expr {
  const { offset } = build;
  if (variable.kind !== 'name') {
    throw new FatalProblem(variable.offset, `${name}() variable name must be a simple identifier`);
  }
  const bound = binding(build, variable.name, callExpr(offset, 'value', [], target), mapped);
  const present = name === 'optMap' ? build.call('optional.of', bound) : bound;
  return build.call('_?_:_', callExpr(offset, 'hasValue', [], target), present, build.call('optional.none'));
}
