// Finds the schemas that are marked, and puts others in their place.
import { ANY_MEMBER, type PathStep } from '../../lib/core/path.js';
import { LIST_OF_SCHEMAS, MAP_OF_SCHEMAS, NOTES, ONE_SCHEMA, type SourceSchema } from '../model/schema.js';

const known = new WeakMap<SourceSchema, boolean>();

function heldBy(schema: SourceSchema, keyword: string): SourceSchema[] {
  const value = (schema as Record<string, unknown>)[keyword];
  if (typeof value !== 'object' || value === null) return [];
  return (ONE_SCHEMA.includes(keyword) ? [value] : Object.values(value)) as SourceSchema[];
}

const HOLDERS = [...ONE_SCHEMA, ...LIST_OF_SCHEMAS, ...MAP_OF_SCHEMAS];

/** Whether it, or anything in it, is marked. */
export function hasMark(schema: SourceSchema): boolean {
  if (schema['x-approximate']) return true;
  if (schema[NOTES]?.builtIn && schema.properties) return false;
  if (!known.has(schema))
    known.set(
      schema,
      Object.keys(schema).some((keyword) => HOLDERS.includes(keyword) && heldBy(schema, keyword).some(hasMark)),
    );
  return known.get(schema)!;
}

/**
 * A CRD has one schema for a field, whichever alternative a value takes. So a mark inside a union, a condition, a tuple
 * or a map with named keys counts for all of that.
 */
function isApproximated(schema: SourceSchema): boolean {
  if (schema['x-approximate']) return true;
  const isOwnPlace = (keyword: string): boolean =>
    keyword === 'properties'
      ? !schema.patternProperties && typeof schema.additionalProperties !== 'object'
      : keyword === 'additionalProperties'
        ? !schema.properties && !schema.patternProperties
        : keyword === 'items' && !schema.prefixItems;
  return HOLDERS.some((keyword) =>
    keyword === 'allOf'
      ? schema.allOf?.some(isApproximated)
      : !isOwnPlace(keyword) && heldBy(schema, keyword).some(hasMark),
  );
}

export function replaceMarks(
  schema: SourceSchema,
  replace: (marked: SourceSchema, path: readonly PathStep[]) => SourceSchema,
  path: readonly PathStep[] = [],
): SourceSchema {
  if (!hasMark(schema)) return schema;
  if (isApproximated(schema)) return replace(schema, path);
  const below = (inner: SourceSchema, ...steps: PathStep[]): SourceSchema =>
    replaceMarks(inner, replace, [...path, ...steps]);
  const { properties, items, additionalProperties: values, allOf } = schema;
  const fields = Object.entries(properties ?? {}).map(([name, field]) => [name, below(field, name)] as const);
  return {
    ...schema,
    ...(properties && { properties: Object.fromEntries(fields) }),
    ...(items && { items: below(items, ANY_MEMBER) }),
    ...(typeof values === 'object' && { additionalProperties: below(values, ANY_MEMBER) }),
    ...(allOf && { allOf: allOf.map((member) => below(member)) }),
  };
}
