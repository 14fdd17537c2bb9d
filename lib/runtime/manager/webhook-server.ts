import type { WebhookServer, WebhookServerOptions } from '../webhook/server.js';

/** Serves webhooks over HTTPS. The server's code is loaded only now, since many processes never run one. */
export async function startWebhookServer(options: WebhookServerOptions): Promise<WebhookServer> {
  return (await import('../webhook/server.js')).startWebhookServer(options);
}
