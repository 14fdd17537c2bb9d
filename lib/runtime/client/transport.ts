// Sends requests: credentials, redirects, and the few retries that are always safe.
import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import { parseJson } from '../../core/json.js';
import { backoffDelay, pause, sharedAbortController, within, type Signal } from '../timing.js';
import type { Access, Environment } from './config/access.js';
import { Credentials, impersonationHeaders, isSameCredential, type Credential } from './config/credentials.js';
import { ConfigError, ConnectionError, errorFromResponse, hasCode } from './errors.js';
import { invitesRetry, retryAfterMs, RetryBudget } from './retries.js';
import { REFUSED_STREAM } from './sending.js';
import { SocketPool } from './socket-pool.js';
import { exchange, isSuccess, type Answer, type Reading, type Wire } from './wire.js';

const RETRY_BACKOFF = { initialMs: 250, maxMs: 8000 };
const MAX_REDIRECTS = 10;

export interface Guard {
  /** Runs before each attempt, and throws to prevent it. */
  (): void;
  /** While the verdict is not known, gives a promise to wait for, after which it is asked again. */
  pending?(): Promise<void> | undefined;
}

export interface Request {
  method: 'GET' | 'HEAD' | 'OPTIONS' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  body?: string | Uint8Array | undefined;
  contentType?: string | undefined;
  /** Defaults to JSON. */
  accept?: string | undefined;
  signals: readonly Signal[];
  /** By `performance.now()`. */
  deadline: number;
  guard?: Guard | undefined;
  /** Picks out refusals that look like overload, but are the server's answer. */
  isFinal?: ((error: unknown) => boolean) | undefined;
  /** For a request that switches to another protocol. */
  wire?: Wire | undefined;
}

export class Transport {
  onWarning: ((message: string) => void) | undefined;
  /** `code` is 0 where no answer came. */
  onResponse: ((method: string, code: number) => void) | undefined;
  readonly server: string;
  readonly retries = new RetryBudget();
  readonly #access: Access;
  readonly #env: Environment;
  readonly #origin: string;
  readonly #pathPrefix: string;
  readonly #headers: OutgoingHttpHeaders;
  readonly #credentials: Credentials;
  /** By origin: the server's own, and those that it redirects to. */
  readonly #pools = new Map<string, SocketPool>();
  readonly #closing = sharedAbortController();

  static async open(access: Access, env: Environment): Promise<Transport> {
    const transport = new Transport(access, env);
    await transport.#openPool(transport.#origin);
    await transport.#credentials.load();
    return transport;
  }

  private constructor(access: Access, env: Environment) {
    const server = serverUrl(access);
    this.#origin = server.origin;
    this.#pathPrefix = server.pathname.replace(/\/+$/, '');
    this.server = this.#origin + this.#pathPrefix;
    this.#access = { ...access, cluster: { ...access.cluster, server: server.href.replace(/\/$/, '') } };
    this.#env = env;
    this.#headers = { 'user-agent': 'crdgen', ...impersonationHeaders(access.user) };
    if (!access.cluster['disable-compression']) this.#headers['accept-encoding'] = 'gzip';
    this.#credentials = new Credentials(this.#access, env, this.closed);
  }

  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  json(request: Request): Promise<unknown> {
    return this.#send(request, 'whole').then(({ body }) => this.#parse(request, body as string));
  }

  /** JSON is parsed, other text is given as it is, and an empty answer is `undefined`. */
  async content(request: Request): Promise<unknown> {
    const { headers, body } = (await this.#send(request, 'whole')) as Answer<string>;
    if (!/^[^;]*[/+]json\b/.test(headers['content-type'] ?? '')) return body || undefined;
    return body ? this.#parse(request, body) : undefined;
  }

  /**
   * Gives a successful answer's bytes, decompressed, as soon as its headers arrive. The caller must read or destroy
   * them. The signals end the stream at any time, and so does the deadline unless the stream is `endless`.
   */
  async stream(request: Request, reading: 'stream' | 'endless' = 'endless'): Promise<Readable> {
    return (await this.#send(request, reading)).body as Readable;
  }

  doubtSockets(): void {
    for (const pool of this.#pools.values()) pool.doubtSockets();
  }

  close(): void {
    this.#closing.abort(new ConnectionError('The connection was closed.', 'ECLOSED'));
    for (const pool of this.#pools.values()) pool.close();
  }

  /** After a 401, a 429, a `Retry-After` or a refused stream nothing was done, so even a write may be sent again. */
  async #send(request: Request, reading: Reading): Promise<Answer> {
    let retries = 0;
    let renewed: Credential | undefined;
    let hasReconnected = false;
    let refusals = 0;
    for (;;) {
      for (let wait; (wait = request.guard?.pending?.());) await wait;
      this.#throwIfStopped(request);
      const credential = this.#credentials.current ?? renewed ?? (await this.#loadCredential(request));
      try {
        const answer = await this.#attempt(request, credential, reading);
        this.retries.refund(retries);
        return answer;
      } catch (error) {
        // A server that sheds a connection refuses what was on its way, so the first time is no sign of overload.
        if (isRefusal(error) && ++refusals === 1) continue;
        if (isRefusal(error) || (invitesRetry(error) && !request.isFinal?.(error))) {
          const delayMs = retryAfterMs(error) + backoffDelay(RETRY_BACKOFF, ++retries);
          const leftMs = request.deadline - performance.now();
          const turnInMs = delayMs < leftMs ? this.retries.book(leftMs) : undefined;
          if (turnInMs === undefined) throw error;
          await pause(Math.max(delayMs, turnInMs), this.closed, ...request.signals);
        } else if (hasCode(error, 401) && !renewed) {
          const latest = this.#credentials.current;
          renewed = latest && latest !== credential ? latest : await this.#loadCredential(request);
          if (isSameCredential(renewed, credential)) throw error;
        } else if (request.method === 'GET' && isReset(error) && !hasReconnected) {
          hasReconnected = true;
        } else {
          throw error;
        }
      }
    }
  }

  #throwIfStopped(request: Request): void {
    request.guard?.();
    this.closed.throwIfAborted();
    for (const signal of request.signals) signal.throwIfAborted();
  }

  async #loadCredential(request: Request): Promise<Credential> {
    const tooSlow = (): Error => this.#failure(request, 'no credentials before the deadline', 'ETIMEDOUT', false);
    const timeoutMs = request.deadline - performance.now();
    const credential = await within(this.#credentials.load(), timeoutMs, request.signals, tooSlow);
    this.#throwIfStopped(request);
    return credential;
  }

  async #attempt(request: Request, credential: Credential, reading: Reading): Promise<Answer> {
    const { method, body, signals, wire = exchange } = request;
    let [origin, path] = [this.#origin, this.#pathPrefix + request.path];
    for (let redirects = 0; ; redirects++) {
      const timeoutMs = request.deadline - performance.now();
      if (timeoutMs <= 0) throw this.#failure(request, 'the deadline passed before it was sent', 'ETIMEDOUT', false);
      const pool = this.#pools.get(origin)!;
      const { authority } = pool;
      const answer = await wire(pool, {
        method,
        path,
        headers: this.#headersFor(request, credential),
        body,
        credential,
        reading,
        timeoutMs,
        signals,
        onHeaders: (code, headers) => this.#observe(method, code, headers),
        failure: (problem, code, wasSent = !NEVER_CONNECTED.test(code)) =>
          this.#failure(request, problem, code, wasSent),
      }).catch((error: unknown) => {
        if (isUntrusted(error) && pool.rereadAuthority() !== authority) return undefined;
        throw error;
      });
      if (!answer) continue;
      if (isSuccess(answer.code)) return answer;
      const target = redirects < MAX_REDIRECTS ? redirectOf(answer, method, origin + path) : undefined;
      if (!target) throw errorFromResponse(answer.code, answer.body as string, answer.headers['retry-after']);
      [origin, path] = [target.origin, target.pathname + target.search];
      if (!this.#pools.has(origin)) await this.#openPool(origin);
      this.#throwIfStopped(request);
    }
  }

  async #openPool(origin: string): Promise<void> {
    const pool = await SocketPool.open(this.#access, new URL(origin), this.#env, this.closed);
    if (!this.#pools.has(origin)) this.#pools.set(origin, pool);
  }

  #headersFor(
    { body, contentType, accept = 'application/json' }: Request,
    credential: Credential,
  ): OutgoingHttpHeaders {
    const headers: OutgoingHttpHeaders = { accept, ...this.#headers };
    if (credential.authorization) headers.authorization = credential.authorization;
    if (body !== undefined) {
      headers['content-type'] = contentType ?? 'application/json';
      headers['content-length'] = String(Buffer.byteLength(body));
    }
    return headers;
  }

  #observe(method: string, code: number, { warning }: IncomingHttpHeaders): void {
    this.onResponse?.(method, code);
    if (warning === undefined) return;
    const text = Buffer.from(warning, 'latin1').toString();
    for (const [, quoted = ''] of text.matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g)) {
      this.onWarning?.(quoted.replace(/\\(.)/g, '$1'));
    }
  }

  #parse(request: Request, body: string): unknown {
    try {
      return parseJson(body);
    } catch {
      throw this.#failure(request, 'the answer is not JSON', 'EPROTO', true);
    }
  }

  #failure({ method, path }: Request, problem: string, code: string, wasSent: boolean): ConnectionError {
    const message = `${method} ${this.server}${path.split('?')[0]} failed: ${problem.trim()}.`;
    return new ConnectionError(message, code, wasSent && method !== 'GET');
  }
}

const UNTRUSTED = /CERT|^UNABLE_TO_/;
/** Failures that come before any byte of a request is sent. */
const NEVER_CONNECTED = new RegExp(`^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN)$|${UNTRUSTED.source}`);

function isUntrusted(error: unknown): boolean {
  return error instanceof ConnectionError && UNTRUSTED.test(error.code);
}

function isRefusal(error: unknown): boolean {
  return error instanceof ConnectionError && error.code === REFUSED_STREAM;
}

function isReset(error: unknown): boolean {
  return error instanceof ConnectionError && (error.code === 'ECONNRESET' || error.code === 'EPIPE');
}

/** Only 307 and 308 ask for a write to be sent again. Credentials follow, so TLS may not be left behind. */
function redirectOf({ code, headers: { location } }: Answer, method: string, from: string): URL | undefined {
  const codes = method === 'GET' ? [301, 302, 303, 307, 308] : [307, 308];
  if (!codes.includes(code) || !location || !URL.canParse(location, from)) return undefined;
  const target = new URL(location, from);
  return target.protocol === 'https:' || from.startsWith(target.protocol) ? target : undefined;
}

function serverUrl({ cluster: { server }, origin }: Access): URL {
  if (!server) throw new ConfigError(`The cluster in ${origin} has no server address.`);
  const text = server.includes('://') ? server : `https://${server}`;
  if (URL.canParse(text) && /^https?:/i.test(text)) return new URL(text);
  throw new ConfigError(`The server address in ${origin} is not an http or https URL.`);
}
