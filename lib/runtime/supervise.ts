// Keeps users' background functions going: a manager's tasks and a controller's sources.
import type { Logger } from './log.js';
import { backoffDelay, pause } from './timing.js';

const RESTART_BACKOFF = { initialMs: 250, maxMs: 60_000 };

/** Runs `work` until it returns, again after each failure. Never rejects. */
export async function supervise(what: string, work: () => unknown, signal: AbortSignal, log: Logger): Promise<void> {
  for (let failures = 0; !signal.aborted;) {
    const started = performance.now();
    try {
      return void (await work());
    } catch (error) {
      if (signal.aborted) return;
      if (performance.now() - started > RESTART_BACKOFF.maxMs) failures = 0;
      const retryInMs = backoffDelay(RESTART_BACKOFF, ++failures);
      log.error(`${what} failed`, { error, retryInMs });
      await pause(retryInMs, signal);
    }
  }
}
