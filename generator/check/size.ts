// How large a CRD is to the server.
import type { CustomResourceDefinition } from '../../lib/validator/crd.js';
import { LAST_APPLIED } from '../../lib/validator/apply/client-side.js';
import { MAX_ANNOTATION_BYTES } from '../../lib/validator/metadata.js';
import type { Trap } from './trap.js';

/** etcd's default limit on a request. */
export const MAX_STORED_BYTES = 1.5 * 1024 * 1024;

export const TRIM_HINT =
  'Trim descriptions with maxDescriptionLength in crdgen.config.yaml or @maxDescriptionLength on a field';

/** Plain `kubectl apply` keeps a copy of the whole CRD in an annotation. */
export function sizeTraps(crd: CustomResourceDefinition, size: number): Trap[] {
  const { annotations } = crd.metadata;
  const others = annotations
    ? Buffer.byteLength(Object.entries(annotations).flat().join(''))
    : ',"annotations":{}'.length;
  const total = LAST_APPLIED.length + size + '\n'.length + others;
  if (total <= MAX_ANNOTATION_BYTES) return [];
  const message = `${crd.metadata.name} is too large for client-side kubectl apply: ${total} bytes, of at most ${MAX_ANNOTATION_BYTES}`;
  return [
    { code: 'too-large-for-apply', path: [], message, hint: `${TRIM_HINT}, or use kubectl apply --server-side.` },
  ];
}
