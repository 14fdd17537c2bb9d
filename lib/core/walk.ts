// Walking a schema: its fields, items and map values, and on request its arms.
import { getOwn, type JsonPath } from './json.js';
import { ANY_MEMBER, pathText, type PathStep } from './path.js';

/** The keywords that hold schemas, in a CRD's schema and in a source's alike. */
export interface Branches<S> {
  properties?: Record<string, S>;
  items?: S;
  additionalProperties?: S | boolean;
}

interface Arms<S> {
  allOf?: S[];
  anyOf?: S[];
  oneOf?: S[];
  not?: S;
}

/** One node of a schema, and the way to it. */
export interface Site<S> {
  schema: S;
  parent?: Site<S>;
  /** How its parent holds it. */
  role: 'root' | 'property' | 'items' | 'values' | 'arm';
  /** The keys that lead here, such as `properties`, `ports`, `items`, after those that lead to the root. */
  at: JsonPath;
  /** Whether it is in or below an arm of `allOf`, `anyOf`, `oneOf` or `not`, where only checks of values belong. */
  isNested: boolean;
}

export function rootSite<S>(schema: S, at: JsonPath = []): Site<S> {
  return { schema, role: 'root', at, isNested: false };
}

function below<S>(parent: Site<S>, schema: S, role: Site<S>['role'], keyword: string, key?: string | number): Site<S> {
  const at = key === undefined ? [...parent.at, keyword] : [...parent.at, keyword, key];
  return { schema, parent, role, at, isNested: parent.isNested || role === 'arm' };
}

/** The schema of a map's values. */
export function valuesOf<S extends object>({ additionalProperties }: Branches<S>): S | undefined {
  return typeof additionalProperties === 'object' ? additionalProperties : undefined;
}

function memberSites<S extends Branches<S>>(site: Site<S>): Site<S>[] {
  const { items } = site.schema;
  const values = valuesOf<S>(site.schema);
  const sites = items ? [below(site, items, 'items', 'items')] : [];
  if (values) sites.push(below(site, values, 'values', 'additionalProperties'));
  return sites;
}

/** The fields, then the items, then the map values. */
export function childSites<S extends Branches<S>>(site: Site<S>): Site<S>[] {
  const { properties } = site.schema;
  if (!properties) return memberSites(site);
  const fields = Object.keys(properties).map((name) => below(site, properties[name]!, 'property', 'properties', name));
  return fields.concat(memberSites(site));
}

export function childSchemas<S extends Branches<S>>(schema: S): S[] {
  return childSites(rootSite(schema)).map((site) => site.schema);
}

export function armSites<S extends Arms<S>>(site: Site<S>): Site<S>[] {
  const { allOf, anyOf, oneOf, not } = site.schema;
  const sites: Site<S>[] = [];
  allOf?.forEach((arm, i) => sites.push(below(site, arm, 'arm', 'allOf', i)));
  anyOf?.forEach((arm, i) => sites.push(below(site, arm, 'arm', 'anyOf', i)));
  oneOf?.forEach((arm, i) => sites.push(below(site, arm, 'arm', 'oneOf', i)));
  if (not) sites.push(below(site, not, 'arm', 'not'));
  return sites;
}

/** Every site at or below `root`, parents first. */
export function walk<S>(root: Site<S>, next: (site: Site<S>) => Site<S>[]): Site<S>[] {
  const sites: Site<S>[] = [];
  const visit = (site: Site<S>): void => {
    sites.push(site);
    next(site).forEach(visit);
  };
  visit(root);
  return sites;
}

/** The deepest site along `keys`, and the keys that are left, which begin with a keyword. */
export function siteAt<S extends Branches<S>>(root: S, keys: JsonPath): { site: Site<S>; rest: JsonPath } {
  for (let site = rootSite(root); ;) {
    const rest = keys.slice(site.at.length);
    const [keyword, name] = rest.map(String);
    const field = keyword === 'properties' && name !== undefined && getOwn(site.schema.properties, name);
    const child = field
      ? below(site, field, 'property', keyword, name)
      : memberSites(site).find(({ at }) => at.at(-1) === keyword);
    if (!child) return { site, rest };
    site = child;
  }
}

/** The site and its ancestors, from the root down. */
export function lineageOf<S>(site: Site<S>): Site<S>[] {
  const line: Site<S>[] = [];
  for (let step: Site<S> | undefined = site; step; step = step.parent) line.push(step);
  return line.reverse();
}

/** The name of the field that the site is, if it is one. */
export function fieldNameOf<S>({ role, at }: Site<S>): string | undefined {
  return role === 'property' ? String(at.at(-1)) : undefined;
}

/** `spec.ports[*].name`, or nothing for the root. `anyKey` stands for a map's keys. */
export function sitePath<S>(site: Site<S>, anyKey: PathStep = ANY_MEMBER): string {
  const stepTo = (each: Site<S>): PathStep | [] =>
    each.role === 'items' ? ANY_MEMBER : each.role === 'values' ? anyKey : (fieldNameOf(each) ?? []);
  return pathText(lineageOf(site).flatMap(stepTo));
}
