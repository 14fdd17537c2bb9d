// Writes Events in the background. They are a courtesy to people, so a failure is only logged.
import { randomBytes } from 'node:crypto';
import { ApiError, isMissingObject } from '../client/errors.js';
import { ResourceClient } from '../client/resource-client.js';
import type { Session } from '../client/resource-reader.js';
import type { Logger } from '../log.js';
import type { KubeObject, ObjectKey } from '../meta.js';
import type { Resource } from '../resource.js';
import { backoffDelay, pause } from '../timing.js';
import { wholeSeconds } from './conditions.js';

const MAX_WAITING_EVENTS = 1000;
const MAX_REMEMBERED = 4096;
// These four are client-go's. The burst is for each object and type of Event.
const BURST = 25;
const REFILL_MS = 5 * 60_000;
const SIMILAR_EVENTS = 10;
const SIMILAR_WITHIN_MS = 10 * 60_000;
const OUTAGE_BACKOFF = { initialMs: 250, maxMs: 10_000 };
const MAX_EVENT_MESSAGE_LENGTH = 1024;
/** Leaves room for a suffix within a name's 253 characters. */
const MAX_NAME_PREFIX_LENGTH = 230;

const EVENTS: Resource = {
  group: '',
  version: 'v1',
  kind: 'Event',
  plural: 'events',
  scope: 'Namespaced',
  subresources: [],
};

export type EventType = 'Normal' | 'Warning';

/** One Event on the server, which counts its repeats. */
interface Series {
  body: { metadata: ObjectKey; count: number; lastTimestamp: string; [field: string]: unknown };
  wasSent: boolean;
}

export class EventRecorder {
  readonly #client: ResourceClient;
  readonly #component: string;
  readonly #log: Logger;
  readonly #remembered = new Map<string, Series>();
  readonly #waiting = new Set<Series>();
  readonly #similar = new Map<string, { messages: Set<string>; at: number }>();
  readonly #buckets = new Map<string, { tokens: number; at: number }>();
  readonly #ending = new AbortController();
  #dropped = 0;
  #writing: Promise<void> | undefined;

  constructor(session: Session, component: string, log: Logger) {
    this.#client = new ResourceClient(session, EVENTS);
    this.#component = component;
    this.#log = log;
  }

  record(object: KubeObject, type: EventType, reason: string, given: string): void {
    const now = performance.now();
    const source = `${object.metadata.uid} ${type}`;
    const isCombined =
      this.#countSimilar(`${source} ${reason}`, given.slice(0, MAX_EVENT_MESSAGE_LENGTH), now) >= SIMILAR_EVENTS;
    const message = (isCombined ? `(combined from similar events): ${given}` : given).slice(
      0,
      MAX_EVENT_MESSAGE_LENGTH,
    );
    const id = JSON.stringify([source, reason, isCombined || message]);
    const series = recall(this.#remembered, id, () => this.#newSeries(object, { type, reason }));
    series.body.count++;
    series.body.message = message;
    series.body.lastTimestamp = wholeSeconds(new Date());

    // One that is held back still counts, in its series' next write.
    if (this.#waiting.has(series) || !this.#takeToken(source, now)) return;
    if (this.#waiting.size < MAX_WAITING_EVENTS) this.#waiting.add(series);
    else if (this.#dropped++ === 0)
      this.#log.warn(`Events are dropped, since ${MAX_WAITING_EVENTS} are waiting to be written`);
    this.#writing ??= this.#writeWaiting();
  }

  async flush(): Promise<void> {
    await this.#writing;
  }

  discardWaiting(): void {
    this.#waiting.clear();
    this.#ending.abort();
  }

  #newSeries({ apiVersion, kind, metadata }: KubeObject, content: object): Series {
    const { name, namespace, uid, resourceVersion } = metadata;
    const prefix = name.slice(0, MAX_NAME_PREFIX_LENGTH).replace(/[.-]+$/, '');
    const now = wholeSeconds(new Date());
    const body = {
      ...content,
      metadata: { name: `${prefix}.${randomBytes(8).toString('hex')}`, namespace: namespace ?? 'default' },
      involvedObject: { apiVersion, kind, name, namespace, uid, resourceVersion },
      source: { component: this.#component },
      reportingComponent: this.#component,
      firstTimestamp: now,
      lastTimestamp: now,
      count: 0,
    };
    return { body, wasSent: false };
  }

  /** How many different messages have come without a long break. */
  #countSimilar(id: string, message: string, now: number): number {
    const similar = recall(this.#similar, id, () => ({ messages: new Set<string>(), at: now }));
    if (now - similar.at > SIMILAR_WITHIN_MS) similar.messages.clear();
    similar.at = now;
    if (similar.messages.size < SIMILAR_EVENTS) similar.messages.add(message);
    return similar.messages.size;
  }

  #takeToken(source: string, now: number): boolean {
    const bucket = recall(this.#buckets, source, () => ({ tokens: BURST, at: now }));
    bucket.tokens = Math.min(BURST, bucket.tokens + (now - bucket.at) / REFILL_MS);
    bucket.at = now;
    return bucket.tokens >= 1 && bucket.tokens-- > 0;
  }

  async #writeWaiting(): Promise<void> {
    let failures = 0;
    for (const series of this.#waiting) {
      this.#waiting.delete(series);
      try {
        await this.#write(series);
        failures = 0;
      } catch (error) {
        if (failures++ === 0) this.#log.warn('Cannot record an Event', { error });
        const isRefusal = error instanceof ApiError && error.statusCode < 500 && error.statusCode !== 429;
        if (!isRefusal) await pause(backoffDelay(OUTAGE_BACKOFF, failures), this.#ending.signal);
      }
    }
    this.#dropped = 0;
    this.#writing = undefined;
  }

  async #write(series: Series): Promise<void> {
    const { metadata, count, lastTimestamp, message } = series.body;
    // From the first attempt on, since a create that seemed to fail may have happened.
    const mayBeStored = series.wasSent;
    series.wasSent = true;
    try {
      if (mayBeStored) return void (await this.#client.patch(metadata, { count, lastTimestamp, message }));
    } catch (error) {
      // Events expire.
      if (!isMissingObject(error)) throw error;
    }
    await this.#client.create(series.body);
  }
}

/** Gets or makes an entry, and forgets the least recently used one. */
function recall<Entry>(entries: Map<string, Entry>, id: string, make: () => Entry): Entry {
  const entry = entries.get(id) ?? make();
  entries.delete(id);
  entries.set(id, entry);
  if (entries.size > MAX_REMEMBERED) entries.delete(entries.keys().next().value!);
  return entry;
}
