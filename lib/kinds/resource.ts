import type { KubeObject } from './meta.js';
import type { Outline } from './outline.js';

export type Scope = 'Namespaced' | 'Cluster';
export type Subresource = 'status' | 'scale';

/**
 * The descriptor of one kind in one version: where the server keeps it, and its types as read and as written.
 * Without arguments, the type stands for any descriptor.
 */
export interface Resource<
  Read extends KubeObject = KubeObject,
  Input = unknown,
  InScope extends Scope = Scope,
  Subresources extends Subresource = Subresource,
> {
  /** Empty for the core group. */
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly plural: string;
  readonly scope: InScope;
  readonly subresources: readonly Subresources[];
  /** Set on kinds that are converted by a webhook. */
  readonly outline?: () => Promise<{ outline: Outline }>;
  /** Carries the types. It is never set. */
  readonly types?: { read: Read; input: Input };
}

/** A kind as the server returns it, with its defaults and metadata: `ReadOf<typeof ConfigMap>`. */
export type ReadOf<R extends Resource> = NonNullable<R['types']>['read'];
/** A kind as it is written, where fields with a default may be left out: `InputOf<typeof ConfigMap>`. */
export type InputOf<R extends Resource> = NonNullable<R['types']>['input'];

/** A kind's `status` as it is written. */
export type StatusOf<R extends Resource> =
  InputOf<R> extends infer Input ? ('status' extends keyof Input ? NonNullable<Input['status']> : never) : never;

export function apiVersionOf(resource: Resource): string {
  return resource.group ? `${resource.group}/${resource.version}` : resource.version;
}

/** The name that kubectl and RBAC use: `simplemaths.math.io`, or `pods`. */
export function qualifiedName(resource: Resource): string {
  return resource.group ? `${resource.plural}.${resource.group}` : resource.plural;
}

export function isSameResource(a: Resource, b: Resource): boolean {
  return a.plural === b.plural && a.group === b.group && a.version === b.version;
}
