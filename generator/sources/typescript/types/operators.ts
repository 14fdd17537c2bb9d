// `&`, `extends`, and the fields that keys name.
import { didYouMean } from '../../../../lib/core/suggest.js';
import type { SourceLocation } from '../../../model/diagnostic.js';
import { alternativesOf, coreOf, inheriting, peel } from './structure.js';
import { patternOf } from './template.js';
import {
  checkUnionSize,
  invalidType,
  lazy,
  NEVER,
  NULL,
  OBJECT,
  TypeFault,
  UNDEFINED,
  union,
  UNKNOWN,
  type CoreType,
  type Field,
  type ObjectType,
  type TupleType,
  type Type,
} from './type.js';

/** Whether the scalar type `wide` has every value of `narrow`. */
export function covers(wide: CoreType, narrow: CoreType): boolean {
  if (wide === narrow || wide === UNKNOWN) return true;
  if (wide.kind === 'primitive') {
    if (narrow.kind === 'literal') return wide.name === (typeof narrow.value).replace('bigint', 'number');
    return wide.name === (narrow.kind === 'template' ? 'string' : narrow.kind === 'primitive' && narrow.name);
  }
  if (narrow.kind !== 'literal') return false;
  if (wide.kind === 'template')
    return typeof narrow.value === 'string' && new RegExp(patternOf(wide)).test(narrow.value);
  return wide.kind === 'literal' && wide.value === narrow.value;
}

function intersectLists(a: CoreType, b: CoreType, at: SourceLocation): Type {
  if (a.kind === 'array' && b.kind === 'array') return { kind: 'array', element: intersect(a.element, b.element, at) };
  const [left, right] = [a, b].map((list): TupleType =>
    list.kind === 'tuple' ? list : { kind: 'tuple', elements: [], rest: list },
  ) as [TupleType, TupleType];
  const elements: TupleType['elements'] = [];
  for (let index = 0; index < Math.max(left.elements.length, right.elements.length); index++) {
    const pair = [left, right].map(({ elements, rest }) => {
      const list = rest && coreOf(rest);
      return elements[index] ?? { type: list?.kind === 'array' ? list.element : NEVER, optional: true };
    });
    const [type, optional] = [intersect(pair[0]!.type, pair[1]!.type, at), pair.every((each) => each.optional)];
    if (type === NEVER) return optional ? { kind: 'tuple', elements } : NEVER;
    elements.push({ type, optional });
  }
  return { kind: 'tuple', elements, rest: left.rest && right.rest && intersect(left.rest, right.rest, at) };
}

function bothFields(a: Field, b: Field, at: SourceLocation): Field {
  if (a === b) return a;
  const type = lazy(at, () => intersect(a.type(), b.type(), at));
  return { optional: a.optional && b.optional, at: b.at ?? a.at, docs: [...new Set([...a.docs, ...b.docs])], type };
}

/** An object with the members of both; `combine` decides about a field that they share. */
export function mergeObjects(a: ObjectType, b: ObjectType, combine: (a: Field, b: Field) => Field): ObjectType {
  const fields = new Map(a.fields);
  for (const [name, field] of b.fields) fields.set(name, fields.has(name) ? combine(fields.get(name)!, field) : field);
  const indexes = [...a.indexes];
  for (const { key, value } of b.indexes) {
    const index = indexes.findIndex((other) => other.key === key);
    if (index < 0) indexes.push({ key, value });
    else indexes[index] = { key, value: combine(indexes[index]!.value, value) };
  }
  const diagnostics = [...new Set([...(a.diagnostics ?? []), ...(b.diagnostics ?? [])])];
  return { kind: 'object', fields, indexes, closed: a.closed || b.closed, diagnostics };
}

function intersectObjects(a: ObjectType, b: ObjectType, at: SourceLocation): Type {
  const merged = mergeObjects(a, b, (first, second) => bothFields(first, second, at));
  const isTag = (field: Field | undefined): boolean =>
    field !== undefined && alternativesOf(field.type()).every((member) => coreOf(member).kind === 'literal');
  const contradicts = [...merged.fields].some(
    ([name, field]) =>
      !field.optional &&
      a.fields.has(name) &&
      b.fields.has(name) &&
      (isTag(a.fields.get(name)) || isTag(b.fields.get(name))) &&
      coreOf(field.type()) === NEVER,
  );
  return contradicts ? NEVER : merged;
}

function intersectCores(a: CoreType, b: CoreType, at: SourceLocation): Type {
  if (a === b) return a;
  if (a.kind === 'opaque' || b.kind === 'opaque') return a.kind === 'opaque' ? a : b;
  if (a.kind === 'object' && b.kind === 'object') return intersectObjects(a, b, at);
  if (a.kind === 'object' || b.kind === 'object') {
    // Fields beside a string, a number or a list are a brand, which no value carries.
    const [object, other] = a.kind === 'object' ? [a, b] : [b, a];
    return other === OBJECT ? object : other === NULL || other === UNDEFINED ? NEVER : other;
  }
  const lists = [a, b].filter(({ kind }) => kind === 'array' || kind === 'tuple');
  if (lists.length === 2) return intersectLists(a, b, at);
  if (lists[0]) return a === OBJECT || b === OBJECT ? lists[0] : NEVER;
  if (a.kind === 'template' && b.kind === 'template') {
    const schema = { type: 'string', pattern: patternOf(a), allOf: [{ pattern: patternOf(b) }] } as const;
    return { kind: 'primitive', name: 'string', schema: { ...schema, allOf: [...schema.allOf] } };
  }
  if (a.kind === 'primitive' && b.kind === 'primitive' && a.name === b.name) {
    return a.schema && b.schema ? { ...a, schema: { ...a.schema, ...b.schema } } : a.schema ? a : b;
  }
  return covers(b, a) ? a : covers(a, b) ? b : NEVER;
}

export function intersect(a: Type, b: Type, at: SourceLocation): Type {
  if (a === b || b === UNKNOWN) return a;
  if (a === UNKNOWN) return b;
  const [left, right] = [peel(a), peel(b)];
  const layers = [...right.layers, ...left.layers];
  if (left.core === NEVER || right.core === NEVER) return NEVER;
  if (left.core === UNKNOWN || right.core === UNKNOWN) {
    return inheriting(layers, left.core === UNKNOWN ? right.core : left.core);
  }
  checkUnionSize(alternativesOf(a).length * alternativesOf(b).length);
  if (left.core.kind === 'union') {
    return inheriting(layers, union(left.core.members.map((member) => intersect(member, right.core, at))));
  }
  if (right.core.kind === 'union') {
    return inheriting(layers, union(right.core.members.map((member) => intersect(left.core, member, at))));
  }
  return inheriting(layers, intersectCores(left.core, right.core, at));
}

/** The structure of `type`, which an operator is about to take apart. */
export function operandOf(type: Type): CoreType {
  const core = coreOf(type);
  if (core.kind === 'opaque') throw new TypeFault(core.diagnostic);
  return core;
}

export function missingField(name: string, names: string[], at: SourceLocation): TypeFault {
  return invalidType(
    at,
    `the type has no field ${name}`,
    didYouMean(name, names) ?? `Its fields are: ${names.join(', ')}.`,
  );
}

/** The field, or else the index signature, that `key` names. */
export function fieldFor(object: ObjectType, key: Type): Field | undefined {
  const core = coreOf(key);
  const field = core.kind === 'literal' ? object.fields.get(String(core.value)) : undefined;
  return field ?? object.indexes.find((index) => covers(coreOf(index.key), core))?.value;
}
