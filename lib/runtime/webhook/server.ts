// The HTTPS server that an API server calls.
import { once } from 'node:events';
import https from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { SessionConnection } from '../client/connect.js';
import type { Session } from '../client/resource-reader.js';
import type { Connection } from '../client/types.js';
import { createLogger, type Logger } from '../log.js';
import { admissionRoute } from './admission.js';
import { folderSource, type CertificateSource } from './certificate-files.js';
import { admissionPath, conversionPath, DEFAULT_WEBHOOK_PORT } from './configuration.js';
import { conversionRoute } from './conversion.js';
import type { Conversion, Webhook } from './define.js';
import { handleExchange } from './exchange.js';
import { causeOf, type Route } from './review.js';

/** Longer than the API server keeps an idle connection, so that it never sends on one that we are closing. */
const KEEP_ALIVE_MS = 120_000;
const RECEIVE_DEADLINE_MS = 30_000;

/** What `startWebhookServer` serves, and where. */
export interface WebhookServerOptions {
  webhooks: readonly Webhook[];
  /** Holds `tls.crt` and `tls.key`. New ones are picked up while the server runs. */
  certDir: string;
  /** For `request.client`, and to read the object behind a write to `/scale`. */
  connection?: Connection | undefined;
  /** Default: 9443. With 0, any free one. */
  port?: number | undefined;
  /** Default: every address. */
  host?: string | undefined;
  /** How long `close()` goes on serving first, so that a Service can stop sending requests here. Default: 0. */
  drainMs?: number | undefined;
  log?: Logger | undefined;
  /** Called after each request to a webhook's path, for metrics. */
  onRequest?: ((path: string, status: number, seconds: number) => void) | undefined;
}

/** A listening HTTPS server. It keeps the process running until `close()`. */
export interface WebhookServer {
  readonly port: number;
  /** After `drainMs`, stops listening, and resolves once the requests under way are answered. */
  close(): Promise<void>;
}

/** A server as its manager sees it. */
export interface ManagedWebhookServer extends WebhookServer {
  hasCertificate(): boolean;
  /** Starts the time of `drainMs` early, so that it passes while other work ends. */
  drain(): Promise<void>;
}

export async function startWebhookServer(options: WebhookServerOptions): Promise<WebhookServer> {
  const log = options.log ?? (await createLogger());
  return serveWebhooks(await folderSource(options.certDir, log), options, log);
}

export async function serveWebhooks(
  certificates: CertificateSource,
  options: Omit<WebhookServerOptions, 'certDir' | 'log'>,
  log: Logger,
): Promise<ManagedWebhookServer> {
  const { webhooks, port = DEFAULT_WEBHOOK_PORT, host, drainMs = 0, onRequest } = options;
  const routes = routesOf(webhooks, options.connection && SessionConnection.sessionOf(options.connection));
  let hasCertificate = certificates.first !== undefined;
  let drained: Promise<void> | undefined;
  const drain = (): Promise<void> => (drained ??= drainMs > 0 ? sleep(drainMs) : Promise.resolve());

  const sockets = new Set<Socket>();
  let underWay = 0;
  const dropConnectionsIfDrained = (): void => {
    if (!server.listening && underWay === 0) for (const socket of sockets) socket.destroy();
  };
  const settings = { ...certificates.first, keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: RECEIVE_DEADLINE_MS };
  const server = https.createServer(settings, (request, response) => {
    const [path = ''] = (request.url ?? '').split('?');
    const started = performance.now();
    underWay++;
    // The API server keeps a connection to this Pod even after the Service has dropped it.
    if (drained) response.setHeader('connection', 'close');
    response.once('close', () => {
      underWay--;
      if (routes.has(path)) onRequest?.(path, response.statusCode, (performance.now() - started) / 1000);
      dropConnectionsIfDrained();
    });
    void handleExchange(path, routes.get(path), request, response, log);
  });
  server.on('connection', (socket: Socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));

  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    throw new Error(`The webhook server cannot listen on port ${port}: ${causeOf(cause)}`, { cause });
  }
  server.on('error', (error) => log.error('The webhook server could not accept a connection', { error }));
  const stopFollowing = certificates.follow((pair) => {
    server.setSecureContext(pair);
    hasCertificate = true;
  });
  const address = server.address() as AddressInfo;
  log.info('Serving webhooks', { port: address.port, paths: [...routes.keys()] });

  return {
    port: address.port,
    hasCertificate: () => hasCertificate,
    drain,
    async close(): Promise<void> {
      await drain();
      stopFollowing();
      const closed = new Promise((resolve) => server.close(resolve));
      dropConnectionsIfDrained();
      // Node stops timing out slow senders once the server is closed.
      const timer = setTimeout(() => sockets.forEach((socket) => socket.destroy()), RECEIVE_DEADLINE_MS);
      await closed;
      clearTimeout(timer);
    },
  };
}

function routesOf(webhooks: readonly Webhook[], session: Session | undefined): Map<string, Route> {
  const routes = new Map<string, Route>();
  const conversions = new Map<string, Conversion[]>();
  for (const webhook of webhooks) {
    if (webhook.type === 'conversion') {
      const path = conversionPath(webhook.for);
      conversions.set(path, [...(conversions.get(path) ?? []), webhook]);
      continue;
    }
    const path = admissionPath(webhook.type, webhook.for);
    if (routes.has(path)) {
      throw new Error(`There are two ${webhook.type} webhooks for ${webhook.for.kind} ${webhook.for.version}.`);
    }
    routes.set(path, admissionRoute(webhook, session));
  }
  for (const [path, ofOneKind] of conversions) routes.set(path, conversionRoute(ofOneKind));
  return routes;
}
