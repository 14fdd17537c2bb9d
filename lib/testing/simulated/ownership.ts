// Keeps `managedFields`, which decide what an apply removes and when it conflicts.
import { equalJson, isJsonObject, stringifyJson } from '../../core/json.js';
import type { JsonObject, JsonValue } from '../../core/json.js';
import { ApiError } from '../../runtime/client/errors.js';
import type { ManagedFieldsEntry } from '../../runtime/meta.js';
import { fieldsV1Of, idOf, pathsIn, type FieldPath } from '../../runtime/migrate/field-set.js';
import type { MergeList, MergeType } from '../../validator/apply/merge-type.js';
import { keyOfItem } from '../../validator/apply/server-side.js';

export interface Writer {
  manager: string;
  subresource?: 'status' | 'scale' | undefined;
  /** Set for an apply. */
  manifest?: JsonObject | undefined;
  force?: boolean | undefined;
}

type Fields = Map<string, { path: FieldPath; value: JsonValue }>;

function stepTo(list: MergeList, item: JsonValue): string {
  if (!list.keys?.length) return `v:${stringifyJson(item)}`;
  const values = keyOfItem(list, item);
  const key = list.keys.map((name, index) => [name, values[index]] as const).sort(([a], [b]) => (a < b ? -1 : 1));
  return `k:${stringifyJson(Object.fromEntries(key))}`;
}

function fieldsIn(rootType: MergeType, { apiVersion, kind, metadata, ...content }: JsonObject): Fields {
  const fields: Fields = new Map();
  const visit = (type: MergeType | undefined, value: JsonValue | undefined, path: FieldPath): void => {
    if (value === undefined) return;
    if (Array.isArray(value) && type?.list?.keys) {
      for (const item of value) {
        const itemPath = [...path, stepTo(type.list, item)];
        fields.set(idOf(itemPath), { path: itemPath, value: true });
        visit(type.list.items, item, itemPath);
      }
    } else if (isJsonObject(value) && type?.map && !type.map.isAtomic && Object.keys(value).length > 0) {
      for (const [key, inner] of Object.entries(value)) visit(type.map.field(key), inner, [...path, `f:${key}`]);
    } else {
      fields.set(idOf(path), { path, value });
    }
  };
  const { labels, annotations, finalizers, ownerReferences } = (metadata ?? {}) as JsonObject;
  visit(rootType, { ...content, metadata: { labels, annotations, finalizers, ownerReferences } } as JsonObject, []);
  return fields;
}

export function isEntryOf(entry: ManagedFieldsEntry, { manager, subresource, manifest }: Writer): boolean {
  return (
    entry.manager === manager &&
    entry.subresource === subresource &&
    entry.operation === (manifest ? 'Apply' : 'Update')
  );
}

/** A writer takes the fields that it changes from their owners. An applier owns just what its manifest has. */
export function ownersAfter(
  type: MergeType,
  [before, after]: [JsonObject | undefined, JsonObject],
  entries: readonly ManagedFieldsEntry[],
  writer: Writer,
): ManagedFieldsEntry[] {
  const { manager, subresource, manifest, force } = writer;
  const [was, is] = [fieldsIn(type, before ?? {}), fieldsIn(type, after)];
  const isChanged = (path: FieldPath): boolean => !equalJson(was.get(idOf(path))?.value, is.get(idOf(path))?.value);
  const pathsOf = (fields: Fields): FieldPath[] => [...fields.values()].map(({ path }) => path);
  const taken = manifest ? pathsOf(fieldsIn(type, manifest)) : pathsOf(is).filter(isChanged);
  const takenIds = new Set(taken.map(idOf));

  const others = entries.filter((entry) => !isEntryOf(entry, writer));
  for (const other of manifest && !force ? others : []) {
    const path = pathsIn(other.fieldsV1).find((owned) => takenIds.has(idOf(owned)) && isChanged(owned));
    if (!path) continue;
    const field = path.map((step) => `.${step.slice(2)}`).join('');
    const message = `Apply failed: conflict with "${other.manager}": ${field}`;
    const causes = [{ reason: 'FieldManagerConflict', field, message }];
    throw new ApiError({ code: 409, reason: 'Conflict', message, details: { causes } });
  }
  const kept = (entry: ManagedFieldsEntry | undefined): FieldPath[] =>
    pathsIn(entry?.fieldsV1).filter((path) => !isChanged(path));
  const previous = entries.find((entry) => isEntryOf(entry, writer));
  const own = previous ?? {
    manager,
    operation: manifest ? 'Apply' : 'Update',
    apiVersion: after.apiVersion as string,
    fieldsType: 'FieldsV1',
    ...(subresource && { subresource }),
  };
  return (previous ? entries : [...entries, own]).flatMap((entry) => {
    const paths = entry !== own ? kept(entry) : manifest ? taken : [...kept(previous), ...taken];
    return paths.length > 0 ? { ...entry, fieldsV1: fieldsV1Of(paths) } : [];
  });
}
