// `crdgen add webhook`: opts a kind in. The build that follows writes the stubs and the wiring.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { closestWord, suggest } from '../../lib/core/suggest.js';
import { build } from '../build.js';
import { CONFIG_FILE, type Config } from '../config/config.js';
import { WEBHOOK_TYPES, webhookKey, type WebhookType } from '../config/operator.js';
import { checkWebhookConfig, planWebhooks, stubPath } from '../emit/webhooks/plan.js';
import { UsageError } from '../model/diagnostic.js';
import { rewrite, withSettings } from './edit-file.js';
import { findApi, fullGroup, operatorConfigIn, readProject, refuse, type KindOptions } from './project.js';
import type { ScaffoldResult } from './result.js';

export type AddWebhookOptions = KindOptions & Partial<Record<WebhookType, boolean>>;

export async function addWebhook(options: AddWebhookOptions): Promise<ScaffoldResult> {
  const types = WEBHOOK_TYPES.filter((type) => options[type]);
  if (types.length === 0) refuse('no type of webhook was given', 'Add --validating, --mutating or --conversion.');
  const before = await operatorConfigIn(options.cwd);
  const group = fullGroup(options.group, before);
  const key = webhookKey(group, options.version, options.kind);
  const wanted = Object.fromEntries(types.map((type) => [type, true]));

  // Read as it will be: versions that differ do not build until conversion is on.
  const webhooks = { ...before.operator.webhooks, [key]: { ...before.operator.webhooks?.[key], ...wanted } };
  const config: Config = { ...before, operator: { ...before.operator, webhooks } };
  const { apis } = await readProject(config);

  const versions = findApi(apis, group, options.kind)?.crd.spec.versions ?? [];
  if (!versions.some(({ name }) => name === options.version)) {
    const known = apis.flatMap(({ crd: { spec } }) =>
      spec.versions.map(({ name }) => webhookKey(spec.group, name, spec.names.kind)),
    );
    const guess = closestWord(key, known);
    refuse(`no source defines ${key}`, suggest(guess) ?? 'Run crdgen add api first.');
  }
  if (options.conversion && versions.length < 2) {
    refuse(`${options.kind} has one version, so there is nothing to convert`, 'Add another with crdgen add api.');
  }
  const faults = checkWebhookConfig(apis, config);
  if (faults.length > 0) throw new UsageError(...faults);

  const configFile = path.join(config.root, CONFIG_FILE);
  const text = withSettings(configFile, ['operator', 'webhooks', key], wanted);
  if (text !== undefined) rewrite(configFile, text);

  const built = await build({ cwd: config.root });
  const stubs = planWebhooks(apis, config)
    .filter(({ crd, type }) => crd.spec.group === group && crd.spec.names.kind === options.kind && types.includes(type))
    .map((webhook) => path.join(path.dirname(config.out), `${stubPath(webhook)}.ts`));
  const kept = built.ok ? stubs.filter((stub) => existsSync(stub) && !built.stubs.includes(stub)) : [];
  return { created: [], updated: text === undefined ? [] : [configFile], kept, notes: [], build: built };
}
