// How webhooks are declared. `server.ts` runs them.
import type { Client } from '../client/types.js';
import type { Logger } from '../log.js';
import type { ObjectMeta } from '../meta.js';
import type { InputOf, ReadOf, Resource } from '../resource.js';
import type { FieldCheck } from './checks.js';

type Without<T, Key extends PropertyKey> = T extends unknown ? Omit<T, Key> : never;
type Done = void | Promise<void>;

/** An object on its way in. It has its defaults, but maybe no `uid` yet, and with `generateName` no `name`. */
export type Admitted<R extends Resource> = Without<ReadOf<R>, 'metadata'> & { metadata: Partial<ObjectMeta> };

/** A handler's last argument: who asks, and the ways to answer. A handler that just returns allows the request. */
export interface AdmissionRequest {
  readonly user: { username?: string; uid?: string; groups?: string[]; extra?: Record<string, string[]> };
  /** Nothing will be stored. */
  readonly dryRun: boolean;
  /** Aborts when the answer is overdue or nobody waits for it any more. */
  readonly signal: AbortSignal;
  readonly log: Logger;
  /** Refuses the request because of the field at `path`, such as `spec.replicas`. Call it once for each fault. */
  reject(path: string, message: string): void;
  /** Shows the client a warning, whether or not the request is refused. */
  warn(message: string): void;
}

/** The request that a handler is given. It is a type of its own, so that a test's hand-made request needs no client. */
export interface ConnectedRequest extends AdmissionRequest {
  /**
   * Calls the API server as the operator, by default in the object's namespace. Calls end with the request, and in a
   * dry run their writes are dry runs too. `crdgen build` grants the permissions that the calls need.
   */
  client<R extends Resource>(resource: R): Client<R>;
}

export interface MutatingHandlers<R extends Resource, Request = ConnectedRequest> {
  for: R;
  create?(object: Admitted<R>, request: Request): Done;
  update?(object: Admitted<R>, old: ReadOf<R>, request: Request): Done;
}

export interface ValidatingHandlers<R extends Resource, Request = ConnectedRequest> extends MutatingHandlers<
  R,
  Request
> {
  delete?(old: ReadOf<R>, request: Request): Done;
}

/** A label selector, as Kubernetes spells it. */
export interface AdmissionSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

/** When the API server calls a webhook, and how long it waits. Set these under `operator.webhooks` in the config. */
export interface AdmissionSettings {
  /** What the API server does when it gets no answer. Default: `Fail`. */
  failurePolicy?: 'Fail' | 'Ignore';
  /** Default: 10. */
  timeoutSeconds?: number;
  /** Also calls `update` when all that the request does is remove finalizers. */
  guardFinalizers?: boolean;
  /** Default: every namespace. */
  namespaces?: string[];
  /** In the config, the default for a built-in kind is the operator's own namespace and `kube-system`. */
  excludeNamespaces?: string[];
  /** Only for objects in namespaces with these labels. */
  namespaceSelector?: AdmissionSelector;
  /** Only for objects that have these labels, before or after the write. */
  objectSelector?: AdmissionSelector;
  /** Only for requests of which all these CEL expressions are true. */
  matchConditions?: { name: string; expression: string }[];
  /** `IfNeeded` calls a mutating webhook again if a later one changed the object. Default: `Never`. */
  reinvocationPolicy?: 'Never' | 'IfNeeded';
  /** Such as `.spec.replicas`. With it, `update` also validates writes to `/scale`. The build sets it, not the config. */
  replicasPath?: string;
}

/** What `defineValidatingWebhook` and `defineMutatingWebhook` give. */
export interface AdmissionWebhook<R extends Resource = Resource> extends ValidatingHandlers<R, AdmissionRequest> {
  type: 'validating' | 'mutating';
  /** Generated wiring copies these from the config, so that tests and the deployment agree. */
  settings?: AdmissionSettings;
  /** Run on creates and updates, before the handlers. Generated wiring adds those that the sources call for. */
  checks?: readonly FieldCheck[];
}

/** An object in another version. Its identity is carried over: of `metadata`, only labels and annotations count. */
export type Converted<R extends Resource> = Without<InputOf<R>, 'apiVersion' | 'kind' | 'metadata'> & {
  metadata?: { labels?: Record<string, string> | undefined; annotations?: Record<string, string> | undefined };
};

export interface ConversionHandlers<R extends Resource, Storage extends Resource> {
  for: R;
  storage: Storage;
  toStorage(object: ReadOf<R>): Converted<Storage> | Promise<Converted<Storage>>;
  fromStorage(stored: ReadOf<Storage>): Converted<R> | Promise<Converted<R>>;
}

/** What `defineConversion` gives: both directions between two versions. */
export interface Conversion<
  R extends Resource = Resource,
  Storage extends Resource = Resource,
> extends ConversionHandlers<R, Storage> {
  type: 'conversion';
}

/** Anything that a manager or `startWebhookServer` can serve. */
export type Webhook = AdmissionWebhook | Conversion;

/**
 * Checks creates, updates and deletes. A request is allowed unless its handler calls `reject`, throws or hangs.
 *
 * @example
 * ```ts
 * import { defineValidatingWebhook } from 'crdgen/runtime';
 * import { SimpleMath } from './generated/clients/math.io/v1/index.js';
 *
 * export default defineValidatingWebhook({
 *   for: SimpleMath,
 *   create({ spec }, request) {
 *     if (spec.operation === 'divide' && spec.number2 === 0) request.reject('spec.number2', 'must not be 0');
 *   },
 * });
 * ```
 */
export function defineValidatingWebhook<R extends Resource>(handlers: ValidatingHandlers<R>): AdmissionWebhook<R> {
  return { ...handlers, type: 'validating' };
}

/**
 * Edits objects before they are validated: change `object` in place, and the difference is sent as a patch. The schema
 * has not been checked yet, so a required field may be missing.
 *
 * @example
 * ```ts
 * import { defineMutatingWebhook } from 'crdgen/runtime';
 * import { SimpleMath } from './generated/clients/math.io/v1/index.js';
 *
 * export default defineMutatingWebhook({
 *   for: SimpleMath,
 *   create({ metadata }) {
 *     metadata.labels = { team: 'maths', ...metadata.labels };
 *   },
 * });
 * ```
 */
export function defineMutatingWebhook<R extends Resource>(handlers: MutatingHandlers<R>): AdmissionWebhook<R> {
  return { ...handlers, type: 'mutating' };
}

/**
 * Converts between two versions, whichever of them is stored. Conversions are chained to link any other pair. The
 * runtime sets `apiVersion`, `kind` and `metadata`; any other field that a handler leaves out is lost.
 *
 * Handlers can rely on their types. Under server-side apply the server also sends objects with fields cut out. A handler
 * is then called several times with stand-ins for those, and whatever came of a stand-in is left out of the answer.
 *
 * @example
 * ```ts
 * import { defineConversion } from 'crdgen/runtime';
 * import { Box } from './generated/clients/boxes.example.com/v1/index.js';
 * import { Box as OldBox } from './generated/clients/boxes.example.com/v1alpha1/index.js';
 *
 * export default defineConversion({
 *   for: OldBox,
 *   storage: Box,
 *   toStorage: ({ spec, status }) => ({
 *     spec: { shelf: spec.location },
 *     status: status && { state: status.phase, shelf: status.location },
 *   }),
 *   fromStorage: ({ spec, status }) => ({
 *     spec: { location: spec.shelf },
 *     status: status && { phase: status.state, location: status.shelf },
 *   }),
 * });
 * ```
 */
export function defineConversion<R extends Resource, Storage extends Resource>(
  handlers: ConversionHandlers<R, Storage>,
): Conversion<R, Storage> {
  return { ...handlers, type: 'conversion' };
}
