// Keeps a store equal to one collection on the server, through any fault, and knows when it is not.
import { hasCode, messageOf } from '../client/errors.js';
import type { ResourceReader } from '../client/resource-reader.js';
import { retryAfterMs } from '../client/retries.js';
import type { Logger } from '../log.js';
import { isNewerVersion, keyText, type KubeObject } from '../meta.js';
import { qualifiedName } from '../resource.js';
import { backoffDelay, pause, sharedAbortController, startTimer, type Backoff } from '../timing.js';
import type { Store } from './store.js';

/** A watch that lasts this long has recovered, so the next failure starts from the shortest delay again. */
const RECOVERED_AFTER_MS = 10_000;
/** The usual gap between two watches is one round trip. */
const MAX_GAP_MS = 3000;
/** The shortest watch that the server offers. */
const CATCH_UP_SECONDS = 1;

/** Only a `current` store may be acted on. An `absent` kind is one that the server does not serve. */
export type Sight = 'unlisted' | 'current' | 'blind' | 'absent';

export interface ReflectorOptions {
  reader: ResourceReader;
  store: Store;
  /** Absent for all namespaces. */
  namespace: string | undefined;
  query: {
    labelSelector: string | undefined;
    fieldSelector: string | undefined;
    metadataOnly: boolean | undefined;
    stallTimeoutMs: number | undefined;
  };
  backoff: Backoff;
  log: Logger;
  /** Whether a failure only means that an optional kind is not installed. */
  isExcused(error: unknown): Promise<boolean>;
  /** Gives the form in which an object is kept. */
  prepare(object: KubeObject): KubeObject;
  /** Called after each complete list. */
  onListed(): void;
  onSightChanged(): void;
}

export class Reflector {
  sight: Sight = 'unlisted';
  /** The store has every change up to this version. */
  resourceVersion = '';
  failureCount = 0;
  readonly #options: ReflectorOptions;
  #running: AbortController | undefined;
  #heardAt = performance.now();

  constructor(options: ReflectorOptions) {
    this.#options = options;
  }

  get namespace(): string | undefined {
    return this.#options.namespace;
  }

  /** Since the server last showed that the watch is alive. */
  get ageMs(): number {
    return Math.round(performance.now() - this.#heardAt);
  }

  /** Lists afresh. Any watch that was running is not trusted, since a dead one looks like a quiet one. */
  start(): void {
    this.stop();
    this.#running = sharedAbortController();
    if (this.sight !== 'unlisted') this.#setSight('blind');
    void this.#run(this.#running.signal);
  }

  stop(): void {
    this.#running?.abort();
  }

  async #run(signal: AbortSignal): Promise<void> {
    const { backoff, log } = this.#options;
    let needsList = true;
    let failures = 0;
    while (!signal.aborted) {
      let watchStarted = Infinity;
      try {
        const serverVersion = needsList ? '' : await this.#serverVersion(signal);
        // After a restore from a backup, our version lies in the server's future, and a watch from there is silent.
        needsList ||= isNewerVersion(this.resourceVersion, serverVersion);
        const { ageMs } = this;
        if (needsList) await this.#list(signal);
        else await this.#catchUp(serverVersion, signal);
        signal.throwIfAborted();
        needsList = false;
        if (failures > 0) log.info('Watching again', { ageMs });
        this.#setSight('current');
        watchStarted = performance.now();
        await this.#follow(signal);
      } catch (error) {
        if (signal.aborted) return;
        if (this.sight === 'current') this.#setSight('blind');
        if (performance.now() - watchStarted > RECOVERED_AFTER_MS) failures = 0;
        const isExcused = await this.#options.isExcused(error);
        if (signal.aborted) return;
        // The server says 504 of a version that it has not reached.
        needsList ||= isExcused || [404, 410, 504].some((code) => hasCode(error, code));
        const retryInMs = retryAfterMs(error) + backoffDelay(backoff, ++failures);
        if (isExcused) this.#noteAbsence();
        else this.#report(error, retryInMs);
        await pause(retryInMs, signal);
      }
    }
  }

  async #list(signal: AbortSignal): Promise<void> {
    const { reader, store, query, prepare } = this.#options;
    const started = performance.now();
    const listed = new Set<string>();
    const put = (object: KubeObject): void => {
      signal.throwIfAborted();
      listed.add(keyText(object.metadata));
      store.put(prepare(object));
    };
    const version = await reader.scan({ ...this.#place(signal), ...query }, put, () => listed.clear());
    signal.throwIfAborted();
    store.endList(this.namespace, listed, version, started);
    this.resourceVersion = version;
    this.#heardAt = performance.now();
    this.#options.onListed();
  }

  /** A watch never says that it has delivered all that was missed, but a short one that brings nothing shows it. */
  async #catchUp(serverVersion: string, signal: AbortSignal): Promise<void> {
    const isBehind = (): boolean => isNewerVersion(serverVersion, this.resourceVersion);
    // At least once, since the right to list is not the right to watch.
    while ((await this.#watch(signal, CATCH_UP_SECONDS, () => !isBehind())) > 0 && isBehind());
  }

  /** Returns when the server has kept us from watching for so long that we must catch up. */
  async #follow(signal: AbortSignal): Promise<void> {
    for (let shortWatches = 0; this.sight === 'current';) {
      const started = performance.now();
      await this.#watch(signal, undefined, () => this.sight !== 'current');
      shortWatches = performance.now() - started < CATCH_UP_SECONDS * 1000 ? shortWatches + 1 : 0;
      if (shortWatches > 1) throw new Error('The server ends each watch at once.');
    }
  }

  /** One request. Gives the number of changes that it brought. */
  async #watch(signal: AbortSignal, timeoutSeconds: number | undefined, isEnough: () => boolean): Promise<number> {
    const { reader, store, query, prepare, log } = this.#options;
    const options = { ...this.#place(signal), ...query, resourceVersion: this.resourceVersion, timeoutSeconds };
    const gapTimer = startTimer(() => {
      if (this.sight !== 'current') return;
      log.warn('The server is slow to open a watch', { ageMs: this.ageMs });
      this.#setSight('blind');
    }, MAX_GAP_MS);
    let changes = 0;
    try {
      for await (const events of await reader.watchOnce(options)) {
        signal.throwIfAborted();
        clearTimeout(gapTimer);
        this.#heardAt = performance.now();
        for (const { type, object } of events) {
          this.resourceVersion = object.metadata.resourceVersion;
          if (type === 'BOOKMARK') continue;
          changes++;
          if (type === 'DELETED') store.delete(keyText(object.metadata), this.resourceVersion);
          else store.put(prepare(object));
        }
        if (isEnough()) break;
      }
      signal.throwIfAborted();
      return changes;
    } finally {
      clearTimeout(gapTimer);
    }
  }

  async #serverVersion(signal: AbortSignal): Promise<string> {
    const { reader, query } = this.#options;
    // RBAC may allow only the one name that the field selector gives.
    const options = { ...this.#place(signal), fieldSelector: query.fieldSelector, pageSize: 1, metadataOnly: true };
    const first = await reader.pages(options).next();
    return first.done ? '' : first.value.metadata.resourceVersion;
  }

  #place(signal: AbortSignal): { namespace: string | undefined; allNamespaces: boolean; signal: AbortSignal } {
    return { namespace: this.namespace, allNamespaces: this.namespace === undefined, signal };
  }

  #setSight(sight: Sight): void {
    if (sight === this.sight) return;
    this.sight = sight;
    this.#options.onSightChanged();
  }

  #noteAbsence(): void {
    const { store, log, reader } = this.#options;
    this.#heardAt = performance.now();
    if (this.sight === 'absent') return;
    log.info(`The server does not serve ${qualifiedName(reader.resource)}; it is picked up once it does`);
    store.endList(this.namespace, new Set(), '', this.#heardAt);
    this.#setSight('absent');
    this.#options.onListed();
  }

  #report(error: unknown, retryInMs: number): void {
    const { log, reader } = this.#options;
    const name = qualifiedName(reader.resource);
    const times = { retryInMs, ageMs: this.ageMs };
    this.failureCount++;
    if (this.sight === 'absent') this.#setSight('blind');
    if (hasCode(error, 410)) {
      log.info('The server has dropped the history that the watch needs; listing again', times);
    } else if (hasCode(error, 403)) {
      log.error(`Not allowed to list and watch ${name}: grant both verbs with RBAC`, { error, ...times });
    } else if (hasCode(error, 404)) {
      log.error(messageOf(error), times);
    } else {
      log.warn(`Cannot watch ${name}`, { error, ...times });
    }
  }
}
