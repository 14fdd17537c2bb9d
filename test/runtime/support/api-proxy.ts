// An HTTP relay in front of a test's API server. Unlike the TCP one, it can tell watches from other requests.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import type { ControlPlane } from '../../../lib/testing/index.js';

export interface Seen {
  method: string;
  url: string;
  headers: http.IncomingHttpHeaders;
  isWatch: boolean;
}

/** A status to answer with, or `lose`, to deliver the request and drop its answer. */
type Fault = { code: number; headers?: object } | 'lose' | undefined | false;

export async function startApiProxy(plane: ControlPlane, namespace: string) {
  const agent = new https.Agent({ ca: plane.ca, keepAlive: true });
  const watches = new Set<{ url: string; response: http.ServerResponse; isSilent: boolean }>();
  const proxy = {
    requests: [] as Seen[],
    /** How late the events of watches arrive. */
    lagMs: 0,
    fault: (_request: Seen): Fault | Promise<Fault> => undefined,
    /** The open watches stay open, and bring nothing from now on. */
    silenceWatches(pattern = /./) {
      for (const watch of watches) watch.isSilent ||= pattern.test(watch.url);
    },
    breakWatches: () => watches.forEach(({ response }) => response.destroy()),
    expireWatches() {
      for (const watch of watches) {
        watch.isSilent = true;
        watch.response.end(`\n${JSON.stringify({ type: 'ERROR', object: { code: 410, reason: 'Expired' } })}\n`);
      }
    },
    get openWatches() {
      return watches.size;
    },
    close() {
      server.close();
      server.closeAllConnections();
      agent.destroy();
    },
  };

  const relay = async (request: http.IncomingMessage, response: http.ServerResponse) => {
    const { method = '', url = '' } = request;
    const seen = { method, url, headers: request.headers, isWatch: url.includes('watch=true') };
    proxy.requests.push(seen);
    const fault = await proxy.fault(seen);
    if (typeof fault === 'object') return void response.writeHead(fault.code, { ...fault.headers }).end('refused');
    const headers = { ...request.headers, host: new URL(plane.url).host, authorization: `Bearer ${plane.token}` };
    const upstream = https.request(plane.url + url, { method, headers, agent }, (answer) => {
      answer.on('error', () => response.destroy());
      if (fault === 'lose') return void (answer.resume(), response.destroy());
      response.writeHead(answer.statusCode!, answer.headers).flushHeaders();
      if (!seen.isWatch) return void answer.pipe(response);
      if (response.destroyed) return void upstream.destroy();
      const watch = { url, response, isSilent: false };
      let delivered: Promise<unknown> = Promise.resolve();
      const later = (deliver: () => unknown) => {
        const lag = new Promise((resolve) => setTimeout(resolve, proxy.lagMs));
        delivered = Promise.all([delivered, lag]).then(() => watch.isSilent || deliver());
      };
      watches.add(watch);
      answer.on('data', (bytes) => later(() => response.write(bytes))).on('end', () => later(() => response.end()));
      response.on('close', () => (watches.delete(watch), upstream.destroy()));
    });
    request.pipe(upstream.on('error', () => response.destroy()));
  };
  const server = http.createServer({ noDelay: true }, (request, response) => void relay(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const kubeconfig = {
    currentContext: 'c',
    contexts: [{ name: 'c', cluster: 'c', user: 'u', namespace }],
    clusters: [{ name: 'c', server: `http://127.0.0.1:${(server.address() as AddressInfo).port}` }],
    users: [{ name: 'u' }],
  };
  return Object.assign(proxy, { kubeconfig });
}
