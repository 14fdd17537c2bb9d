// The rewrites by code. `x-allow` (`@allow`) turns one off at a node and below.
import type { SourceSchema } from '../model/schema.js';

export const REWRITES = {
  'free-form': 'Keeps the data of an object without declared fields, and of a value without a type',
  logic: 'Merges allOf, lifts the fields out of unions and leaves only value checks in their arms',
  'missing-keyword': 'Enforces the keywords that the server lacks, such as const, if and propertyNames',
  'nullable-enum': 'Moves an enum into anyOf, where it lets null pass',
  'loose-enum': 'Stops 1.5 from passing for the enum value 1, and 65 for "A"',
  'fractional-limit': 'Makes a fractional minimum or maximum hold for whole numbers',
  'large-limit': 'Makes a limit hold that a 64-bit float or integer cannot carry',
  'fractional-multiple': 'Makes a fractional multipleOf hold for whole numbers, and refuses one that cannot be exact',
  'union-default': 'Refuses a default that only some arms of a union have, or that fails the checks around it',
  'hidden-rule': 'Refuses a rule below a value without a type, which the server never runs',
  'default-children': "Adds to a default the defaults of the fields that it can't do without",
  'immutable-removal': 'Stops an immutable field from being removed',
  'ecma-pattern': 'Translates a pattern from ECMAScript to RE2',
  'mixed-format': 'Makes a string format hold for strings alone',
  'formatted-list': 'Stops a list from passing for a string that has a format',
  'unparsable-text': 'Refuses the quantities, times and durations that Kubernetes cannot parse',
} as const;

export type RewriteCode = keyof typeof REWRITES;

export function isRewriteCode(code: string): code is RewriteCode {
  return Object.hasOwn(REWRITES, code);
}

/** The keywords that go into the CRD as they were written once their rewrite is off. */
export const KEYWORDS_OF_REWRITE = {
  logic: ['allOf', 'anyOf', 'oneOf', 'not'],
  'missing-keyword': [
    'const',
    'if',
    'then',
    'else',
    'dependentRequired',
    'dependentSchemas',
    'patternProperties',
    'propertyNames',
    'unevaluatedProperties',
    'contains',
    'minContains',
    'maxContains',
    'prefixItems',
    'uniqueItems',
  ],
} satisfies Partial<Record<RewriteCode, (keyof SourceSchema)[]>>;
