// The parts that every Kubernetes object shares.
import type { Condition as SourceCondition } from '../schema/index.js';

/** Names an object's owner. Once all its owners are gone, the garbage collector deletes the object. */
export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

/** The server's record of which fields one manager owns. Cached objects have none. */
export interface ManagedFieldsEntry {
  apiVersion?: string;
  fieldsType?: string;
  fieldsV1?: Record<string, unknown>;
  manager?: string;
  operation?: string;
  subresource?: string;
  time?: string;
}

/** Metadata as the server returns it. */
export interface ObjectMeta {
  name: string;
  /** Absent on cluster-scoped kinds. */
  namespace?: string;
  uid: string;
  resourceVersion: string;
  creationTimestamp: string;
  generateName?: string;
  generation?: number;
  deletionTimestamp?: string;
  deletionGracePeriodSeconds?: number;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  managedFields?: ManagedFieldsEntry[];
  selfLink?: string;
}

/**
 * A time that only the server sets. We read it as a string, `@kubernetes/client-node` wants a `Date` and Pulumi an
 * `Input<string>`, and no narrower type lets one object go to all of them.
 */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type ServerTime = any;

/** Metadata as it is written. Whatever was read can be written back. */
export type ObjectMetaInput = {
  [Field in Exclude<keyof ObjectMeta, 'creationTimestamp' | 'deletionTimestamp' | 'managedFields'>]?:
    ObjectMeta[Field] | undefined;
} & {
  creationTimestamp?: ServerTime;
  deletionTimestamp?: ServerTime;
  managedFields?: (Omit<ManagedFieldsEntry, 'time'> & { time?: ServerTime })[] | undefined;
};

/** Any object as the server returns it. */
export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
}

/** Names one object. An object's `metadata` is such a key. */
export interface ObjectKey {
  name: string;
  namespace?: string | undefined;
}

/** A list, or one page of it. A watch from its `resourceVersion` gives every later change. */
export interface ObjectList<Read> {
  metadata: { resourceVersion: string; continue?: string; remainingItemCount?: number };
  items: Read[];
}

/** The scale subresource: the replicas that an object asks for, and those that it has. */
export interface Scale {
  apiVersion: 'autoscaling/v1';
  kind: 'Scale';
  metadata: ObjectMeta;
  /** The server leaves out a `replicas` of 0. */
  spec: { replicas?: number };
  status: { replicas: number; selector?: string };
}

/** One entry of `status.conditions`, which has at most one of each `type`. */
export interface Condition extends Omit<SourceCondition, 'observedGeneration'> {
  /** The `metadata.generation` that the observation is about. Generated types allow a `bigint` for any int64. */
  observedGeneration?: number | bigint;
}

/** `namespace/name`, or the name alone for a cluster-scoped object. */
export function keyText({ name, namespace }: ObjectKey): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** Resource versions of one kind are decimal numbers that grow, and may be too long for a `number`. */
export function isNewerVersion(version: string, than: string): boolean {
  return version.length === than.length ? version > than : version.length > than.length;
}
