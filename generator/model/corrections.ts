// Where the usual spelling of a string takes more than it says. Lowering corrects it, `import` reads a corrected
// node as the plain one, and `diff` knows that a correction refuses nothing that a client could read.
import { equalJson } from '../../lib/core/json.js';
import type { Schema } from '../../lib/validator/crd.js';
import { knownFormat } from '../../lib/validator/formats/index.js';
import { DURATION_PATTERN, QUANTITY_PATTERN } from './well-known.js';
import { NEWEST_VERSION } from '../../lib/validator/versions.js';

const PARSABLE_QUANTITY = String.raw`^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?[0-9]{1,3}))?$`;

/** The format also takes a small `t` or `z`, any mark before the fraction, any offset, and text after it. */
const PARSABLE_TIME = String.raw`^[0-9-]{10}T[0-9:]{8}([.,][0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$`;

const terms = (wholeByUnit: Record<string, string>): string =>
  Object.entries(wholeByUnit)
    .map(([unit, whole]) => String.raw`${whole}(\.\d*)?${unit}`)
    .join('|');
const UP_TO_285_YEARS = terms({
  h: String.raw`(1?\d{0,6}|2[0-4]\d{5})`,
  m: String.raw`(\d{0,8}|1[0-4]\d{7})`,
  s: String.raw`[0-8]?\d{0,9}`,
  ms: String.raw`[0-8]?\d{0,12}`,
  '[uµμ]s': String.raw`[0-8]?\d{0,15}`,
  ns: String.raw`[0-8]?\d{0,18}`,
});
const UP_TO_A_YEAR = terms({ h: '\\d{0,4}', m: '\\d{0,5}', s: '\\d{0,7}', '[mnuµμ]s': '\\d{0,10}' });
const LAST_HOURS = String.raw`25([0-5]\d{4}|6[01]\d{3}|620[0-3]\d|6204[0-7])h(0m0s|47m16\.854775807s)?`;

/** Go holds 292 years. A pattern cannot add, so the first term may be long and up to six short ones follow it. */
const PARSABLE_DURATION: Schema = { pattern: `^[-+]?0*((${UP_TO_285_YEARS})(${UP_TO_A_YEAR}){0,6}|${LAST_HOURS})?$` };

const isFormattedString = ({ type, format }: Schema): boolean =>
  type === 'string' && knownFormat(format, NEWEST_VERSION) !== undefined;

export function refusesLists(schema: Schema): boolean {
  return isFormattedString(schema) && schema.minItems === 1 && schema.maxItems === 0;
}

/** The server lets any list pass for a string that has a format. No list meets these bounds. */
function withoutLists(schema: Schema): Schema {
  return isFormattedString(schema) && !refusesLists(schema) ? { ...schema, minItems: 1, maxItems: 0 } : schema;
}

function withParsableText(node: Schema): Schema {
  const schema = withChecksMapped(node, parsableCheck);
  if (schema.pattern === QUANTITY_PATTERN) return { ...schema, pattern: PARSABLE_QUANTITY };
  const isText = (schema.type ?? 'string') === 'string';
  if (schema.format === 'date-time' && isText && !schema.pattern) return { ...schema, pattern: PARSABLE_TIME };
  if (schema.pattern !== DURATION_PATTERN) return schema;
  // kubectl explain takes an `allOf` with one member for the field's type.
  if (!schema.anyOf) return { ...schema, anyOf: [PARSABLE_DURATION] };
  const isLimited = [...schema.anyOf, ...(schema.allOf ?? [])].some((arm) => equalJson(arm, PARSABLE_DURATION));
  return isLimited ? schema : { ...schema, allOf: [...(schema.allOf ?? []), PARSABLE_DURATION] };
}

/** A check speaks of fields and items too, which are no nodes of their own. */
function parsableCheck(check: Schema): Schema {
  const fields = Object.entries(check.properties ?? {}).map(([name, field]) => [name, parsableCheck(field)] as const);
  return withParsableText({
    ...check,
    ...(check.properties && { properties: Object.fromEntries(fields) }),
    ...(check.items && { items: parsableCheck(check.items) }),
  });
}

/** `schema` itself where no check changes. */
function withChecksMapped(schema: Schema, change: (check: Schema) => Schema): Schema {
  if (!(schema.allOf ?? schema.anyOf ?? schema.oneOf ?? schema.not)) return schema;
  let result = schema;
  for (const junctor of ['allOf', 'anyOf', 'oneOf', 'not'] as const) {
    const checks = schema[junctor];
    const changed = checks && (Array.isArray(checks) ? checks.map(change) : change(checks));
    if (checks && !equalJson(changed, checks)) result = { ...result, [junctor]: changed };
  }
  return result;
}

/** By the code of their rewrite. Each gives the very same node back where there is nothing to correct. */
export const CORRECTIONS = {
  'formatted-list': { correct: withoutLists, refuses: 'a list in place of the string' },
  'unparsable-text': { correct: withParsableText, refuses: 'text that Kubernetes cannot parse' },
} satisfies Record<string, { correct: (node: Schema) => Schema; refuses: string }>;

/** A node's own keywords as a source would say them. That may be the node itself. */
export function uncorrected<T extends Schema>(schema: T): T {
  const plain = withoutAddedChecks(schema);
  return plain.pattern === PARSABLE_QUANTITY ? { ...plain, pattern: QUANTITY_PATTERN } : plain;
}

/** For docs and editors, where the checks that a correction adds would only puzzle. What is left is the CRD's own. */
export function withoutAddedChecks<T extends Schema>(schema: T): T {
  if (schema.pattern === undefined && schema.format === undefined) return schema;
  const plain = { ...schema };
  if (refusesLists(schema)) {
    delete plain.minItems;
    delete plain.maxItems;
  }
  if (schema.pattern === PARSABLE_TIME && schema.format === 'date-time') delete plain.pattern;
  if (schema.pattern === DURATION_PATTERN && equalJson(schema.anyOf, [PARSABLE_DURATION])) delete plain.anyOf;
  return plain;
}
