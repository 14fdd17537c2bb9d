import { setTimeout as sleep } from 'node:timers/promises';

/** How long `eventually` keeps trying, and how often. */
export interface EventuallyOptions {
  /** Default: 60 seconds. */
  timeoutMs?: number;
  /** The longest pause between two attempts. Default: 250. */
  intervalMs?: number;
}

/**
 * Calls `check` until it neither throws nor returns `false`, and gives its result. At the deadline, throws what the
 * last attempt threw.
 *
 * @example
 * ```ts
 * import { eventually, startControlPlane } from 'crdgen/testing';
 *
 * const plane = await startControlPlane();
 * await eventually(() => plane.kubectl(['get', 'namespace', 'default']));
 * ```
 */
export async function eventually<T>(
  check: () => T | Promise<T>,
  { timeoutMs = 60_000, intervalMs = 250 }: EventuallyOptions = {},
): Promise<Exclude<T, false>> {
  const deadline = performance.now() + timeoutMs;
  for (let pause = 10; ; pause *= 2) {
    const isLastAttempt = performance.now() >= deadline;
    try {
      const result = await check();
      if (result !== false) return result as Exclude<T, false>;
    } catch (error) {
      if (isLastAttempt) throw error;
    }
    if (isLastAttempt) throw new Error(`Still false after ${timeoutMs} ms: ${check.toString()}`);
    await sleep(Math.min(pause, intervalMs));
  }
}
