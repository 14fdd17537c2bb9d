// Sends requests: deadlines, aborts, and the few retries that are always safe.
import type { ClientRequest, IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { backoffDelay, onAbort, pause, sharedAbortController, startTimer, within, type Signal } from '../timing.js';
import type { Access, Environment } from './config/access.js';
import { Credentials, impersonationHeaders, isSameCredential, type Credential } from './config/credentials.js';
import { ConfigError, ConnectionError, errorFromResponse, hasCode } from './errors.js';
import { parseJson } from '../../core/json.js';
import { SocketPool } from './socket-pool.js';

const THROTTLE_BACKOFF = { initialMs: 250, maxMs: 8000 };
/** V8 cannot make a much longer string. */
const MAX_RESPONSE_BYTES = 500 * 2 ** 20;

export interface Request {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  body?: string | undefined;
  contentType?: string | undefined;
  signals: readonly Signal[];
  /** By `performance.now()`. */
  deadline: number;
  /** Runs before each attempt, and throws to prevent it. */
  guard?: (() => void) | undefined;
}

export class Transport {
  onWarning: ((message: string) => void) | undefined;
  /** `code` is 0 where no answer came. */
  onResponse: ((method: string, code: number) => void) | undefined;
  readonly server: string;
  readonly #pathPrefix: string;
  readonly #impersonation: OutgoingHttpHeaders;
  readonly #credentials: Credentials;
  readonly #pool: SocketPool;
  readonly #closing: AbortController;

  static async open(access: Access, env: Environment): Promise<Transport> {
    const server = serverUrl(access);
    const closing = sharedAbortController();
    const pool = await SocketPool.open(access, server, env, closing.signal);
    const credentials = new Credentials(
      { ...access, cluster: { ...access.cluster, server: server.href.replace(/\/$/, '') } },
      env,
      closing.signal,
    );
    await credentials.load();
    return new Transport(server, impersonationHeaders(access.user), credentials, pool, closing);
  }

  private constructor(
    server: URL,
    impersonation: OutgoingHttpHeaders,
    credentials: Credentials,
    pool: SocketPool,
    closing: AbortController,
  ) {
    this.#pathPrefix = server.pathname.replace(/\/+$/, '');
    this.server = server.origin + this.#pathPrefix;
    this.#impersonation = impersonation;
    this.#credentials = credentials;
    this.#pool = pool;
    this.#closing = closing;
  }

  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  async json(request: Request): Promise<unknown> {
    const body = (await this.#send(request, false)) as string;
    try {
      return parseJson(body);
    } catch {
      throw this.#failure(request, 'the answer is not JSON', 'EPROTO', true);
    }
  }

  /** Gives a successful response as soon as its headers arrive. The caller must read or destroy it. */
  stream(request: Request): Promise<IncomingMessage> {
    return this.#send(request, true) as Promise<IncomingMessage>;
  }

  dropIdleSockets(): void {
    this.#pool.dropIdleSockets();
  }

  close(): void {
    this.#closing.abort(new ConnectionError('The connection was closed.', 'ECLOSED'));
    this.#pool.close();
  }

  /** A 429 and a 401 both mean that nothing was done, so even a write may be sent again. */
  async #send(request: Request, streams: boolean): Promise<string | IncomingMessage> {
    let throttles = 0;
    let renewed: Credential | undefined;
    let hasReconnected = false;
    for (;;) {
      this.#throwIfStopped(request);
      const credential = this.#credentials.current ?? renewed ?? (await this.#loadCredential(request));
      try {
        return await this.#attempt(request, credential, streams);
      } catch (error) {
        if (hasCode(error, 429)) {
          const askedMs = (error.statusDetails.retryAfterSeconds ?? 0) * 1000;
          const delayMs = askedMs + backoffDelay(THROTTLE_BACKOFF, ++throttles);
          if (performance.now() + delayMs >= request.deadline) throw error;
          await pause(delayMs, this.closed, ...request.signals);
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

  #attempt(request: Request, credential: Credential, streams: boolean): Promise<string | IncomingMessage> {
    return new Promise((resolve, reject) => {
      const timeoutMs = request.deadline - performance.now();
      if (timeoutMs <= 0) throw this.#failure(request, 'the deadline passed before it was sent', 'ETIMEDOUT', false);
      const outgoing = this.#open(request, credential);
      let isSettled = false;
      let hasAnswer = false;
      const settle = (): boolean => {
        if (isSettled) return false;
        clearTimeout(timer);
        stopListening();
        return (isSettled = true);
      };
      const abandon = (error: unknown): void => {
        if (!settle()) return;
        outgoing.destroy();
        reject(error);
      };
      const fail = (problem: string, code = 'ECONNRESET'): void => {
        if (isSettled) return;
        if (!hasAnswer) this.onResponse?.(request.method, 0);
        this.#pool.dropIdleSockets();
        abandon(this.#failure(request, problem, code, !NEVER_CONNECTED.test(code)));
      };
      const onError = ({ message, code }: NodeJS.ErrnoException): void => fail(message || String(code), code);
      const timer = startTimer(() => fail('no answer before the deadline', 'ETIMEDOUT'), Math.ceil(timeoutMs));
      const stopListening = onAbort(request.signals, abandon);

      outgoing.on('error', onError).on('response', (response) => {
        hasAnswer = true;
        const code = response.statusCode ?? 0;
        const isSuccess = code >= 200 && code < 300;
        this.onResponse?.(request.method, code);
        if (this.onWarning) for (const warning of warningsIn(response)) this.onWarning(warning);
        response.on('error', onError);
        if (streams && isSuccess) {
          if (settle()) resolve(response);
          return;
        }
        const chunks: Buffer[] = [];
        let size = 0;
        response.on('data', (chunk: Buffer) => {
          chunks.push(chunk);
          size += chunk.length;
          if (size > MAX_RESPONSE_BYTES) fail(`the answer is over ${MAX_RESPONSE_BYTES} bytes`, 'EMSGSIZE');
        });
        response.on('end', () => {
          if (!settle()) return;
          const body = (chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks)).toString();
          if (isSuccess) resolve(body);
          else reject(errorFromResponse(code, body, response.headers['retry-after']));
        });
      });
      outgoing.end(request.body);
    });
  }

  #open({ method, path, body, contentType }: Request, credential: Credential): ClientRequest {
    const headers: OutgoingHttpHeaders = { accept: 'application/json', 'user-agent': 'crdgen' };
    Object.assign(headers, this.#impersonation);
    if (credential.authorization) headers.authorization = credential.authorization;
    if (body !== undefined) {
      headers['content-type'] = contentType ?? 'application/json';
      headers['content-length'] = Buffer.byteLength(body);
    }
    return this.#pool.request(credential, method, this.#pathPrefix + path, headers);
  }

  #failure({ method, path }: Request, problem: string, code: string, wasSent: boolean): ConnectionError {
    const message = `${method} ${this.server}${path.split('?')[0]} failed: ${problem.trim()}.`;
    return new ConnectionError(message, code, wasSent && method !== 'GET');
  }
}

/** Failures that come before any byte of a request is sent. */
const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN)$|CERT|^UNABLE_TO_/;

function isReset(error: unknown): boolean {
  return error instanceof ConnectionError && (error.code === 'ECONNRESET' || error.code === 'EPIPE');
}

function warningsIn(response: IncomingMessage): string[] {
  const { warning } = response.headers;
  if (warning === undefined) return [];
  const text = Buffer.from(warning, 'latin1').toString();
  return [...text.matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g)].map(([, quoted = '']) => quoted.replace(/\\(.)/g, '$1'));
}

function serverUrl({ cluster: { server }, origin }: Access): URL {
  if (!server) throw new ConfigError(`The cluster in ${origin} has no server address.`);
  const text = server.includes('://') ? server : `https://${server}`;
  if (URL.canParse(text) && /^https?:/i.test(text)) return new URL(text);
  throw new ConfigError(`The server address in ${origin} is not an http or https URL.`);
}
