// One reconcile of one object: the finalizer's steps around it, and the context that it is given.
import { cloneJson } from '../../core/json.js';
import { CacheView, type CachedKind } from '../cache/cache.js';
import type { CacheWrites } from '../cache/writes.js';
import type { Cancellation } from '../cancellation.js';
import { SessionConnection } from '../client/connect.js';
import { ResourceClient } from '../client/resource-client.js';
import type { Session } from '../client/resource-reader.js';
import type { Logger } from '../log.js';
import type { KubeObject } from '../meta.js';
import { isSameResource, type Resource } from '../resource.js';
import { Children } from './children/children.js';
import { ownedKinds, type AnyDefinition, type ReconcileContext, type ReconcileResult } from './define.js';
import type { EventRecorder } from './events.js';
import { byControllerUid } from './owners.js';
import { Subject } from './subject.js';

/** What all of a controller's reconciles share. */
export interface Surroundings {
  definition: AnyDefinition;
  session: Session;
  /** The kinds that the controller reads, its own first. Where one is there in several forms, the first counts. */
  informers: readonly CachedKind[];
  writes: CacheWrites;
  events: EventRecorder;
  log: Logger;
}

const CANCELLATION = Symbol('cancellation');
type Cancellable = { [CANCELLATION]: Cancellation };

/** One getter for all contexts. V8 keeps a getter of each one's own, and all that it refers to, until a full collection. */
const LAZY_SIGNAL = {
  enumerable: true,
  configurable: true,
  get(this: Cancellable): AbortSignal {
    return this[CANCELLATION].signal;
  },
};

export class Reconciliation {
  /** True once the runtime is removing the finalizer, when the object's end is no reason to abort. */
  isReleasing = false;
  readonly #surroundings: Surroundings;
  readonly #cancellation: Cancellation;
  readonly #session: Session;
  readonly #subject: Subject;
  readonly #cache: CacheView;
  #given: KubeObject;

  /** `onWrite` sees each write to the object itself, through whichever client of the context. */
  constructor(
    surroundings: Surroundings,
    object: KubeObject,
    cancellation: Cancellation,
    onWrite: (written: KubeObject) => void,
  ) {
    const { definition, session, informers } = surroundings;
    const { transport, timeoutMs, fieldManager, guard } = session;
    const { namespace = session.namespace, uid } = object.metadata;
    const writes = surroundings.writes.observer(
      uid,
      () => this.#session,
      (resource, written) => {
        if (written.metadata.uid !== uid || !isSameResource(resource, definition.for)) return;
        this.#subject.current = written;
        onWrite(written);
      },
    );
    this.#surroundings = surroundings;
    this.#cancellation = cancellation;
    this.#session = { transport, namespace, timeoutMs, fieldManager, guard, signal: cancellation, writes };
    this.#subject = new Subject(object, new ResourceClient(this.#session, definition.for));
    this.#cache = new CacheView(informers, namespace);
    this.#given = object;
  }

  async run(): Promise<ReconcileResult> {
    const { definition, writes } = this.#surroundings;
    const { finalizer } = definition;
    const { guard } = this.#session;
    const { uid } = this.#given.metadata;
    if (writes.hasDoubts(uid)) await writes.settleDoubts(uid, this.#session);
    if (finalizer) await this.#subject.addFinalizer(finalizer.name);
    // With no wait between the check and the call: the process may be frozen, and lose its lease, during any wait.
    for (let wait; (wait = guard?.pending?.());) await wait;
    guard?.();
    const object = (this.#given = this.#subject.current);
    if (!object.metadata.deletionTimestamp) return definition.reconcile(cloneJson(object), this.#context(object));
    if (!finalizer || !object.metadata.finalizers?.includes(finalizer.name)) return;

    const result = await finalizer.finalize(cloneJson(object), this.#context(object));
    if (result?.requeueAfterMs !== undefined) return result;
    this.isReleasing = true;
    await this.#subject.removeFinalizer(finalizer.name);
  }

  /** Calls `onError` for another reconciliation, whose own signal may have aborted. */
  async report(error: Error, failed: Reconciliation): Promise<ReconcileResult> {
    const { guard } = this.#session;
    for (let wait; (wait = guard?.pending?.());) await wait;
    guard?.();
    this.#subject.current = failed.#subject.current;
    return this.#surroundings.definition.onError?.(error, cloneJson(failed.#given), this.#context(failed.#given));
  }

  #context(object: KubeObject): ReconcileContext<Resource> {
    const { events, log } = this.#surroundings;
    const { name, namespace, uid, generation } = object.metadata;
    const connection = new SessionConnection(this.#session);
    let made: Children | undefined;
    const children = (): Children => (made ??= this.#children(object));
    const context: Omit<ReconcileContext<Resource>, 'signal'> & Cancellable = {
      log: log.child({ namespace, name }),
      connection,
      cache: this.#cache,
      client: (resource) => connection.client(resource),
      setStatus: (fields, conditions = []) => this.#subject.setStatus(fields, conditions, generation),
      setCondition: (condition) => this.#subject.setStatus({}, [condition], generation),
      owned: (resource) => this.#cache.lookUp({ resource, values: byControllerUid }, uid),
      applyOwned: (resource, child, options) => children().applyOne(resource, child, options?.adopt),
      applyChildren: (list, options) => children().applyAll(list, options) as Promise<never>,
      recordEvent: (type, reason, message) => events.record(object, type, reason, message),
      [CANCELLATION]: this.#cancellation,
    };
    return Object.defineProperty(context, 'signal', LAZY_SIGNAL) as typeof context & { signal: AbortSignal };
  }

  #children(owner: KubeObject): Children {
    const { definition, informers } = this.#surroundings;
    const cache = this.#cache;
    return new Children({
      controller: this.#surroundings,
      session: this.#session,
      owner,
      ownerKind: definition.for,
      owns: ownedKinds(definition).map(({ resource }) => resource),
      isAbsent: (resource) => informers.some((kind) => isSameResource(kind.resource, resource) && kind.isAbsent),
      cached: (resource, key) => (cache.has(resource) ? cache.get(resource, key) : undefined),
      owned: (resource) => cache.lookUp({ resource, values: byControllerUid }, owner.metadata.uid),
    });
  }
}
