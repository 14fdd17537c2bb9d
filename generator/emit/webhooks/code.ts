// The stubs that users fill in, and the wiring that gathers them.
import path from 'node:path';
import type { Config } from '../../config/config.js';
import { GENERATED_NOTICE, type OutputFile } from '../../model/output.js';
import { clientModule, kindNames } from '../clients/names.js';
import { camelCase, pascalCase, stringLiteral, valueLiteral } from '../identifiers.js';
import { renderTemplate } from '../template.js';
import { uniqueNames } from '../unique-names.js';
import { checksFile } from './checks.js';
import { stubPath, type PlannedWebhook } from './plan.js';

export function stubFile(webhook: PlannedWebhook, config: Config): OutputFile {
  const { type, crd, version } = webhook;
  const kind = kindNames(crd.spec.names.kind).kind;
  const moduleOf = (name: string): string =>
    stringLiteral(`../../../${path.basename(config.out)}/${clientModule(crd, name)}.js`);
  const module = webhook.module ? stringLiteral(`crdgen/k8s/${webhook.module}`) : moduleOf(version);
  const values = { kind, version, group: crd.spec.group, module };
  const file = `${stubPath(webhook)}.ts`;
  if (type !== 'conversion') return { path: file, text: renderTemplate(`webhooks/${type}.ts`, values) };

  const storage = webhook.link!.versions[1];
  const text = renderTemplate('webhooks/conversion.ts', {
    ...values,
    alias: kind + pascalCase(version),
    storage: { version: storage, alias: kind + pascalCase(storage), module: moduleOf(storage) },
    isSameShape: webhook.link!.startsAsPassThrough,
  });
  return { path: file, text };
}

/** The wiring, and the checks that it hands to the validators. */
export function wiringFiles(plan: readonly PlannedWebhook[], out: string): OutputFile[] {
  const files: OutputFile[] = [];
  const nameFor = uniqueNames();
  const entries = plan.map((webhook) => {
    const stem = camelCase(webhook.crd.spec.names.kind) + pascalCase(webhook.version) + pascalCase(webhook.type);
    const name = nameFor(stem);
    const settings = valueLiteral(webhook.settings);
    const file = checksFile(webhook, out);
    const checks = file && {
      name: nameFor(`${stem}Checks`),
      module: stringLiteral(`./${path.basename(file.path, '.ts')}.js`),
    };
    if (file) files.push(file);
    const added = [
      ...(settings === '{}' ? [] : [`settings: ${settings}`]),
      ...(checks ? [`checks: ${checks.name}`] : []),
    ];
    const expression = added.length === 0 ? name : `{ ...${name}, ${added.join(', ')} }`;
    return {
      name,
      expression,
      checks,
      optedIn: webhook.optedIn,
      module: stringLiteral(`../../${stubPath(webhook)}.js`),
    };
  });
  const text = renderTemplate('webhooks/index.ts', { notice: GENERATED_NOTICE, entries });
  return [...files, { path: 'webhooks/index.ts', text }];
}
