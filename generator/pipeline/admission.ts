// From the admission handlers on disk to the operations and permissions that the build gives them.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { operationsFor, type AdmissionType, type Operation } from '../../lib/runtime/webhook/configuration.js';
import type { Config } from '../config/config.js';
import { checksFile } from '../emit/webhooks/checks.js';
import { deployedWebhooks, stubPath } from '../emit/webhooks/plan.js';
import type { Api } from '../model/api.js';
import type { Diagnostic } from '../model/diagnostic.js';
import { UNREAD_HANDLERS, type DeclaredHandlers } from '../model/handlers.js';

/** Those of the stub that the build is about to write. */
const STUB_HANDLERS = ['create', 'update'];

export async function planHandlers(
  apis: readonly Api[],
  clients: ReadonlyMap<string, string>,
  config: Config,
): Promise<{ handlers: DeclaredHandlers; diagnostics: Diagnostic[]; files: string[] }> {
  const webhooks = deployedWebhooks(apis, config).filter(({ type }) => type !== 'conversion');
  if (webhooks.length === 0) return { handlers: UNREAD_HANDLERS, diagnostics: [], files: [] };

  const files = webhooks.map((webhook) => path.join(path.dirname(config.out), `${stubPath(webhook)}.ts`));
  const present = files.filter((file) => existsSync(file));
  const read =
    present.length > 0
      ? (await import('../sources/controllers/handlers.js')).readHandlers(present, clients, config)
      : undefined;

  const operations = new Map<string, Operation[]>();
  const uses = [...(read?.uses ?? [])];
  for (const [index, webhook] of webhooks.entries()) {
    const members = present.includes(files[index]!) ? read!.members.get(files[index]!) : STUB_HANDLERS;
    const has = (member: string): boolean =>
      !members || members.includes(member) || (member === 'checks' && checksFile(webhook, config.out) !== undefined);
    const its = operationsFor(webhook.type as AdmissionType, has);
    operations.set(stubPath(webhook), its);
    if (webhook.settings.replicasPath && its.includes('UPDATE')) {
      const { group, names, scope } = webhook.crd.spec;
      const resource = { group, plural: names.plural, scope, hasStatus: false };
      uses.push({ resource, subresource: undefined, verbs: ['get'] });
    }
  }

  const handlers = { operations, uses };
  const { checkAdmission } = await import('../emit/webhooks/reach.js');
  return {
    handlers,
    diagnostics: [...(read?.diagnostics ?? []), ...checkAdmission(deployedWebhooks(apis, config, handlers), config)],
    files: [...files, ...(read?.files ?? [])],
  };
}
