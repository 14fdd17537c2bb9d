// Keep-alive sockets to one server, with its TLS settings and its proxy.
import http from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import tls from 'node:tls';
import { certificateAuthority, type Access, type Environment } from './config/access.js';
import type { Credential } from './config/credentials.js';
import { hostOf, proxyFor } from './config/proxy.js';
import { ConfigError, messageOf } from './errors.js';

/** Idle sockets close well before the server's 90 seconds, so that no write meets one that is closing. */
const AGENT_OPTIONS = { keepAlive: true, timeout: 30_000 };

type AgentFactory = () => http.Agent;

export class SocketPool {
  readonly #server: URL;
  readonly #authority: string | undefined;
  readonly #newAgent: AgentFactory;
  readonly #fixedOptions: https.RequestOptions;
  #current: { cert: string | undefined; agent: http.Agent; options: https.RequestOptions } | undefined;

  static async open(access: Access, server: URL, env: Environment, closed: AbortSignal): Promise<SocketPool> {
    const proxy = proxyFor(server, access.cluster['proxy-url'], env);
    return new SocketPool(access, server, await agentFactory(server, proxy, closed));
  }

  private constructor({ cluster, origin }: Access, server: URL, newAgent: AgentFactory) {
    this.#server = server;
    this.#newAgent = newAgent;
    this.#authority = certificateAuthority(cluster);
    const skipsVerification = cluster['insecure-skip-tls-verify'] === true;
    if (this.#authority !== undefined && skipsVerification) {
      throw new ConfigError(`The ${origin} has both a certificate authority and insecure-skip-tls-verify.`);
    }
    if (this.#authority?.includes('-----BEGIN') === false) {
      throw new ConfigError(`The certificate authority of ${origin} is not in PEM format.`);
    }
    this.#fixedOptions = {
      protocol: server.protocol,
      host: hostOf(server),
      port: server.port || (server.protocol === 'https:' ? 443 : 80),
      // Stated outright, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn it off.
      rejectUnauthorized: !skipsVerification,
      // Through a proxy, Node would check a server that is known by its address against "localhost".
      checkServerIdentity: (_host, certificate) =>
        tls.checkServerIdentity(cluster['tls-server-name'] || hostOf(server), certificate),
      ...(cluster['tls-server-name'] && { servername: cluster['tls-server-name'] }),
    };
  }

  request(credential: Credential, method: string, path: string, headers: http.OutgoingHttpHeaders): http.ClientRequest {
    const options = { method, path, headers, ...this.#optionsFor(credential) };
    return this.#server.protocol === 'https:' ? https.request(options) : http.request(options);
  }

  /** When one socket has died in silence, the idle ones beside it have probably died too. */
  dropIdleSockets(): void {
    const idle: (Socket | undefined)[] = Object.values(this.#current?.agent.freeSockets ?? {}).flat();
    for (const socket of idle) socket?.destroy();
  }

  close(): void {
    this.#current?.agent.destroy();
  }

  /** A socket keeps the client certificate that it began with, so a new certificate needs new sockets. */
  #optionsFor({ cert, key }: Credential): https.RequestOptions {
    if (this.#current && this.#current.cert === cert) return this.#current.options;
    let secureContext: tls.SecureContext;
    try {
      secureContext = tls.createSecureContext({ ca: this.#authority, cert, key });
    } catch (error) {
      throw new ConfigError(`The client certificate or its key is unusable: ${messageOf(error)}`);
    }
    this.dropIdleSockets();
    const agent = this.#newAgent();
    const options = { ...this.#fixedOptions, agent, secureContext };
    this.#current = { cert, agent, options };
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
