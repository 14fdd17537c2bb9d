// `<singular>.outline.ts`: what the runtime needs of one version's schema to convert objects that lack fields.
import { stringifyJson, type JsonValue } from '../../../lib/core/json.js';
import { textsLike } from '../../../lib/core/other-text.js';
import { valuesOf } from '../../../lib/core/walk.js';
import type { Outline } from '../../../lib/runtime/outline.js';
import type { CrdVersion, Schema } from '../../../lib/validator/crd.js';
import { schemaOf } from '../../model/api.js';
import { isImpliedField } from '../../model/metadata.js';
import { GENERATED_NOTICE } from '../../model/output.js';
import { isValid } from '../../values/judge.js';
import { differentValues } from '../../values/make.js';
import { listedValues } from '../../values/scalars.js';
import { propertyKey, valueLiteral } from '../identifiers.js';
import { renderTemplate } from '../template.js';

const MAX_LISTED_VALUES = 32;
/** Far enough apart to differ after rounding, a change of unit or a comparison. */
const FAR_NUMBERS = [0, 2_000_000_000];

export function outlineModule(version: CrdVersion): string {
  const schema = schemaOf(version);
  const properties = Object.entries(schema.properties ?? {}).filter(([name]) => !isImpliedField(name));
  const outline = outlineOf({ ...schema, properties: Object.fromEntries(properties) }, '');
  return renderTemplate('clients/outline.ts', { notice: GENERATED_NOTICE, outline: print(outline, '') });
}

function outlineOf(schema: Schema, name: string, isRequired = false): Outline {
  const common: Outline = {
    ...(schema.default !== undefined ? { promised: 'default' } : isRequired && { promised: 'required' }),
    ...(schema.nullable && { nullable: true }),
  };
  if (schema.type === 'array') {
    const keys = schema['x-kubernetes-list-map-keys'];
    return { ...common, ...(keys && { keys }), items: outlineOf(schema.items ?? {}, name) };
  }
  if (schema.type !== 'object') {
    const isFreeText = schema.type === 'string' && !schema.pattern && !schema.format && !listedValues(schema);
    return { ...common, ...(isFreeText && { isFreeText }), values: standIns(schema, name) };
  }

  const members = valuesOf(schema);
  if (members) return { ...common, members: outlineOf(members, name) };
  const fields = Object.entries(schema.properties ?? {}).map(
    ([key, field]) => [key, outlineOf(field, key, schema.required?.includes(key))] as const,
  );
  const hasArms = schema.oneOf ?? schema.anyOf ?? schema.allOf ?? schema['x-kubernetes-validations'];
  return { ...common, ...(hasArms && { hasArms: true }), fields: Object.fromEntries(fields) };
}

function standIns(schema: Schema, name: string): JsonValue[] {
  const [first, second] = differentValues(schema, name);
  const far = typeof first === 'number' ? [...FAR_NUMBERS, schema.minimum, schema.maximum] : [];
  const unlike = typeof first === 'string' ? textsLike(first) : [];
  const others = listedValues(schema)?.slice(0, MAX_LISTED_VALUES) ?? [first, second, ...far, ...unlike];
  const values = [schema.default, ...others].filter(
    (value): value is JsonValue => value !== undefined && value !== null && isValid(schema, value),
  );
  return [...new Map(values.map((value) => [stringifyJson(value), value])).values()];
}

/** Each field starts a line, so that a change to one is a diff of one. */
function print({ fields, items, members, ...rest }: Outline, indent: string): string {
  const parts = Object.entries(rest).map(([key, value]) => `${key}: ${valueLiteral(value)}`);
  if (items) parts.push(`items: ${print(items, indent)}`);
  if (members) parts.push(`members: ${print(members, indent)}`);
  if (fields) {
    const inner = `${indent}  `;
    const lines = Object.entries(fields).map(
      ([key, field]) => `${inner}${propertyKey(key)}: ${print(field, inner)},\n`,
    );
    parts.push(lines.length === 0 ? 'fields: {}' : `fields: {\n${lines.join('')}${indent}}`);
  }
  return `{ ${parts.join(', ')} }`;
}
