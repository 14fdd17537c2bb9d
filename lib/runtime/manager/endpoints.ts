// Plain HTTP servers for probes and metrics.
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { ConfigError, messageOf } from '../client/errors.js';
import type { Logger } from '../log.js';
import { http } from '../node-http.js';

export interface Reply {
  code: number;
  body: string;
  contentType?: string;
}

export type Routes = ReadonlyMap<string, () => Reply | Promise<Reply>>;

export interface Listening {
  readonly port: number;
  close(): Promise<void>;
}

export async function serveEndpoints(
  routes: Routes,
  port: number,
  host: string | undefined,
  log: Logger,
): Promise<Listening> {
  const paths = [...routes.keys()];
  const server = http.createServer((request, response) => {
    void replyTo(request, routes).then(({ code, body, contentType = 'text/plain; charset=utf-8' }) => {
      response.writeHead(code, { 'content-type': contentType }).end(body);
    });
  });
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new ConfigError(`Cannot serve ${paths.join(', ')} on port ${port}: ${messageOf(error)}`);
  }
  server.on('error', (error) => log.error('Cannot accept a connection', { paths, error }));
  const address = server.address() as AddressInfo;
  log.info('Serving endpoints', { port: address.port, paths });
  return {
    port: address.port,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

async function replyTo({ method, url = '' }: IncomingMessage, routes: Routes): Promise<Reply> {
  const route = routes.get(url.split('?')[0]!);
  if (!route) return { code: 404, body: 'not found\n' };
  if (method !== 'GET' && method !== 'HEAD') return { code: 405, body: 'use GET\n' };
  try {
    return await route();
  } catch (error) {
    return { code: 500, body: `${messageOf(error)}\n` };
  }
}
