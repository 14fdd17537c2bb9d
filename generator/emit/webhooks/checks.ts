// The module that holds a validating webhook's checks beyond the CRD.
import path from 'node:path';
import { stringifyJson } from '../../../lib/core/json.js';
import { fieldNameOf, lineageOf } from '../../../lib/core/walk.js';
import { isRefinementCheck, type JsonSchemaCheck, type RefinementCheck } from '../../model/approximation.js';
import { schemaOf, singularOf } from '../../model/api.js';
import { GENERATED_NOTICE, type OutputFile } from '../../model/output.js';
import { NOTES } from '../../model/schema.js';
import { sitesOf } from '../../model/walk.js';
import { stringLiteral, valueLiteral } from '../identifiers.js';
import { renderTemplate } from '../template.js';
import type { PlannedWebhook } from './plan.js';

/** Undefined where no field of the webhook's version has `webhookChecks` in its notes. */
export function checksFile({ type, crd, version }: PlannedWebhook, out: string): OutputFile | undefined {
  if (type !== 'validating') return undefined;
  const names = new Map<string, string>();
  const checks = sitesOf(schemaOf(crd.spec.versions.find(({ name }) => name === version)!)).flatMap((site) =>
    (site.schema[NOTES]?.webhookChecks ?? []).flatMap((check) => {
      if (isRefinementCheck(check) && check.obstacle) return [];
      const steps = lineageOf(site).slice(1);
      const ignores = check.ignores && valueLiteral(check.ignores);
      const code = isRefinementCheck(check)
        ? { ...importOf(check, path.join(out, 'webhooks'), names), takesNull: site.schema.nullable }
        : codeOf(check);
      return { path: valueLiteral(steps.map((step) => fieldNameOf(step) ?? null)), ignores, ...code };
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
interface Code {
  imports: string;
  validator: string;
}

/** `names` has what the file calls each export that it imports so far. */
function importOf({ schema }: RefinementCheck, folder: string, names: Map<string, string>): Code {
  const {
    file,
    specifier,
    path: [name, ...properties],
  } = schema;
  const target = specifier ? path.resolve(path.dirname(file), specifier) : file;
  const relative = path
    .relative(folder, target)
    .replaceAll(path.sep, '/')
    .replace(/\.([cm]?)tsx?$/, '.$1js');
  const module = stringLiteral(specifier && !specifier.startsWith('.') ? specifier : relative);
  const key = `${name} ${module}`;
  if (!names.has(key)) names.set(key, `schema${names.size + 1}`);
  const local = names.get(key)!;
  return { imports: `import { ${name} as ${local} } from ${module};`, validator: [local, ...properties].join('.') };
}

function codeOf({ jsonSchema: { $defs = {}, ...top } }: JsonSchemaCheck): Code {
  // As text, so that the compiler has no types to work out, and with a line for each definition.
  const definitions = Object.entries($defs!).map(
    ([name, schema]) => `        ${name}: JSON.parse(${stringLiteral(stringifyJson(schema))}),\n`,
  );
  return {
    imports: "import { jsonSchemaValidator } from 'crdgen/runtime';",
    validator: `jsonSchemaValidator({\n      ${valueLiteral(top).slice(2, -2)},\n      $defs: {\n${definitions.join('')}      },\n    })`,
  };
}
