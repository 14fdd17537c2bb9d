// Removes from a resource's type what every resource has.
import { getOwn } from '../../../validator/json.js';
import { builtInSchema } from '../../model/built-in.js';
import { error, type Diagnostic } from '../../model/diagnostic.js';
import type { ResourceHeader } from '../../model/resource.js';
import { locationOf, NOTES, type SourceSchema } from '../../model/schema.js';

const IMPLIED = ['apiVersion', 'kind', 'metadata'];

function hasTags(schema: SourceSchema): boolean {
  return Object.keys(schema[NOTES]?.keywordAt ?? {}).length > 0;
}

/** The server lets a schema limit only the name, so fields that merely restate ObjectMeta are dropped. */
function limitsOnMetadata(metadata: SourceSchema): SourceSchema | undefined {
  const standard = metadata.properties && builtInSchema('meta/v1', 'ObjectMeta')!.properties;
  const limited = Object.entries(metadata[NOTES]?.builtIn ? {} : (metadata.properties ?? {})).filter(
    ([name, field]) =>
      /^(name|generateName)$/.test(name) || !getOwn(standard, name) || hasTags(field) || field.required,
  );
  if (limited.length === 0 && !hasTags(metadata)) return undefined;
  const { description: _description, required: _required, additionalProperties: _values, ...rest } = metadata;
  const { at, keywordAt } = metadata[NOTES] ?? {};
  return { ...rest, type: 'object', properties: Object.fromEntries(limited), [NOTES]: { at, keywordAt } };
}

export function withoutImpliedFields(
  root: SourceSchema,
  header: ResourceHeader,
  diagnostics: Diagnostic[],
): SourceSchema {
  if (!IMPLIED.some((name) => getOwn(root.properties, name))) return root;
  const fields = Object.entries(root.properties!).flatMap(([name, field]): [string, SourceSchema][] => {
    if (!IMPLIED.includes(name)) return [[name, field]];
    const expected = name === 'kind' ? header.kind : header.apiVersion;
    if (name !== 'metadata' && field.enum && !field.enum.includes(expected)) {
      const message = `the type of ${name} does not include '${expected}', which the tags say that it is`;
      diagnostics.push(error('invalid-resource', locationOf(field), message, `Remove the field: ${name} is implied.`));
    }
    const kept = name === 'metadata' ? limitsOnMetadata(field) : hasTags(field) ? field : undefined;
    return kept ? [[name, kept]] : [];
  });
  return { ...root, properties: Object.fromEntries(fields) };
}
