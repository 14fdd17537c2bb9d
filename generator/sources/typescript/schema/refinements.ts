// Where a webhook can hold a value to the user's own schema, and where it cannot.
import { isRefinementCheck, unenforced } from '../../../model/approximation.js';
import { error, type Diagnostic } from '../../../model/diagnostic.js';
import { NOTES, type SourceSchema } from '../../../model/schema.js';

/** For a schema that no webhook can be given in this place. Its refinements are then only reported. */
export function unchecked(
  schema: SourceSchema,
  obstacle: string,
  report: (diagnostic: Diagnostic) => void,
): SourceSchema {
  const notes = schema[NOTES];
  if (!notes?.webhookChecks) return schema;
  unenforced(notes.webhookChecks, obstacle).forEach(report);
  return { ...schema, [NOTES]: { ...notes, webhookChecks: undefined } };
}

/** The schema of a whole kind is shown none of the implied fields that it does not declare. */
export function asRoot(schema: SourceSchema, diagnostics: Diagnostic[]): SourceSchema {
  const notes = schema[NOTES];
  if (!notes?.webhookChecks) return schema;
  if (schema.required?.includes('status') && notes.webhookChecks.some((it) => isRefinementCheck(it) && !it.obstacle)) {
    const message =
      'the schema requires status, so the webhook that checks its refinements would refuse each new object';
    const at = schema.properties?.status?.[NOTES]?.at ?? notes.at;
    diagnostics.push(error('invalid-resource', at, message, 'Make status optional.'));
  }
  const ignores = ['apiVersion', 'kind', 'metadata'].filter((name) => !schema.properties?.[name]);
  const webhookChecks = notes.webhookChecks.map((check) => ({ ignores, ...check }));
  return { ...schema, [NOTES]: { ...notes, webhookChecks } };
}
