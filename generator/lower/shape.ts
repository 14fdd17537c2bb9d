// A lowered node as its parent and the conditions on it see it.
import type { LoweredSchema, SourceSchema } from '../model/schema.js';
import { ANY, type Types } from './types.js';

export interface Shape {
  schema: LoweredSchema;
  /** What the node enforces, as it was given and once normalized. */
  source: SourceSchema;
  flat: SourceSchema;
  types: Types;
  nullable: boolean;
  fields: Map<string, Shape>;
  /** Those of a map. */
  values?: Shape;
  items?: Shape;
  /** Undeclared fields are stored. */
  open: boolean;
  /** Has `apiVersion`, `kind` and `metadata`, declared or not. */
  isResource: boolean;
  /** Here or below is a set that the server's CEL does not even find equal to itself. */
  incomparable?: boolean;
  /** Nodes here and below. */
  size: number;
  /** The paths, through fields only, to the immutable values here and below. */
  immutablePaths: string[][];
}

export function emptyShape(source: SourceSchema): Shape {
  return {
    schema: {},
    source,
    flat: source,
    types: ANY,
    nullable: true,
    fields: new Map(),
    open: true,
    isResource: false,
    size: 1,
    immutablePaths: [],
  };
}

/** Data that is stored without a schema. */
export const UNDECLARED: Shape = emptyShape({});

export const RESOURCE_FIELDS = ['apiVersion', 'kind', 'metadata'];

/** Undefined where the server would prune the field. */
export function fieldShape(shape: Shape, name: string): Shape | undefined {
  const isStored = shape.open || (shape.isResource && RESOURCE_FIELDS.includes(name));
  return shape.fields.get(name) ?? shape.values ?? (isStored ? UNDECLARED : undefined);
}

/** CEL sees strings of these formats as timestamps, durations and bytes. */
export const CONVERTED_FORMATS = ['date', 'date-time', 'duration', 'byte'];

export const INCOMPARABLE = {
  cause: 'its CEL cannot compare a set of objects, lists, fractions or times',
  hint: 'Replace the list type set with uniqueItems and maxItems, or key the list.',
};

/** CEL sees no value without a type, and no list or map of such values. */
export function isVisibleToCel(shape: Shape): boolean {
  if (shape.schema['x-kubernetes-int-or-string']) return true;
  const element = shape.items ?? shape.values;
  return shape.schema.type !== undefined && (element === undefined || isVisibleToCel(element));
}
