// The validator's verdict on a part of a resource.
import type { Schema } from '../../lib/validator/crd.js';
import type { FieldError } from '../../lib/validator/field-error.js';
import type { JsonValue } from '../../lib/core/json.js';
import { validateValue } from '../../lib/validator/schema/index.js';
import { checkKeywords } from '../../lib/validator/schema/keywords.js';

export function problemsOf(schema: Schema, value: JsonValue, old?: JsonValue): FieldError[] {
  return validateValue(schema, value, { old });
}

export function isValid(schema: Schema, value: JsonValue): boolean {
  // A scalar has nothing to prune or default.
  const hasOnlyKeywords = typeof value !== 'object' && !schema['x-kubernetes-validations'];
  return hasOnlyKeywords ? meetsKeywords(schema, value) : problemsOf(schema, value).length === 0;
}

/** For keywords that describe no structure, such as a union's arm: nothing is pruned or defaulted first. */
export function meetsKeywords(keywords: Schema, value: JsonValue): boolean {
  return checkKeywords(keywords, value).length === 0;
}
