// Which refusals are worth sending again, and how many retries one connection may make.
import { ApiError } from './errors.js';

const BURST = 50;
const PER_SECOND = 10;

/** How long the server asked us to stay away, with a 429 or any 5xx. Otherwise 0. */
export function retryAfterMs(error: unknown): number {
  if (!(error instanceof ApiError) || (error.statusCode !== 429 && error.statusCode < 500)) return 0;
  return (error.statusDetails.retryAfterSeconds ?? 0) * 1000;
}

/** The server invites the same request again. For a version that it has not reached, the cure is a new list. */
export function invitesRetry(error: unknown): error is ApiError {
  if (!(error instanceof ApiError)) return false;
  if (error.causes.some(({ reason }) => reason === 'ResourceVersionTooLarge')) return false;
  return error.statusCode === 429 || (error.statusCode >= 500 && error.statusDetails.retryAfterSeconds !== undefined);
}

/** A token bucket that all calls of a connection share. A retry that succeeds costs nothing. */
export class RetryBudget {
  #tokens = BURST;
  #countedAt = performance.now();

  /** Books a retry, and gives the time until its turn. If that is `withinMs` or more, nothing is booked. */
  book(withinMs = Infinity): number | undefined {
    const now = performance.now();
    this.#tokens = Math.min(BURST, this.#tokens + ((now - this.#countedAt) * PER_SECOND) / 1000);
    this.#countedAt = now;
    const waitMs = Math.max(0, ((1 - this.#tokens) * 1000) / PER_SECOND);
    if (waitMs >= withinMs) return undefined;
    this.#tokens--;
    return waitMs;
  }

  refund(retries: number): void {
    this.#tokens += retries;
  }
}
