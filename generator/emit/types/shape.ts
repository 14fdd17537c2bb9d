// What a TypeScript type can say of a schema. Limits, patterns and rules are gone; only the values' forms are left.
import { createHash } from 'node:crypto';

export interface Field<Of> {
  name: string;
  type: Of;
  /** Safe to put in a comment. */
  comment: string;
  optionalWhenWritten: boolean;
  optionalWhenRead: boolean;
}

export type Leaf =
  | { form: 'primitive'; type: 'string' | 'number' | 'boolean' | 'null' }
  /** A literal, a keyword or an imported name. `module` is where below `crdgen/k8s/` it comes from. */
  | { form: 'code'; read: string; input: string; module?: string };

export interface ListOf<Of> {
  form: 'list';
  item: Of;
}

export interface MapOf<Of> {
  form: 'map';
  value: Of;
}

export interface UnionOf<Of> {
  form: 'union';
  members: Of[];
}

export interface ObjectOf<Of> {
  form: 'object';
  fields: Field<Of>[];
  /** Keeps fields that it does not declare. */
  open: boolean;
}

/** A shape that gets a declaration of its own. */
export interface DeclaredShape {
  form: 'declared';
  sourceName: string | undefined;
  comment: string;
  body: Shape;
  /** Equal for equal bodies, also between kinds. */
  signature: string;
  /** Known to others by its name alone, so that it looks the same wherever its cycle is entered. */
  isRecursive?: true;
}

export type Shape =
  | Leaf
  | ListOf<Shape>
  | MapOf<Shape>
  | UnionOf<Shape>
  | ObjectOf<Shape>
  | DeclaredShape
  /** The enclosing type with this name in the source. */
  | { form: 'recursion'; sourceName: string };

export const primitive = (type: 'string' | 'number' | 'boolean' | 'null'): Leaf => ({ form: 'primitive', type });
export const code = (text: string): Leaf => ({ form: 'code', read: text, input: text });

export const NULL: Shape = primitive('null');
export const UNKNOWN: Shape = code('unknown');

export function declared(body: Shape, sourceName?: string, comment = ''): DeclaredShape {
  const signature = createHash('sha256').update(keyOf(body)).digest('base64');
  return { form: 'declared', sourceName, comment, body, signature };
}

/** Flat, and with each member once. */
export function unionOf(shapes: Shape[]): Shape {
  const flat = shapes.flatMap((shape) => (shape.form === 'union' ? shape.members : [shape]));
  if (flat.includes(UNKNOWN)) return UNKNOWN;
  const members = [...new Map(flat.map((shape) => [keyOf(shape), shape])).values()];
  return members.length > 1 ? { form: 'union', members } : (members[0] ?? code('never'));
}

export function withoutNull(shape: Shape): Shape {
  return shape.form === 'union' ? unionOf(shape.members.filter((member) => member !== NULL)) : shape;
}

export function childrenOf<Of>(structure: Leaf | ListOf<Of> | MapOf<Of> | UnionOf<Of> | ObjectOf<Of>): Of[] {
  switch (structure.form) {
    case 'list':
      return [structure.item];
    case 'map':
      return [structure.value];
    case 'union':
      return structure.members;
    case 'object':
      return structure.fields.map(({ type }) => type);
    default:
      return [];
  }
}

function keyOf(shape: Shape): string {
  switch (shape.form) {
    case 'primitive':
      return shape.type;
    case 'code':
      return shape.read;
    case 'declared':
      return shape.isRecursive ? `^${shape.sourceName}` : `${shape.sourceName}#${shape.signature}`;
    case 'recursion':
      return `^${shape.sourceName}`;
    case 'object':
      return `{${shape.fields.map(keyOfField).join('\0')}}${shape.open}`;
    default:
      return `${shape.form}(${childrenOf(shape).map(keyOf).join('\0')})`;
  }
}

function keyOfField({ name, type, comment, optionalWhenWritten, optionalWhenRead }: Field<Shape>): string {
  return `${name}\0${optionalWhenWritten}${optionalWhenRead}${keyOf(type)}\0${comment}`;
}
