// The keys of a list that was made from a keyed one, and whose items may have changed on the way.
import { getOwn } from '../../../../lib/core/json.js';
import type { SourceSchema } from '../../../model/schema.js';

const KEYS = 'x-kubernetes-list-map-keys';

/** The server keys a list only by fields that every item has. */
export function lostKeyOf({ items, [KEYS]: keys }: SourceSchema): string | undefined {
  if (!items?.properties) return undefined;
  return keys?.find((key) => !items.required?.includes(key) && getOwn(items.properties, key)?.default === undefined);
}

/** A field that is declared again is merged as the built-in field was. Some keys have a default only there. */
export function mergedLike(builtIn: SourceSchema, schema: SourceSchema): SourceSchema {
  if (schema.type !== builtIn.type) return schema;
  const merging = Object.entries(builtIn).filter(([keyword]) => /^x-kubernetes-(list|map)-/.test(keyword));
  if (merging.some(([keyword]) => keyword in schema)) return schema;
  const merged: SourceSchema = { ...schema, ...Object.fromEntries(merging) };
  for (const key of merged[KEYS] ?? []) {
    const { items = {} } = merged;
    const [field, fallback] = [getOwn(items.properties, key), getOwn(builtIn.items?.properties, key)?.default];
    if (!field) return schema;
    if (fallback === undefined || items.required?.includes(key)) continue;
    merged.items = { ...items, properties: { ...items.properties, [key]: { default: fallback, ...field } } };
  }
  return lostKeyOf(merged) === undefined ? merged : schema;
}
