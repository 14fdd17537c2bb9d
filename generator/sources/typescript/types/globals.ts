// The everyday types of TypeScript's own library, which a build can read without loading it.
import { getOwn } from '../../../../lib/core/json.js';
import type { SourceLocation } from '../../../model/diagnostic.js';
import { covers, fieldFor, missingField, operandOf } from './operators.js';
import { alternativesOf, coreOf, inheriting, mapMembers, peel, withoutMembers, withoutUndefined } from './structure.js';
import {
  annotated,
  BOOLEAN,
  invalidType,
  lazy,
  literal,
  NULL,
  NUMBER,
  OBJECT,
  STRING,
  UNDEFINED,
  union,
  UNKNOWN,
  unsupported,
  type Field,
  type ObjectType,
  type Type,
} from './type.js';

interface Utility {
  arity: number;
  apply(first: Type, second: Type, at: SourceLocation): Type;
}

/** Adds `field` under a literal key, or as an index signature under a wider one. */
export function addMember(object: ObjectType, key: Type, field: Field, at: SourceLocation): void {
  const core = coreOf(key);
  if (core.kind === 'literal') {
    object.fields.set(String(core.value), field);
  } else if (core.kind === 'template' || (core.kind === 'primitive' && ['string', 'number'].includes(core.name))) {
    object.indexes.push({ key, value: field });
  } else if (core.kind !== 'opaque' || core.name !== 'symbol') {
    throw invalidType(at, 'the keys of an object must be strings', 'Use `string`, or a union of literals.');
  }
}

function closedObject(): ObjectType {
  return { kind: 'object', fields: new Map(), indexes: [], closed: true };
}

/** Gives `result` the tags of the types that it was made from. */
export function derivedFrom(sources: Type[], result: ObjectType): Type {
  const peeled = sources.map(peel);
  const layers = peeled.flatMap(({ core, layers }) => {
    const fields = core.kind === 'object' ? [...core.fields] : [];
    const lost = fields.filter(([name]) => !result.fields.has(name)).map(([name]) => name);
    const loosened = fields
      .filter(([name, { optional }]) => !optional && result.fields.get(name)?.optional)
      .map(([name]) => name);
    return layers.map((layer) => ({
      ...layer,
      loosened: [...(layer.loosened ?? []), ...loosened],
      without: [...(layer.without ?? []), ...lost],
    }));
  });
  const diagnostics = peeled.flatMap(({ core }) => (core.kind === 'object' && core.diagnostics) || []);
  return inheriting(layers, { ...result, diagnostics });
}

function withOptionality(optional: boolean): Utility {
  const apply: Utility['apply'] = (source, _none, at) =>
    mapMembers(source, (member) => {
      const core = operandOf(member);
      if (core.kind === 'tuple') return { ...core, elements: core.elements.map(({ type }) => ({ type, optional })) };
      if (core.kind !== 'object') return member;
      const fields = new Map<string, Field>();
      for (const [name, field] of core.fields) {
        fields.set(name, {
          ...field,
          optional,
          type: optional ? field.type : lazy(at, () => withoutUndefined(field.type())),
        });
      }
      return derivedFrom([member], { ...core, fields });
    });
  return { arity: 1, apply };
}

const indexedTypes = new WeakMap<Field, Type>();

/** The type `T['field']`, which has the field's limits and description. */
export function indexedTypeOf(field: Field): Type {
  if (!indexedTypes.has(field)) {
    indexedTypes.set(
      field,
      field.docs.reduce((inner, doc) => annotated({ doc, origin: 'indexed' }, inner), field.type()),
    );
  }
  return indexedTypes.get(field)!;
}

/** The field that `key` names in an object, or in every arm of a union. */
function sharedField(source: Type, key: Type, at: SourceLocation): Field {
  const core = coreOf(key);
  const fields = alternativesOf(source).map((member) => {
    const object = operandOf(member);
    if (object.kind !== 'object') throw invalidType(at, 'only an object has fields to pick', 'Name an object type.');
    const field = fieldFor(object, key);
    if (!field)
      throw missingField(core.kind === 'literal' ? String(core.value) : 'for every key', [...object.fields.keys()], at);
    return field;
  });
  if (fields.length === 1) return fields[0]!;
  const type = lazy(at, () => union(fields.map(indexedTypeOf)));
  return { optional: fields.some(({ optional }) => optional), at, docs: [], type };
}

function pick(source: Type, keys: Type, at: SourceLocation): Type {
  const result = closedObject();
  for (const key of alternativesOf(keys)) addMember(result, key, sharedField(source, key, at), at);
  return derivedFrom([source], result);
}

/** Keeps the keys that all arms have. As in tsc, an index signature swallows the names that it covers. */
function omit(source: Type, omitted: Type, at: SourceLocation): Type {
  const arms = alternativesOf(source).map(operandOf);
  const keys = arms.flatMap((arm) =>
    arm.kind === 'object' ? [...[...arm.fields.keys()].map(literal), ...arm.indexes.map(({ key }) => key)] : [],
  );
  if (keys.length === 0 && !arms.every((arm) => arm.kind === 'object' || arm === UNKNOWN || arm === OBJECT)) {
    throw invalidType(at, 'only an object has fields to omit', 'Name an object type.');
  }
  const shared = keys.filter((key) => arms.every((arm) => arm.kind === 'object' && fieldFor(arm, key)));
  const gone = alternativesOf(omitted)
    .map(coreOf)
    .map((key) => (key.kind === 'literal' ? literal(String(key.value)) : key));
  const wider = [...gone, ...shared.map(coreOf).filter(({ kind }) => kind !== 'literal')];
  const isKept = (key: Type): boolean =>
    !(key.kind === 'literal' ? wider : gone).some((other) => covers(other, coreOf(key)));
  return pick(source, union(shared.filter(isKept)), at);
}

function record(keys: Type, value: Type, at: SourceLocation): Type {
  const result = closedObject();
  // Only `any` among such keys compiles, and it stands for every string.
  for (const key of coreOf(keys) === UNKNOWN ? [STRING] : alternativesOf(keys))
    addMember(result, key, { optional: false, at, docs: [], type: () => value }, at);
  return result;
}

function changingCase(change: (text: string) => string, pattern: string): Utility {
  const apply: Utility['apply'] = (source, _none, at) =>
    mapMembers(source, (member) => {
      const core = coreOf(member);
      if (core.kind === 'literal' && typeof core.value === 'string') return literal(change(core.value));
      if (core === STRING) return inheriting(peel(member).layers, { ...STRING, schema: { type: 'string', pattern } });
      throw invalidType(
        at,
        'only the case of literals and of `string` can be changed',
        'Write `string` with a @pattern.',
      );
    });
  return { arity: 1, apply };
}

const list: Utility = { arity: 1, apply: (element) => ({ kind: 'array', element }) };
const same: Utility = { arity: 1, apply: (source) => source };

/** In JSON, a boxed value is the plain one. */
export const BOXED: Record<string, Type> = {
  String: STRING,
  Number: NUMBER,
  Boolean: BOOLEAN,
  Object: { kind: 'object', fields: new Map(), indexes: [] },
};

export const UTILITIES: Record<string, Utility> = {
  Array: list,
  ReadonlyArray: list,
  Readonly: same,
  NoInfer: same,
  Partial: withOptionality(true),
  Required: withOptionality(false),
  Record: { arity: 2, apply: record },
  Pick: { arity: 2, apply: pick },
  Omit: { arity: 2, apply: omit },
  NonNullable: {
    arity: 1,
    apply: (source) => withoutMembers(source, (member) => coreOf(member) === NULL || coreOf(member) === UNDEFINED),
  },
  Uppercase: changingCase((text) => text.toUpperCase(), String.raw`^\P{Ll}*$`),
  Lowercase: changingCase((text) => text.toLowerCase(), String.raw`^\P{Lu}*$`),
  Capitalize: changingCase((text) => text.charAt(0).toUpperCase() + text.slice(1), String.raw`^(\P{Ll}|$)`),
  Uncapitalize: changingCase((text) => text.charAt(0).toLowerCase() + text.slice(1), String.raw`^(\P{Lu}|$)`),
};

const ONLY_DATA = 'A resource holds only data: remove the field, or leave it out with Omit.';
const BYTES = 'Write `string` with @format byte, which holds base64.';

/** What to write instead of each type that JSON cannot hold. */
const REPLACEMENTS: Record<string, string> = {
  Date: "Write Time from 'crdgen/schema', which is an RFC 3339 string.",
  Map: 'Write Record<string, V>.',
  ReadonlyMap: 'Write Record<string, V>.',
  WeakMap: 'Write Record<string, V>.',
  Set: 'Write an array with @listType set.',
  ReadonlySet: 'Write an array with @listType set.',
  WeakSet: 'Write an array with @listType set.',
  bigint: "Write Int64 from 'crdgen/schema'.",
  BigInt: "Write Int64 from 'crdgen/schema'.",
  RegExp: 'Write `string`.',
  URL: 'Write `string` with @format uri.',
  Error: 'Write an interface with the fields that you need.',
  Buffer: BYTES,
  Uint8Array: BYTES,
  ArrayBuffer: BYTES,
  Blob: BYTES,
  Iterable: 'Write an array.',
  ArrayLike: 'Write an array.',
  ...Object.fromEntries(
    ['function', 'Function', 'Promise', 'symbol', 'Symbol', 'void'].map((name) => [name, ONLY_DATA]),
  ),
};

export function notData(name: string, at: SourceLocation): Type {
  return { kind: 'opaque', name, diagnostic: unsupported(at, name, ONLY_DATA) };
}

/** A type that JSON cannot hold, if `name` is one. */
export function opaque(name: string, at: SourceLocation): Type | undefined {
  const hint = getOwn(REPLACEMENTS, name);
  if (hint === undefined) return undefined;
  return { kind: 'opaque', name, diagnostic: unsupported(at, name === 'function' ? 'a function' : name, hint) };
}
