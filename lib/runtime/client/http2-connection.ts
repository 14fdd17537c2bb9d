// One TLS connection that offers HTTP/2: its handshake, its streams, and the pings that show it to be alive.
import http2 from 'node:http2';
import tls from 'node:tls';
import { REFUSED_STREAM, type Cancel, type Message, type Receiver } from './sending.js';

const { NGHTTP2_CANCEL, NGHTTP2_REFUSED_STREAM } = http2.constants;

/** Silence is counted in ticks and not by the clock, so a process that was blocked has missed only one. */
const TICK_MS = 1000;
const PING_AFTER_TICKS = 5;
const DEAD_AFTER_TICKS = 10;
/** Well before the server's 90 seconds, so that no write meets a connection that is closing. */
export const IDLE_MS = 30_000;

/** All that an unread stream can pile up. Node goes on granting the connection's window, so it holds up no other. */
const STREAM_WINDOW_BYTES = 2 ** 20;
const CONNECTION_WINDOW_BYTES = 2 ** 24;
const SESSION_OPTIONS: http2.ClientSessionOptions = {
  settings: { enablePush: false, initialWindowSize: STREAM_WINDOW_BYTES },
  // In megabytes. Bodies that wait to be sent count, and beyond the default of 10 Node would drop answers.
  maxSessionMemory: 4000,
  // Each warning is a header.
  maxHeaderListPairs: 2000,
};

const BODILESS_METHODS = ['GET', 'HEAD', 'DELETE'];

type Waiter = (error?: Error) => void;

export class Http2Connection {
  /** `declined` is for a server that chose HTTP/1.1. */
  state: 'opening' | 'open' | 'declined' | 'closed' = 'opening';
  readonly madeAt = performance.now();
  readonly #server: URL;
  readonly #socket: tls.TLSSocket;
  readonly #waiters = new Set<Waiter>();
  #session: http2.ClientHttp2Session | undefined;
  #ticker: NodeJS.Timeout | undefined;
  #streams = 0;
  #maxStreams = 1;
  #isRetired = false;
  #isDoubted = false;
  #bytesRead = 0;
  #silentTicks = 0;
  #idleSince = 0;

  constructor(server: URL, options: tls.ConnectionOptions) {
    this.#server = server;
    this.#socket = tls
      .connect({ ...options, ALPNProtocols: ['h2', 'http/1.1'] })
      .on('error', (error) => this.close(error))
      .once('secureConnect', () => this.#begin());
  }

  /** Whether a new request should go here, now or once it is open. */
  get isAvailable(): boolean {
    return !this.#isRetired && !this.#isDoubted && (this.state === 'opening' || this.hasRoom);
  }

  get hasRoom(): boolean {
    return this.state === 'open' && this.#streams < this.#maxStreams;
  }

  /** `waiter` is called when the handshake has ended, in whichever way. */
  whenSettled(waiter: Waiter): Cancel {
    this.#waiters.add(waiter);
    return () => {
      if (this.#waiters.delete(waiter) && this.#isUnused) this.close();
    };
  }

  send({ method, path, headers, body }: Message, receiver: Receiver): Cancel {
    // As Node does for HTTP/1.1. The search also joins the path's pieces, which the stream would keep.
    if (/[^!-\xff]/.test(path)) throw new TypeError(`The path ${JSON.stringify(path)} is not URL-encoded.`);
    const session = this.#session!;
    if (session.closed || session.destroyed) {
      this.retire();
      queueMicrotask(() => receiver.onError(refusal(), false));
      return () => {};
    }
    const stream = session.request(
      { ':method': method, ':authority': this.#server.host, ':path': path, ...headers },
      // Node expects no body with these methods. Options cost it a hidden class each time, so others get none.
      body !== undefined && BODILESS_METHODS.includes(method) ? { endStream: false } : undefined,
    );
    if (this.#streams++ === 0) this.#socket.ref();

    let hasResponse = false;
    let isOver = false;
    const finish = (): void => {
      if (isOver) return;
      isOver = true;
      if (--this.#streams === 0) this.#rest();
    };
    const cancel = (): void => {
      if (isOver) return;
      stream.close(NGHTTP2_CANCEL);
      stream.destroy();
      finish();
    };
    const fail = (error?: NodeJS.ErrnoException): void => {
      if (isOver) return;
      const isUnread = stream.rstCode === NGHTTP2_REFUSED_STREAM || error?.code === 'ERR_HTTP2_OUT_OF_STREAMS';
      this.#isRetired = true;
      cancel();
      if (isUnread && !hasResponse) receiver.onError(refusal(), false);
      else receiver.onError(asReset(error));
    };
    stream.on('response', (answer) => {
      hasResponse = true;
      if (!isOver) receiver.onResponse(answer[':status'] ?? 0, answer, stream);
    });
    stream.on('end', () => {
      // Node also ends a stream that was cut off.
      if (!hasResponse || stream.rstCode || stream.destroyed) fail(stream.errored ?? undefined);
      // A refusal may come before the whole body is sent.
      else if (stream.writableLength > 0) cancel();
      else finish();
    });
    stream.on('error', fail).on('close', () => {
      fail();
      // Node keeps a stream until a full collection, and with its listeners the whole call.
      // The first goes first, or it would be told of each other one.
      stream.removeAllListeners('removeListener').removeAllListeners();
    });
    if (!stream.writableEnded) stream.end(body);
    return cancel;
  }

  /** Takes no more requests, and closes after those that it has. */
  retire(): void {
    this.#isRetired = true;
    if (this.#isUnused) this.close();
  }

  /** Takes no more requests until the server has shown that it is still there. */
  doubt(): void {
    if (this.#isUnused) return this.close();
    if (!this.#isDoubted) this.#ping();
    this.#isDoubted = true;
  }

  close(error: Error = new Error('the connection was closed')): void {
    if (this.state === 'closed' || this.state === 'declined') return;
    this.state = 'closed';
    clearInterval(this.#ticker);
    this.#session?.destroy(error);
    this.#socket.destroy();
    this.#settle(asReset(error));
  }

  get #isUnused(): boolean {
    return this.#streams === 0 && this.#waiters.size === 0;
  }

  #begin(): void {
    if (this.#socket.alpnProtocol !== 'h2') {
      this.state = 'declined';
      this.#socket.destroy();
      return this.#settle();
    }
    const session = http2.connect(this.#server, { ...SESSION_OPTIONS, createConnection: () => this.#socket });
    this.#session = session;
    session.on('error', (error) => this.close(error)).on('close', () => this.close());
    session.on('goaway', () => (this.#isRetired = true));
    session.on('remoteSettings', ({ maxConcurrentStreams = Infinity }) => {
      // With none allowed, a request waits here, and does not open one connection after another.
      this.#maxStreams = Math.max(1, maxConcurrentStreams);
      if (this.state !== 'opening') return;
      this.state = 'open';
      this.#isDoubted = false;
      session.setLocalWindowSize(CONNECTION_WINDOW_BYTES);
      this.#ticker = setInterval(() => this.#tick(), TICK_MS).unref();
      this.#settle();
      if (this.#streams === 0) this.#rest();
    });
  }

  #settle(error?: Error): void {
    for (const waiter of this.#waiters) {
      this.#waiters.delete(waiter);
      waiter(error);
    }
  }

  #rest(): void {
    if (this.#isRetired) return this.close();
    this.#socket.unref();
    this.#idleSince = performance.now();
  }

  #tick(): void {
    const { bytesRead } = this.#socket;
    // After a GOAWAY, Node sends no pings.
    const isSilent = bytesRead === this.#bytesRead && this.#streams > 0 && !this.#session!.closed;
    this.#bytesRead = bytesRead;
    this.#silentTicks = isSilent ? this.#silentTicks + 1 : 0;
    if (this.#silentTicks === PING_AFTER_TICKS) this.#ping();
    if (this.#silentTicks === DEAD_AFTER_TICKS) this.close(new Error('the server did not answer a ping'));
    if (this.#streams === 0 && performance.now() - this.#idleSince > IDLE_MS) this.close();
  }

  #ping(): void {
    if (this.state !== 'open' || this.#session!.destroyed) return;
    this.#session!.ping((error) => (this.#isDoubted &&= error !== null));
  }
}

function refusal(): Error {
  return Object.assign(new Error('the server turned the request away'), { code: REFUSED_STREAM });
}

/** Callers know a broken connection by the code that it has in HTTP/1.1. */
function asReset(error: NodeJS.ErrnoException | undefined): Error {
  if (error?.code && !error.code.startsWith('ERR_HTTP2_')) return error;
  return Object.assign(new Error(error?.message ?? 'the answer broke off'), { code: 'ECONNRESET' });
}
