// Writes Events in the background. They are a courtesy to people, so a failure is only logged.
import { randomBytes } from 'node:crypto';
import { isMissingObject } from '../client/errors.js';
import { ResourceClient } from '../client/resource-client.js';
import type { Session } from '../client/resource-reader.js';
import type { Logger } from '../log.js';
import type { KubeObject, ObjectKey } from '../meta.js';
import type { Resource } from '../resource.js';
import { wholeSeconds } from './conditions.js';

const MAX_WAITING_EVENTS = 1000;
const MAX_REMEMBERED_EVENTS = 1000;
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
  /** The least recently used comes first. */
  readonly #remembered = new Map<string, Series>();
  readonly #waiting = new Set<Series>();
  #writing: Promise<void> | undefined;

  constructor(session: Session, component: string, log: Logger) {
    this.#client = new ResourceClient(session, EVENTS);
    this.#component = component;
    this.#log = log;
  }

  record(object: KubeObject, type: EventType, reason: string, fullMessage: string): void {
    const message = fullMessage.slice(0, MAX_EVENT_MESSAGE_LENGTH);
    const id = JSON.stringify([object.metadata.uid, type, reason, message]);
    const series = this.#remembered.get(id) ?? this.#newSeries(object, { type, reason, message });
    series.body.count++;
    series.body.lastTimestamp = wholeSeconds(new Date());
    this.#remembered.delete(id);
    this.#remembered.set(id, series);
    if (this.#remembered.size > MAX_REMEMBERED_EVENTS) this.#remembered.delete(this.#remembered.keys().next().value!);

    if (this.#waiting.size < MAX_WAITING_EVENTS) this.#waiting.add(series);
    else this.#log.warn(`An Event was dropped, since ${MAX_WAITING_EVENTS} are waiting to be written`, { reason });
    this.#writing ??= this.#writeWaiting();
  }

  async flush(): Promise<void> {
    await this.#writing;
  }

  discardWaiting(): void {
    this.#waiting.clear();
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

  async #writeWaiting(): Promise<void> {
    for (const series of this.#waiting) {
      this.#waiting.delete(series);
      await this.#write(series).catch((error: unknown) => this.#log.warn('Cannot record an Event', { error }));
    }
    this.#writing = undefined;
  }

  async #write(series: Series): Promise<void> {
    const { metadata, count, lastTimestamp } = series.body;
    // From the first attempt on, since a create that seemed to fail may have happened.
    const mayBeStored = series.wasSent;
    series.wasSent = true;
    try {
      if (mayBeStored) return void (await this.#client.patch(metadata, { count, lastTimestamp }));
    } catch (error) {
      // Events expire.
      if (!isMissingObject(error)) throw error;
    }
    await this.#client.create(series.body);
  }
}
