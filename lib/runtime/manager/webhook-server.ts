import type { WebhookServer, WebhookServerOptions } from '../webhook/server.js';

/**
 * Serves webhooks over HTTPS without a manager, and resolves once it listens. It rejects if `certDir` has no usable
 * certificate. The server's code is loaded only now, since many processes never run one.
 *
 * @example
 * ```ts
 * import { startWebhookServer } from 'crdgen/runtime';
 * import { webhooks } from './generated/webhooks/index.js';
 *
 * const server = await startWebhookServer({ webhooks, certDir: '/certs' });
 * process.once('SIGTERM', () => void server.close());
 * ```
 */
export async function startWebhookServer(options: WebhookServerOptions): Promise<WebhookServer> {
  return (await import('../webhook/server.js')).startWebhookServer(options);
}
