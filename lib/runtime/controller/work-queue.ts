// Keys that wait for work. A key waits once however often it is added, and is never worked on twice at a time.
import { startTimer } from '../timing.js';

export interface QueueObserver {
  added(): void;
  taken(waitedMs: number): void;
}

export class WorkQueue {
  observer: QueueObserver | undefined;
  readonly #workers: number;
  readonly #work: (key: string) => Promise<void>;
  /** Each waiting key, with the time that it was added. One that is also active joins `#line` when its run ends. */
  readonly #waiting = new Map<string, number>();
  #line: string[] = [];
  #lineStart = 0;
  /** Each key being worked on, with the time that its run began. */
  readonly #active = new Map<string, number>();
  readonly #delayed = new Map<string, { timer: NodeJS.Timeout; due: number }>();
  #isDispatchScheduled = false;
  #drained: { promise: Promise<void>; resolve(): void } | undefined;

  /** `work` must not reject. */
  constructor(workers: number, work: (key: string) => Promise<void>) {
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

  add(key: string): void {
    if (this.#drained || this.#waiting.has(key)) return;
    this.#waiting.set(key, performance.now());
    this.observer?.added();
    if (this.#active.has(key)) return;
    this.#line.push(key);
    this.#scheduleDispatch();
  }

  /** Of several delays for one key, the earliest counts. A run that starts sooner cancels it. */
  addAfter(key: string, delayMs: number): void {
    const due = performance.now() + delayMs;
    if (this.#drained || (this.#delayed.get(key)?.due ?? Infinity) <= due) return;
    this.#cancelDelay(key);
    const timer = startTimer(() => {
      this.#delayed.delete(key);
      this.add(key);
    }, delayMs);
    this.#delayed.set(key, { timer, due });
  }

  /** Starts no more work, and resolves when the active runs have ended. */
  drain(): Promise<void> {
    if (!this.#drained) {
      let resolve = (): void => {};
      const promise = new Promise<void>((done) => (resolve = done));
      this.#drained = { promise, resolve };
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
      while (!this.#drained && this.#active.size < this.#workers && this.#lineStart < this.#line.length) {
        this.#start(this.#takeNext());
      }
    });
  }

  /** `shift` would move the whole line each time. */
  #takeNext(): string {
    const key = this.#line[this.#lineStart++]!;
    if (this.#lineStart * 2 >= this.#line.length) {
      this.#line = this.#line.slice(this.#lineStart);
      this.#lineStart = 0;
    }
    return key;
  }

  #start(key: string): void {
    const now = performance.now();
    this.observer?.taken(now - this.#waiting.get(key)!);
    this.#waiting.delete(key);
    this.#cancelDelay(key);
    this.#active.set(key, now);
    void this.#work(key).then(() => {
      this.#active.delete(key);
      if (this.#waiting.has(key)) this.#line.push(key);
      if (!this.#drained) this.#scheduleDispatch();
      else if (this.#active.size === 0) this.#drained.resolve();
    });
  }

  #cancelDelay(key: string): void {
    clearTimeout(this.#delayed.get(key)?.timer);
    this.#delayed.delete(key);
  }
}
