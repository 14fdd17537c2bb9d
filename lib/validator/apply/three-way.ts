// What `kubectl apply` makes of a stored object: it sets what the manifest has, and removes what the last one had.
import { equalJson, getOwn, isJsonObject, parseJson, type JsonObject, type JsonValue } from '../../core/json.js';
import { LAST_APPLIED, objectAt, withoutNulls, type Sent } from './client-side.js';
import type { MergeList, MergeType } from './merge-type.js';

type Part = JsonValue | undefined;

/** Built-in fields that hold one of several choices, so that the manifest's keys are the only ones kept. */
const RETAINS_KEYS = new Set(['strategy', 'volumes', 'resourceClaims']);

const itemsOf = (value: Part): JsonValue[] => (Array.isArray(value) ? value : []);

function mergedList(list: MergeList, live: JsonValue[], last: Part, next: JsonValue[], field: string): JsonValue[] {
  // A patch knows only one key of each list.
  const [key] = list.keys!;
  const idOf = (item: JsonValue): Part => (key === undefined ? item : getOwn(objectAt(item), key));
  const partnerIn = (items: JsonValue[], item: JsonValue): Part =>
    items.find((other) => equalJson(idOf(other), idOf(item)));
  const isForeign = (item: JsonValue): boolean => partnerIn([...next, ...itemsOf(last)], item) === undefined;
  const ours = next.map((item) =>
    merged(list.items, partnerIn(live, item), partnerIn(itemsOf(last), item), item, field),
  );
  return [...ours, ...live.filter(isForeign)];
}

/** Without a `type` it is a JSON merge patch, which replaces every list. */
function merged(type: MergeType | undefined, live: Part, last: Part, next: JsonValue, field = ''): JsonValue {
  if (Array.isArray(next) && type?.list?.keys) return mergedList(type.list, itemsOf(live), last, next, field);
  if (!isJsonObject(next)) return equalJson(live, next) ? next : withoutNulls(next);
  const [stored, before] = [objectAt(live), objectAt(last)];
  const keepsOthers = !(type && RETAINS_KEYS.has(field)) || equalJson(last, next);
  const entries = Object.entries(stored).filter(([key]) => keepsOthers && !Object.hasOwn(before, key));
  const result = new Map(entries);
  for (const [key, value] of Object.entries(next)) {
    const [was, had] = [getOwn(stored, key), getOwn(before, key)];
    if (value === undefined) continue;
    if (value !== null) result.set(key, merged(type?.map?.field(key), was, had, value, key));
    // A merge patch has only the nulls that are new.
    else if (!type && had === null && was !== undefined) result.set(key, was);
    else result.delete(key);
  }
  return Object.fromEntries(result);
}

/** A stored object that was never applied has no last manifest. One that no server has touched is one itself. */
function lastManifest(old: JsonObject): Part {
  const { annotations, resourceVersion } = objectAt(old.metadata);
  const text = objectAt(annotations)[LAST_APPLIED];
  if (typeof text !== 'string') return resourceVersion ? undefined : old;
  try {
    return parseJson(text) as JsonValue;
  } catch {
    return undefined;
  }
}

function asRecorded({ metadata, ...rest }: JsonObject): JsonObject {
  return { ...rest, metadata: { annotations: {}, ...objectAt(metadata), namespace: '' } };
}

/** `type` is for a built-in kind, whose keyed lists are merged too. */
export function patchedByKubectl(
  type: MergeType | undefined,
  old: JsonObject,
  manifest: JsonObject,
): Omit<Sent, 'errors'> {
  const last = lastManifest(old);
  const object = merged(type, old, last, manifest) as JsonObject;
  const isRepeated = last !== old && equalJson(asRecorded(objectAt(last)), asRecorded(manifest));
  return { object, isSkipped: isRepeated && equalJson(object, old) };
}
