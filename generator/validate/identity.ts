import { isJsonObject, type JsonValue } from '../../lib/core/json.js';

/** What a manifest says that it is. A part that is absent or no string is empty. */
export interface Identity {
  group: string;
  version: string;
  kind: string;
  namespace: string;
  name: string;
}

export function textAt(value: JsonValue | undefined, ...keys: string[]): string {
  const found = keys.reduce((parent, key) => (isJsonObject(parent) ? parent[key] : undefined), value);
  return typeof found === 'string' ? found : '';
}

export function identityOf(manifest: JsonValue): Identity {
  const apiVersion = textAt(manifest, 'apiVersion');
  const slash = apiVersion.indexOf('/');
  return {
    group: apiVersion.slice(0, Math.max(slash, 0)),
    version: apiVersion.slice(slash + 1),
    kind: textAt(manifest, 'kind'),
    namespace: textAt(manifest, 'metadata', 'namespace'),
    name: textAt(manifest, 'metadata', 'name'),
  };
}

/** `Widget.example.com`, as kubectl takes it. */
export function qualifiedKind({ group, kind }: Pick<Identity, 'group' | 'kind'>): string {
  return group === '' ? kind : `${kind}.${group}`;
}

export function apiVersionOf({ group, version }: Identity): string {
  return group === '' ? version : `${group}/${version}`;
}
