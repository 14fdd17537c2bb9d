// `&`, `extends`, `keyof` and indexed access.
import { didYouMean } from '../../../../lib/core/suggest.js';
import type { SourceLocation } from '../../../model/diagnostic.js';
import { elementTypeOf, isAssignable } from './assignable.js';
import { alternativesOf, coreOf, inheriting, peel } from './structure.js';
import { patternOf } from './template.js';
import {
  annotated,
  checkUnionSize,
  invalidType,
  lazy,
  literal,
  NEVER,
  NULL,
  NUMBER,
  OBJECT,
  TypeFault,
  UNDEFINED,
  union,
  UNKNOWN,
  type CoreType,
  type Field,
  type ObjectType,
  type Type,
} from './type.js';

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
  if (a.kind === 'array' && b.kind === 'array') return { kind: 'array', element: intersect(a.element, b.element, at) };
  if (a.kind === 'template' && b.kind === 'template') {
    const schema = { type: 'string', pattern: patternOf(a), allOf: [{ pattern: patternOf(b) }] } as const;
    return { kind: 'primitive', name: 'string', schema: { ...schema, allOf: [...schema.allOf] } };
  }
  if (a.kind === 'primitive' && b.kind === 'primitive' && a.name === b.name) {
    return a.schema && b.schema ? { ...a, schema: { ...a.schema, ...b.schema } } : a.schema ? a : b;
  }
  return isAssignable(a, b, at) ? a : isAssignable(b, a, at) ? b : NEVER;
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

export function keysOf(type: Type, at: SourceLocation): Type {
  const core = operandOf(type);
  if (core.kind === 'union') return core.members.map((each) => keysOf(each, at)).reduce((a, b) => intersect(a, b, at));
  if (core === UNKNOWN || core === OBJECT) return NEVER;
  if (core.kind !== 'object')
    throw invalidType(at, 'only an object has keys that can be listed', 'Name an object type.');
  return union([...[...core.fields.keys()].map(literal), ...core.indexes.map(({ key }) => key)]);
}

export function missingField(name: string, object: ObjectType, at: SourceLocation): TypeFault {
  const hint = didYouMean(name, object.fields.keys()) ?? `Its fields are: ${[...object.fields.keys()].join(', ')}.`;
  return invalidType(at, `the type has no field ${name}`, hint);
}

/** The field, or else the index signature, that `key` names. */
export function fieldFor(object: ObjectType, key: Type, at: SourceLocation): Field | undefined {
  const core = coreOf(key);
  const field = core.kind === 'literal' ? object.fields.get(String(core.value)) : undefined;
  return field ?? object.indexes.find((index) => isAssignable(key, index.key, at))?.value;
}

function memberAt(type: Type, key: Type, at: SourceLocation): Type {
  const container = operandOf(type);
  const core = coreOf(key);
  const name = core.kind === 'literal' ? String(core.value) : undefined;
  if (container.kind === 'object') {
    const field = fieldFor(container, key, at);
    if (!field) throw missingField(name ?? 'for every key', container, at);
    const value = field.docs.reduce((inner, doc) => annotated({ doc, origin: 'indexed' }, inner), field.type());
    return field.optional ? union([value, UNDEFINED]) : value;
  }
  if (container.kind === 'tuple' && name !== undefined) {
    if (name === 'length') return container.rest ? NUMBER : literal(container.elements.length);
    const element = container.elements[Number(name)]?.type ?? (container.rest && memberAt(container.rest, key, at));
    if (element) return element;
  } else if (isAssignable(key, NUMBER, at)) {
    const element = elementTypeOf(container);
    if (element) return element;
  }
  const hint = 'Name a field of an object, or use [number] on a list. An optional field needs NonNullable<...> first.';
  throw invalidType(at, `the type has no member ${name ?? 'of this kind'}`, hint);
}

export function indexInto(type: Type, keys: Type, at: SourceLocation): Type {
  const [members, names] = [alternativesOf(type), alternativesOf(keys)];
  checkUnionSize(members.length * names.length);
  return union(members.flatMap((member) => names.map((key) => memberAt(member, key, at))));
}
