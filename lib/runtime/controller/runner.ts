// Runs one controller: turns changes into queued keys, and keys into reconciles.
import { CacheView } from '../cache/cache.js';
import type { Informer, Informers } from '../cache/informers.js';
import { isInShard, type ShardOptions } from '../cache/shard.js';
import type { Listener } from '../cache/store.js';
import { Cancellation } from '../cancellation.js';
import { isMissingObject } from '../client/errors.js';
import { ResourceReader, type Session } from '../client/resource-reader.js';
import type { Logger } from '../log.js';
import { keyText, type KubeObject, type ObjectKey } from '../meta.js';
import type { Resource } from '../resource.js';
import { backoffDelay, startTimer } from '../timing.js';
import type { AnyDefinition, Watch } from './define.js';
import { EventRecorder } from './events.js';
import { OwnWrites } from './own-writes.js';
import { controllerOf, refersTo } from './owners.js';
import { differsOnlyInBookkeeping, passes } from './predicates.js';
import { Reconciliation, type Surroundings } from './reconciliation.js';
import { ObjectGoneError } from './subject.js';
import { WorkQueue } from './work-queue.js';

const DEFAULT_BACKOFF = { initialMs: 100, maxMs: 5 * 60_000 };
const DEFAULT_RESYNC_MS = 60 * 60_000;

export type Outcome = 'success' | 'error' | 'requeue_after';

interface Run {
  cancellation: Cancellation;
  /** Versions that may be this run's own writes: the watch can be quicker than a write's answer. */
  undecided: string[];
}

export class ControllerRunner {
  onReconciled: ((outcome: Outcome, durationMs: number) => void) | undefined;
  readonly definition: AnyDefinition;
  readonly workers: number;
  readonly queue: WorkQueue;
  readonly #surroundings: Surroundings;
  readonly #primary: Informer;
  readonly #sharding: ShardOptions;
  readonly #watches: { informer: Informer; watch: Watch<Resource> }[];
  readonly #ownWrites = new OwnWrites();
  readonly #runs = new Map<string, Run>();
  readonly #failures = new Map<string, number>();
  readonly #unsubscribes: (() => void)[] = [];
  #resyncTimer: NodeJS.Timeout | undefined;
  #isStopping = false;

  /** Starts the informers, so that a standby replica has a warm cache. */
  constructor(definition: AnyDefinition, shared: Session, informers: Informers, parentLog: Logger) {
    const { name, owns = [], watches = [], workers = 1 } = definition;
    const session = { ...shared, fieldManager: name };
    const log = parentLog.child({ controller: name });
    this.definition = definition;
    this.workers = workers;
    this.queue = new WorkQueue(workers, (key) => this.#process(key));
    this.#sharding = informers.sharding;
    this.#primary = informers.ensure(definition.for);
    this.#watches = [...owns.map((child) => ownerWatch(child, definition.for)), ...watches].map((watch) => ({
      informer: informers.ensure(watch.resource),
      watch,
    }));
    this.#surroundings = {
      definition,
      session,
      informers: [this.#primary, ...this.#watches.map(({ informer }) => informer)],
      events: new EventRecorder(session, name, log),
      log,
    };
  }

  /** Waits for this controller's own kinds only, so that one missing CRD holds up no other controller. */
  async start(): Promise<void> {
    const { informers, log } = this.#surroundings;
    await Promise.all(informers.map(({ synced }) => synced));
    if (this.#isStopping) return;
    this.#unsubscribes.push(
      this.#primary.store.subscribe((previous, current) => this.#onChange(this.#ours(previous), this.#ours(current))),
      ...this.#watches.map(({ informer, watch }) => informer.store.subscribe(this.#listenerFor(watch))),
    );
    // A child that was made and deleted while its watch was down is in no list, yet its owner must hear of it.
    for (const { informer } of this.#watches) informer.onRelisted.add(() => this.#enqueueAll());
    log.info('Started', { workers: this.workers, objects: this.#primary.store.objects.size });
    this.#resync();
  }

  /** Starts no more reconciles, and resolves when the running ones have ended. */
  drain(): Promise<void> {
    this.#isStopping = true;
    clearTimeout(this.#resyncTimer);
    for (const unsubscribe of this.#unsubscribes.splice(0)) unsubscribe();
    return this.queue.drain();
  }

  abortRuns(reason: Error): void {
    for (const { cancellation } of this.#runs.values()) cancellation.abort(reason);
  }

  get events(): EventRecorder {
    return this.#surroundings.events;
  }

  #ours(object: KubeObject | undefined): KubeObject | undefined {
    return object && isInShard(object, this.#sharding) ? object : undefined;
  }

  #enqueueAll(): void {
    for (const key of this.#primary.store.objects.keys()) this.queue.add(key);
  }

  #resync(): void {
    this.#enqueueAll();
    const { resyncMs = DEFAULT_RESYNC_MS } = this.definition;
    this.#resyncTimer = startTimer(() => this.#resync(), resyncMs * (1 + Math.random() / 10));
  }

  #onChange(previous: KubeObject | undefined, current: KubeObject | undefined): void {
    if (!current && !previous) return;
    const { metadata } = (current ?? previous)!;
    const key = keyText(metadata);
    const run = this.#runs.get(key);
    const isOwn = this.#ownWrites.includes(key, metadata.resourceVersion);
    if (!run) this.#ownWrites.forgetIfSeen(key, current);

    if (!current) {
      this.#failures.delete(key);
      // The end of a finalization is no reason to cut off its last request.
      if (!metadata.deletionTimestamp) run?.cancellation.abort(new ObjectGoneError());
    } else if (previous) {
      if (!passes(this.definition.when, previous, current)) return;
      if ((isOwn || run) && differsOnlyInBookkeeping(previous, current)) {
        if (!isOwn) run?.undecided.push(metadata.resourceVersion);
        return;
      }
    }
    // A deleted object's key passes through the queue too, which cancels its timer.
    this.queue.add(key);
  }

  #listenerFor(watch: Watch<Resource>): Listener {
    const { informers, session } = this.#surroundings;
    const isNamespaced = this.definition.for.scope === 'Namespaced';
    const enqueueMapped = (object: KubeObject): void => {
      const home = object.metadata.namespace ?? session.namespace;
      for (const { name, namespace = home } of watch.map(object, new CacheView(informers, home))) {
        const key = isNamespaced ? keyText({ name, namespace }) : name;
        if (this.#primary.store.objects.has(key)) this.queue.add(key);
      }
    };
    return (previous, current) => {
      if (previous && current && !passes(watch.when, previous, current)) return;
      // Both, since an object that stops pointing at one of ours is news to that one.
      try {
        if (previous) enqueueMapped(previous);
      } finally {
        if (current) enqueueMapped(current);
      }
    };
  }

  async #process(key: string): Promise<void> {
    const { objects } = this.#primary.store;
    const cached = this.#ours(objects.get(key));
    if (!cached) return;
    const started = performance.now();
    const run: Run = { cancellation: new Cancellation(), undecided: [] };
    this.#runs.set(key, run);
    const outcome = await this.#reconcile(key, this.#ownWrites.newest(key, cached), run.cancellation);
    this.#runs.delete(key);
    if (run.undecided.some((version) => !this.#ownWrites.includes(key, version))) this.queue.add(key);
    this.#ownWrites.forgetIfSeen(key, objects.get(key));
    this.onReconciled?.(outcome, performance.now() - started);
  }

  async #reconcile(key: string, object: KubeObject, cancellation: Cancellation): Promise<Outcome> {
    const { timeoutMs, backoff = DEFAULT_BACKOFF } = this.definition;
    const { log, session } = this.#surroundings;
    const { name, namespace } = object.metadata;
    const onTimeout = (): void => {
      log.warn('A reconcile is overdue, and its signal is aborted', { namespace, name, timeoutMs });
      cancellation.abort(new Error(`The reconcile took more than ${timeoutMs} ms.`));
    };
    const timer = timeoutMs === undefined ? undefined : startTimer(onTimeout, timeoutMs);
    try {
      session.guard?.();
      const onWrite = (written: KubeObject): void => this.#ownWrites.record(key, written);
      const result = await new Reconciliation(this.#surroundings, object, cancellation, onWrite).run();
      const delayMs = result?.requeueAfterMs;
      // A timer would take it for no delay, and spin.
      if (delayMs !== undefined && (typeof delayMs !== 'number' || Number.isNaN(delayMs))) {
        throw new TypeError(`"requeueAfterMs" must be a number, not ${delayMs}.`);
      }
      this.#failures.delete(key);
      if (delayMs === undefined) return 'success';
      this.queue.addAfter(key, delayMs);
      return 'requeue_after';
    } catch (error) {
      if (await this.#isGone(key, object, error)) return 'success';
      const failures = (this.#failures.get(key) ?? 0) + 1;
      const retryInMs = this.#isStopping ? undefined : backoffDelay(backoff, failures);
      this.#failures.set(key, failures);
      log.error('Reconcile failed', { namespace, name, error, failures, retryInMs });
      if (retryInMs !== undefined) this.queue.addAfter(key, retryInMs);
      return 'error';
    } finally {
      clearTimeout(timer);
    }
  }

  /** A 404 may come before the watch tells of the deletion. One that only looks like it must still be retried. */
  async #isGone(key: string, { metadata }: KubeObject, error: unknown): Promise<boolean> {
    if (error instanceof ObjectGoneError) return true;
    if (isMissingObject(error) && error.statusDetails.name === metadata.name) {
      const reader = new ResourceReader(this.#surroundings.session, this.definition.for);
      if (
        await reader.find(metadata).then(
          (found) => found?.metadata.uid !== metadata.uid,
          () => false,
        )
      )
        return true;
    }
    return this.#primary.store.objects.get(key)?.metadata.uid !== metadata.uid;
  }
}

function ownerWatch(child: Resource, owner: Resource): Watch<Resource> {
  const map = (object: KubeObject): ObjectKey[] => {
    const reference = controllerOf(object);
    return reference && refersTo(reference, owner) ? [{ name: reference.name }] : [];
  };
  return { resource: child, map };
}
