// How a controller is declared. `crdgen build` reads these declarations, without running them, for RBAC.
import type { Cache } from '../cache/cache.js';
import { ConfigError } from '../client/errors.js';
import type { Applied, Client, Connection } from '../client/types.js';
import type { Logger } from '../log.js';
import type { ObjectKey } from '../meta.js';
import type { ReadOf, Resource, StatusOf } from '../resource.js';
import type { Backoff } from '../timing.js';
import type { Child as Manifest, ChildrenOptions, NoChild, StoredChildren } from './children/child.js';
import type { ConditionInput } from './conditions.js';
import type { EventType } from './events.js';
import type { Predicate } from './predicates.js';

/** Nothing, to wait for the next change or resync, or `{ requeueAfterMs }`, to run again after that time too. */
export type ReconcileResult = void | { requeueAfterMs: number };

type StatusFields<R extends Resource> = { [Field in keyof StatusOf<R>]?: StatusOf<R>[Field] | undefined };
type ConditionFor<R extends Resource> = 'conditions' extends keyof StatusOf<R> ? ConditionInput : never;

/** What a reconcile works with. Its functions can be destructured. */
export interface ReconcileContext<R extends Resource> {
  /** Aborts on the timeout, when the object is gone, when the lease is lost, or when a shutdown runs out of time. */
  readonly signal: AbortSignal;
  /** Adds the controller's and the object's names to each line. */
  readonly log: Logger;
  /** Bound to `signal` and to the lease, with the object's namespace as its default. */
  readonly connection: Connection;
  readonly cache: Cache;
  /** Short for `connection.client`. */
  client<Other extends Resource>(resource: Other): Client<Other>;
  /** Replaces the given fields of `status`, removes those given as `undefined`, and writes only if that is a change. */
  setStatus(fields: StatusFields<R>, conditions?: readonly ConditionFor<R>[]): Promise<void>;
  /** Fills in `observedGeneration` and `lastTransitionTime`, and writes only if that is a change. */
  setCondition(condition: ConditionFor<R>): Promise<void>;
  /** The cached objects that this one controls. */
  owned<Child extends Resource>(resource: Child): ReadOf<Child>[];
  /** Applies a child that this object controls. An existing one without a controller is taken only with `adopt`. */
  applyOwned<Child extends Resource>(
    resource: Child,
    child: Applied<Child>,
    options?: { adopt?: boolean },
  ): Promise<ReadOf<Child>>;
  /**
   * Applies the children in order, then deletes the owned ones that are not listed. Their kinds must be in `owns`. An
   * unchanged child costs no request. A falsy entry is skipped, and so is a child of an optional kind that is absent.
   */
  applyChildren<List extends readonly (Manifest<unknown> | NoChild)[] | []>(
    children: List,
    options?: ChildrenOptions,
  ): Promise<StoredChildren<List>>;
  /** Shows in `kubectl describe`. It is written in the background, and repeats are counted. */
  recordEvent(type: EventType, reason: string, message: string): void;
}

/** A kind in `owns` or `watches`, with how it is cached. */
export interface WatchedKind<Watched extends Resource> {
  resource: Watched;
  /** An update counts if any of these accepts it. Defaults to every update. */
  when?: readonly Predicate<ReadOf<Watched>>[];
  /** The controller runs where the server lacks this kind, and picks it up when it appears. */
  optional?: boolean;
  /** Fetches and keeps only `apiVersion`, `kind` and `metadata`. */
  metadataOnly?: boolean;
  /** Gives what is kept of each object. It may edit the one that it gets. */
  transform?(object: ReadOf<Watched>): object;
}

export interface Watch<Watched extends Resource> extends WatchedKind<Watched> {
  /** The objects to reconcile when this one changes. A key without a namespace is in the watched object's. */
  map(object: ReadOf<Watched>, cache: Cache): readonly ObjectKey[];
}

/** What a source works with. */
export interface SourceContext {
  /** Asks for a reconcile. An object that does not exist, or is another shard's, is passed over. */
  enqueue(key: ObjectKey): void;
  /** Aborts when the controller stops. */
  readonly signal: AbortSignal;
  readonly cache: Cache;
  readonly log: Logger;
}

/** Turns outside events into reconciles. It runs on the leader, and is started again with backoff if it throws. */
export type Source = (context: SourceContext) => unknown;

export type Verb = 'get' | 'list' | 'watch' | 'create' | 'update' | 'patch' | 'delete' | 'deletecollection';

export interface ControllerDefinition<
  R extends Resource,
  Watched extends readonly Resource[] = readonly Resource[],
  Owned extends readonly Resource[] = readonly Resource[],
> {
  /** In logs and metrics, and as the field manager. Defaults to the kind in lower case. */
  name?: string;
  for: R;
  /** Cached. A change to one reconciles the object that controls it. */
  owns?: { readonly [Position in keyof Owned]: Owned[Position] | WatchedKind<Owned[Position]> };
  /** Cached. A change to one reconciles the objects that `map` names. */
  watches?: { readonly [Position in keyof Watched]: Watch<Watched[Position]> };
  sources?: readonly Source[];
  /** Kinds that are reached only through a client. This serves RBAC alone. */
  uses?: readonly { resource: Resource; verbs: readonly Verb[]; subresource?: string }[];
  /** An update is reconciled if any of these accepts it. Defaults to every update but the controller's own. */
  when?: readonly Predicate<ReadOf<R>>[];
  /** Objects reconciled at a time. Defaults to 1. */
  workers?: number;
  /** How often every object is reconciled, changed or not. Defaults to an hour. */
  resyncMs?: number;
  /** Aborts a reconcile's signal. There is none by default. */
  timeoutMs?: number;
  /** Between an object's failures. Defaults to 100 ms, doubling up to 5 minutes. */
  backoff?: Backoff;
  finalizer?: {
    /** Such as `example.com/clean-up`. It is added before the first reconcile. */
    name: string;
    /** Runs in place of `reconcile` once deletion begins. The finalizer stays if it throws or asks for a requeue. */
    finalize(object: ReadOf<R>, context: ReconcileContext<R>): ReconcileResult | Promise<ReconcileResult>;
  };
  /** Gets a copy of the object. Throwing retries it with backoff, unless it is a `TerminalError`. */
  reconcile(object: ReadOf<R>, context: ReconcileContext<R>): ReconcileResult | Promise<ReconcileResult>;
  /** Runs after `reconcile` or `finalize` has failed, to say so on the object. A `requeueAfterMs` replaces the backoff. */
  onError?(error: Error, object: ReadOf<R>, context: ReconcileContext<R>): ReconcileResult | Promise<ReconcileResult>;
}

declare const checked: unique symbol;

/** What `defineController` gives, and a manager runs. */
export interface Controller {
  readonly name: string;
  readonly for: Resource;
  readonly [checked]: true;
}

export type AnyDefinition = ControllerDefinition<Resource> & { name: string };

const FINALIZER_NAME = /^[a-z0-9]([-a-z0-9.]*[a-z0-9])?\/[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/;

/**
 * Declares a controller, which does nothing until a manager runs it. `reconcile` is then called for each object at the
 * start, after each change and at each resync, and never twice at a time for one object. A wrong setting throws a
 * `ConfigError`. `crdgen build` reads the declaration for RBAC, so its kinds must be literals or constants.
 *
 * @example
 * ```ts
 * import { defineController } from 'crdgen/runtime';
 * import { SimpleMath } from './generated/clients/math.io/v1/index.js';
 *
 * export default defineController({
 *   for: SimpleMath,
 *   async reconcile({ spec }, { setStatus }) {
 *     await setStatus({ result: Number(spec.number1) + Number(spec.number2) });
 *   },
 * });
 * ```
 */
export function defineController<
  R extends Resource,
  Watched extends readonly Resource[] = [],
  Owned extends readonly Resource[] = readonly Resource[],
>(definition: ControllerDefinition<R, Watched, Owned>): Controller {
  const { for: resource, workers = 1, resyncMs, timeoutMs, backoff, finalizer } = definition;
  if (typeof resource?.kind !== 'string') throw new ConfigError('A controller\'s "for" must be a kind\'s descriptor.');
  const name = definition.name ?? resource.kind.toLowerCase();
  const refuse = (problem: string): never => {
    throw new ConfigError(`The controller "${name}": ${problem}.`);
  };
  if (!Number.isInteger(workers) || workers < 1) refuse('"workers" must be a whole number, at least 1');
  for (const [setting, value] of Object.entries({ resyncMs, timeoutMs, ...backoff })) {
    if (value !== undefined && !(value > 0)) refuse(`"${setting}" must be above 0`);
  }
  if (finalizer && !FINALIZER_NAME.test(finalizer.name)) {
    refuse(`the finalizer "${finalizer.name}" needs a name like "example.com/clean-up"`);
  }
  const controller = { ...definition, name } as unknown as Controller;
  const { watches = [], sources = [] } = definitionOf(controller);
  if ([...ownedKinds(definitionOf(controller)), ...watches].some((kind) => typeof kind?.resource?.kind !== 'string')) {
    refuse('each entry of "owns" and "watches" needs a kind\'s descriptor');
  }
  if (watches.some(({ map }) => typeof map !== 'function')) refuse('each entry of "watches" needs a "map"');
  if (sources.some((source) => typeof source !== 'function')) refuse('each of its "sources" must be a function');
  return controller;
}

export function ownedKinds({ owns = [] }: AnyDefinition): WatchedKind<Resource>[] {
  return owns.map((entry) => (entry && 'resource' in entry ? entry : { resource: entry }));
}

export function definitionOf(controller: Controller): AnyDefinition {
  return controller as unknown as AnyDefinition;
}
