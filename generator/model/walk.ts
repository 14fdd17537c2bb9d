// The sites of a lowered schema: its fields, items and map values.
import { childSites, rootSite, sitePath, walk, type Site as SiteOf } from '../../lib/core/walk.js';
import { NOTES, type LoweredSchema } from './schema.js';

export type Site = SiteOf<LoweredSchema>;

/** Every node at or below `root`, parents first. */
export function sitesOf(root: LoweredSchema): Site[] {
  return walk(rootSite(root), childSites);
}

/** For a build's messages, whose JSON format is released with `labels.*` for a map's values. */
export function fieldPathOf(site: Site): string {
  return sitePath(site, '*') || 'the resource';
}

/** Whether `@allow code` was written at the node or above it. */
export function allows(schema: LoweredSchema, code: string): boolean {
  return schema[NOTES]?.allow?.includes(code) ?? false;
}
