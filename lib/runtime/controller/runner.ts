// Runs one controller: turns changes into queued keys, and keys into attempts.
import { CacheView } from '../cache/cache.js';
import { isWhole } from '../cache/forms.js';
import type { Informer } from '../cache/informer.js';
import type { Informers } from '../cache/informers.js';
import { isInShard, type ShardOptions } from '../cache/shard.js';
import type { Listener } from '../cache/store.js';
import { CacheWrites } from '../cache/writes.js';
import type { Session } from '../client/resource-reader.js';
import { retryAfterMs } from '../client/retries.js';
import type { Logger } from '../log.js';
import { keyText, type KubeObject, type ObjectKey } from '../meta.js';
import { qualifiedName, type Resource } from '../resource.js';
import { supervise } from '../supervise.js';
import { backoffDelay, sharedAbortController, startTimer } from '../timing.js';
import { Attempt, type Outcome, type Verdict } from './attempt.js';
import { ownedKinds, type AnyDefinition, type Watch, type WatchedKind } from './define.js';
import { EventRecorder } from './events.js';
import { FailureLog } from './failure-log.js';
import { OwnWrites } from './own-writes.js';
import { controllerOf, refersTo } from './owners.js';
import { differsOnlyInBookkeeping, looksUnreconciled, passes } from './predicates.js';
import type { Surroundings } from './reconciliation.js';
import { WorkQueue, type Priority } from './work-queue.js';

const DEFAULT_BACKOFF = { initialMs: 100, maxMs: 5 * 60_000 };
const DEFAULT_RESYNC_MS = 60 * 60_000;

interface Run {
  /** Taken out at the end: V8 keeps what a busy Map has held until a full collection. */
  attempt: Attempt | undefined;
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
  readonly #failureLog: FailureLog;
  readonly #unsubscribes: (() => void)[] = [];
  readonly #stopping = sharedAbortController();
  #state: 'waiting' | 'running' | 'paused' = 'waiting';
  #resyncTimer: NodeJS.Timeout | undefined;

  constructor(definition: AnyDefinition, shared: Session, informers: Informers, parentLog: Logger) {
    const { name, watches = [], workers = 1 } = definition;
    const session = { ...shared, fieldManager: name };
    const log = parentLog.child({ controller: name });
    this.definition = definition;
    this.workers = workers;
    this.queue = new WorkQueue(workers, (key, priority) => this.#process(key, priority));
    this.#sharding = informers.sharding;
    this.#failureLog = new FailureLog(log);
    this.#primary = informers.ensure({ resource: definition.for });
    this.#watches = [...ownedKinds(definition).map((kind) => ownerWatch(kind, definition.for)), ...watches].map(
      (watch) => ({ informer: informers.ensure(watch, { optional: watch.optional, allShards: true }), watch }),
    );
    const others = this.#watches.map(({ informer }) => informer);
    this.#surroundings = {
      definition,
      session,
      informers: [this.#primary, ...others.filter(({ form }) => isWhole(form)), ...others],
      writes: new CacheWrites(informers.all),
      events: new EventRecorder(session, name, log),
      log,
    };
  }

  /** Waits for this controller's own kinds only, so that one missing CRD holds up no other controller. */
  start(): void {
    for (const informer of [this.#primary, ...this.#watches.map(({ informer }) => informer)]) {
      informer.onSightChanged.add(() => this.#followSight());
    }
    this.#followSight();
  }

  /** Starts no more reconciles, and resolves when the running ones have ended. */
  async drain(): Promise<void> {
    this.#stopping.abort();
    clearTimeout(this.#resyncTimer);
    await this.queue.drain();
    // Only now, since a running reconcile must still hear that its object is gone.
    for (const unsubscribe of this.#unsubscribes.splice(0)) unsubscribe();
    this.#failureLog.flush();
  }

  abortRuns(reason: Error): void {
    for (const { attempt } of this.#runs.values()) attempt?.abort(reason);
  }

  get events(): EventRecorder {
    return this.#surroundings.events;
  }

  /** Reconciles start only while every kind that they read is up to date. */
  #followSight(): void {
    if (this.#stopping.signal.aborted) return;
    const { log } = this.#surroundings;
    const needed = this.#watches.filter(({ informer, watch }) => !(watch.optional && informer.isAbsent));
    const stale = [this.#primary, ...needed.map(({ informer }) => informer)].find(({ sight }) => sight !== 'current');
    if (this.#state === 'waiting') return stale ? undefined : this.#begin();
    if (Boolean(stale) === (this.#state === 'paused')) return;
    this.#state = stale ? 'paused' : 'running';
    this.queue.setPaused(Boolean(stale));
    if (stale) log.warn(`Paused until ${qualifiedName(stale.resource)} can be watched again`);
    else log.info('Resumed');
  }

  #begin(): void {
    const { informers, session, log } = this.#surroundings;
    const { store } = this.#primary;
    this.#state = 'running';
    this.#unsubscribes.push(
      store.subscribe((previous, current) => this.#onChange(this.#ours(previous), this.#ours(current))),
      ...this.#watches.map(({ informer, watch }) => informer.store.subscribe(this.#listenerFor(watch))),
    );
    // A child that was made and deleted while its watch was down is in no list, yet its owner must hear of it.
    for (const { informer } of this.#watches) informer.onListed.add(() => this.#enqueueAll());
    log.info('Started', { workers: this.workers, objects: store.objects.size });
    // Only a guess, so these still come after whatever changes from now on.
    for (const [key, object] of store.objects) {
      if (this.#ours(object) && looksUnreconciled(object)) this.queue.add(key, 'routine');
    }
    this.#resync();

    const { signal } = this.#stopping;
    const enqueue = (key: ObjectKey): void => this.#enqueue(key, session.namespace);
    const context = { enqueue, signal, cache: new CacheView(informers, session.namespace), log };
    for (const source of this.definition.sources ?? []) void supervise('A source', () => source(context), signal, log);
  }

  #ours(object: KubeObject | undefined): KubeObject | undefined {
    return object && isInShard(object, this.#sharding) ? object : undefined;
  }

  #enqueue({ name, namespace }: ObjectKey, home: string): void {
    const key = this.definition.for.scope === 'Namespaced' ? keyText({ name, namespace: namespace ?? home }) : name;
    if (this.#ours(this.#primary.store.objects.get(key))) this.queue.add(key);
  }

  #enqueueAll(): void {
    for (const [key, object] of this.#primary.store.objects) if (this.#ours(object)) this.queue.add(key, 'routine');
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
      this.#surroundings.writes.forgetDoubts(metadata.uid);
      run?.attempt?.noteGone(metadata.uid);
    } else if (previous) {
      // Another's finalizer may keep the object after ours was removed by force.
      if (run && metadata.deletionTimestamp && this.#holds(previous) && !this.#holds(current)) {
        run.attempt?.noteGone(metadata.uid);
      }
      if (!passes(this.definition.when, previous, current)) return;
      if ((isOwn || run) && differsOnlyInBookkeeping(previous, current)) {
        if (!isOwn) run?.undecided.push(metadata.resourceVersion);
        return;
      }
    }
    // A deleted object's key passes through the queue too, which cancels its timer.
    this.queue.add(key);
  }

  #holds({ metadata }: KubeObject): boolean {
    return metadata.finalizers?.some((name) => name === this.definition.finalizer?.name) ?? false;
  }

  #listenerFor(watch: Watch<Resource>): Listener {
    const { informers, session } = this.#surroundings;
    const enqueueMapped = (object: KubeObject): void => {
      const home = object.metadata.namespace ?? session.namespace;
      for (const key of watch.map(object, new CacheView(informers, home))) this.#enqueue(key, home);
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

  async #process(key: string, priority: Priority): Promise<void> {
    const { store } = this.#primary;
    const object = this.#ours(store.objects.get(key));
    if (!object) return;
    const started = performance.now();
    const attempt = new Attempt(this.#surroundings, object, (written) => this.#ownWrites.record(key, written));
    const run: Run = { attempt, undecided: [] };
    this.#runs.set(key, run);
    const verdict = await attempt.run();
    this.#runs.delete(key);
    run.attempt = undefined;

    const { outcome, requeueAfterMs } = verdict;
    if (outcome === 'error' || outcome === 'terminal') {
      this.#onFailure(key, object, verdict);
    } else {
      this.#failures.delete(key);
      // So that the end of an outage is not paced like the outage.
      if (priority === 'retry') this.queue.retries.refund(1);
      if (requeueAfterMs !== undefined) this.queue.addAfter(key, requeueAfterMs);
    }
    if (run.undecided.some((version) => !this.#ownWrites.includes(key, version))) this.queue.add(key);
    if (!store.objects.has(key)) this.#surroundings.writes.forgetDoubts(object.metadata.uid);
    this.#ownWrites.forgetIfSeen(key, store.watched(key));
    this.onReconciled?.(outcome, performance.now() - started);
  }

  #onFailure(key: string, { metadata }: KubeObject, { outcome, error, reportError, requeueAfterMs }: Verdict): void {
    const { backoff = DEFAULT_BACKOFF } = this.definition;
    const failures = (this.#failures.get(key) ?? 0) + 1;
    this.#failures.set(key, failures);
    const usualMs = outcome === 'terminal' ? undefined : retryAfterMs(error) + backoffDelay(backoff, failures);
    const retryInMs = this.#stopping.signal.aborted ? undefined : (requeueAfterMs ?? usualMs);
    this.#failureLog.add('Reconcile failed', metadata, error, { failures, retryInMs });
    if (reportError !== undefined) {
      this.#failureLog.add('onError failed', metadata, reportError);
      // Its requests weigh on the server too. Debt is kept short, so that it does not outlast the outage.
      this.queue.retries.book(1000);
    }
    if (retryInMs !== undefined) this.queue.addAfter(key, retryInMs, 'retry');
  }
}

function ownerWatch(kind: WatchedKind<Resource>, owner: Resource): Watch<Resource> {
  const map = (object: KubeObject): ObjectKey[] => {
    const reference = controllerOf(object);
    return reference && refersTo(reference, owner) ? [{ name: reference.name }] : [];
  };
  return { ...kind, map };
}
