// A type as its author wrote it. The checker's types forget aliases of primitives, and with them `Integer` and every
// tag on an alias, and they reorder unions. So types are evaluated to these, also those that the checker computes.
import { LimitExceeded } from '../../../../lib/core/limit.js';
import { error, type Diagnostic, type SourceLocation } from '../../../model/diagnostic.js';
import type { SourceSchema } from '../../../model/schema.js';
import { MAX_UNION_MEMBERS } from '../limits.js';
import type { Doc } from '../tags/doc.js';

export type PrimitiveName = 'string' | 'number' | 'boolean' | 'null' | 'undefined' | 'unknown' | 'never' | 'object';

export interface Primitive {
  kind: 'primitive';
  name: PrimitiveName;
  /** Narrows a string or number that comes from a built-in type. */
  schema?: SourceSchema;
}

export interface Field {
  optional: boolean;
  at?: SourceLocation;
  /** Those of the fields that it overrides come first. */
  docs: Doc[];
  type: () => Type;
  /** Its schema, if it is a field of a built-in type. */
  builtIn?: SourceSchema;
}

export interface ObjectType {
  kind: 'object';
  fields: Map<string, Field>;
  indexes: { key: Type; value: Field }[];
  /** Has no fields because none were left, unlike `{}`, which takes any. */
  closed?: boolean;
  /** About tags inside the braces that belong to no field. */
  diagnostics?: Diagnostic[];
}

export interface TupleType {
  kind: 'tuple';
  elements: { type: Type; optional: boolean }[];
  /** The list type of a closing `...`. */
  rest?: Type;
}

/** Text, and types that stand for any text of their kind. */
export interface TemplateType {
  kind: 'template';
  parts: (string | Type)[];
}

/** What a declaration adds to the type that it stands for. */
export interface Annotation {
  doc?: Doc;
  name?: string;
  at?: SourceLocation;
  /**
   * Set where the type is made from the declared one, which hands down only what limits values: by `extends`, `&` or
   * a mapped type (`derived`), or by naming one of its fields (`indexed`).
   */
  origin?: 'derived' | 'indexed';
  /** Fields of the declared type that this one lacks. */
  without?: string[];
  /** Fields that the declared type requires and this one does not. */
  loosened?: string[];
  /** Members of the declared union were left out, and some tags may have lost their subject. */
  narrowed?: true;
}

export type CoreType =
  | Primitive
  | ObjectType
  | TupleType
  | TemplateType
  | { kind: 'literal'; value: string | number | bigint | boolean }
  | { kind: 'array'; element: Type }
  | { kind: 'union'; members: Type[] }
  /** A valid type that JSON cannot hold. It is an error only if it reaches the schema. */
  | { kind: 'opaque'; name: string; diagnostic: Diagnostic };

export type Type =
  | CoreType
  | { kind: 'annotated'; annotation: Annotation; target: () => Type }
  | { kind: 'builtIn'; schema: SourceSchema };

/** Ends the reading of one field. */
export class TypeFault extends Error {
  constructor(readonly diagnostic: Diagnostic) {
    super(diagnostic.message);
  }
}

export function invalidType(at: SourceLocation, message: string, hint: string): TypeFault {
  return new TypeFault(error('invalid-type', at, message, hint));
}

export function unsupported(at: SourceLocation, what: string, hint: string): Diagnostic {
  return error('unsupported-type', at, `${what} cannot be part of a CRD`, hint);
}

const primitive = (name: PrimitiveName): Primitive => ({ kind: 'primitive', name });

export const STRING = primitive('string');
export const NUMBER = primitive('number');
export const BOOLEAN = primitive('boolean');
export const NULL = primitive('null');
export const UNDEFINED = primitive('undefined');
export const UNKNOWN = primitive('unknown');
export const NEVER = primitive('never');
export const OBJECT = primitive('object');
export const TRUE: CoreType = { kind: 'literal', value: true };
export const FALSE: CoreType = { kind: 'literal', value: false };

export function literal(value: string | number | bigint | boolean): CoreType {
  return value === true ? TRUE : value === false ? FALSE : { kind: 'literal', value };
}

export function checkUnionSize(size: number): void {
  if (size > MAX_UNION_MEMBERS)
    throw new LimitExceeded(`a union has more than the limit of ${MAX_UNION_MEMBERS} members`);
}

/** Keeps the order in which the members are written. */
export function union(types: Type[]): Type {
  const distinct = new Map<unknown, Type>();
  for (const type of types) {
    for (const member of type.kind === 'union' ? type.members : [type]) {
      const key = member.kind === 'literal' ? member.value : member;
      if (member !== NEVER && !distinct.has(key)) distinct.set(key, member);
    }
    checkUnionSize(distinct.size);
  }
  const members = [...distinct.values()];
  return members.length > 1 ? { kind: 'union', members } : (members[0] ?? NEVER);
}

export function annotated(annotation: Annotation, type: Type): Type {
  return { kind: 'annotated', annotation, target: () => type };
}

/** A type that is worked out when it is first looked at. One that may contain itself is watched for that. */
export function deferred(at: SourceLocation, compute: () => Type, mayRecur = false): Type {
  return { kind: 'annotated', annotation: mayRecur ? { at } : {}, target: lazy(at, compute) };
}

export function circularType(at: SourceLocation): TypeFault {
  return invalidType(at, 'this type is defined by itself', 'Refer to it only inside a field or a list.');
}

/** Computes a type once, when it is first needed, so that types can refer to themselves. */
export function lazy(at: SourceLocation, compute: () => Type): () => Type {
  let result: Type | undefined;
  let fault: TypeFault | undefined;
  let isComputing = false;
  return () => {
    if (result) return result;
    if (fault) throw fault;
    if (isComputing) throw circularType(at);
    isComputing = true;
    try {
      return (result = compute());
    } catch (thrown) {
      if (thrown instanceof TypeFault) fault = thrown;
      throw thrown;
    } finally {
      isComputing = false;
    }
  };
}
