// Walking a structural schema's fields, items and map values.
import type { JsonPath } from '../../lib/core/json.js';
import { NOTES, type LoweredSchema } from './schema.js';

/** One node of a schema, and the way to it. */
export interface Site {
  schema: LoweredSchema;
  parent?: Site;
  /** The keys that lead here from the parent: `['properties', name]`, `['items']` or `['additionalProperties']`. */
  step: readonly string[];
}

export function valuesOf(schema: LoweredSchema): LoweredSchema | undefined {
  return typeof schema.additionalProperties === 'object' ? schema.additionalProperties : undefined;
}

/** Every node at or below `root`, parents first. */
export function sitesOf(root: LoweredSchema): Site[] {
  const sites: Site[] = [];
  const visit = (site: Site): void => {
    sites.push(site);
    const { properties = {}, items } = site.schema;
    for (const name of Object.keys(properties))
      visit({ schema: properties[name]!, parent: site, step: ['properties', name] });
    if (items) visit({ schema: items, parent: site, step: ['items'] });
    const values = valuesOf(site.schema);
    if (values) visit({ schema: values, parent: site, step: ['additionalProperties'] });
  };
  visit({ schema: root, step: [] });
  return sites;
}

/** The name of the field that the site is, unless it is the root, an item or a map's value. */
export function fieldNameOf({ step }: Site): string | undefined {
  return step[1];
}

/** The site and its ancestors, from the root down. */
export function lineageOf(site: Site): Site[] {
  return site.parent ? [...lineageOf(site.parent), site] : [site];
}

/** The keys from the root schema to the site's. */
export function keysTo(site: Site): string[] {
  return lineageOf(site).flatMap(({ step }) => step);
}

/** The deepest site along `keys`, and the keys that are left, which begin with a keyword. */
export function siteAt(root: LoweredSchema, keys: JsonPath): { site: Site; rest: JsonPath } {
  let site: Site = { schema: root, step: [] };
  for (let rest = keys; ;) {
    const step = rest.slice(0, rest[0] === 'properties' ? 2 : 1).map(String);
    const child = childAt(site.schema, step);
    if (!child) return { site, rest };
    site = { schema: child, parent: site, step };
    rest = rest.slice(step.length);
  }
}

function childAt(schema: LoweredSchema, [keyword, name]: string[]): LoweredSchema | undefined {
  if (keyword === 'items') return schema.items;
  if (keyword === 'additionalProperties') return valuesOf(schema);
  const isField = keyword === 'properties' && name !== undefined && Object.hasOwn(schema.properties ?? {}, name);
  return isField ? schema.properties![name] : undefined;
}

/** The site as people write it: `spec.ports[*].name`, with `*` for a map's keys. */
export function fieldPathOf(site: Site): string {
  const steps = lineageOf(site)
    .slice(1)
    .map(({ step }) => (step[0] === 'items' ? '[*]' : `.${step[1] ?? '*'}`));
  return steps.join('').replace(/^\./, '') || 'the resource';
}

/** Whether `@allow code` was written at the node or above it. */
export function allows(schema: LoweredSchema, code: string): boolean {
  return schema[NOTES]?.allow?.includes(code) ?? false;
}
