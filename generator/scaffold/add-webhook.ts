// `crdgen add webhook`: opts a kind in. The build that follows writes the stubs and the wiring.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { build } from '../build.js';
import { CONFIG_FILE, type Config } from '../config/config.js';
import { WEBHOOK_TYPES, webhookKey, type WebhookType } from '../config/operator.js';
import { builtInKey, builtInTargets } from '../emit/webhooks/built-in.js';
import { checkWebhookConfig, definedKinds, unknownKind } from '../emit/webhooks/entries.js';
import { keyOf, planWebhooks, stubPath } from '../emit/webhooks/plan.js';
import { UsageError } from '../model/diagnostic.js';
import { rewrite, withSettings } from './edit-file.js';
import { findApi, fullGroup, operatorConfigIn, readProject, refuse, type KindOptions } from './project.js';
import type { ScaffoldResult } from './result.js';

export type AddWebhookOptions = KindOptions & Partial<Record<WebhookType, boolean>>;

export async function addWebhook(options: AddWebhookOptions): Promise<ScaffoldResult> {
  const types = WEBHOOK_TYPES.filter((type) => options[type]);
  if (types.length === 0) refuse('no type of webhook was given', 'Add --validating, --mutating or --conversion.');
  const before = await operatorConfigIn(options.cwd);
  const { version, kind } = options;
  const wanted = Object.fromEntries(types.map((type) => [type, true]));
  const withEntry = (key: string): Config => {
    const webhooks = { ...before.operator.webhooks, [key]: { ...before.operator.webhooks?.[key], ...wanted } };
    return { ...before, operator: { ...before.operator, webhooks } };
  };

  // Read as it will be: versions that differ do not build until conversion is on.
  const ownGroup = fullGroup(options.group, before);
  const ownKey = webhookKey(ownGroup, version, kind);
  const { apis } = await readProject(withEntry(ownKey));
  const key = definedKinds(apis).has(ownKey) ? ownKey : builtInKey(options.group, version, kind);
  if (!key) {
    const isBuiltInGroup = [...builtInTargets().keys()].some((known) => known.startsWith(`${options.group}/`));
    refuse(
      ...unknownKind(
        isBuiltInGroup && !findApi(apis, ownGroup, kind) ? webhookKey(options.group, version, kind) : ownKey,
        apis,
      ),
    );
  }
  if (options.conversion && findApi(apis, ownGroup, kind)?.crd.spec.versions.length === 1) {
    refuse(`${kind} has one version, so there is nothing to convert`, 'Add another with crdgen add api.');
  }
  const config = withEntry(key);
  const faults = checkWebhookConfig(apis, config);
  if (faults.length > 0) throw new UsageError(...faults);

  const configFile = path.join(config.root, CONFIG_FILE);
  const text = withSettings(configFile, ['operator', 'webhooks', key], wanted);
  if (text !== undefined) rewrite(configFile, text);

  const built = await build({ cwd: config.root });
  const stubs = planWebhooks(apis, config)
    .filter(({ crd, type }) => keyOf({ crd, version }) === key && types.includes(type))
    .map((webhook) => path.join(path.dirname(config.out), `${stubPath(webhook)}.ts`));
  const kept = built.ok ? stubs.filter((stub) => existsSync(stub) && !built.stubs.includes(stub)) : [];
  return { created: [], updated: text === undefined ? [] : [configFile], kept, notes: [], build: built };
}
