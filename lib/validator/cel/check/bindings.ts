// What is known about the type variables of one expression.
import { MAX_EXPANDED_NODES } from '../limits.js';
import { FatalProblem } from '../syntax/problem.js';
import { DYN, isDynamic, namedType, sameType, type Type } from '../types.js';

/** A type can double in size with each nested macro, so walking types is bounded too. */
const MAX_TYPE_STEPS = 10 * MAX_EXPANDED_NODES;

const acceptsNull = ({ kind }: Type): boolean =>
  kind === 'null' || kind === 'object' || kind === 'opaque' || kind === 'time';

/** Whether `a` says no more about a value than `b` does. */
function isAsGeneral(a: Type, b: Type): boolean {
  if (a.kind === 'dyn' || a.kind === 'variable') return true;
  if (a.kind !== b.kind || a.name !== b.name) return false;
  return a.kind === 'type' || a.parameters.every((parameter, i) => isAsGeneral(parameter, b.parameters[i]!));
}

export const moreGeneral = (a: Type, b: Type): Type => (isAsGeneral(a, b) ? a : b);

const isSettled = (type: Type): boolean => type.kind !== 'variable' && type.kind !== 'null' && !isDynamic(type);

/** Whether no binding could make two types fit, which rules out most overloads at little cost. */
export function plainlyDiffer(a: Type | undefined, b: Type | undefined): boolean {
  return a !== undefined && b !== undefined && a.name !== b.name && isSettled(a) && isSettled(b);
}

export class Bindings {
  private readonly bound = new Map<Type, Type>();
  /** What the attempt under way has overwritten. */
  private undo: [Type, Type | undefined][] = [];
  private variableCount = 0;
  private steps = 0;

  newVariable(): Type {
    return namedType('variable', `_var${this.variableCount++}`);
  }

  /** A generic signature's types, with variables of their own for one call. */
  instantiate(types: readonly Type[]): Type[] {
    const renamed = new Map<Type, Type>();
    const rename = (type: Type): Type => {
      if (type.kind !== 'variable') return withParameters(type, rename);
      if (!renamed.has(type)) renamed.set(type, this.newVariable());
      return renamed.get(type)!;
    };
    return types.map(rename);
  }

  /** Binds variables so that each type fits its counterpart, or leaves them all as they were. */
  unify(given: readonly Type[], wanted: readonly Type[]): boolean {
    if (this.undo.length > 0) this.undo = [];
    if (this.allFit(given, wanted)) return true;
    for (const [variable, before] of this.undo.reverse()) {
      if (before) this.bound.set(variable, before);
      else this.bound.delete(variable);
    }
    return false;
  }

  resolve(type: Type): Type {
    return this.substitute(type, undefined);
  }

  /** As `resolve`, with `dyn` for whatever stayed unknown. */
  finish(type: Type): Type {
    return this.substitute(type, DYN);
  }

  private substitute(type: Type, unknown: Type | undefined): Type {
    this.step();
    if (type.kind !== 'variable') return withParameters(type, (parameter) => this.substitute(parameter, unknown));
    const known = this.bound.get(type);
    return known ? this.substitute(known, unknown) : (unknown ?? type);
  }

  private step(): void {
    if (++this.steps > MAX_TYPE_STEPS)
      throw new FatalProblem(0, `types take more than ${MAX_TYPE_STEPS} steps to check`);
  }

  private allFit(given: readonly Type[], wanted: readonly Type[]): boolean {
    return given.length === wanted.length && given.every((type, i) => this.fits(type, wanted[i]!));
  }

  private fits(a: Type, b: Type): boolean {
    this.step();
    if (b.kind === 'variable') {
      if (this.bind(b, a)) return true;
      if (this.bound.has(b)) return false;
    }
    if (a.kind === 'variable') return this.bind(a, b);
    if (isDynamic(a) || isDynamic(b)) return true;
    if (a.kind === 'null' || b.kind === 'null') return acceptsNull(a) && acceptsNull(b);
    if (a.kind !== b.kind || a.name !== b.name) return false;
    return a.kind === 'type' || this.allFit(a.parameters, b.parameters);
  }

  /** A variable that is already bound widens to the more general of the two types. */
  private bind(variable: Type, type: Type): boolean {
    const before = this.bound.get(variable);
    if (variable === type || (before && sameType(before, type))) return true;
    if (before && !this.fits(type, before)) return false;
    const widened = before ? moreGeneral(type, before) : type;
    if (this.occursIn(variable, widened)) return before !== undefined;
    this.undo.push([variable, before]);
    this.bound.set(variable, widened);
    return true;
  }

  private occursIn(variable: Type, type: Type): boolean {
    this.step();
    if (type === variable) return true;
    const known = type.kind === 'variable' ? this.bound.get(type) : undefined;
    return known ? this.occursIn(variable, known) : type.parameters.some((inner) => this.occursIn(variable, inner));
  }
}

function withParameters(type: Type, change: (parameter: Type) => Type): Type {
  return type.parameters.length === 0 ? type : namedType(type.kind, type.name, ...type.parameters.map(change));
}
