// One reconcile of one object: the finalizer's steps around it, and the context that it is given.
import { cloneJson } from '../../core/json.js';
import { CacheView } from '../cache/cache.js';
import type { Informer } from '../cache/informers.js';
import { withoutManagedFields } from '../cache/store.js';
import type { Cancellation } from '../cancellation.js';
import { SessionConnection } from '../client/connect.js';
import { ResourceClient } from '../client/resource-client.js';
import type { Session } from '../client/resource-reader.js';
import type { Logger } from '../log.js';
import type { KubeObject } from '../meta.js';
import { isSameResource, type Resource } from '../resource.js';
import { Children } from './children/children.js';
import type { AnyDefinition, ReconcileContext, ReconcileResult } from './define.js';
import type { EventRecorder } from './events.js';
import { byControllerUid } from './owners.js';
import { Subject } from './subject.js';

/** What all of a controller's reconciles share. */
export interface Surroundings {
  definition: AnyDefinition;
  session: Session;
  informers: readonly Informer[];
  events: EventRecorder;
  log: Logger;
}

export class Reconciliation {
  readonly #surroundings: Surroundings;
  readonly #cancellation: Cancellation;
  readonly #session: Session;
  readonly #subject: Subject;
  readonly #cache: CacheView;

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
    const noteWrite = (resource: Resource, written: KubeObject): void => {
      if (written.metadata.uid !== uid || !isSameResource(resource, definition.for)) return;
      // A copy, since the writer may edit the answer.
      this.#subject.current = cloneJson(withoutManagedFields(written));
      onWrite(this.#subject.current);
    };
    this.#surroundings = surroundings;
    this.#cancellation = cancellation;
    this.#session = { transport, namespace, timeoutMs, fieldManager, guard, signal: cancellation, onWrite: noteWrite };
    this.#subject = new Subject(object, new ResourceClient(this.#session, definition.for));
    this.#cache = new CacheView(informers, namespace);
  }

  async run(): Promise<ReconcileResult> {
    const { definition } = this.#surroundings;
    const { finalizer } = definition;
    if (finalizer) {
      await this.#subject.addFinalizer(finalizer.name);
      // The process may have been frozen, and lost its lease, while it waited for that write.
      this.#session.guard?.();
    }
    const object = this.#subject.current;
    if (!object.metadata.deletionTimestamp) return definition.reconcile(cloneJson(object), this.#context(object));
    if (!finalizer || !object.metadata.finalizers?.includes(finalizer.name)) return;

    const result = await finalizer.finalize(cloneJson(object), this.#context(object));
    if (result?.requeueAfterMs === undefined) await this.#subject.removeFinalizer(finalizer.name);
    return result;
  }

  #context(object: KubeObject): ReconcileContext<Resource> {
    const { events, log } = this.#surroundings;
    const { name, namespace, uid, generation } = object.metadata;
    const cancellation = this.#cancellation;
    const connection = new SessionConnection(this.#session);
    const children = this.#children(object);
    return {
      get signal() {
        return cancellation.signal;
      },
      log: log.child({ namespace, name }),
      connection,
      cache: this.#cache,
      client: (resource) => connection.client(resource),
      setStatus: (fields, conditions = []) => this.#subject.setStatus(fields, conditions, generation),
      setCondition: (condition) => this.#subject.setStatus({}, [condition], generation),
      owned: (resource) => this.#cache.lookUp({ resource, values: byControllerUid }, uid),
      applyOwned: (resource, child, options) => children.applyOne(resource, child, options?.adopt),
      applyChildren: (list, options) => children.applyAll(list, options) as Promise<never>,
      recordEvent: (type, reason, message) => events.record(object, type, reason, message),
    };
  }

  #children(owner: KubeObject): Children {
    const { definition } = this.#surroundings;
    const cache = this.#cache;
    return new Children({
      controller: this.#surroundings,
      session: this.#session,
      owner,
      ownerKind: definition.for,
      owns: definition.owns ?? [],
      isAbsent: () => false,
      cached: (resource, key) => (cache.has(resource) ? cache.get(resource, key) : undefined),
      owned: (resource) => cache.lookUp({ resource, values: byControllerUid }, owner.metadata.uid),
    });
  }
}
