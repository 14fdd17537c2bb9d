// The `extends` of a conditional type, for the types that JSON can hold.
import { LimitExceeded } from '../../../../lib/core/limit.js';
import type { SourceLocation } from '../../../model/diagnostic.js';
import { MAX_TYPE_STEPS } from '../limits.js';
import { alternativesOf, coreOf } from './structure.js';
import { matchTemplate } from './template.js';
import {
  invalidType,
  literal,
  NULL,
  OBJECT,
  UNDEFINED,
  union,
  UNKNOWN,
  type CoreType,
  type ObjectType,
  type TupleType,
  type Type,
} from './type.js';

function primitiveNameOf(type: CoreType): string | undefined {
  if (type.kind === 'literal') return typeof type.value === 'bigint' ? 'number' : typeof type.value;
  return type.kind === 'template' ? 'string' : type.kind === 'primitive' ? type.name : undefined;
}

function isObjectLike(type: CoreType): boolean {
  return type === OBJECT || ['object', 'array', 'tuple', 'opaque'].includes(type.kind);
}

export function elementTypeOf(list: CoreType): Type | undefined {
  if (list.kind === 'array') return list.element;
  if (list.kind !== 'tuple') return undefined;
  const rest = list.rest && elementTypeOf(coreOf(list.rest));
  return union([...list.elements.map(({ type }) => type), ...(rest ? [rest] : [])]);
}

class Comparison {
  /** What each `infer` stands for. */
  readonly inferred = new Map<string, Type>();
  /** Pairs of objects under comparison count as fitting, which ends recursion. */
  private readonly known = new Map<CoreType, Map<CoreType, boolean>>();
  private steps = 0;

  constructor(private readonly at: SourceLocation) {}

  fits(source: Type, target: Type): boolean {
    if (++this.steps > MAX_TYPE_STEPS) {
      throw new LimitExceeded(`comparing two types takes more than the limit of ${MAX_TYPE_STEPS} steps`);
    }
    const to = coreOf(target);
    if (source === target || to === UNKNOWN) return true;
    if (to.kind === 'infer') {
      if (to.constraint && !this.fits(source, to.constraint)) return false;
      const earlier = this.inferred.get(to.name);
      this.inferred.set(to.name, earlier ? union([earlier, source]) : source);
      return true;
    }
    const targets = alternativesOf(target);
    return alternativesOf(source).every((from) =>
      targets.some((each) =>
        each.kind === 'infer' ? this.fits(from, each) : this.coreFits(coreOf(from), coreOf(each)),
      ),
    );
  }

  private coreFits(from: CoreType, to: CoreType): boolean {
    if (from === to || to === UNKNOWN) return true;
    switch (to.kind) {
      case 'primitive':
        return to === OBJECT ? isObjectLike(from) : primitiveNameOf(from) === to.name;
      case 'literal':
        return from.kind === 'literal' && from.value === to.value;
      case 'template':
        if (from.kind === 'template') throw this.undecided('two template literal types');
        if (from.kind !== 'literal' || typeof from.value !== 'string') return false;
        return matchTemplate(from.value, to)?.every(([text, part]) => this.textFits(text, part)) ?? false;
      case 'array': {
        const element = elementTypeOf(from);
        return element !== undefined && this.fits(element, to.element);
      }
      case 'tuple':
        return from.kind === 'tuple' && this.tupleFits(from, to);
      case 'object':
        return from.kind === 'object' ? this.remembering(from, to) : this.fitsWithoutFields(from, to);
      case 'opaque':
        if (from.kind !== 'opaque') return false;
        if (from.name === 'function' && to.name === 'function') throw this.undecided('two function types');
        return from.name.toLowerCase() === to.name.toLowerCase();
      default:
        return false;
    }
  }

  private textFits(text: string, placeholder: Type): boolean {
    const core = coreOf(placeholder);
    const wanted = core.kind === 'infer' && core.constraint ? coreOf(core.constraint) : core;
    if (primitiveNameOf(wanted) !== 'number') return this.fits(literal(text), placeholder);
    return text !== '' && Number.isFinite(Number(text)) && this.fits(literal(Number(text)), placeholder);
  }

  private tupleFits(from: TupleType, to: TupleType): boolean {
    const headFits = to.elements.every(({ type, optional }, index) => {
      const element = from.elements[index];
      return element ? (optional || !element.optional) && this.fits(element.type, type) : optional;
    });
    const tail: TupleType = { ...from, elements: from.elements.slice(to.elements.length) };
    return headFits && (to.rest ? this.fits(tail, to.rest) : tail.elements.length === 0 && !tail.rest);
  }

  /** `{}` takes every value but null. */
  private fitsWithoutFields(from: CoreType, to: ObjectType): boolean {
    if (to.fields.has('length')) throw this.undecided('the length of a list or string');
    return to.fields.size + to.indexes.length === 0 && from !== NULL && from !== UNDEFINED && from !== UNKNOWN;
  }

  private remembering(from: ObjectType, to: ObjectType): boolean {
    const results = this.known.get(from) ?? new Map<CoreType, boolean>();
    this.known.set(from, results);
    if (!results.has(to)) results.set(to, true).set(to, this.objectFits(from, to));
    return results.get(to)!;
  }

  private objectFits(from: ObjectType, to: ObjectType): boolean {
    const wanted = [...to.fields];
    const sharesNothing = wanted.length > 0 && from.fields.size > 0 && !wanted.some(([name]) => from.fields.has(name));
    if (sharesNothing && to.indexes.length === 0) return false;
    const fieldsFit = wanted.every(([name, { optional, type }]) => {
      const field = from.fields.get(name);
      if (!field || (field.optional && !optional)) return !field && optional;
      return this.fits(field.type(), optional && type().kind !== 'infer' ? union([type(), UNDEFINED]) : type());
    });
    const values = [...from.fields.values(), ...from.indexes.map(({ value }) => value)];
    return fieldsFit && to.indexes.every(({ value }) => values.every((each) => this.fits(each.type(), value.type())));
  }

  private undecided(what: string): Error {
    return invalidType(this.at, `crdgen cannot compare ${what}`, 'Write out the type that results.');
  }
}

/** What each `infer` in `target` stands for, if `source` is assignable to it. */
export function inferFrom(source: Type, target: Type, at: SourceLocation): Map<string, Type> | undefined {
  const comparison = new Comparison(at);
  return comparison.fits(source, target) ? comparison.inferred : undefined;
}

export function isAssignable(source: Type, target: Type, at: SourceLocation): boolean {
  return inferFrom(source, target, at) !== undefined;
}
