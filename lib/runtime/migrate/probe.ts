// Asks the server who owns a field. A dry-run apply that changes the field in one version is converted to each
// manager's version, and is refused with the name of each manager whose fields it would change.
import { equalJson, getOwn, isJsonObject, type JsonObject, type JsonValue } from '../../core/json.js';
import { textsLike } from '../../core/other-text.js';
import type { Schema } from '../../validator/crd.js';
import { ApiError } from '../client/errors.js';
import type { ManagedFieldsEntry } from '../meta.js';
import { schemaBelow, type Field } from './field-set.js';

/** Applies part of the object as a dry run. */
export type TryApply = (part: JsonObject) => Promise<unknown>;

const MAX_PROBES_PER_FIELD = 8;
const IN_PLACE_OF_NULL: JsonObject = { boolean: true, integer: 1, number: 1, object: {}, array: [] };

/** Throws if the conversion refuses every other value, since nothing is learnt then. */
export async function ownersOf(
  field: Field,
  entries: readonly ManagedFieldsEntry[],
  tryApply: TryApply,
): Promise<ManagedFieldsEntry[]> {
  const values = otherValues(field.value, field.schema).slice(0, MAX_PROBES_PER_FIELD);
  const failures: ApiError[] = [];
  for (const value of values) {
    try {
      await tryApply(field.alone(value));
    } catch (error) {
      if (!(error instanceof ApiError) || !isAboutTheValue(error)) throw error;
      const messages = error.causes.map(({ message = '' }) => message.replace(/ at [\dTZ:-]+$/, ''));
      const owners = entries.filter((entry) => messages.includes(conflictWith(entry)));
      if (owners.length > 0) return owners;
      if (error.statusCode === 500 && error.message.includes('convert')) failures.push(error);
    }
  }
  if (failures.length === 0 || failures.length < values.length) return [];
  const name = field.path.map((step) => step.slice(2)).join('.');
  throw new Error(`cannot tell who owns ${name}, since no other value of it converts: ${failures[0]!.message}`);
}

/** Conflicts are found before validation and admission, so a refusal by those means that there was none. */
function isAboutTheValue({ statusCode, message }: ApiError): boolean {
  return [400, 409, 422, 500].includes(statusCode) || (statusCode === 403 && !message.includes(' cannot patch '));
}

function conflictWith({ manager = '', subresource, operation, apiVersion }: ManagedFieldsEntry): string {
  const through = subresource ? ` with subresource ${JSON.stringify(subresource)}` : '';
  return `conflict with ${JSON.stringify(manager)}${through}${operation === 'Update' ? ` using ${apiVersion}` : ''}`;
}

/** Values of the same form, those that differ most first. */
function otherValues(value: JsonValue, schema: Schema | undefined): JsonValue[] {
  if (schema?.enum) return schema.enum.filter((other) => !equalJson(other, value));
  if (typeof value === 'boolean') return [!value];
  if (typeof value === 'number') return [value * 2 + 1, value + 1, value + 1_000_000];
  if (typeof value === 'bigint') return [value / 2n];
  if (typeof value === 'string') return [...textsLike(value), `${value}0`, `${value}a`];
  if (value === null) return [getOwn(IN_PLACE_OF_NULL, schema?.type ?? '') ?? 'a'];

  const parts = Object.entries(value).map(([key, part]) => {
    const others = otherValues(part, Array.isArray(value) ? schema?.items : schemaBelow(schema, key));
    return { key, part, others };
  });
  const changed = [0, 1, 2].map((index): JsonValue => {
    const entries = parts.map(({ key, part, others }) => [key, others[index] ?? others.at(-1) ?? part] as const);
    return isJsonObject(value) ? Object.fromEntries(entries) : entries.map(([, part]) => part);
  });
  return changed.filter((other) => !equalJson(other, value));
}
