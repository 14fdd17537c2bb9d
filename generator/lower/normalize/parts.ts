// Small questions about a schema and its parts.
import { equalExcept, equalJson, getOwn } from '../../../lib/core/json.js';
import { compileRegex } from '../../../lib/validator/regex.js';
import type { SourceSchema } from '../../model/schema.js';
import { splitLookaheads, translatePattern } from '../../model/ecma-pattern.js';
import type { Run } from '../scope.js';
import { ARRAY, isNever, NEVER, NUMBER, OBJECT, STRING, type Types } from '../types.js';

export type Keyword = keyof SourceSchema & string;

/** Keywords that describe a value and never refuse one. */
export const ANNOTATIONS: ReadonlySet<string> = new Set<Keyword>([
  'description',
  'title',
  'example',
  'externalDocs',
  'deprecated',
  'x-print-column',
  'x-selectable',
  'x-max-description-length',
  'x-allow',
]);

/** The values that each keyword speaks of. */
export const SUBJECTS: Partial<Record<Keyword, Types>> = {
  minimum: NUMBER,
  maximum: NUMBER,
  exclusiveMinimum: NUMBER,
  exclusiveMaximum: NUMBER,
  multipleOf: NUMBER,
  minLength: STRING,
  maxLength: STRING,
  pattern: STRING,
  minItems: ARRAY,
  maxItems: ARRAY,
  items: ARRAY,
  uniqueItems: ARRAY,
  properties: OBJECT,
  additionalProperties: OBJECT,
  required: OBJECT,
  minProperties: OBJECT,
  maxProperties: OBJECT,
};

export function keywordsOf(schema: SourceSchema): Keyword[] {
  return (Object.keys(schema) as Keyword[]).filter((keyword) => schema[keyword] !== undefined);
}

/** Whether the schema has nothing but annotations and `keywords`. */
export function saysOnly(schema: SourceSchema, ...keywords: Keyword[]): boolean {
  return keywordsOf(schema).every((keyword) => ANNOTATIONS.has(keyword) || keywords.includes(keyword));
}

export function without(schema: SourceSchema, ...keywords: Keyword[]): SourceSchema {
  const copy = { ...schema };
  for (const keyword of keywords) delete copy[keyword];
  return copy;
}

export function allOf(members: (SourceSchema | undefined)[]): SourceSchema | undefined {
  const present = [...new Set(members)].filter((member) => member !== undefined);
  return present.length > 1 ? { allOf: present } : present[0];
}

/** `additionalProperties` as a schema, or undefined where it is absent. */
export function otherFields({ additionalProperties: other }: SourceSchema): SourceSchema | undefined {
  return other === true ? {} : other === false ? NEVER : other;
}

export function refusesOtherFields(schema: SourceSchema): boolean {
  const other = otherFields(schema);
  return other !== undefined && isNever(other);
}

export function matchesPattern(pattern: string, text: string, run: Run): boolean {
  const matches = (part: string): boolean =>
    compileRegex(translatePattern(part, run.ecmaPatterns).pattern).regex?.test(text) ?? false;
  const { rest, lookaheads } = splitLookaheads(pattern);
  return matches(rest) && lookaheads.every((ahead) => matches(ahead.pattern) === ahead.mustMatch);
}

/** All that `schema` says of the field `name`, by its name, by a pattern or as one of the others. */
export function fieldSchema(schema: SourceSchema, name: string, run: Run): SourceSchema | undefined {
  const named = getOwn(schema.properties, name);
  if (!schema.patternProperties) return named ?? otherFields(schema);
  const matching = Object.entries(schema.patternProperties).filter(([pattern]) => matchesPattern(pattern, name, run));
  return allOf([...matching.map(([, value]) => value), named]) ?? otherFields(schema);
}

/** The field names of all these schemas, in the order in which they first appear. */
export function fieldNames(schemas: SourceSchema[]): string[] {
  return [...new Set(schemas.flatMap(({ properties }) => Object.keys(properties ?? {})))];
}

/** Whether two schemas are written alike, apart from their own annotations. */
export function saySame(a: SourceSchema, b: SourceSchema, run: Run): boolean {
  return a === b || equalExcept(ANNOTATIONS, a, b, () => run.step());
}

export function includesJson(values: readonly unknown[] | undefined, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return values?.includes(value) ?? false;
  return values?.some((other) => equalJson(other, value)) ?? false;
}

export function distinctJson<T>(values: readonly T[]): T[] {
  const distinct = [...new Set(values)];
  return distinct.filter((value, index) => typeof value !== 'object' || !includesJson(distinct.slice(0, index), value));
}

/** The schemas that speak of the same value as `schema`, and whose fields count as evaluated where they hold. */
export function partsInPlace(schema: SourceSchema): SourceSchema[] {
  const { allOf = [], anyOf = [], oneOf = [], dependentSchemas = {} } = schema;
  const branches = schema.if ? [schema.if, schema.then, schema.else].filter((part) => part !== undefined) : [];
  return [...allOf, ...anyOf, ...oneOf, ...branches, ...Object.values(dependentSchemas)];
}

/** Whether `test` holds for the schema, or for one that is in its place at any depth. */
export function someInPlace(schema: SourceSchema, test: (part: SourceSchema) => boolean, run: Run): boolean {
  run.step();
  return test(schema) || partsInPlace(schema).some((part) => someInPlace(part, test, run));
}

/** Whether the schema takes fields by a pattern, or any at all. */
export function takesUnnamedFields(schema: SourceSchema): boolean {
  const other = otherFields(schema);
  return Object.keys(schema.patternProperties ?? {}).length > 0 || (other !== undefined && !isNever(other));
}
