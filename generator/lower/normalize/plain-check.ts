// The schemas that the server takes inside `allOf`, `anyOf`, `oneOf` and `not`, and reads as JSON Schema does.
import type { Schema } from '../../../lib/validator/crd.js';
import { equalJson, getOwn } from '../../../lib/core/json.js';
import type { SourceSchema } from '../../model/schema.js';
import { translatePattern } from '../../model/ecma-pattern.js';
import type { Run } from '../scope.js';
import { keywordsOf } from './parts.js';

export const INT_OR_STRING: Schema[] = [{ type: 'integer' }, { type: 'string' }];

/** The one place where the server takes `type` inside a junctor. */
export function isIntOrStringCheck(node: SourceSchema, anyOf: SourceSchema[] | undefined): boolean {
  return node['x-kubernetes-int-or-string'] === true && equalJson(anyOf, INT_OR_STRING);
}

export function nestedChecks({ allOf = [], anyOf = [], oneOf = [], not }: SourceSchema): SourceSchema[] {
  return [...allOf, ...anyOf, ...oneOf, ...(not ? [not] : [])];
}

export function isPlainCheck(check: SourceSchema, run: Run): boolean {
  run.step();
  const isPlain = (inner: SourceSchema): boolean => isPlainCheck(inner, run);
  return keywordsOf(check).every((keyword) => {
    switch (keyword) {
      case 'minimum':
      case 'maximum':
      case 'exclusiveMinimum':
      case 'exclusiveMaximum':
      case 'multipleOf':
        return Number.isSafeInteger(check[keyword]) && !hasBothForms(check);
      case 'pattern': {
        const { pattern, refusal } = translatePattern(check.pattern!, run.ecmaPatterns);
        return pattern === check.pattern && !refusal;
      }
      case 'enum':
        return check.enum!.length > 0;
      case 'properties':
        return !check.properties!.metadata && Object.values(check.properties!).every(isPlain);
      case 'items':
      case 'not':
        return isPlain(check[keyword]!);
      case 'allOf':
      case 'anyOf':
      case 'oneOf':
        return check[keyword]!.every(isPlain);
      default:
        return /^(format|required|(min|max)(Length|Items|Properties))$/.test(keyword);
    }
  });
}

function hasBothForms({ minimum, exclusiveMinimum, maximum, exclusiveMaximum }: SourceSchema): boolean {
  return (
    (minimum !== undefined && exclusiveMinimum !== undefined) ||
    (maximum !== undefined && exclusiveMaximum !== undefined)
  );
}

/** Whether `node` stores every field that the plain `check` describes. */
export function mentionsOnlyFieldsOf(node: SourceSchema, check: SourceSchema): boolean {
  if (node.additionalProperties || node['x-kubernetes-preserve-unknown-fields']) return true;
  const isDeclared = ([name, inner]: [string, SourceSchema]): boolean => {
    const field = getOwn(node.properties, name);
    return field !== undefined && mentionsOnlyFieldsOf(field, inner);
  };
  return (
    Object.entries(check.properties ?? {}).every(isDeclared) &&
    (!check.items || (node.items !== undefined && mentionsOnlyFieldsOf(node.items, check.items))) &&
    nestedChecks(check).every((inner) => mentionsOnlyFieldsOf(node, inner))
  );
}

/** The check as the server spells it, which differs only in exclusive bounds. */
export function asWritten(check: SourceSchema, run: Run): Schema {
  run.step();
  const convert = (inner: SourceSchema): Schema => asWritten(inner, run);
  const { exclusiveMinimum, exclusiveMaximum, properties, items, not, allOf, anyOf, oneOf, ...rest } = check;
  return {
    ...(rest as Schema),
    ...(exclusiveMinimum !== undefined && { minimum: Number(exclusiveMinimum), exclusiveMinimum: true }),
    ...(exclusiveMaximum !== undefined && { maximum: Number(exclusiveMaximum), exclusiveMaximum: true }),
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([name, inner]) => [name, convert(inner)])),
    }),
    ...(items && { items: convert(items) }),
    ...(allOf && { allOf: allOf.map(convert) }),
    ...(anyOf && { anyOf: anyOf.map(convert) }),
    ...(oneOf && { oneOf: oneOf.map(convert) }),
    ...(not && { not: convert(not) }),
  };
}
