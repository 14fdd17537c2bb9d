// Keys that wait for work. A key waits once however often it is added, and is never worked on twice at a time.
import { RetryBudget } from '../client/retries.js';
import { startTimer } from '../timing.js';

/** The most urgent comes first. `routine` is for the unchanged objects of a start or a resync. */
const PRIORITIES = ['change', 'retry', 'requeue', 'routine'] as const;
/** One turn in this many goes to the key that has waited longest, so that none starves. */
const FAIR_TURN = 10;
const BUDGET_POLL_MS = 100;

export type Priority = (typeof PRIORITIES)[number];

interface Entry {
  key: string;
  priority: Priority;
  since: number;
}

export interface QueueObserver {
  added(): void;
  taken(waitedMs: number): void;
}

export class WorkQueue {
  observer: QueueObserver | undefined;
  /** Each run of priority `retry` takes from it. */
  readonly retries = new RetryBudget();
  readonly #workers: number;
  readonly #work: (key: string, priority: Priority) => Promise<void>;
  /** A key that is also active joins its line when its run ends. */
  readonly #waiting = new Map<string, Entry>();
  readonly #lines = { change: new Line(), retry: new Line(), requeue: new Line(), routine: new Line() };
  #turns = 0;
  #isPaused = false;
  #budgetTimer: NodeJS.Timeout | undefined;
  /** Each key being worked on, with the time that its run began. */
  readonly #active = new Map<string, number>();
  readonly #delayed = new Map<string, { timer: NodeJS.Timeout; due: number }>();
  #isDispatchScheduled = false;
  #drained: { promise: Promise<void>; resolve(): void } | undefined;

  /** `work` must not reject. */
  constructor(workers: number, work: (key: string, priority: Priority) => Promise<void>) {
    this.#workers = workers;
    this.#work = work;
  }

  get depth(): number {
    return this.#waiting.size;
  }

  /** How long each active run has taken so far. */
  get activeMs(): number[] {
    return [...this.#active.values()].map((started) => performance.now() - started);
  }

  /** While paused, keys are collected and no work starts. */
  setPaused(isPaused: boolean): void {
    this.#isPaused = isPaused;
    this.#scheduleDispatch();
  }

  /** A key that already waits moves up if this is more urgent. */
  add(key: string, priority: Priority = 'change'): void {
    const earlier = this.#waiting.get(key);
    if (this.#drained || (earlier && PRIORITIES.indexOf(earlier.priority) <= PRIORITIES.indexOf(priority))) return;
    const entry = { key, priority, since: earlier?.since ?? performance.now() };
    this.#waiting.set(key, entry);
    if (!earlier) this.observer?.added();
    if (this.#active.has(key)) return;
    this.#lines[priority].push(entry);
    this.#scheduleDispatch();
  }

  /** Of several delays for one key, the earliest counts. A run that starts sooner cancels it. */
  addAfter(key: string, delayMs: number, priority: Priority = 'requeue'): void {
    const due = performance.now() + delayMs;
    if (this.#drained || (this.#delayed.get(key)?.due ?? Infinity) <= due) return;
    this.#cancelDelay(key);
    const timer = startTimer(() => {
      this.#delayed.delete(key);
      this.add(key, priority);
    }, delayMs);
    this.#delayed.set(key, { timer, due });
  }

  /** Starts no more work, and resolves when the active runs have ended. */
  drain(): Promise<void> {
    if (!this.#drained) {
      let resolve = (): void => {};
      const promise = new Promise<void>((done) => (resolve = done));
      this.#drained = { promise, resolve };
      clearTimeout(this.#budgetTimer);
      for (const key of this.#delayed.keys()) this.#cancelDelay(key);
      if (this.#active.size === 0) resolve();
    }
    return this.#drained.promise;
  }

  /** In a later turn of the event loop, so that reconcilers that never wait cannot starve watches and the lease. */
  #scheduleDispatch(): void {
    if (this.#isDispatchScheduled) return;
    this.#isDispatchScheduled = true;
    setImmediate(() => {
      this.#isDispatchScheduled = false;
      while (!this.#drained && !this.#isPaused && this.#active.size < this.#workers) {
        const entry = this.#takeNext();
        if (!entry) return;
        this.#start(entry);
      }
    });
  }

  #takeNext(): Entry | undefined {
    const heads: Entry[] = [];
    for (const priority of PRIORITIES) {
      const head = this.#lines[priority].first(this.#waiting);
      if (head) heads.push(head);
    }
    if (this.#turns % FAIR_TURN === FAIR_TURN - 1) heads.sort((a, b) => a.since - b.since);
    // There is at most one retry among them.
    const next = heads[0]?.priority === 'retry' && this.retries.book(1) === undefined ? heads[1] : heads[0];
    if (next) this.#turns++;
    else if (heads.length > 0) {
      clearTimeout(this.#budgetTimer);
      this.#budgetTimer = startTimer(() => this.#scheduleDispatch(), BUDGET_POLL_MS);
    }
    return next;
  }

  #start({ key, priority, since }: Entry): void {
    const now = performance.now();
    this.observer?.taken(now - since);
    this.#waiting.delete(key);
    this.#cancelDelay(key);
    this.#active.set(key, now);
    void this.#work(key, priority).then(() => {
      this.#active.delete(key);
      const again = this.#waiting.get(key);
      if (again) this.#lines[again.priority].push(again);
      if (!this.#drained) this.#scheduleDispatch();
      else if (this.#active.size === 0) this.#drained.resolve();
    });
  }

  #cancelDelay(key: string): void {
    clearTimeout(this.#delayed.get(key)?.timer);
    this.#delayed.delete(key);
  }
}

class Line {
  #entries: Entry[] = [];
  #start = 0;

  push(entry: Entry): void {
    this.#entries.push(entry);
  }

  /** Passes over the entries that were taken or have moved up. `shift` would move the whole line each time. */
  first(waiting: ReadonlyMap<string, Entry>): Entry | undefined {
    let entry;
    while ((entry = this.#entries[this.#start]) && waiting.get(entry.key) !== entry) this.#start++;
    if (this.#start * 2 > this.#entries.length) [this.#entries, this.#start] = [this.#entries.slice(this.#start), 0];
    return entry;
  }
}
