// A ConversionReview may hold every object of a kind. As one value it takes many times its size, so its objects stay
// bytes, and are values only a batch at a time.
import { isJsonObject, parseJson } from '../../core/json.js';
import { encodeJson } from '../client/json.js';
import type { Reply } from './review.js';

const [QUOTE, BACKSLASH, COMMA, OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = Buffer.from('"\\,{}[]');
/** The review and its request are around the list of objects. */
const DEPTH_OF_LIST = 2;
const BATCH_BYTES = 64 * 1024;

/** The review, with `request.objects` as batches for `decodeBatch`. */
export function decode(body: Buffer): unknown {
  const lists = listsIn(body);
  let frame = '';
  let end = 0;
  for (const [index, cuts] of lists.entries()) {
    frame += `${body.toString('utf8', end, cuts[0]! + 1)}${index}`;
    end = cuts.at(-1)!;
  }
  const review = parseJson(frame + body.toString('utf8', end));
  const request = isJsonObject(review) ? review.request : undefined;
  if (!isJsonObject(request) || !Array.isArray(request.objects)) return review;
  const cuts = lists[request.objects[0] as number]!;
  const objects = cuts.slice(1).map((cut, index) => body.subarray(cuts[index]! + 1, cut));
  return { ...(review as object), request: { ...request, objects } };
}

/** For each list at that depth, the places of its opening bracket, of the commas between batches, and of its end. */
function listsIn(body: Buffer): number[][] {
  const lists: number[][] = [];
  let cuts: number[] | undefined;
  for (let at = 0, depth = 0; at < body.length; at++) {
    const byte = body[at];
    if (byte === QUOTE) {
      while (++at < body.length && body[at] !== QUOTE) if (body[at] === BACKSLASH) at++;
    } else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
      if (depth++ === DEPTH_OF_LIST && byte === OPEN_LIST) cuts = [at];
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
      if (--depth !== DEPTH_OF_LIST || !cuts) continue;
      lists.push([...cuts, at]);
      cuts = undefined;
    } else if (byte === COMMA && cuts && depth === DEPTH_OF_LIST + 1 && at - cuts.at(-1)! > BATCH_BYTES) {
      cuts.push(at);
    }
  }
  return lists;
}

export function decodeBatch(batch: Buffer): unknown[] {
  return parseJson(`[${batch.toString()}]`) as unknown[];
}

/** One part of `convertedObjects`, as `encode` takes them. */
export function encodeBatch(objects: object[], index: number): Buffer {
  return Buffer.from((index > 0 && objects.length > 0 ? ',' : '') + encodeJson(objects).slice(1, -1));
}

export function encode(reply: Reply): Buffer[] {
  const { convertedObjects, ...response } = reply.response as { convertedObjects?: Buffer[] };
  const frame = encodeJson({ ...reply, response });
  if (!convertedObjects) return [Buffer.from(frame)];
  return [Buffer.from(`${frame.slice(0, -2)},"convertedObjects":[`), ...convertedObjects, Buffer.from(']}}')];
}
