import type { JsonValue } from '../../../../lib/core/json.js';
import type { SourceSchema } from '../../../model/schema.js';
import type { Fit } from '../tags/doc.js';

/** The JSON types, with integers among the numbers. */
export type Sort = Fit | 'boolean' | 'null';

/** What values a schema takes, or `undefined` if it takes any. */
export function sortsOf(schema: SourceSchema): Sort[] | undefined {
  if (schema.type) return [schema.type].flat().map((type) => (type === 'integer' ? 'number' : type));
  const arms = schema.anyOf?.map(sortsOf);
  return arms?.every((sorts) => sorts !== undefined) ? [...new Set(arms.flat())] : undefined;
}

export function sortOf(value: JsonValue): Sort {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value === 'bigint' ? 'number' : (typeof value as Sort);
}
