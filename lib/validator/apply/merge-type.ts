// A schema as server-side apply knows it: coarser than validation, and with its own idea of unknown fields.
import { getOwn } from '../../core/json.js';
import type { Schema } from '../crd.js';

/** A value may have any form for which there is an entry, and may always be null. */
export interface MergeType {
  scalar?: 'string' | 'number' | 'boolean' | 'any';
  list?: MergeList;
  map?: MergeMap;
}

export interface MergeList {
  items: MergeType;
  /** What tells the items apart: these fields, or for none the items themselves. Absent for an atomic list. */
  keys?: readonly string[] | undefined;
  keyDefaults?: Readonly<Record<string, unknown>>;
}

export interface MergeMap {
  names: readonly string[];
  /** Nothing for a field that is refused. */
  field(name: string): MergeType | undefined;
  isAtomic?: boolean;
}

export const ANY_VALUE: MergeType = { scalar: 'any', map: { names: [], field: () => ANY_VALUE } };
ANY_VALUE.list = { items: ANY_VALUE };

export function structType(fields: Record<string, MergeType>, other?: MergeType): MergeType {
  return { map: { names: Object.keys(fields), field: (name) => getOwn(fields, name) ?? other } };
}

export function scalarType(type: string, format: string | undefined): MergeType {
  if (type === 'string') return { scalar: !format || format === 'byte' ? 'string' : 'any' };
  return { scalar: type === 'boolean' ? type : 'number' };
}

type ListMarks = Pick<Schema, 'x-kubernetes-list-type' | 'x-kubernetes-list-map-keys'>;

export function listKeysOf(list: ListMarks): readonly string[] | undefined {
  const type = list['x-kubernetes-list-type'];
  return type === 'set' ? [] : type === 'map' ? list['x-kubernetes-list-map-keys'] : undefined;
}

const TEXT: MergeType = { scalar: 'string' };
const NUMBER: MergeType = { scalar: 'number' };
const FLAG: MergeType = { scalar: 'boolean' };
const TIME: MergeType = { scalar: 'any' };
const OWNER = structType({
  apiVersion: TEXT,
  kind: TEXT,
  name: TEXT,
  uid: TEXT,
  controller: FLAG,
  blockOwnerDeletion: FLAG,
});

export const RESOURCE_TYPES: Readonly<Record<string, MergeType>> = {
  apiVersion: TEXT,
  kind: TEXT,
  metadata: structType({
    name: TEXT,
    generateName: TEXT,
    namespace: TEXT,
    selfLink: TEXT,
    uid: TEXT,
    resourceVersion: TEXT,
    generation: NUMBER,
    creationTimestamp: TIME,
    deletionTimestamp: TIME,
    deletionGracePeriodSeconds: NUMBER,
    labels: structType({}, TEXT),
    annotations: structType({}, TEXT),
    ownerReferences: { list: { items: OWNER, keys: ['uid'], keyDefaults: { uid: '' } } },
    finalizers: { list: { items: TEXT, keys: [] } },
    managedFields: { list: { items: ANY_VALUE } },
  }),
};

/** Unlike pruning, `isOpen` holds for everything below a node that keeps unknown fields. */
function typeOfSchema(schema: Schema, isBelowOpen: boolean, isRoot = false): MergeType {
  const isOpen = isBelowOpen || schema['x-kubernetes-preserve-unknown-fields'] === true;
  const { type, format } = schema;
  if (type === 'array') return { list: listOf(schema, isOpen) };
  if (type === 'object') return { map: mapOf(schema, isOpen, isRoot) };
  if (type) return scalarType(type, format);
  return { scalar: 'any', list: listOf(schema, isOpen), map: mapOf(schema, isOpen, isRoot) };
}

function listOf(schema: Schema, isOpen: boolean): MergeList {
  const { items } = schema;
  const keys = listKeysOf(schema);
  const defaults = (keys ?? []).map((key) => [key, getOwn(items?.properties, key)?.default] as const);
  return { items: items ? typeOfSchema(items, isOpen) : ANY_VALUE, keys, keyDefaults: Object.fromEntries(defaults) };
}

function mapOf(schema: Schema, isOpen: boolean, isRoot: boolean): MergeMap {
  const { properties = {}, additionalProperties: values } = schema;
  const known = new Map(isRoot || schema['x-kubernetes-embedded-resource'] ? Object.entries(RESOURCE_TYPES) : []);
  const names = [...new Set([...known.keys(), ...Object.keys(properties)])];
  const takesAny = values ?? (isOpen || names.length === 0);
  const other = typeof values === 'object' ? typeOfSchema(values, isOpen) : takesAny ? ANY_VALUE : undefined;
  const field = (name: string): MergeType | undefined => {
    let type = known.get(name);
    if (!type && Object.hasOwn(properties, name)) known.set(name, (type = typeOfSchema(properties[name]!, isOpen)));
    return type ?? other;
  };
  return { names, field, isAtomic: schema['x-kubernetes-map-type'] === 'atomic' };
}

const resourceTypes = new WeakMap<Schema, MergeType>();

export function customResourceType(root: Schema): MergeType {
  let type = resourceTypes.get(root);
  if (!type) resourceTypes.set(root, (type = typeOfSchema(root, false, true)));
  return type;
}

const RULES: MergeType = { list: { items: ANY_VALUE, keys: ['rule'], keyDefaults: { rule: '' } } };
/** Below `items` and `additionalProperties` the server knows no types, since each of them has two forms. */
const schemaFields: Record<string, MergeType> = { 'x-kubernetes-validations': RULES };
const SCHEMA = structType(schemaFields, ANY_VALUE);
schemaFields.properties = structType({}, SCHEMA);
const VERSION = structType({ schema: structType({ openAPIV3Schema: SCHEMA }, ANY_VALUE) }, ANY_VALUE);

/** Only the parts of a CRD on which an apply is stricter than decoding. */
export const DEFINITION_TYPE = structType(
  { ...RESOURCE_TYPES, spec: structType({ versions: { list: { items: VERSION } } }, ANY_VALUE) },
  ANY_VALUE,
);
