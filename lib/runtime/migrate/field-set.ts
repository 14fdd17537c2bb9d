// The sets of fields in `managedFields`, and the fields of an object as the server counts them.
import { getOwn, isJsonObject, parseJson, stringifyJson, type JsonObject, type JsonValue } from '../../core/json.js';
import { valuesOf } from '../../core/walk.js';
import type { Schema } from '../../validator/crd.js';

/** Steps as the server spells them: `f:name` for a field, `k:{...}` for an item by its keys, `v:...` for one of a set. */
export type FieldPath = readonly string[];

export interface Field {
  path: FieldPath;
  value: JsonValue;
  schema: Schema | undefined;
  /** A leaf is owned whole. An item, or a key of one, is told from others by its value, and so cannot change. */
  role: 'container' | 'leaf' | 'item' | 'key';
  /** An object with nothing but this field, set to `value`. */
  alone(value: JsonValue): JsonObject;
}

/** JSON escapes it, so no step holds it. */
const SEPARATOR = '\n';

export function idOf(path: FieldPath): string {
  return path.map((step) => JSON.stringify(step)).join(SEPARATOR);
}

export function isBelow(path: FieldPath, parent: FieldPath): boolean {
  return path.length > parent.length && parent.every((step, index) => step === path[index]);
}

function itemStep(prefix: string, value: JsonValue): string {
  const sorted = isJsonObject(value) ? Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)) : undefined;
  return prefix + stringifyJson(sorted ? Object.fromEntries(sorted) : value);
}

/** The keys or the value that a step names an item by. */
export function itemOf(step: string): JsonValue | undefined {
  return /^[kv]:/.test(step) ? (parseJson(step.slice(2)) as JsonValue) : undefined;
}

export function pathsIn(fieldsV1: unknown, at: FieldPath = []): FieldPath[] {
  return Object.entries(isJsonObject(fieldsV1) ? fieldsV1 : {}).flatMap(([spelled, below]) => {
    if (spelled === '.') return [at];
    const item = itemOf(spelled);
    const path = [...at, item === undefined ? spelled : itemStep(spelled.slice(0, 2), item)];
    return Object.keys(below ?? {}).length === 0 ? [path] : pathsIn(below, path);
  });
}

export function fieldsV1Of(paths: readonly FieldPath[]): JsonObject {
  const below = new Map<string, FieldPath[]>();
  for (const [step, ...rest] of paths) {
    if (step !== undefined) (below.get(step) ?? below.set(step, []).get(step)!).push(rest);
  }
  const isMember = below.size > 0 && paths.some((path) => path.length === 0);
  return Object.fromEntries([
    ...(isMember ? [['.', {}] as const] : []),
    ...[...below].map(([step, rests]) => [step, fieldsV1Of(rests)] as const),
  ]);
}

export function schemaBelow(schema: Schema | undefined, key: string): Schema | undefined {
  return schema && (getOwn(schema.properties, key) ?? valuesOf<Schema>(schema));
}

/** All but `apiVersion`, `kind` and `metadata`, by their ids. Labels and annotations count: a conversion may edit them. */
export function fieldsIn(object: JsonObject, rootSchema: Schema): Map<string, Field> {
  const fields = new Map<string, Field>();
  const add = (field: Omit<Field, 'role'>, role: Field['role']): void =>
    void fields.set(idOf(field.path), { ...field, role });

  const visitFields = ({ path, value, schema, alone }: Omit<Field, 'role'>, keys: string[] = []): void => {
    for (const [key, child] of Object.entries(value as JsonObject)) {
      const field = {
        path: [...path, `f:${key}`],
        value: child,
        schema: schemaBelow(schema, key),
        alone: (other: JsonValue) => alone({ [key]: other }),
      };
      if (keys.includes(key)) add(field, 'key');
      else visit(field);
    }
  };
  const visit = (field: Omit<Field, 'role'>): void => {
    const { path, value, schema, alone } = field;
    const listType = schema?.['x-kubernetes-list-type'];
    if (isJsonObject(value) && schema?.['x-kubernetes-map-type'] !== 'atomic') {
      add(field, 'container');
      return visitFields(field);
    }
    if (!Array.isArray(value) || (listType !== 'map' && listType !== 'set')) return add(field, 'leaf');
    add(field, 'container');
    const keys = schema?.['x-kubernetes-list-map-keys'] ?? [];
    for (const item of value) {
      const key = listType === 'map' && Object.fromEntries(keys.map((name) => [name, (item as JsonObject)[name]!]));
      const itemField = {
        path: [...path, key ? itemStep('k:', key) : itemStep('v:', item)],
        value: item,
        schema: schema?.items,
        alone: (other: JsonValue) => alone([key ? { ...key, ...(other as JsonObject) } : other]),
      };
      add(itemField, 'item');
      if (key) visitFields(itemField, keys);
    }
  };

  const { labels = {}, annotations = {} } = object.metadata as JsonObject;
  const value: JsonObject = { ...object, metadata: { labels, annotations } };
  for (const key of ['apiVersion', 'kind']) delete value[key];
  visitFields({ path: [], value, schema: rootSchema, alone: (whole) => whole as JsonObject });
  return fields;
}
