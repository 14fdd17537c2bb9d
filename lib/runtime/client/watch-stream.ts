// One watch request, with a deadline for silence.
import type { Readable } from 'node:stream';
import { onAbort, startTimer, type Signal } from '../timing.js';
import { ApiError, ConnectionError, messageOf } from './errors.js';
import { WatchParser, type ObjectEvent } from './watch-parser.js';

export const DEFAULT_STALL_TIMEOUT_MS = 60_000;

/**
 * A quiet watch and a dead one look alike. So the server is asked to end each watch well before the
 * stall timeout, and only a dead one stays silent for that long.
 */
export function serverTimeoutSeconds(stallTimeoutMs: number): number {
  return Math.max(1, Math.floor((Math.min(stallTimeoutMs / 1000, 3600) * (2 + Math.random())) / 4));
}

/** Yields an empty batch, then the events of each chunk together, and returns when the server ends the stream. */
export async function* readWatch(
  response: Readable,
  stallTimeoutMs: number,
  signals: readonly Signal[],
  onBroken: () => void,
): AsyncGenerator<ObjectEvent[]> {
  let interruption: { reason: unknown } | undefined;
  const interrupt = (reason: unknown): void => {
    interruption ??= { reason };
    response.destroy();
  };
  // Time that the consumer spends on events is not the server's silence.
  let isWaiting = false;
  const stallTimer = startTimer(() => {
    if (isWaiting) interrupt(new ConnectionError(`The watch was silent for ${stallTimeoutMs / 1000} s.`, 'ETIMEDOUT'));
  }, stallTimeoutMs);
  const stopListening = onAbort(signals, interrupt);

  try {
    yield [];
    isWaiting = true;
    stallTimer.refresh();
    for (const signal of signals) signal.throwIfAborted();
    const parser = new WatchParser();
    for await (const chunk of response) {
      isWaiting = false;
      const events: ObjectEvent[] = [];
      try {
        for (const event of parser.push(chunk)) {
          if (event.type === 'ERROR') throw new ApiError(event.object);
          events.push(event);
        }
      } finally {
        if (events.length > 0) yield events;
      }
      isWaiting = true;
      stallTimer.refresh();
    }
    if (interruption) throw interruption.reason;
    parser.end();
  } catch (thrown) {
    const isKnown =
      thrown instanceof ApiError || thrown instanceof ConnectionError || signals.some(({ aborted }) => aborted);
    const broken = isKnown ? thrown : new ConnectionError(`The watch broke off: ${messageOf(thrown)}.`, 'ECONNRESET');
    const error = interruption ? interruption.reason : broken;
    if (error instanceof ConnectionError) onBroken();
    throw error;
  } finally {
    clearTimeout(stallTimer);
    stopListening();
    response.destroy();
  }
}
