// The connections to one server, with its TLS settings and its proxy. They speak HTTP/2 where the server does.
import type { Agent } from 'node:http';
import https from 'node:https';
import { isIP, type Socket } from 'node:net';
import tls from 'node:tls';
import { http } from '../node-http.js';
import type { Access, Environment } from './config/access.js';
import { FILE_REREAD_MS, type Credential } from './config/credentials.js';
import { hostOf, proxyFor } from './config/proxy.js';
import { checkedAuthority, checkIdentity, systemRoots } from './config/trust.js';
import { ConfigError, messageOf } from './errors.js';
import { Http2Connection, IDLE_MS } from './http2-connection.js';
import type { Cancel, Message, Receiver } from './sending.js';

const AGENT_OPTIONS = { keepAlive: true, timeout: IDLE_MS };

type AgentFactory = () => Agent;

export class SocketPool {
  readonly origin: string;
  readonly closed: AbortSignal;
  readonly #server: URL;
  readonly #access: Access;
  readonly #newAgent: AgentFactory;
  readonly #fixedOptions: https.RequestOptions;
  readonly #roots: string[] | undefined;
  #authority: string | undefined;
  #authorityReadAt = performance.now();
  #current: { cert: string | undefined; options: https.RequestOptions } | undefined;
  /** The current one, and earlier ones with requests under way. */
  #agents: Agent[] = [];
  #offersHttp2 = false;
  #connections: Http2Connection[] = [];

  static async open(access: Access, server: URL, env: Environment, closed: AbortSignal): Promise<SocketPool> {
    const proxy = proxyFor(server, access.cluster['proxy-url'], env);
    const pool = new SocketPool(access, server, env, closed, await agentFactory(server, proxy, closed));
    // kubectl has the same switch.
    pool.#offersHttp2 = server.protocol === 'https:' && !proxy && !env.DISABLE_HTTP2;
    return pool;
  }

  private constructor(access: Access, server: URL, env: Environment, closed: AbortSignal, newAgent: AgentFactory) {
    this.origin = server.origin;
    this.closed = closed;
    this.#server = server;
    this.#access = access;
    this.#newAgent = newAgent;
    this.#authority = checkedAuthority(access);
    const verifies = access.cluster['insecure-skip-tls-verify'] !== true;
    if (this.#authority === undefined && verifies && server.protocol === 'https:') this.#roots = systemRoots(env);
    const name = access.cluster['tls-server-name']?.replace(/^\[|\]$/g, '') || hostOf(server);
    this.#fixedOptions = {
      protocol: server.protocol,
      host: hostOf(server),
      port: server.port || (server.protocol === 'https:' ? 443 : 80),
      // Stated outright, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn it off.
      rejectUnauthorized: verifies,
      // Through a proxy, Node would check a server that is known by its address against "localhost".
      checkServerIdentity: (_host, certificate) => checkIdentity(name, certificate),
      // TLS has no place for an address as a server's name.
      servername: isIP(name) ? '' : name,
    };
  }

  send(message: Message, receiver: Receiver): Cancel {
    const options = this.optionsFor(message.credential);
    if (!this.#offersHttp2) return sendByHttp1(options, message, receiver);
    const connection = this.#connections.find(({ isAvailable }) => isAvailable) ?? this.#connect(options);
    if (connection.hasRoom) return connection.send(message, receiver);

    let cancel = connection.whenSettled((error) => {
      if (error) return receiver.onError(error, false);
      if (connection.state === 'declined') this.#offersHttp2 = false;
      try {
        cancel = (connection.hasRoom ? connection : this).send(message, receiver);
      } catch (thrown) {
        receiver.onError(thrown as Error, false);
      }
    });
    return () => cancel();
  }

  /**
   * When one socket has died in silence, those beside it have probably died too. A connection that is younger than the
   * failed call is spared, or calls that fail together would each replace the last one's.
   */
  doubtSockets(sentAt = Infinity): void {
    const idle: (Socket | undefined)[] = this.#agents.flatMap((agent) => Object.values(agent.freeSockets).flat());
    for (const socket of idle) socket?.destroy();
    for (const connection of this.#connections) if (connection.madeAt <= sentAt) connection.doubt();
  }

  close(): void {
    for (const agent of this.#agents) agent.destroy();
    for (const connection of this.#connections) connection.close();
  }

  /** Takes up a certificate authority that was rotated, and gives what is trusted now. */
  rereadAuthority(): string | undefined {
    this.#authorityReadAt = performance.now();
    try {
      const authority = checkedAuthority(this.#access);
      if (authority !== this.#authority) this.#current = undefined;
      this.#authority = authority;
    } catch {
      // A file may be gone or empty for a moment while it is replaced.
    }
    return this.#authority;
  }

  get authority(): string | undefined {
    return this.#authority;
  }

  /** A socket keeps the certificates that it began with, so new certificates need new sockets. */
  optionsFor({ cert, key }: Credential): https.RequestOptions {
    if (performance.now() - this.#authorityReadAt > FILE_REREAD_MS) this.rereadAuthority();
    if (this.#current && this.#current.cert === cert) return this.#current.options;
    // Like kubectl, trust an intermediate or the server's own certificate without its root.
    const trust = { ca: this.#authority ?? this.#roots, allowPartialTrustChain: true };
    let secureContext: tls.SecureContext;
    try {
      secureContext = tls.createSecureContext({ ...trust, cert, key });
    } catch (error) {
      throw new ConfigError(`The client certificate or its key is unusable: ${messageOf(error)}`);
    }
    for (const connection of this.#connections) connection.retire();
    this.doubtSockets();
    const agent = this.#newAgent();
    this.#agents = [agent, ...this.#agents.filter(({ sockets }) => Object.keys(sockets).length > 0)];
    const options = { ...this.#fixedOptions, agent, secureContext };
    this.#current = { cert, options };
    return options;
  }

  #connect(options: https.RequestOptions): Http2Connection {
    const connection = new Http2Connection(this.#server, options as tls.ConnectionOptions);
    this.#connections = [...this.#connections.filter(({ state }) => state !== 'closed'), connection];
    return connection;
  }
}

function sendByHttp1(options: https.RequestOptions, message: Message, { onResponse, onError }: Receiver): Cancel {
  const { method, path, headers, body } = message;
  const request = (options.protocol === 'https:' ? https : http).request({ method, path, headers, ...options });
  request.on('error', onError).on('response', (response) => {
    onResponse(response.statusCode ?? 0, response.headers, response.on('error', onError));
  });
  request.end(body);
  return () => request.destroy();
}

async function agentFactory(server: URL, proxy: URL | undefined, closed: AbortSignal): Promise<AgentFactory> {
  if (!proxy) return () => new (server.protocol === 'https:' ? https : http).Agent(AGENT_OPTIONS);
  if (proxy.protocol === 'socks5h:') {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    return () => new SocksProxyAgent(proxy, { keepAlive: true });
  }
  const { HttpsProxyAgent } = await import('https-proxy-agent');
  return () => new HttpsProxyAgent(proxy, { ...AGENT_OPTIONS, signal: closed });
}
