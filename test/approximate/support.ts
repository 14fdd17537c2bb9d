// From somebody else's schema to the CRD that approximates it.
import { loadConfig } from '../../generator/config/load.js';
import { parseDocuments } from '../../generator/files/documents.js';
import { NOTES } from '../../generator/model/schema.js';
import { buildApis } from '../../generator/pipeline/apis.js';
import { readJsonSchemas } from '../../generator/sources/json-schema/index.js';
import { equalJson, isJsonObject, stringifyJson } from '../../lib/core/json.js';
import { createValidator } from '../../lib/validator/index.js';
import { temporaryFolder } from '../support/project.js';

const config = await loadConfig(temporaryFolder());

export const MARK = { $ref: 'theirs.json', 'x-approximate': true };

export function sourceOf(spec: unknown, group = 'example.com') {
  const header = { apiVersion: `${group}/v1`, kind: 'Thing', scope: 'Cluster' };
  return { 'x-crd': header, type: 'object', required: ['spec'], properties: { spec } };
}

export function thing(spec: unknown, group = 'example.com', name = 'a'): any {
  return { apiVersion: `${group}/v1`, kind: 'Thing', metadata: { name }, spec };
}

export async function approximate(theirs: unknown, spec: unknown = MARK, group = 'example.com') {
  const read = await readJsonSchemas([
    ...parseDocuments(stringifyJson(sourceOf(spec, group)), '/schemas/thing.json'),
    ...parseDocuments(stringifyJson(theirs), '/schemas/theirs.json'),
  ]);
  const built = buildApis(read.resources, config);
  const errors = [...read.diagnostics, ...built.diagnostics].filter(({ severity }) => severity === 'error');
  const crd: any = built.apis[0]?.crd;
  const schema = crd?.spec.versions[0].schema.openAPIV3Schema.properties.spec;
  let validator: ReturnType<typeof createValidator> | undefined;
  return {
    crd,
    schema,
    errors,
    warnings: built.diagnostics.filter(({ severity }) => severity === 'warning'),
    losses: (schema?.[NOTES].losses ?? []) as any[],
    /** What the webhook checks, if it has anything to. */
    original: schema?.[NOTES].webhookChecks?.[0].jsonSchema,
    /** Undefined where the value is refused. */
    stored: (value: unknown) =>
      ((validator ??= createValidator(crd)).validate(thing(value, group)).stored as any)?.spec,
  };
}

/** Whether all of `given` is in `stored`, which may have gained defaults. */
export function holds(stored: any, given: any): boolean {
  if (Array.isArray(given)) return stored?.length === given.length && given.every((it, i) => holds(stored[i], it));
  if (!isJsonObject(given)) return equalJson(stored, given);
  return isJsonObject(stored) && Object.keys(given).every((key) => holds(stored[key], given[key]));
}
