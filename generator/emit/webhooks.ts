// Webhooks: stubs that are written once, and their regenerated wiring and configurations.
import type { Config } from '../config/config.js';
import type { Api } from '../model/api.js';
import type { Links } from '../model/conversion.js';
import type { DeclaredHandlers } from '../model/handlers.js';
import type { Emitted } from '../model/output.js';
import { stubFile, wiringFiles } from './webhooks/code.js';
import { checkWebhookConfig } from './webhooks/entries.js';
import { manifestFiles } from './webhooks/manifests.js';
import { planWebhooks } from './webhooks/plan.js';

export { conversionFor } from './webhooks/manifests.js';

export function emitWebhooks(
  apis: readonly Api[],
  config: Config,
  links?: Links,
  handlers?: DeclaredHandlers,
): Emitted {
  const diagnostics = checkWebhookConfig(apis, config);
  const plan = planWebhooks(apis, config, links, handlers);
  const files = manifestFiles(plan, config);
  // Stubs import the clients, and would not compile without them.
  if (plan.length === 0 || !config.outputs.clients) return { files, diagnostics };
  return {
    files: [...files, ...wiringFiles(plan, config.out)],
    stubs: plan.map((webhook) => stubFile(webhook, config)),
    diagnostics,
  };
}
