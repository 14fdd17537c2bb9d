// What policies can know of a cluster: its kinds, and the objects that were given.
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { valueAt } from '../../core/path.js';
import { builtInKind } from '../built-in/apis.js';
import type { BuiltInValidator } from '../built-in/index.js';
import { Unknown } from '../cel/values/values.js';
import type { CustomResourceDefinition } from '../crd.js';
import { createValidator, SERVER_FIELDS, type Validator } from '../resource/validator.js';
import { markServerFields } from './server-fields.js';
import { isSeenObject, withoutPlaceholders, type Seen } from './values.js';

export interface Kind {
  group: string;
  version: string;
  kind: string;
  plural: string;
  isNamespaced: boolean;
  hasStatus: boolean;
  isBuiltIn: boolean;
  /** All the versions in which the same objects are served. */
  versions: string[];
  /** Whether its versions differ in more than their name. */
  needsConversion: boolean;
  validator: Validator;
}

export interface ClusterSources {
  /** Namespaces and parameters, as they were written. Of two with one name, the later counts. */
  objects: readonly JsonObject[];
  builtIns: BuiltInValidator;
  crdOf(group: string, kind: string): JsonObject | undefined;
  /** What stands for a value that is filled in on the object's way to the cluster. */
  placeholderIn?(object: JsonObject): RegExp | undefined;
}

export interface Held {
  name: string;
  /** As it was written, which may be empty. */
  namespace: string;
  seen: Seen;
}

export function textIn(object: JsonObject, ...path: string[]): string {
  const value = valueAt(object, path);
  return typeof value === 'string' ? value : '';
}

export const apiVersionOf = (group: string, version: string): string => (group ? `${group}/${version}` : version);
const groupOf = (apiVersion: string): string => apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));

export class Cluster {
  private readonly kinds = new Map<string, Kind | undefined>();
  private readonly held = new Map<string, Map<string, Held>>();

  constructor(readonly sources: ClusterSources) {}

  kindOf(apiVersion: string, kind: string): Kind | undefined {
    const key = `${apiVersion} ${kind}`;
    if (!this.kinds.has(key)) this.kinds.set(key, this.findKind(apiVersion, kind));
    return this.kinds.get(key);
  }

  private findKind(apiVersion: string, kind: string): Kind | undefined {
    const names = { group: groupOf(apiVersion), version: apiVersion.slice(apiVersion.indexOf('/') + 1), kind };
    const builtIn = builtInKind(apiVersion, kind);
    if (builtIn) {
      const versions = ['v2', 'v1'].filter((version) => builtInKind(apiVersionOf(names.group, version), kind));
      return {
        ...builtIn,
        ...names,
        versions,
        isBuiltIn: true,
        needsConversion: true,
        validator: this.sources.builtIns,
      };
    }
    const crd = this.sources.crdOf(names.group, kind);
    if (!crd) return undefined;
    const { spec } = crd as unknown as CustomResourceDefinition;
    const versions = Array.isArray(spec.versions) ? spec.versions.filter(isJsonObject) : [];
    return {
      ...names,
      plural: textIn(crd, 'spec', 'names', 'plural'),
      isNamespaced: spec.scope !== 'Cluster',
      hasStatus: versions.some(({ name, subresources }) => name === names.version && subresources?.status),
      isBuiltIn: false,
      versions: versions.map(({ name }) => name),
      needsConversion: spec.conversion?.strategy === 'Webhook',
      validator: createValidator(crd),
    };
  }

  /** A copy of an object that has its defaults, as a policy sees it. `given` is the object as it was written. */
  see(object: JsonObject, given: JsonObject, namespace: string, hasUnknownStatus: boolean): Seen {
    const placeholder = this.sources.placeholderIn?.(given);
    const seen = withoutPlaceholders(object, placeholder);
    if (namespace && isSeenObject(seen) && isSeenObject(seen.metadata))
      seen.metadata.namespace = withoutPlaceholders(namespace, placeholder);
    markServerFields(
      seen,
      `${textIn(given, 'apiVersion')} ${textIn(given, 'kind')}`,
      hasUnknownStatus ? ['status'] : [],
    );
    return seen;
  }

  /** The given objects of a kind, by `namespace/name`. */
  objectsOf(apiVersion: string, kind: string): ReadonlyMap<string, Held> {
    const key = `${apiVersion} ${kind}`;
    let found = this.held.get(key);
    if (found) return found;
    this.held.set(key, (found = new Map<string, Held>()));
    const isNamespaced = this.kindOf(apiVersion, kind)?.isNamespaced ?? true;
    for (const object of this.sources.objects) {
      if (object.kind !== kind || groupOf(textIn(object, 'apiVersion')) !== groupOf(apiVersion)) continue;
      const name = textIn(object, 'metadata', 'name');
      const namespace = isNamespaced ? textIn(object, 'metadata', 'namespace') : '';
      const seen = this.read(object, apiVersion, isNamespaced ? namespace || 'default' : '');
      found.set(`${namespace || 'default'}/${name}`, { name, namespace, seen });
    }
    return found;
  }

  private read(given: JsonObject, apiVersion: string, namespace: string): Seen {
    const title = `the ${textIn(given, 'kind')} ${textIn(given, 'metadata', 'name')}`;
    const kind = this.kindOf(textIn(given, 'apiVersion'), textIn(given, 'kind'));
    if (given.apiVersion !== apiVersion && kind?.needsConversion !== false)
      return new Unknown(`${title}, converted to ${apiVersion}`);
    const stored = kind ? kind.validator.validate(given, { fieldValidation: 'Ignore' }).stored : given;
    if (!stored) return new Unknown(`${title}, which is not valid as it is written`);
    return this.see({ ...stored, apiVersion }, given, namespace, kind?.hasStatus ?? true);
  }

  /** Of a Namespace that was not given, only the name is known. */
  namespace(name: string): Seen {
    const given = this.objectsOf('v1', 'Namespace').get(`default/${name}`);
    if (given) return given.seen;
    const unknown = new Unknown(`the Namespace ${name}, which is not among the inputs`);
    const hidden = [...SERVER_FIELDS, 'labels', 'annotations', 'finalizers'].map((field) => [field, unknown] as const);
    const metadata = { ...Object.fromEntries(hidden), name };
    return { metadata, spec: unknown, status: unknown };
  }
}
