// One HTTP request: from its bytes to a review, and from the answer back.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { isJsonObject, parseJson, type JsonObject } from '../../core/json.js';
import { encodeJson } from '../client/json.js';
import type { Logger } from '../log.js';
import { BadRequestError, causeOf, type Call, type Route } from './review.js';

/** A handler gets this much of the API server's wait, so that the denial and its cause still arrive. */
export const SHARE_OF_TIMEOUT = 0.8;
const MAX_TIMEOUT_SECONDS = 30;

/** Never rejects: every failure is an answer. */
export async function handleExchange(
  path: string,
  route: Route | undefined,
  request: IncomingMessage,
  response: ServerResponse,
  log: Logger,
): Promise<void> {
  try {
    if (!route) throw new BadRequestError(404, 'No webhook is served at this path.');
    if (request.method !== 'POST') throw new BadRequestError(405, 'A webhook takes POST.');
    if (!/^application\/json\s*(;|$)/i.test(request.headers['content-type'] ?? '')) {
      throw new BadRequestError(415, 'A webhook takes application/json.');
    }

    const review = reviewIn(await readBody(request, route.maxBodyBytes), route);
    const seconds = Number(/[?&]timeout=(\d+)s/.exec(request.url ?? '')?.[1]) || route.timeoutSeconds;
    const call = new TimedCall(Math.min(seconds, MAX_TIMEOUT_SECONDS), response, () => log.child({ webhook: path }));
    const answer = { uid: review.uid, ...(await route.answer(review, call)) };
    const reply = { apiVersion: route.apiVersion, kind: route.kind, response: answer };
    send(response, 200, route.codec?.encode(reply) ?? [encodeJson(reply)]);
  } catch (error) {
    const code = error instanceof BadRequestError ? error.status : 500;
    log[code === 500 ? 'error' : 'warn']('Refused a webhook request', { path, code, cause: causeOf(error) });
    const status = { apiVersion: 'v1', kind: 'Status', status: 'Failure', code, message: causeOf(error) };
    send(response, code, [encodeJson(status)]);
  }
}

function send(response: ServerResponse, status: number, parts: (string | Buffer)[]): void {
  const length = parts.reduce((sum, part) => sum + Buffer.byteLength(part), 0);
  response.writeHead(status, { 'content-type': 'application/json', 'content-length': length });
  for (const part of parts.slice(0, -1)) response.write(part);
  response.end(parts.at(-1));
}

/** What comes past the limit is read and dropped, so that the client gets to see the 413. */
function readBody(request: IncomingMessage, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const refuse = (): void => {
      chunks.length = 0;
      request.off('data', keep).resume();
      reject(new BadRequestError(413, `The body is over the limit of ${limit / 2 ** 20} MiB.`));
    };
    const keep = (chunk: Buffer): void => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) refuse();
    };
    request.on('data', keep);
    request.on('end', () => resolve(Buffer.concat(chunks.splice(0))));
    request.on('error', () => reject(new BadRequestError(400, 'The connection ended before the body did.')));
    if (Number(request.headers['content-length']) > limit) refuse();
  });
}

function reviewIn(body: Buffer, { apiVersion, kind, codec }: Route): JsonObject {
  let review: unknown;
  try {
    review = codec ? codec.decode(body) : parseJson(body.toString());
  } catch {
    // The parser's message would quote the body, which may hold a secret.
    throw new BadRequestError(400, 'The body is not JSON.');
  }
  if (!isJsonObject(review) || review.apiVersion !== apiVersion || review.kind !== kind) {
    throw new BadRequestError(400, `The body must be of kind ${kind} in ${apiVersion}.`);
  }
  if (!isJsonObject(review.request) || typeof review.request.uid !== 'string') {
    throw new BadRequestError(400, 'The review has no request.uid.');
  }
  return review.request;
}

/** Most handlers are synchronous and silent, so the timer, the signal and the logger are made on demand. */
class TimedCall implements Call {
  private controller: AbortController | undefined;

  constructor(
    private readonly timeoutSeconds: number,
    private readonly response: ServerResponse,
    private readonly makeLog: () => Logger,
  ) {}

  get log(): Logger {
    return this.makeLog();
  }

  get signal(): AbortSignal {
    return (this.controller ??= new AbortController()).signal;
  }

  async withinDeadline<T>(work: () => T | Promise<T>): Promise<T> {
    const result = work();
    if (result === undefined) return result;

    let giveUp: (reason: Error) => void = () => {};
    const abandoned = new Promise<never>((_resolve, reject) => (giveUp = reject));
    const abort = (message: string): void => {
      const reason = new Error(message);
      giveUp(reason);
      (this.controller ??= new AbortController()).abort(reason);
    };
    const milliseconds = Math.round(this.timeoutSeconds * 1000 * SHARE_OF_TIMEOUT);
    const timer = setTimeout(abort, milliseconds, `the handler did not finish within ${milliseconds} ms`);
    const onClose = (): void => abort('the API server stopped waiting');
    this.response.once('close', onClose);
    try {
      return await Promise.race([result, abandoned]);
    } finally {
      clearTimeout(timer);
      this.response.off('close', onClose);
    }
  }
}
