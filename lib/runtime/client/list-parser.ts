// Splits a list's bytes into its items, so that no more than one of them is ever held as text.
import { isJsonObject, parseJson } from '../../core/json.js';
import type { KubeObject, ObjectList } from '../meta.js';
import { ConnectionError } from './errors.js';
import { MAX_WATCH_EVENT_BYTES } from './watch-parser.js';

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');
const ITEM_DEPTH = 3;

export type ListMeta = ObjectList<never>['metadata'];

/** Only finds where items start and end. `items` is the one field of a list that is an array. */
export class ListParser {
  /** The list without its items. */
  readonly #envelope: Buffer[] = [];
  #item: Buffer[] = [];
  #heldBytes = 0;
  #depth = 0;
  #isInItems = false;
  #isInString = false;
  #isEscaped = false;

  /** The items that `chunk` completes. */
  push(chunk: Buffer): KubeObject[] {
    const items: KubeObject[] = [];
    let start = 0;
    let at = this.#nextEdge(chunk, this.#isEscaped ? 1 : 0);
    for (; at < chunk.length; at = this.#nextEdge(chunk, at + 1)) {
      const byte = chunk[at];
      if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
        if (this.#depth === ITEM_DEPTH && this.#isInItems) start = at;
        if (this.#depth !== 2 || byte !== OPEN_LIST) continue;
        this.#hold(this.#envelope, chunk.subarray(start, at + 1));
        this.#isInItems = true;
      } else if (this.#isInItems) {
        if (this.#depth === 2) items.push(this.#completeItem(chunk, start, at + 1));
        else [this.#isInItems, start] = [false, at];
      }
    }
    this.#isEscaped = at > chunk.length;
    if (!this.#isInItems) this.#hold(this.#envelope, chunk.subarray(start));
    else if (this.#depth > 2) this.#hold(this.#item, chunk.subarray(start));
    return items;
  }

  /** Throws if the list is not whole. */
  end(): ListMeta {
    return parseObject(Buffer.concat(this.#envelope).toString()).metadata;
  }

  /** Passes the next bracket that is not inside an item, and gives its position. Without one, gives the chunk's end. */
  #nextEdge(chunk: Buffer, from: number): number {
    let at = from;
    for (; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === QUOTE) this.#isInString = !this.#isInString;
      else if (this.#isInString) at += byte === BACKSLASH ? 1 : 0;
      else if ((byte === OPEN_OBJECT || byte === OPEN_LIST) && ++this.#depth <= ITEM_DEPTH) break;
      else if ((byte === CLOSE_OBJECT || byte === CLOSE_LIST) && --this.#depth < ITEM_DEPTH) break;
    }
    return at;
  }

  #completeItem(chunk: Buffer, start: number, end: number): KubeObject {
    if (this.#item.length === 0) return parseObject(chunk.toString('utf8', start, end));
    const text = Buffer.concat([...this.#item, chunk.subarray(start, end)]).toString();
    [this.#item, this.#heldBytes] = [[], 0];
    return parseObject(text);
  }

  #hold(parts: Buffer[], bytes: Buffer): void {
    this.#heldBytes += bytes.length;
    if (this.#heldBytes > MAX_WATCH_EVENT_BYTES) throw malformed(`an item is over ${MAX_WATCH_EVENT_BYTES} bytes`);
    parts.push(bytes);
  }
}

function parseObject(text: string): KubeObject {
  let value: unknown;
  try {
    value = parseJson(text);
  } catch {
    throw malformed('it is not JSON');
  }
  if (!isJsonObject(value) || !isJsonObject(value.metadata)) throw malformed('metadata is missing');
  return value as unknown as KubeObject;
}

function malformed(problem: string): ConnectionError {
  return new ConnectionError(`The list is malformed: ${problem}.`, 'EPROTO');
}
