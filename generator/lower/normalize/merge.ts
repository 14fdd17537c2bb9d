// One schema that says what two say together.
import { equalJson, setOwn } from '../../../lib/core/json.js';
import { locationOf, NOTES, type Notes, type SourceSchema } from '../../model/schema.js';
import type { Run } from '../scope.js';
import {
  allOf,
  distinctJson,
  fieldNames,
  fieldSchema,
  includesJson,
  keywordsOf,
  otherFields,
  saysOnly,
  without,
  type Keyword,
} from './parts.js';
import { isNever, NEVER, statedTypes, typeNames } from '../types.js';

export const LOWER_BOUNDS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties'] as const;
export const UPPER_BOUNDS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties'] as const;

const RULES = 'x-kubernetes-validations';
const LISTS = ['required', 'allOf', 'x-exactly-one-of', 'x-at-most-one-of', 'x-at-least-one-of', 'x-allow'] as const;
const FLAGS = ['uniqueItems', 'x-immutable', 'x-kubernetes-preserve-unknown-fields'] as const;

/** A node has room for one of each of these; a second becomes a member of `allOf`. */
const SINGLES: Keyword[][] = [
  ['pattern'],
  ['format'],
  ['multipleOf'],
  ['anyOf'],
  ['oneOf'],
  ['not'],
  ['if', 'then', 'else'],
  ['contains', 'minContains', 'maxContains'],
  ['dependentRequired'],
  ['dependentSchemas'],
];

/** Both must be flattened. Where they describe a value differently, `b` is heard. */
export function merge(first: SourceSchema, second: SourceSchema, run: Run): SourceSchema {
  run.step();
  const [a, b] = [withoutStrays(first), withoutStrays(second)];
  if (isNever(a) || isNever(b)) return { ...NEVER, [NOTES]: { at: locationOf(b) ?? locationOf(a) } };
  const merged: SourceSchema = { ...a, ...Object.fromEntries(keywordsOf(b).map((key) => [key, b[key]])) };
  const writable = merged as Record<string, unknown>;
  const inBoth = (keyword: Keyword): boolean => a[keyword] !== undefined && b[keyword] !== undefined;

  if (merged.type !== undefined) merged.type = mergedType(a, b);
  if (a.enum && b.enum) merged.enum = b.enum.filter((value) => includesJson(a.enum, value));
  for (const key of LOWER_BOUNDS) if (inBoth(key) && a[key]! > b[key]!) writable[key] = a[key];
  for (const key of UPPER_BOUNDS) if (inBoth(key) && a[key]! < b[key]!) writable[key] = a[key];
  for (const key of FLAGS) if (a[key]) merged[key] = true;
  for (const key of LISTS) if (inBoth(key)) writable[key] = [...new Set<unknown>([...a[key]!, ...b[key]!])];
  if (inBoth(RULES)) merged[RULES] = distinctJson([...a[RULES]!, ...b[RULES]!]);
  if (inBoth('x-schema')) merged['x-schema'] = { ...a['x-schema'], ...b['x-schema'] };
  if (inBoth('propertyNames')) merged.propertyNames = allOf([a.propertyNames, b.propertyNames]);
  for (const group of SINGLES) mergeSingle(merged, a, b, group);
  mergeFields(merged, a, b, run);
  mergeItems(merged, a, b);
  merged[NOTES] = { ...mergedNotes(merged, a, b), ...approximationNotes(a, b) };
  return merged;
}

/** `then` without `if` says nothing, and must not come to qualify the other side's `if`. */
function withoutStrays(schema: SourceSchema): SourceSchema {
  const strays = SINGLES.flatMap(([head, ...rest]) => (schema[head!] === undefined ? rest : []));
  return strays.some((keyword) => schema[keyword] !== undefined) ? without(schema, ...strays) : schema;
}

function mergedType(a: SourceSchema, b: SourceSchema): SourceSchema['type'] {
  const names = typeNames(statedTypes(a) & statedTypes(b));
  return names.length === 1 ? names[0] : names;
}

function mergeSingle(merged: SourceSchema, a: SourceSchema, b: SourceSchema, group: Keyword[]): void {
  const [first, second] = [a[group[0]!], b[group[0]!]];
  if (first === undefined || second === undefined || group.every((key) => a[key] === b[key])) return;
  const pick = (schema: SourceSchema): SourceSchema =>
    Object.fromEntries(group.filter((key) => schema[key] !== undefined).map((key) => [key, schema[key]]));
  for (const key of group) delete merged[key];
  Object.assign(merged, pick(a));
  merged.allOf = [...(merged.allOf ?? []), { ...pick(b), [NOTES]: b[NOTES] }];
}

function mergeFields(merged: SourceSchema, a: SourceSchema, b: SourceSchema, run: Run): void {
  const speaksOfOthers = (schema: SourceSchema): boolean =>
    (schema.additionalProperties ?? schema.patternProperties) !== undefined;
  if (![a, b].every((schema) => schema.properties ?? speaksOfOthers(schema))) return;

  if (merged.properties) {
    const properties: Record<string, SourceSchema> = (merged.properties = {});
    const names = fieldNames([a, b]);
    run.step(names.length);
    for (const name of names) setOwn(properties, name, allOf([fieldSchema(a, name, run), fieldSchema(b, name, run)])!);
  }
  if (!speaksOfOthers(a) || !speaksOfOthers(b)) return;
  if (!merged.patternProperties) {
    const [first, second] = [a.additionalProperties, b.additionalProperties];
    if (first === false || second === false) merged.additionalProperties = false;
    else if (first === true || second === true) merged.additionalProperties = first === true ? second : first;
    else merged.additionalProperties = allOf([first, second]);
    return;
  }
  // Which keys count as "the others" depends on each side's own patterns, so the two stay apart.
  const [kept, moved] = otherFields(a) ? [a, b] : [b, a];
  merged.patternProperties = kept.patternProperties;
  merged.additionalProperties = kept.additionalProperties;
  const { properties, patternProperties, additionalProperties } = moved;
  merged.allOf = [
    ...(merged.allOf ?? []),
    { properties, patternProperties, additionalProperties, [NOTES]: moved[NOTES] },
  ];
}

function mergeItems(merged: SourceSchema, a: SourceSchema, b: SourceSchema): void {
  if (a.items && b.items) merged.items = allOf([a.items, b.items]);
  if (!merged.prefixItems) return;
  const length = Math.max(a.prefixItems?.length ?? 0, b.prefixItems?.length ?? 0);
  merged.prefixItems = Array.from({ length }, (_, i) =>
    allOf([a, b].map((side) => side.prefixItems?.[i] ?? side.items))!,
  );
}

function mergedNotes(merged: SourceSchema, a: SourceSchema, b: SourceSchema): Notes {
  const keywordAt: Notes['keywordAt'] = {};
  for (const keyword of keywordsOf(merged)) {
    const fromA = b[keyword] === undefined || (merged[keyword] === a[keyword] && a[keyword] !== b[keyword]);
    const at = locationOf(fromA ? a : b, keyword);
    if (at) keywordAt[keyword] = at;
  }
  merged[RULES]?.forEach((rule, index) => {
    const side = includesJson(a[RULES], rule) ? a : b;
    const at = ruleLocation(
      side,
      side[RULES]!.findIndex((other) => equalJson(other, rule)),
    );
    if (at) keywordAt[`${RULES}/${index}`] = at;
  });
  return { ...identityOf(a, b), at: locationOf(b) ?? locationOf(a), keywordAt };
}

export function ruleLocation(schema: SourceSchema, index: number): Notes['at'] {
  return schema[NOTES]?.keywordAt?.[`${RULES}/${index}`] ?? locationOf(schema, RULES);
}

/** A type keeps its name under limits and annotations, and loses it once the other side adds to its fields or values. */
function identityOf(a: SourceSchema, b: SourceSchema): Notes {
  const reshapes = (schema: SourceSchema): boolean =>
    Boolean(schema.properties ?? schema.required ?? schema.items ?? schema.enum ?? schema.anyOf ?? schema.oneOf);
  const inherited = (schema: SourceSchema, other: SourceSchema): Notes => {
    if (reshapes(other)) return {};
    const { builtIn, ...notes } = schema[NOTES] ?? {};
    return builtIn && saysOnly(without(other, 'default', 'nullable', 'x-immutable'), 'type')
      ? { ...notes, builtIn }
      : notes;
  };
  const { typeName, typeDescription } = b[NOTES] ?? {};
  const isNamedAnew = typeName !== undefined && !b.properties;
  return { ...inherited(a, b), ...inherited(b, a), ...(isNamedAnew && { typeName, typeDescription }) };
}

/** What an approximation checks, and what it lost, hold whatever it is merged with. */
function approximationNotes(a: SourceSchema, b: SourceSchema): Notes {
  const notes: Record<string, unknown[]> = {};
  for (const key of ['checks', 'losses', 'webhookChecks'] as const) {
    const both = new Set([...(a[NOTES]?.[key] ?? []), ...(b[NOTES]?.[key] ?? [])]);
    if (both.size > 0) notes[key] = [...both];
  }
  return notes;
}
