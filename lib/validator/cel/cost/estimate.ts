// The worst-case cost of an expression, as the server estimates it from the schema's bounds.
import type { Checked, CheckedNode } from '../check/checked.js';
import { BOOL, DOUBLE, DURATION, INT, isOptional, TIMESTAMP, type Type, UINT } from '../types.js';
import type { Operand } from '../library/overload.js';
import { LIST_COST, MAP_COST } from '../run/plan.js';
import { sizeOf } from '../values/values.js';
import type { TypedSchema } from '../typed-schema.js';
import { FIRST_VERSION } from '../../versions.js';
import { Path } from './path.js';
import {
  capped,
  eitherEntries,
  eitherOf,
  type EntrySizes,
  exactly,
  type Size,
  UNBOUNDED,
  UNKNOWN_SIZE,
  upTo,
} from '../library/size.js';

/** The bound to assume for a list, map or string. */
export type BoundOf = (node: TypedSchema) => number | undefined;

interface Estimate {
  cost: number;
  type: Type;
  path: Path;
  /** Where the expression itself tells. It goes before what the path leads to. */
  size?: Size | undefined;
  /** A variable's, for when nothing else tells. */
  fallbackSize?: Size | undefined;
  entries?: EntrySizes | undefined;
}

interface Variable extends Pick<Estimate, 'path' | 'fallbackSize' | 'entries'> {
  name: string;
}

const FIXED_SIZE_TYPES = new Set([BOOL, INT, UINT, DOUBLE, DURATION, TIMESTAMP]);
const hasFixedSize = (type: Type): boolean =>
  isOptional(type) ? hasFixedSize(type.parameters[0]!) : FIXED_SIZE_TYPES.has(type);

const totalCost = (parts: Estimate[]): number => parts.reduce((sum, part) => sum + part.cost, 0);

/** Only a value of unknown size gets this far. */
const HOPELESS = UNBOUNDED / 1000;

export interface Setting {
  root: TypedSchema;
  /** The server's minor version. */
  version: number;
}

/** `unsized` names the first value whose size the server cannot tell, where that decides the cost. */
export function estimateCost(
  expr: Checked,
  { root, version }: Setting,
  boundOf: BoundOf = (node) => node.bound,
): { cost: number; unsized: string | undefined } {
  const estimator = new Estimator(root, version, boundOf);
  return { cost: capped(estimator.visit(expr).cost), unsized: estimator.unsized };
}

function describe(node: Checked): string {
  if (node.kind === 'name') return node.name;
  if (node.kind === 'select') return `${node.mode === 'optional' ? '.?' : '.'}${node.field}`;
  return node.kind === 'call' && /^[a-z]/.test(node.name) ? `the result of ${node.name}()` : 'a computed value';
}

class Estimator {
  unsized: string | undefined;
  private readonly scope: Variable[] = [];

  constructor(
    private readonly root: TypedSchema,
    private readonly version: number,
    private readonly boundOf: BoundOf,
  ) {}

  visit(node: Checked): Estimate {
    const { type } = node;
    switch (node.kind) {
      case 'literal':
        return { cost: 0, type, path: Path.EMPTY, size: exactly(sizeOf(node.value)) };
      case 'constant':
      case 'name': {
        const variable = this.scope.findLast(({ name }) => name === node.name);
        return { cost: 1, type, path: Path.EMPTY.extend(node.name), ...variable };
      }
      case 'select':
        return this.select(node);
      case 'logic':
        return { cost: totalCost(node.terms.map((term) => this.sized(term))), type, path: Path.EMPTY };
      case 'call':
        return this.call(node);
      case 'list':
        return this.collection(type, 'list', [], node.items);
      case 'map':
        return this.collection(type, 'map', node.entries, node.entries);
      case 'loop':
        return this.loop(node);
    }
  }

  private sizeAt(path: Path, lastStep?: string): Size | undefined {
    const node = path.follow(this.root, lastStep);
    return node && upTo(node === 'key' ? 0 : node.maxSize(this.boundOf(node)));
  }

  private knownSize({ size, path, type, fallbackSize }: Estimate): Size | undefined {
    return size ?? this.sizeAt(path) ?? (hasFixedSize(type) ? exactly(1) : fallbackSize);
  }

  /** Settles the size at once, before a later selection can change the path. */
  private sized(node: Checked): Estimate {
    const estimate = this.visit(node);
    estimate.size = this.knownSize(estimate);
    return estimate;
  }

  private select({ operand, field, mode, type }: CheckedNode<'select'>): Estimate {
    const { cost, path } = this.visit(operand);
    if (mode !== 'plain') return { cost: cost + (mode === 'optional' ? 1 : 0), type, path: Path.EMPTY };
    const isCharged = operand.type.kind === 'map' || operand.type.kind === 'object';
    return { cost: cost + (isCharged ? 1 : 0), type, path: path.extend(field) };
  }

  private collection(
    type: Type,
    container: 'list' | 'map',
    keyed: { key: Checked }[],
    items: { value: Checked }[],
  ): Estimate {
    const keys: Estimate[] = [];
    const values = items.map(({ value }, i) => {
      if (keyed[i]) keys.push(this.sized(keyed[i].key));
      return this.sized(value);
    });
    const range = (parts: Estimate[]): Size =>
      parts.length === 0 ? exactly(0) : parts.map((part) => part.size ?? UNKNOWN_SIZE).reduce(eitherOf);
    const entries = { container, key: container === 'list' ? exactly(1) : range(keys), value: range(values) };
    return {
      cost: totalCost(keys) + totalCost(values) + (container === 'list' ? LIST_COST : MAP_COST),
      type,
      path: Path.EMPTY,
      size: exactly(items.length),
      entries: this.version >= FIRST_VERSION.literalItemSizes ? entries : undefined,
    };
  }

  /** A method's target is visited last. */
  private arguments({ args, overloads }: CheckedNode<'call'>): Estimate[] {
    if (!overloads[0]!.isMethod) return args.map((argument) => this.sized(argument));
    const rest = args.slice(1).map((argument) => this.sized(argument));
    return [this.sized(args[0]!), ...rest];
  }

  private call(node: CheckedNode<'call'>): Estimate {
    const { name, type } = node;
    const args = this.arguments(node);
    const result: Estimate = { cost: totalCost(args), type, path: Path.EMPTY };
    if (name === 'dyn' && this.version >= FIRST_VERSION.literalItemSizes)
      return { ...result, cost: result.cost + 1, size: args[0]!.size, entries: args[0]!.entries };
    if (name === '_?_:_') {
      const [condition, a, b] = args as [Estimate, Estimate, Estimate];
      const size = eitherOf(a.size ?? UNKNOWN_SIZE, b.size ?? UNKNOWN_SIZE);
      const cost = condition.cost + Math.max(a.cost, b.cost);
      return { ...result, cost, size, entries: eitherEntries(a.entries, b.entries) };
    }

    const operands = args.map((argument, i) => this.operand(argument, node.args[i]!));
    let dearest = 0;
    for (const { costs } of node.overloads) {
      const estimate = costs.older && this.version < costs.older.before ? costs.older.estimate : costs.estimate;
      const { cost, size, entries } = estimate?.(...operands) ?? { cost: 1 };
      dearest = Math.max(dearest, cost);
      if (size) result.size = result.size ? eitherOf(result.size, size) : size;
      result.entries ??= entries;
      if (costs.indexStep) {
        result.size = args[0]!.entries?.value;
        result.path = args[0]!.path.extend(costs.indexStep);
      }
      result.size = this.knownSize(result);
    }
    if (dearest > HOPELESS) {
      const culprit = node.args.find((_argument, i) => operands[i]!.max > HOPELESS);
      this.unsized ??= culprit ? describe(culprit) : `the items that ${name}() is given`;
    }
    return { ...result, cost: capped(result.cost + dearest) };
  }

  private operand({ type, size, entries, path }: Estimate, node: Checked): Operand {
    return {
      type,
      ...(size ?? UNKNOWN_SIZE),
      isSized: size !== undefined,
      entries,
      literal: node.kind === 'literal' ? node.value : undefined,
      itemSize: () => this.sizeAt(path, '@items') ?? UNKNOWN_SIZE,
    };
  }

  private loop(node: CheckedNode<'loop'>): Estimate {
    const range = this.visit(node.range);
    const initial = this.sized(node.initial);
    const outerLength = this.scope.length;
    this.scope.push({
      name: node.accumulator,
      path: initial.path,
      fallbackSize: initial.size,
      entries: initial.entries,
    });
    this.scope.push(...this.loopVariables(node.variables, range));
    const condition = this.visit(node.condition);
    const step = this.visit(node.step);
    this.scope.length = outerLength + 1;
    const result = this.visit(node.result);
    this.scope.length = outerLength;

    const estimate = { cost: totalCost([range, initial, result]), type: node.type, path: Path.EMPTY };
    if (node.variables.length === 0) return { ...estimate, size: this.knownSize(result), entries: result.entries };
    const count = this.knownSize(range) ?? UNKNOWN_SIZE;
    if (count.max > HOPELESS) this.unsized ??= describe(node.range);
    estimate.cost = capped(estimate.cost + count.max * (condition.cost + step.cost));
    return node.initial.kind === 'literal'
      ? { ...estimate, size: initial.size }
      : { ...estimate, size: count, entries: step.entries };
  }

  private loopVariables(names: string[], { entries, path, type }: Estimate): Variable[] {
    const isList = (entries?.container ?? type.kind) === 'list';
    const key = { step: isList ? '@indices' : '@keys', size: entries?.key };
    const value = { step: isList ? '@items' : '@values', size: entries?.value };
    const roles = names.length === 2 ? [key, value] : [isList ? value : key];
    return names.map((name, i) => ({ name, path: path.extend(roles[i]!.step), fallbackSize: roles[i]!.size }));
  }
}
