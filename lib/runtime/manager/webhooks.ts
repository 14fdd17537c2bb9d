// A manager's webhook server, with certificates from a folder or of its own.
import { SessionConnection } from '../client/connect.js';
import type { Session } from '../client/resource-reader.js';
import type { Logger } from '../log.js';
import { folderSource } from '../webhook/certificate-files.js';
import { serveWebhooks, type ManagedWebhookServer, type WebhookServerOptions } from '../webhook/server.js';
import type { ManagerOptions } from './options.js';

export async function serveForManager(
  options: ManagerOptions,
  session: Session,
  log: Logger,
  onRequest: WebhookServerOptions['onRequest'],
): Promise<ManagedWebhookServer> {
  const { webhooks = [], webhookCertDir, webhookCertificates, webhookPort: port, bindAddress: host } = options;
  const certificates = webhookCertDir
    ? await folderSource(webhookCertDir, log)
    : (await import('../webhook/self-managed.js')).selfManagedSource(session, webhookCertificates!, log);
  return serveWebhooks(
    certificates,
    { webhooks, connection: new SessionConnection(session), port, host, drainMs: options.webhookDrainMs, onRequest },
    log,
  );
}
