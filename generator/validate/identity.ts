import { isJsonObject, type JsonValue } from '../../lib/core/json.js';
import { objectAt } from '../../lib/validator/apply/client-side.js';

/** What a manifest says that it is. A part that is absent or no string is empty. */
export interface Identity {
  group: string;
  version: string;
  kind: string;
  namespace: string;
  name: string;
}

export function textAt(value: JsonValue | undefined, ...keys: string[]): string {
  let found = value;
  for (let i = 0; i < keys.length; i++) found = isJsonObject(found) ? found[keys[i]!] : undefined;
  return asText(found);
}

const asText = (value: JsonValue | undefined): string => (typeof value === 'string' ? value : '');

export function identityOf(manifest: JsonValue): Identity {
  const { apiVersion: given, kind, metadata } = objectAt(manifest);
  const { namespace, name } = objectAt(metadata);
  const apiVersion = asText(given);
  const slash = apiVersion.indexOf('/');
  return {
    group: apiVersion.slice(0, Math.max(slash, 0)),
    version: apiVersion.slice(slash + 1),
    kind: asText(kind),
    namespace: asText(namespace),
    name: asText(name),
  };
}

/** `Widget.example.com`, as kubectl takes it. */
export function qualifiedKind({ group, kind }: Pick<Identity, 'group' | 'kind'>): string {
  return group === '' ? kind : `${kind}.${group}`;
}

export function apiVersionOf({ group, version }: Identity): string {
  return group === '' ? version : `${group}/${version}`;
}
