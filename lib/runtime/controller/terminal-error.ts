/**
 * A failure that no retry can mend, such as a spec that makes no sense. It is logged and passed to `onError`, and the
 * object waits for its next change or resync.
 *
 * @example
 * ```ts
 * import { TerminalError } from 'crdgen/runtime';
 *
 * function checkRegion(region: string): void {
 *   if (region !== 'north') throw new TerminalError(`There is no region "${region}".`, { reason: 'UnknownRegion' });
 * }
 * ```
 */
export class TerminalError extends Error {
  override readonly name = 'TerminalError';
  /** One word in CamelCase, for a condition or an Event. Defaults to `Invalid`. */
  readonly reason: string;

  constructor(message: string, options: { reason?: string | undefined; cause?: unknown } = {}) {
    super(message, options);
    this.reason = options.reason ?? 'Invalid';
  }
}
