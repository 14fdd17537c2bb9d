// How large a CRD is to the server.
import type { CustomResourceDefinition } from '../../lib/validator/crd.js';
import { stringifyJson } from '../../lib/core/json.js';
import type { Trap } from './trap.js';

const MAX_ANNOTATION_BYTES = 262_144;
const LAST_APPLIED_KEY = 'kubectl.kubernetes.io/last-applied-configuration';
/** etcd's default limit on a request. */
export const MAX_STORED_BYTES = 1.5 * 1024 * 1024;

export const TRIM_HINT =
  'Trim descriptions with maxDescriptionLength in crdgen.config.yaml or @maxDescriptionLength on a field';

/** Go writes `<`, `>` and `&` as escapes of six bytes. */
export function encodedSize(crd: CustomResourceDefinition): number {
  const json = stringifyJson(crd);
  return Buffer.byteLength(json) + 5 * (json.match(/[<>&]/g)?.length ?? 0);
}

/** Plain `kubectl apply` keeps a copy of the whole CRD in an annotation. */
export function sizeTraps(crd: CustomResourceDefinition, size: number): Trap[] {
  const { annotations } = crd.metadata;
  const others = annotations
    ? Buffer.byteLength(Object.entries(annotations).flat().join(''))
    : ',"annotations":{}'.length;
  const total = LAST_APPLIED_KEY.length + size + '\n'.length + others;
  if (total <= MAX_ANNOTATION_BYTES) return [];
  const message = `${crd.metadata.name} is too large for client-side kubectl apply: ${total} bytes, of at most ${MAX_ANNOTATION_BYTES}`;
  return [
    { code: 'too-large-for-apply', path: [], message, hint: `${TRIM_HINT}, or use kubectl apply --server-side.` },
  ];
}
