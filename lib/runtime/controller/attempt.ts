// One attempt at one object, from its reconcile through `onError` to a verdict. It needs no manager and no queue.
import { Cancellation } from '../cancellation.js';
import { isMissingObject } from '../client/errors.js';
import { ResourceReader } from '../client/resource-reader.js';
import { keyText, type KubeObject } from '../meta.js';
import { startTimer } from '../timing.js';
import type { ReconcileResult } from './define.js';
import { Reconciliation, type Surroundings } from './reconciliation.js';
import { ObjectGoneError } from './subject.js';
import { TerminalError } from './terminal-error.js';

export type Outcome = 'success' | 'requeue_after' | 'error' | 'terminal';

export interface Verdict {
  outcome: Outcome;
  /** Asked for by the reconcile, or by `onError`. */
  requeueAfterMs?: number | undefined;
  error?: unknown;
  /** What `onError` threw in its turn. */
  reportError?: unknown;
}

export class Attempt {
  readonly #surroundings: Surroundings;
  readonly #object: KubeObject;
  readonly #onWrite: (written: KubeObject) => void;
  #cancellation = new Cancellation();
  readonly #reconciliation: Reconciliation;
  #stoppedBy: Error | undefined;

  constructor(surroundings: Surroundings, object: KubeObject, onWrite: (written: KubeObject) => void = () => {}) {
    this.#surroundings = surroundings;
    this.#object = object;
    this.#onWrite = onWrite;
    this.#reconciliation = new Reconciliation(surroundings, object, this.#cancellation, onWrite);
  }

  abort(reason: Error): void {
    this.#stoppedBy ??= reason;
    this.#cancellation.abort(reason);
  }

  /** The end of a finalization is no reason to cut off its last request. */
  noteGone(uid: string): void {
    if (uid === this.#object.metadata.uid && !this.#reconciliation.isReleasing) this.abort(new ObjectGoneError());
  }

  /** Never rejects. */
  async run(): Promise<Verdict> {
    const timer = this.#startTimeout();
    let error: unknown;
    try {
      const requeueAfterMs = delayIn(await this.#reconciliation.run());
      return { outcome: requeueAfterMs === undefined ? 'success' : 'requeue_after', requeueAfterMs };
    } catch (thrown) {
      error = thrown;
    } finally {
      clearTimeout(timer);
    }
    return (await this.#isGone(error)) ? { outcome: 'success' } : this.#report(error);
  }

  async #report(error: unknown): Promise<Verdict> {
    const outcome = error instanceof TerminalError ? 'terminal' : 'error';
    if (!this.#surroundings.definition.onError || this.#stoppedBy) return { outcome, error };
    // A signal of its own, so that it can also tell of a timeout.
    this.#cancellation = new Cancellation();
    const reporter = new Reconciliation(this.#surroundings, this.#object, this.#cancellation, this.#onWrite);
    const timer = this.#startTimeout();
    try {
      const given = error instanceof Error ? error : new Error(String(error), { cause: error });
      return { outcome, error, requeueAfterMs: delayIn(await reporter.report(given, this.#reconciliation)) };
    } catch (reportError) {
      // Even a terminal failure is retried, until the object shows it.
      return (await this.#isGone(reportError)) ? { outcome: 'success' } : { outcome: 'error', error, reportError };
    } finally {
      clearTimeout(timer);
    }
  }

  #startTimeout(): NodeJS.Timeout | undefined {
    const { timeoutMs } = this.#surroundings.definition;
    if (timeoutMs === undefined) return undefined;
    return startTimer(() => {
      const { name, namespace } = this.#object.metadata;
      this.#surroundings.log.warn('A reconcile is overdue, and its signal is aborted', { namespace, name, timeoutMs });
      this.#cancellation.abort(new Error(`The reconcile took more than ${timeoutMs} ms.`));
    }, timeoutMs);
  }

  /** A 404 may come before the watch tells of the deletion. One that only looks like it must still be retried. */
  async #isGone(error: unknown): Promise<boolean> {
    const { session, definition, informers } = this.#surroundings;
    const { metadata } = this.#object;
    if (error instanceof ObjectGoneError || this.#stoppedBy instanceof ObjectGoneError) return true;
    if (isMissingObject(error) && error.statusDetails.name === metadata.name) {
      const found = await new ResourceReader(session, definition.for).find(metadata).catch(() => this.#object);
      if (found?.metadata.uid !== metadata.uid) return true;
    }
    return informers[0]!.store.objects.get(keyText(metadata))?.metadata.uid !== metadata.uid;
  }
}

function delayIn(result: ReconcileResult): number | undefined {
  const delayMs = result?.requeueAfterMs;
  // A timer would take it for no delay, and spin.
  if (delayMs === undefined || (typeof delayMs === 'number' && !Number.isNaN(delayMs))) return delayMs;
  throw new TypeError(`"requeueAfterMs" must be a number, not ${delayMs}.`);
}
