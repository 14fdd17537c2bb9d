// A ConversionReview may hold every object of a kind. As one value it takes many times its size, so its objects stay
// bytes, and each is a value only while it is being converted.
import { isJsonObject, parseJson } from '../../core/json.js';
import { encodeJson } from '../client/json.js';
import type { Reply } from './review.js';

const [QUOTE, BACKSLASH, OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = Buffer.from('"\\{}[]');
/** The review, its request and the list are around each object. */
const DEPTH_OF_OBJECTS = 3;

/** The review, with each of `request.objects` as a Buffer. */
export function decode(body: Buffer): unknown {
  const spans = deepSpans(body);
  let frame = '';
  let end = 0;
  for (const [index, span] of spans.entries()) {
    frame += `${body.toString('utf8', end, span.start)}[${index}]`;
    end = span.end;
  }
  const review = parseJson(frame + body.toString('utf8', end));
  const request = isJsonObject(review) ? review.request : undefined;
  if (!isJsonObject(request) || !Array.isArray(request.objects)) return review;
  const objects = request.objects.map((item) => {
    const span = Array.isArray(item) ? spans[item[0] as number] : undefined;
    return span ? body.subarray(span.start, span.end) : item;
  });
  return { ...(review as object), request: { ...request, objects } };
}

/** Where the objects and lists at the depth of the objects start and end. */
function deepSpans(body: Buffer): { start: number; end: number }[] {
  const spans = [];
  for (let at = 0, depth = 0, start = 0; at < body.length; at++) {
    const byte = body[at];
    if (byte === QUOTE) {
      while (++at < body.length && body[at] !== QUOTE) if (body[at] === BACKSLASH) at++;
    } else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
      if (depth++ === DEPTH_OF_OBJECTS) start = at;
    } else if ((byte === CLOSE_OBJECT || byte === CLOSE_LIST) && --depth === DEPTH_OF_OBJECTS) {
      spans.push({ start, end: at + 1 });
    }
  }
  return spans;
}

/** One item of `convertedObjects`, as `encode` takes it. */
export function encodeItem(object: object, index: number): Buffer {
  return Buffer.from((index === 0 ? '' : ',') + encodeJson(object));
}

export function encode(reply: Reply): Buffer[] {
  const { convertedObjects, ...response } = reply.response as { convertedObjects?: Buffer[] };
  const frame = encodeJson({ ...reply, response });
  if (!convertedObjects) return [Buffer.from(frame)];
  return [Buffer.from(`${frame.slice(0, -2)},"convertedObjects":[`), ...convertedObjects, Buffer.from(']}}')];
}
