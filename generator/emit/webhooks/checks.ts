// The module that holds a validating webhook's checks beyond the CRD.
import { stringifyJson } from '../../../lib/core/json.js';
import { fieldNameOf, lineageOf } from '../../../lib/core/walk.js';
import type { WebhookCheck } from '../../model/approximation.js';
import { schemaOf, singularOf } from '../../model/api.js';
import { GENERATED_NOTICE, type OutputFile } from '../../model/output.js';
import { NOTES } from '../../model/schema.js';
import { sitesOf } from '../../model/walk.js';
import { stringLiteral, valueLiteral } from '../identifiers.js';
import { renderTemplate } from '../template.js';
import type { PlannedWebhook } from './plan.js';

/** Undefined where no field of the webhook's version has `webhookChecks` in its notes. */
export function checksFile({ type, crd, version }: PlannedWebhook): OutputFile | undefined {
  if (type !== 'validating') return undefined;
  const checks = sitesOf(schemaOf(crd.spec.versions.find(({ name }) => name === version)!)).flatMap((site) =>
    (site.schema[NOTES]?.webhookChecks ?? []).map((check) => {
      const steps = lineageOf(site).slice(1);
      const ignores = check.ignores && valueLiteral(check.ignores);
      return { path: valueLiteral(steps.map((step) => fieldNameOf(step) ?? null)), ignores, ...codeOf(check) };
    }),
  );
  if (checks.length === 0) return undefined;
  const imports = [...new Set(checks.map((check) => check.imports))];
  return {
    path: `webhooks/${crd.spec.group}_${version}_${singularOf(crd)}.checks.ts`,
    text: renderTemplate('webhooks/checks.ts', { notice: GENERATED_NOTICE, imports, checks }),
  };
}

/** An expression that gives a Standard Schema, and the import that it needs. */
function codeOf({ jsonSchema: { $defs = {}, ...top } }: WebhookCheck): { imports: string; validator: string } {
  // As text, so that the compiler has no types to work out, and with a line for each definition.
  const definitions = Object.entries($defs!).map(
    ([name, schema]) => `        ${name}: JSON.parse(${stringLiteral(stringifyJson(schema))}),\n`,
  );
  return {
    imports: "import { jsonSchemaValidator } from 'crdgen/runtime';",
    validator: `jsonSchemaValidator({\n      ${valueLiteral(top).slice(2, -2)},\n      $defs: {\n${definitions.join('')}      },\n    })`,
  };
}
