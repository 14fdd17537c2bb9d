// Splits a watch's bytes into events, one for each line.
import { isJsonObject, parseJson } from '../../core/json.js';
import type { KubeObject } from '../meta.js';
import { ConnectionError, type Status } from './errors.js';

/** The server stores no object over about 3 MB, though escaping can make its JSON six times as long. */
export const MAX_WATCH_EVENT_BYTES = 32 * 2 ** 20;
const NEWLINE = 0x0a;
const OBJECT_EVENTS: readonly unknown[] = ['ADDED', 'MODIFIED', 'DELETED', 'BOOKMARK'];

export type ObjectEvent = { type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; object: KubeObject };
export type StreamEvent = ObjectEvent | { type: 'ERROR'; object: Status };

export class WatchParser {
  /** Bytes, not text, since a chunk may end inside a character. */
  #partial: Buffer[] = [];
  #partialSize = 0;

  /** The events that `chunk` completes. A malformed one throws, after those before it were yielded. */
  *push(chunk: Buffer): Generator<StreamEvent> {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const line = this.#completeLine(chunk, start, end);
      start = end + 1;
      if (line.trim() !== '') yield parseEvent(line);
    }
    if (start < chunk.length) this.#keep(chunk.subarray(start));
  }

  /** Throws if the stream stopped inside an event. */
  end(): void {
    if (Buffer.concat(this.#partial).toString().trim() !== '') throw malformed('it ended inside an event');
  }

  #completeLine(chunk: Buffer, start: number, end: number): string {
    if (this.#partial.length === 0) return chunk.toString('utf8', start, end);
    this.#keep(chunk.subarray(start, end));
    const line = Buffer.concat(this.#partial).toString();
    this.#partial = [];
    this.#partialSize = 0;
    return line;
  }

  #keep(bytes: Buffer): void {
    this.#partialSize += bytes.length;
    if (this.#partialSize > MAX_WATCH_EVENT_BYTES) throw malformed(`an event is over ${MAX_WATCH_EVENT_BYTES} bytes`);
    this.#partial.push(bytes);
  }
}

function parseEvent(line: string): StreamEvent {
  let event: unknown;
  try {
    event = parseJson(line);
  } catch {
    throw malformed('an event is not JSON');
  }
  if (!isEvent(event)) throw malformed('an event lacks its type or its object');
  return event;
}

function isEvent(event: unknown): event is StreamEvent {
  if (!isJsonObject(event) || !isJsonObject(event.object)) return false;
  if (event.type === 'ERROR') return typeof event.object.code === 'number';
  const { metadata } = event.object;
  if (!OBJECT_EVENTS.includes(event.type) || !isJsonObject(metadata)) return false;
  return (
    typeof metadata.resourceVersion === 'string' && (event.type === 'BOOKMARK' || typeof metadata.name === 'string')
  );
}

function malformed(problem: string): ConnectionError {
  return new ConnectionError(`The watch stream is malformed: ${problem}.`, 'EPROTO');
}
