// How much of each object the cache keeps.
import { setOwn } from '../../core/json.js';
import type { KubeObject } from '../meta.js';
import { apiVersionOf, isSameResource, type Resource } from '../resource.js';

/** kubectl keeps a copy of the whole object here, a Secret's data included. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export interface CacheForm {
  resource: Resource;
  metadataOnly?: boolean | undefined;
  transform?(object: KubeObject): object;
}

export function isSameForm(a: CacheForm, b: CacheForm): boolean {
  return isSameResource(a.resource, b.resource) && !a.metadataOnly === !b.metadataOnly && a.transform === b.transform;
}

export function isWhole({ metadataOnly, transform }: CacheForm): boolean {
  return !metadataOnly && !transform;
}

/** `managedFields` is often half of an object, and the server keeps it when a write leaves it out. */
export function withoutManagedFields(object: KubeObject): KubeObject {
  const copy = copyExcept(object, undefined);
  copy.metadata = copyExcept(object.metadata, 'managedFields');
  return copy;
}

/** Not a spread, whose result gets a hidden class all of its own when it is frozen. */
function copyExcept<T extends object>(object: T, omitted: keyof T | undefined): T {
  const copy: Record<string, unknown> = {};
  for (const key of Object.keys(object)) if (key !== omitted) setOwn(copy, key, object[key as keyof T]);
  return copy as T;
}

export function metadataOf({ metadata }: KubeObject, resource: Resource): KubeObject {
  if (metadata.annotations?.[LAST_APPLIED] !== undefined) {
    const { [LAST_APPLIED]: copy, ...annotations } = metadata.annotations;
    metadata = { ...metadata, annotations };
  }
  return { apiVersion: apiVersionOf(resource), kind: resource.kind, metadata };
}

/** What the runtime itself needs of an object is put back, whatever the transform does. */
export function transformed(object: KubeObject, transform: (object: KubeObject) => object): KubeObject {
  const { apiVersion, kind } = object;
  const { name, namespace, uid, resourceVersion, generation, ownerReferences, deletionTimestamp } = object.metadata;
  const needed = { name, namespace, uid, resourceVersion, generation, ownerReferences, deletionTimestamp };
  const result = transform(object) as KubeObject | undefined;
  if (typeof result !== 'object' || result === null) throw new TypeError('A transform must return an object.');
  const present = Object.fromEntries(Object.entries(needed).filter(([, value]) => value !== undefined));
  return { ...result, apiVersion, kind, metadata: { ...result.metadata, ...present } };
}
