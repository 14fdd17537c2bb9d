// What a forced server-side apply makes of a stored object: it sets what the manifest has, and removes what only the
// applier owned.
import { equalJson, getOwn, isJsonObject, parseJson, type JsonObject, type JsonValue } from '../../core/json.js';
import { objectAt } from './client-side.js';
import type { MergeList, MergeMap, MergeType } from './merge-type.js';
import { keyOfItem } from './server-side.js';

/** The parts of `fieldsV1` that are about one value. */
interface Owners {
  ours: JsonObject[];
  others: JsonObject[];
}

function below({ ours, others }: Owners, partsOf: (fields: JsonObject) => (JsonValue | undefined)[]): Owners {
  return { ours: ours.flatMap(partsOf).filter(isJsonObject), others: others.flatMap(partsOf).filter(isJsonObject) };
}

function namesItem(step: string, list: MergeList, key: unknown[]): boolean {
  if (!/^[kv]:/.test(step)) return false;
  try {
    return equalJson(keyOfItem(list, parseJson(step.slice(2)) as JsonValue), key);
  } catch {
    return false;
  }
}

/** What is left of a stored value that the manifest leaves out. */
function released(type: MergeType | undefined, live: JsonValue, owners: Owners): JsonValue | undefined {
  if (owners.ours.length === 0) return live;
  return owners.others.length === 0 ? undefined : (mergedParts(type, live, null, owners) ?? live);
}

function mergedMap(map: MergeMap, live: JsonObject, next: JsonObject, owners: Owners): JsonObject {
  const entries = Object.keys({ ...live, ...next }).map((key) => {
    const [was, value] = [getOwn(live, key), getOwn(next, key)];
    const ofField = below(owners, (fields) => [getOwn(fields, `f:${key}`)]);
    if (was === undefined) return [key, value] as const;
    return [
      key,
      value === undefined ? released(map.field(key), was, ofField) : merged(map.field(key), was, value, ofField),
    ] as const;
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as JsonObject;
}

function mergedList(list: MergeList, live: JsonValue[], next: JsonValue[], owners: Owners): JsonValue[] {
  const partnerIn = (items: JsonValue[], item: JsonValue): JsonValue | undefined =>
    items.find((other) => equalJson(keyOfItem(list, other), keyOfItem(list, item)));
  const ownersOf = (item: JsonValue): Owners =>
    below(owners, (fields) =>
      Object.keys(fields)
        .filter((step) => namesItem(step, list, keyOfItem(list, item)))
        .map((step) => fields[step]),
    );
  const left = live
    .filter((item) => partnerIn(next, item) === undefined)
    .map((item) => released(list.items, item, ownersOf(item)));
  const applied = next.map((item) => merged(list.items, partnerIn(live, item) ?? null, item, ownersOf(item)));
  return [...left.filter((item) => item !== undefined), ...applied];
}

/** Nothing for a value that is replaced whole. */
function mergedParts(
  type: MergeType | undefined,
  live: JsonValue,
  next: JsonValue,
  owners: Owners,
): JsonValue | undefined {
  if (typeof live !== 'object' || live === null || Object.keys(live).length === 0) return undefined;
  if (Array.isArray(live)) {
    const items = next ?? [];
    return type?.list?.keys && Array.isArray(items) ? mergedList(type.list, live, items, owners) : undefined;
  }
  const fields = next ?? {};
  return type?.map && !type.map.isAtomic && isJsonObject(fields)
    ? mergedMap(type.map, live, fields, owners)
    : undefined;
}

function merged(type: MergeType | undefined, live: JsonValue, next: JsonValue, owners: Owners): JsonValue {
  const parts = mergedParts(type, live, next, owners);
  if (parts === undefined) return next;
  // An object or a list that loses its last entry is left as null.
  return Object.keys(parts as object).length === 0 ? null : parts;
}

/** The manifest is taken to come from whoever applied before. Without `managedFields`, that was all of `old`. */
export function mergedByServer(type: MergeType, old: JsonObject, manifest: JsonObject): JsonObject {
  const { managedFields, ...metadata } = objectAt(old.metadata);
  if (!Array.isArray(managedFields)) return manifest;
  const owners: Owners = { ours: [], others: [] };
  for (const { operation, manager, subresource, fieldsV1 } of managedFields.map(objectAt)) {
    const isOurs = !subresource && (operation === 'Apply' || manager === 'kubectl-client-side-apply');
    owners[isOurs ? 'ours' : 'others'].push(objectAt(fieldsV1));
  }
  return merged(type, { ...old, metadata }, manifest, owners) as JsonObject;
}
