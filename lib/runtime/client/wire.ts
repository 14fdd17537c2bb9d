// One request and its answer, with its deadline and its signals.
import type { IncomingHttpHeaders } from 'node:http';
import { PassThrough, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { onAbort, startTimer, type Signal } from '../timing.js';
import { REFUSED_STREAM, type Message, type Receiver } from './sending.js';
import type { SocketPool } from './socket-pool.js';

/** V8 cannot make a much longer string. */
export const MAX_RESPONSE_BYTES = 500 * 2 ** 20;

/** How a successful answer's body is read. The deadline of an `endless` one ends with its headers. */
export type Reading = 'whole' | 'stream' | 'endless';

export interface Exchange extends Message {
  reading: Reading;
  timeoutMs: number;
  signals: readonly Signal[];
  /** `code` is 0 where no answer came. */
  onHeaders(code: number, headers: IncomingHttpHeaders): void;
  failure(problem: string, code: string, wasSent?: boolean): Error;
}

export interface Answer<Body = string | Readable> {
  code: number;
  headers: IncomingHttpHeaders;
  /** Decompressed. It is text unless the answer is a success and a stream was asked for. */
  body: Body;
}

export type Wire = (pool: SocketPool, request: Exchange) => Promise<Answer>;

export function isSuccess(code: number): boolean {
  return code >= 200 && code < 300;
}

export function exchange(pool: SocketPool, request: Exchange): Promise<Answer> {
  return new Promise((resolve, reject) => {
    let body: Readable | undefined;
    let isOver = false;
    const finish = (): boolean => {
      if (isOver) return false;
      clearTimeout(timer);
      stopListening();
      return (isOver = true);
    };
    const abandon = (error: unknown): void => {
      if (!finish()) return;
      cancel();
      body?.destroy(error as Error);
      reject(error);
    };
    const fail = (problem: string, code = 'ECONNRESET', wasSent?: boolean): void => {
      if (isOver) return;
      if (!body) request.onHeaders(0, {});
      abandon(request.failure(problem, code, wasSent));
      if (code !== REFUSED_STREAM) pool.doubtSockets(sentAt);
    };
    const onError: Receiver['onError'] = ({ message, code }, wasSent) => fail(message || String(code), code, wasSent);

    const onResponse: Receiver['onResponse'] = (code, headers, response) => {
      request.onHeaders(code, headers);
      body = response;
      if (headers['content-encoding'] === 'gzip') body = body.pipe(createGunzip()).on('error', onError);

      if (request.reading !== 'whole' && isSuccess(code)) {
        if (request.reading === 'endless') clearTimeout(timer);
        // A stream of our own, so that its reader gets our errors and not Node's.
        body = body.pipe(new PassThrough());
        body.on('error', abandon).on('end', finish).on('close', abandon);
        return resolve({ code, headers, body });
      }
      const chunks: Buffer[] = [];
      let size = 0;
      body.on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        if (size > MAX_RESPONSE_BYTES) fail(`the answer is over ${MAX_RESPONSE_BYTES} bytes`, 'EMSGSIZE');
      });
      body.on('end', () => {
        if (!finish()) return;
        resolve({ code, headers, body: (chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks)).toString() });
      });
    };

    const cancel = pool.send(request, { onResponse, onError });
    const sentAt = performance.now();
    const timer = startTimer(() => fail('no answer before the deadline', 'ETIMEDOUT'), Math.ceil(request.timeoutMs));
    const stopListening = onAbort(request.signals, abandon);
  });
}
