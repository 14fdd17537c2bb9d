// Removing a finalizer is an update, so a webhook that refuses it, or is down, would strand the object for ever.
// An update counts as a removal if it adds no finalizer and either changes nothing else or ends a deleted object.
import { equalJson } from '../../core/json.js';
import type { KubeObject } from '../meta.js';

const BOOKKEEPING = ['finalizers', 'managedFields', 'resourceVersion', 'generation'];

export function isFinalizerRemoval(object: KubeObject, old: KubeObject): boolean {
  const before = old.metadata.finalizers ?? [];
  const after = object.metadata.finalizers ?? [];
  if (after.length >= before.length || !after.every((finalizer) => before.includes(finalizer))) return false;
  if (after.length === 0 && old.metadata.deletionTimestamp !== undefined) return true;
  return equalJson(withoutBookkeeping(object), withoutBookkeeping(old));
}

function withoutBookkeeping(object: KubeObject): object {
  const metadata = Object.entries(object.metadata).filter(([key]) => !BOOKKEEPING.includes(key));
  return { ...object, metadata: Object.fromEntries(metadata) };
}

/** The opposite of `isFinalizerRemoval` in CEL, so that the API server does not even call. */
export const NOT_A_FINALIZER_REMOVAL = `!(request.operation == 'UPDATE' &&
  size(object.metadata.?finalizers.orValue([])) < size(oldObject.metadata.?finalizers.orValue([])) &&
  object.metadata.?finalizers.orValue([]).all(f, f in oldObject.metadata.finalizers) &&
  (size(object.metadata.?finalizers.orValue([])) == 0 && has(oldObject.metadata.deletionTimestamp) ||
    [object, oldObject].all(o,
      o.all(k, k == 'metadata' || object[?k] == oldObject[?k]) &&
      o.metadata.all(k, k in ['${BOOKKEEPING.join("', '")}'] ||
        object.metadata[?k] == oldObject.metadata[?k]))))`;
