// The stubs that users fill in, and the wiring that gathers them.
import path from 'node:path';
import type { CrdVersion, CustomResourceDefinition } from '../../../lib/validator/crd.js';
import { equalJson } from '../../../lib/core/json.js';
import type { Config } from '../../config/config.js';
import { storageVersionOf } from '../../model/api.js';
import { GENERATED_NOTICE, type OutputFile } from '../../model/output.js';
import { clientModule, kindNames } from '../clients/names.js';
import { camelCase, pascalCase, stringLiteral, valueLiteral } from '../identifiers.js';
import { renderTemplate } from '../template.js';
import { uniqueNames } from '../unique-names.js';
import { stubPath, type PlannedWebhook } from './plan.js';

export function stubFile(webhook: PlannedWebhook, config: Config): OutputFile {
  const { type, crd, version } = webhook;
  const kind = kindNames(crd.spec.names.kind).kind;
  const moduleOf = (name: string): string =>
    stringLiteral(`../../../${path.basename(config.out)}/${clientModule(crd, name)}.js`);
  const values = { kind, version, group: crd.spec.group, module: moduleOf(version) };
  const file = `${stubPath(webhook)}.ts`;
  if (type !== 'conversion') return { path: file, text: renderTemplate(`webhooks/${type}.ts`, values) };

  const storage = storageVersionOf(crd)!;
  const text = renderTemplate('webhooks/conversion.ts', {
    ...values,
    alias: kind + pascalCase(version),
    storage: { version: storage.name, alias: kind + pascalCase(storage.name), module: moduleOf(storage.name) },
    isSameShape: hasSchemaOf(storage, crd, version),
  });
  return { path: file, text };
}

/** Passing an object through is right only then; otherwise it would lose fields in silence. */
function hasSchemaOf(storage: CrdVersion, crd: CustomResourceDefinition, version: string): boolean {
  const fieldsOf = ({ schema }: CrdVersion): unknown => ({ ...schema.openAPIV3Schema, description: '' });
  return crd.spec.versions.some((other) => other.name === version && equalJson(fieldsOf(other), fieldsOf(storage)));
}

export function wiringFile(plan: readonly PlannedWebhook[]): OutputFile {
  const nameFor = uniqueNames();
  const entries = plan.map((webhook) => {
    const stem = camelCase(webhook.crd.spec.names.kind) + pascalCase(webhook.version) + pascalCase(webhook.type);
    const name = nameFor(stem);
    const settings = valueLiteral(webhook.settings);
    const expression = settings === '{}' ? name : `{ ...${name}, settings: ${settings} }`;
    return { name, expression, optedIn: webhook.optedIn, module: stringLiteral(`../../${stubPath(webhook)}.js`) };
  });
  const text = renderTemplate('webhooks/index.ts', { notice: GENERATED_NOTICE, entries });
  return { path: 'webhooks/index.ts', text };
}
