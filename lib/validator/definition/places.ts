import type { Schema } from '../crd.js';
import type { JsonPath } from '../../core/json.js';
import { RESOURCE_FIELDS } from '../schema/node.js';

/** A schema, where it is in the CRD, and how its parent holds it. */
export interface Place {
  schema: Schema;
  at: JsonPath;
  role: 'root' | 'property' | 'items' | 'values' | 'arm';
  parent?: Place;
  /** Whether it is in or below an arm of `allOf`, `anyOf`, `oneOf` or `not`, where only checks of values belong. */
  isNested: boolean;
}

/** Every schema of a version, parents first. */
export function placesIn(root: Schema, rootAt: JsonPath): Place[] {
  const places: Place[] = [];
  const visit = (place: Place): void => {
    places.push(place);
    const { schema, at, isNested } = place;
    const enter = (child: Schema, role: Place['role'], ...steps: JsonPath): void =>
      visit({ schema: child, at: [...at, ...steps], role, parent: place, isNested: isNested || role === 'arm' });
    for (const [name, child] of Object.entries(schema.properties ?? {})) enter(child, 'property', 'properties', name);
    if (schema.items) enter(schema.items, 'items', 'items');
    if (typeof schema.additionalProperties === 'object') {
      enter(schema.additionalProperties, 'values', 'additionalProperties');
    }
    for (const keyword of ['allOf', 'anyOf', 'oneOf'] as const) {
      schema[keyword]?.forEach((arm, i) => enter(arm, 'arm', keyword, i));
    }
    if (schema.not) enter(schema.not, 'arm', 'not');
  };
  visit({ schema: root, at: rootAt, role: 'root', isNested: false });
  return places;
}

export function isResource({ role, schema }: Place): boolean {
  return role === 'root' || schema['x-kubernetes-embedded-resource'] === true;
}

export function hasProperties({ properties = {} }: Schema): boolean {
  return Object.keys(properties).length > 0;
}

/** The place itself, then its ancestors up to the root. */
export function lineage(place: Place): Place[] {
  const line: Place[] = [];
  for (let step: Place | undefined = place; step; step = step.parent) line.push(step);
  return line;
}

/** As a reader names the field: `spec.ports[*].name`. */
export function fieldName(place: Place): string {
  const steps = lineage(place).map(({ role, at }) => {
    if (role === 'property') return `.${at.at(-1)}`;
    return role === 'items' || role === 'values' ? '[*]' : '';
  });
  return steps.reverse().join('').replace(/^\./, '') || 'the root';
}

/** The `apiVersion`, `kind` or `metadata` of a resource that this place is, or is inside. */
export function resourceFieldAround(place: Place): Place | undefined {
  return lineage(place).find(
    ({ role, at, parent }) => role === 'property' && RESOURCE_FIELDS.has(at.at(-1) as string) && isResource(parent!),
  );
}
