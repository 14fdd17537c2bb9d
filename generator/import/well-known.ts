// Recognizes the types of `crdgen/schema` in a CRD.
import type { Schema } from '../../lib/validator/crd.js';
import { equalJson, type JsonObject } from '../../lib/core/json.js';
import { WELL_KNOWN, type WellKnownName } from '../model/well-known.js';
import { ownKeywordsOf } from './plan.js';

export const INT_OR_STRING_ARMS = [{ type: 'integer' }, { type: 'string' }];

export function without(keywords: JsonObject, ...names: string[]): JsonObject {
  return Object.fromEntries(Object.entries(keywords).filter(([name]) => !names.includes(name)));
}

/** `Int32` brings its own bounds, so it fits only a value that is bounded as tightly. */
function isInt32({ format, minimum, maximum }: JsonObject): boolean {
  const range = WELL_KNOWN.Int32;
  return format === 'int32' && (minimum as number) >= range.minimum && (maximum as number) <= range.maximum;
}

/** The narrowest type for a scalar's keywords, and the keywords that it leaves unsaid. */
export function wellKnownScalarOf(keywords: JsonObject): { name: WellKnownName; rest: JsonObject } | undefined {
  const as = (name: WellKnownName, ...also: string[]): { name: WellKnownName; rest: JsonObject } => {
    const said = Object.entries(WELL_KNOWN[name]).filter(([keyword, value]) => keywords[keyword] === value);
    return { name, rest: without(keywords, ...said.map(([keyword]) => keyword), ...also) };
  };
  if (keywords['x-kubernetes-int-or-string']) {
    // On a `Quantity`, a bound would hold for strings too.
    const isUnbounded = keywords.minimum === undefined && keywords.maximum === undefined;
    const name = keywords.pattern === WELL_KNOWN.Quantity.pattern && isUnbounded ? 'Quantity' : 'IntOrString';
    return as(name, 'x-kubernetes-int-or-string', ...(equalJson(keywords.anyOf, INT_OR_STRING_ARMS) ? ['anyOf'] : []));
  }
  if (keywords.type === 'integer')
    return as(isInt32(keywords) ? 'Int32' : keywords.format === 'int64' ? 'Int64' : 'Integer');
  if (keywords.type !== 'string') return undefined;
  if (keywords.format === 'duration' && keywords.pattern === WELL_KNOWN.Duration.pattern) return as('Duration');
  return keywords.format === 'date-time' ? as('Time') : undefined;
}

/** Whether an object is a `Condition`, down to its descriptions or apart from them. */
export function matchCondition(
  keywords: JsonObject,
  fields: ReadonlyMap<string, { keywords: JsonObject }>,
): 'exact' | 'described-otherwise' | undefined {
  const expected = Object.entries(WELL_KNOWN.Condition.properties!);
  if (fields.size !== expected.length) return undefined;
  const pairs = [
    [keywords, WELL_KNOWN.Condition] as const,
    ...expected.map(([name, schema]) => [fields.get(name)?.keywords ?? {}, schema] as const),
  ].map(([found, schema]) => [found, ownKeywordsOf(schema as Schema)] as const);
  if (!pairs.every(([a, b]) => equalJson(without(a, 'description'), without(b, 'description')))) return undefined;
  return pairs.slice(1).every(([a, b]) => a.description === b.description) ? 'exact' : 'described-otherwise';
}
