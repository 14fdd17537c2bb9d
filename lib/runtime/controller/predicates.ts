import { equalExcept, equalJson } from '../../core/json.js';
import type { KubeObject } from '../meta.js';

const BOOKKEEPING = new Set(['resourceVersion', 'finalizers']);
const METADATA_AND_STATUS = new Set(['metadata', 'status']);

/** Says whether an update matters. Both objects are frozen. */
export type Predicate<Read = KubeObject> = (previous: Read, current: Read) => boolean;

/** True for a change outside `metadata` and `status`. Kinds without a generation, such as ConfigMap, always pass. */
export const generationChanged: Predicate = ({ metadata: previous }, { metadata: current }) =>
  current.generation === undefined || previous.generation !== current.generation;

/** True if a label was added, removed or given another value. */
export const labelsChanged: Predicate = (previous, current) =>
  !equalJson(previous.metadata.labels, current.metadata.labels);

/** True if an annotation was added, removed or given another value. */
export const annotationsChanged: Predicate = (previous, current) =>
  !equalJson(previous.metadata.annotations, current.metadata.annotations);

/** An update passes if any predicate accepts it. The start of a deletion always does, or finalizers would hang. */
export function passes(when: readonly Predicate[] | undefined, previous: KubeObject, current: KubeObject): boolean {
  if (!when || previous.metadata.deletionTimestamp !== current.metadata.deletionTimestamp) return true;
  // The same version with other content has gained a default, and no generation shows that.
  if (previous.metadata.resourceVersion === current.metadata.resourceVersion) return true;
  return when.some((predicate) => predicate(previous, current));
}

/** Whether the two differ only in what the runtime writes on a controller's behalf: status and finalizers. */
export function differsOnlyInBookkeeping(previous: KubeObject, current: KubeObject): boolean {
  return (
    equalExcept(BOOKKEEPING, previous.metadata, current.metadata) && equalExcept(METADATA_AND_STATUS, previous, current)
  );
}

/** Whether an object seems to have been made, edited or deleted since a controller last wrote its status. */
export function looksUnreconciled(object: KubeObject): boolean {
  type Observation = { observedGeneration?: unknown; conditions?: unknown } | null | undefined;
  const { metadata, status } = object as KubeObject & { status?: Observation };
  if (!status || metadata.deletionTimestamp) return true;
  const observations = [status, ...(Array.isArray(status.conditions) ? (status.conditions as Observation[]) : [])];
  const generations = observations.map((item) => item?.observedGeneration).filter((item) => item !== undefined);
  return generations.length > 0 && !generations.includes(metadata.generation!);
}
