// URLs of collections and objects.
import type { Resource } from '../resource.js';
import type { Query, Selector, Selectors } from './types.js';

export function groupVersionPath({ group, version }: Resource): string {
  return group ? `/apis/${group}/${version}` : `/api/${version}`;
}

/** Without a namespace, the path covers all of them. */
export function collectionPath(resource: Resource, namespace: string | undefined): string {
  const root = groupVersionPath(resource);
  if (resource.scope === 'Cluster' || namespace === undefined) return `${root}/${resource.plural}`;
  return `${root}/namespaces/${segment(namespace, 'namespace')}/${resource.plural}`;
}

export function objectPath(resource: Resource, namespace: string, name: string | undefined): string {
  return `${collectionPath(resource, namespace)}/${segment(name, `name for a ${resource.kind}`)}`;
}

/** An empty name would turn a call on one object into a call on its whole collection. */
function segment(text: string | undefined, description: string): string {
  if (typeof text !== 'string' || /^\.{0,2}$|[/%]/.test(text)) {
    throw new TypeError(`${JSON.stringify(text)} is not a valid ${description}.`);
  }
  return encodeURIComponent(text);
}

export function withQuery(path: string, query: Query): string {
  let separator = path.includes('?') ? '&' : '?';
  for (const key in query) {
    const value = query[key];
    if (value === undefined) continue;
    for (const item of typeof value === 'object' ? value : [value]) {
      path += `${separator}${encodeURIComponent(key)}=${encodeURIComponent(item)}`;
      separator = '&';
    }
  }
  return path;
}

export function selectorQuery({ labelSelector, fieldSelector }: Selectors): Query {
  return {
    labelSelector: selectorText(labelSelector, checkedLabelText),
    fieldSelector: selectorText(fieldSelector, (text) => text.replace(/[\\,=]/g, '\\$&')),
  };
}

function selectorText(selector: Selector | undefined, escape: (text: string) => string): string | undefined {
  if (typeof selector !== 'object') return selector;
  return Object.entries(selector)
    .map(([key, value]) => `${escape(key)}=${escape(value)}`)
    .join(',');
}

/** Label selectors have no escapes, so a comma in a value would add a term. */
function checkedLabelText(text: string): string {
  if (typeof text === 'string' && /^[\w./-]*$/.test(text)) return text;
  throw new TypeError(`${JSON.stringify(text)} cannot be a label's key or value.`);
}
