import { setMaxListeners } from 'node:events';

/** Node's timers fire at once when given more than this. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** The part of an AbortSignal that the runtime uses. */
export interface Signal {
  readonly aborted: boolean;
  readonly reason: unknown;
  throwIfAborted(): void;
  addEventListener(type: 'abort', listener: () => void): void;
  removeEventListener(type: 'abort', listener: () => void): void;
}

export interface Backoff {
  initialMs: number;
  maxMs: number;
}

/** Doubles with each failure, counted from 1, and takes off up to a quarter so that retries spread out. */
export function backoffDelay({ initialMs, maxMs }: Backoff, failures: number): number {
  return Math.round(Math.min(maxMs, initialMs * 2 ** (failures - 1)) * (1 - Math.random() / 4));
}

/** `setTimeout`, safe for any delay. */
export function startTimer(callback: () => void, delayMs: number): NodeJS.Timeout {
  return setTimeout(callback, Math.min(Math.max(delayMs, 0), MAX_TIMER_MS));
}

/** Calls `listener` when any of the signals aborts, until the returned function is called. */
export function onAbort(signals: readonly Signal[], listener: (reason: unknown) => void): () => void {
  // AbortSignal.any would do, but on Node 20 it leaks an entry in each long-lived signal.
  const handler = (): void => listener(signals.find(({ aborted }) => aborted)?.reason);
  for (const signal of signals) signal.addEventListener('abort', handler);
  return () => {
    for (const signal of signals) signal.removeEventListener('abort', handler);
  };
}

/** Waits, and ends early without an error when a signal aborts. */
export function pause(delayMs: number, ...signals: Signal[]): Promise<void> {
  if (signals.some((signal) => signal.aborted)) return Promise.resolve();
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      stopListening();
      resolve();
    };
    const timer = startTimer(finish, delayMs);
    const stopListening = onAbort(signals, finish);
  });
}

/** Stops waiting for `work` when the time is up or a signal aborts. The work itself goes on. */
export function within<T>(
  work: Promise<T>,
  timeoutMs: number,
  signals: readonly Signal[],
  timeoutError: () => Error,
): Promise<T> {
  let timer: NodeJS.Timeout;
  let stopListening: () => void;
  return new Promise<T>((resolve, reject) => {
    timer = startTimer(() => reject(timeoutError()), timeoutMs);
    stopListening = onAbort(signals, reject);
    work.then(resolve, reject);
  }).finally(() => {
    clearTimeout(timer);
    stopListening();
  });
}

/** For a signal that any number of calls listen to at once, which Node would take for a leak. */
export function sharedAbortController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}

/** Whether `work` ended, well or badly, in the time given. */
export async function endsWithin(work: Promise<unknown>, timeoutMs: number): Promise<boolean> {
  const late = new Error('late');
  return within(work, timeoutMs, [], () => late).then(
    () => true,
    (error: unknown) => error !== late,
  );
}
