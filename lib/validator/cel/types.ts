// Static types.

export type TypeKind =
  | 'scalar'
  | 'null'
  | 'time'
  | 'list'
  | 'map'
  | 'object'
  | 'opaque'
  | 'type'
  | 'dyn'
  | 'variable'
  /** Stands for an expression whose fault is already reported, and fits everywhere. */
  | 'error';

export interface Fields {
  typeOf(name: string): Type | undefined;
  /** What to write in place of a name that is not a field. */
  hintFor(name: string): string | undefined;
  /** A field such as `namespace` is not escaped, as it is in a schema. */
  hasPlainNames?: boolean;
}

export interface Type {
  readonly kind: TypeKind;
  /** The same as `typeNameOf` gives for its values, except for a schema's objects, which are maps when run. */
  readonly name: string;
  readonly parameters: readonly Type[];
  readonly fields?: Fields;
}

export const namedType = (kind: TypeKind, name: string, ...parameters: Type[]): Type => ({ kind, name, parameters });

export const BOOL = namedType('scalar', 'bool');
export const INT = namedType('scalar', 'int');
export const UINT = namedType('scalar', 'uint');
export const DOUBLE = namedType('scalar', 'double');
export const STRING = namedType('scalar', 'string');
export const BYTES = namedType('scalar', 'bytes');
export const NULL = namedType('null', 'null_type');
export const TIMESTAMP = namedType('time', 'google.protobuf.Timestamp');
export const DURATION = namedType('time', 'google.protobuf.Duration');
export const DYN = namedType('dyn', 'dyn');
export const ERROR = namedType('error', '!error!');

/** The type parameters of generic functions. */
export const A = namedType('variable', 'A');
export const B = namedType('variable', 'B');

export const listOf = (item: Type): Type => namedType('list', 'list', item);
export const mapOf = (key: Type, value: Type): Type => namedType('map', 'map', key, value);
export const optionalOf = (value: Type): Type => namedType('opaque', 'optional_type', value);
export const typeOf = (type: Type): Type => namedType('type', 'type', type);

export const isOptional = (type: Type): boolean => type.name === 'optional_type';
export const isDynamic = (type: Type): boolean => type.kind === 'dyn' || type.kind === 'error';

export function sameType(a: Type, b: Type): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind || a.name !== b.name || a.parameters.length !== b.parameters.length) return false;
  return a.parameters.every((parameter, i) => sameType(parameter, b.parameters[i]!));
}

const SHORT_NAMES = new Map([
  [NULL, 'null'],
  [TIMESTAMP, 'timestamp'],
  [DURATION, 'duration'],
]);

export function printType(type: Type): string {
  if (type.parameters.length === 0) return SHORT_NAMES.get(type) ?? type.name;
  return `${type.name}(${type.parameters.map(printType).join(', ')})`;
}
