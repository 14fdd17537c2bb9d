// Cheap tests that tell the arms of a union apart, so that an arm's rule can be asked of that arm alone.
import { getOwn } from '../../../lib/core/json.js';
import type { SourceSchema } from '../../model/schema.js';
import { flatten } from '../normalize/flatten.js';
import { includesJson, refusesOtherFields } from '../normalize/parts.js';
import { isNever, OBJECT, statedTypes } from '../types.js';
import type { Scope } from '../scope.js';
import type { Shape } from '../shape.js';
import { all, isOfType, not, type Condition } from './condition.js';
import { field, has } from './keys.js';
import { exactEnum } from './scalars.js';

/** One test for each arm, or undefined where some two arms may hold for one value. */
export function guardsOf(sources: SourceSchema[], shape: Shape, scope: Scope): Condition[] | undefined {
  const arms = sources.map((source) => flatten(source, scope.run));
  const guards: Condition[] = [];
  for (const [index, arm] of arms.entries()) {
    scope.run.step(arms.length);
    const tests = new Map<string, Condition>();
    for (const other of arms.filter((_, otherIndex) => otherIndex !== index)) {
      const found = difference(arm, other, shape, scope);
      if (!found) return undefined;
      tests.set(found.label, found.test);
    }
    guards.push(all([...tests.values()]));
  }
  return guards;
}

/** A test that holds for every value of `arm` and for none of `other`. Equal tests have one label. */
function difference(
  arm: SourceSchema,
  other: SourceSchema,
  shape: Shape,
  scope: Scope,
): { label: string; test: Condition } | undefined {
  if ((statedTypes(arm) & statedTypes(other) & shape.types) === 0) {
    return { label: 'type', test: isOfType(statedTypes(arm), shape.types) };
  }
  if (shape.types !== OBJECT) return undefined;

  // To CEL a null field is an absent one.
  const requiredOf = (schema: SourceSchema): string[] =>
    [...(schema.required ?? []), ...(shape.schema.required ?? [])].filter(
      (name) => shape.fields.get(name)?.nullable === false,
    );
  const listed = (schema: SourceSchema, name: string): SourceSchema['enum'] =>
    flatten(getOwn(schema.properties, name) ?? {}, scope.run).enum;
  const refuses = (schema: SourceSchema, name: string): boolean => {
    const declared = getOwn(schema.properties, name);
    return declared ? isNever(declared) : refusesOtherFields(schema) && !schema.patternProperties;
  };

  for (const name of requiredOf(arm)) {
    const [values, otherValues] = [listed(arm, name), listed(other, name)];
    if (!values || !otherValues || values.some((value) => includesJson(otherValues, value))) continue;
    const inner = shape.fields.get(name)!;
    return {
      label: `is ${name}`,
      test: all([has(name, shape), field(name, { shape: inner, of: exactEnum(values, inner.types) }, shape)]),
    };
  }
  const own = requiredOf(arm).find((name) => refuses(other, name));
  if (own !== undefined) return { label: `has ${own}`, test: has(own, shape) };
  const foreign = requiredOf(other).find((name) => refuses(arm, name));
  return foreign === undefined ? undefined : { label: `lacks ${foreign}`, test: not(has(foreign, shape)) };
}
