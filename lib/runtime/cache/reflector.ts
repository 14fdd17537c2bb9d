// Keeps a store equal to one collection on the server, through any fault.
import { hasCode, messageOf } from '../client/errors.js';
import type { ResourceReader } from '../client/resource-reader.js';
import type { Selectors } from '../client/types.js';
import type { Logger } from '../log.js';
import { isNewerVersion, keyText } from '../meta.js';
import { qualifiedName } from '../resource.js';
import { backoffDelay, pause, type Backoff } from '../timing.js';
import type { Store } from './store.js';

/** A watch that lasts this long has recovered, so the next failure starts from the shortest delay again. */
const RECOVERED_AFTER_MS = 10_000;

export interface ReflectorOptions extends Selectors {
  reader: ResourceReader;
  store: Store;
  /** Absent for all namespaces. */
  namespace: string | undefined;
  stallTimeoutMs: number | undefined;
  backoff: Backoff;
  log: Logger;
  signal: AbortSignal;
  /** Called after each complete list. */
  onListed(): void;
}

export class Reflector {
  readonly #options: ReflectorOptions;
  /** Where the next watch starts. Absent when a list is needed. */
  #resourceVersion: string | undefined;
  #failures = 0;
  #isFailing = false;

  constructor(options: ReflectorOptions) {
    this.#options = options;
  }

  /** Ends only when the signal aborts. */
  async run(): Promise<void> {
    const { signal, backoff } = this.#options;
    while (!signal.aborted) {
      let watchStarted = Infinity;
      try {
        if (this.#resourceVersion === undefined || (await this.#hasServerGoneBack(this.#resourceVersion))) {
          await this.#list();
        }
        watchStarted = performance.now();
        await this.#watch();
      } catch (error) {
        if (signal.aborted) return;
        if (performance.now() - watchStarted > RECOVERED_AFTER_MS) this.#failures = 0;
        // The server says 504 of a version that it has not reached.
        if ([404, 410, 504].some((code) => hasCode(error, code))) this.#resourceVersion = undefined;
        const askedMs = hasCode(error, 429) ? (error.statusDetails.retryAfterSeconds ?? 0) * 1000 : 0;
        const retryInMs = askedMs + backoffDelay(backoff, ++this.#failures);
        this.#report(error, retryInMs);
        await pause(retryInMs, signal);
      }
    }
  }

  async #list(): Promise<void> {
    const { reader, store, namespace, labelSelector, fieldSelector } = this.#options;
    const seen = new Set<string>();
    let resourceVersion: string | undefined;
    this.#resourceVersion = undefined;
    for await (const page of reader.pages({ ...this.#place(), labelSelector, fieldSelector })) {
      resourceVersion = page.metadata.resourceVersion;
      for (const object of page.items) {
        seen.add(keyText(object.metadata));
        store.put(object);
      }
    }
    for (const [key, { metadata }] of store.objects) {
      if (!seen.has(key) && (namespace === undefined || metadata.namespace === namespace)) store.delete(key);
    }
    this.#resourceVersion = resourceVersion;
    this.#options.onListed();
  }

  async #watch(): Promise<void> {
    const { reader, store, labelSelector, fieldSelector, stallTimeoutMs, log } = this.#options;
    const resourceVersion = this.#resourceVersion;
    const options = { ...this.#place(), labelSelector, fieldSelector, stallTimeoutMs, resourceVersion };
    for await (const events of reader.watchBatches(options)) {
      if (this.#isFailing) log.info('Watching again');
      this.#isFailing = false;
      for (const { type, object } of events) {
        if (type === 'DELETED') store.delete(keyText(object.metadata));
        else if (type !== 'BOOKMARK') store.put(object);
        this.#resourceVersion = object.metadata.resourceVersion;
      }
    }
  }

  /** After a restore from a backup, our version lies in the server's future, and a watch from there is silent. */
  async #hasServerGoneBack(resourceVersion: string): Promise<boolean> {
    // RBAC may allow only the one name that the field selector gives.
    const { reader, fieldSelector } = this.#options;
    for await (const page of reader.pages({ ...this.#place(), fieldSelector, pageSize: 1 })) {
      return isNewerVersion(resourceVersion, page.metadata.resourceVersion);
    }
    return false;
  }

  #place(): { namespace: string | undefined; allNamespaces: boolean; signal: AbortSignal } {
    const { namespace, signal } = this.#options;
    return { namespace, allNamespaces: namespace === undefined, signal };
  }

  #report(error: unknown, retryInMs: number): void {
    const { log, reader } = this.#options;
    const name = qualifiedName(reader.resource);
    this.#isFailing = true;
    if (hasCode(error, 410)) {
      log.info('The server has dropped the history that the watch needs; listing again', { retryInMs });
    } else if (hasCode(error, 403)) {
      log.error(`Not allowed to list and watch ${name}: grant both verbs with RBAC`, { error, retryInMs });
    } else if (hasCode(error, 404)) {
      log.error(messageOf(error), { retryInMs });
    } else {
      log.warn(`Cannot watch ${name}`, { error, retryInMs });
    }
  }
}
