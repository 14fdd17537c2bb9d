// Keep-alive sockets to one server, with its TLS settings and its proxy.
import http from 'node:http';
import https from 'node:https';
import { isIP, type Socket } from 'node:net';
import tls from 'node:tls';
import type { Access, Environment } from './config/access.js';
import { FILE_REREAD_MS, type Credential } from './config/credentials.js';
import { hostOf, proxyFor } from './config/proxy.js';
import { checkedAuthority, checkIdentity, systemRoots } from './config/trust.js';
import { ConfigError, messageOf } from './errors.js';

/** Idle sockets close well before the server's 90 seconds, so that no write meets one that is closing. */
const AGENT_OPTIONS = { keepAlive: true, timeout: 30_000 };

type AgentFactory = () => http.Agent;

export class SocketPool {
  readonly origin: string;
  readonly closed: AbortSignal;
  readonly #access: Access;
  readonly #newAgent: AgentFactory;
  readonly #fixedOptions: https.RequestOptions;
  readonly #roots: string[] | undefined;
  #authority: string | undefined;
  #authorityReadAt = performance.now();
  #current: { cert: string | undefined; options: https.RequestOptions } | undefined;
  /** The current one, and earlier ones with requests under way. */
  #agents: http.Agent[] = [];

  static async open(access: Access, server: URL, env: Environment, closed: AbortSignal): Promise<SocketPool> {
    const proxy = proxyFor(server, access.cluster['proxy-url'], env);
    return new SocketPool(access, server, env, closed, await agentFactory(server, proxy, closed));
  }

  private constructor(access: Access, server: URL, env: Environment, closed: AbortSignal, newAgent: AgentFactory) {
    this.origin = server.origin;
    this.closed = closed;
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

  request(credential: Credential, method: string, path: string, headers: http.OutgoingHttpHeaders): http.ClientRequest {
    const options = { method, path, headers, ...this.optionsFor(credential) };
    return options.protocol === 'https:' ? https.request(options) : http.request(options);
  }

  /** When one socket has died in silence, the idle ones beside it have probably died too. */
  dropIdleSockets(): void {
    const idle: (Socket | undefined)[] = this.#agents.flatMap((agent) => Object.values(agent.freeSockets).flat());
    for (const socket of idle) socket?.destroy();
  }

  close(): void {
    for (const agent of this.#agents) agent.destroy();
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
    this.dropIdleSockets();
    const agent = this.#newAgent();
    this.#agents = [agent, ...this.#agents.filter(({ sockets }) => Object.keys(sockets).length > 0)];
    const options = { ...this.#fixedOptions, agent, secureContext };
    this.#current = { cert, options };
    return options;
  }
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
