// The server holds only numbers to a minimum or maximum, and most quantities are strings.
import type { ValidationRule } from '../../../../lib/validator/crd.js';
import type { SourceSchema } from '../../../model/schema.js';
import { QUANTITY_PATTERN } from '../../../model/well-known.js';

/** Far more than any quantity needs. Without a length, reading one costs a rule much of its budget. */
export const MAX_QUANTITY_LENGTH = 64;

const QUANTITY_BOUNDS = {
  minimum: { operator: '>=', words: 'at least' },
  maximum: { operator: '<=', words: 'at most' },
  exclusiveMinimum: { operator: '>', words: 'above' },
  exclusiveMaximum: { operator: '<', words: 'below' },
};

/** The rule that holds a quantity to a bound, if `schema` is one and `keyword` the other. */
export function quantityRule(schema: SourceSchema, keyword: string, limit: unknown): ValidationRule | undefined {
  if (schema.pattern !== QUANTITY_PATTERN || !Object.hasOwn(QUANTITY_BOUNDS, keyword)) return undefined;
  if (typeof limit !== 'number' && typeof limit !== 'bigint') return undefined;
  const { operator, words } = QUANTITY_BOUNDS[keyword as keyof typeof QUANTITY_BOUNDS];
  const asText = `quantity(self).compareTo(quantity('${limit}')) ${operator} 0`;
  return {
    rule: `type(self) == string ? ${asText} : self ${operator} ${limit}`,
    message: `must be ${words} ${limit}`,
  };
}
