// What `reconcileOnce` takes and gives.
/* eslint-disable @typescript-eslint/no-explicit-any -- tests reach into bodies and statuses freely */
import type { Target } from '../runtime/client/types.js';
import type { Logger } from '../runtime/log.js';
import type { KubeObject } from '../runtime/meta.js';
import type { ReadOf, Resource } from '../runtime/resource.js';
import type { CrdSource } from './crds.js';

/** One call that a reconcile makes under `reconcileOnce`. */
export interface SimulatedRequest {
  verb: 'get' | 'list' | 'create' | 'update' | 'patch' | 'apply' | 'delete' | 'deletecollection';
  kind: string;
  namespace?: string | undefined;
  name?: string | undefined;
  subresource?: 'status' | 'scale' | undefined;
  /** As it is sent: an object, a patch, or the options of a delete. */
  body?: any;
}

/** A write that a reconcile made or tried. */
export interface SimulatedWrite extends SimulatedRequest {
  /** Set if it was refused. */
  error?: unknown;
}

/** The cluster that `reconcileOnce` pretends to have. */
export interface ReconcileOnceOptions {
  /** What else exists. Each needs `apiVersion` and `kind`, and may have a `status`. */
  objects?: readonly object[] | undefined;
  /** Where the schemas of custom kinds are. Default: `generated/crds`. */
  crds?: readonly CrdSource[] | undefined;
  /** Kinds that the server lacks, for the `optional` ones. */
  absent?: readonly Resource[] | undefined;
  /** Sees each request first. An HTTP status or an error makes it fail. */
  fail?: ((request: SimulatedRequest) => number | Error | false | undefined) | undefined;
  /** Such as `1.31`. Default: 1.34. */
  kubernetesVersion?: string | undefined;
  /** Default: a silent one. */
  log?: Logger | undefined;
}

/** What one reconcile did. */
export interface Reconciled {
  /** How it ended. What the reconciler throws is in `error`, and is not thrown on. */
  result: {
    outcome: 'success' | 'requeue_after' | 'error' | 'terminal';
    requeueAfterMs?: number | undefined;
    error?: unknown;
    /** What `onError` threw in its turn. */
    reportError?: unknown;
  };
  /** In order, without Events and dry runs. */
  writes: SimulatedWrite[];
  events: { type: 'Normal' | 'Warning'; reason: string; message: string }[];
  /** The object's status afterwards. */
  status: any;
  /** The object afterwards, unless it is gone. */
  object: KubeObject | undefined;
  /** All that exists afterwards. Give it to the next call to go on from there. */
  objects: KubeObject[];
  /** One of `objects`. A bare name is looked for in the object's namespace. */
  find<R extends Resource>(resource: R, target: Target<R>): ReadOf<R> | undefined;
}
