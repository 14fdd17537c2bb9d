import { armSites, childSites, lineageOf, rootSite, sitePath, walk, type Site } from '../../core/walk.js';
import type { Schema } from '../crd.js';
import type { JsonPath } from '../../core/json.js';
import { RESOURCE_FIELDS } from '../schema/node.js';

export type Place = Site<Schema>;

/** Every schema of a version, parents first. */
export function placesIn(root: Schema, at: JsonPath): Place[] {
  return walk(rootSite(root, at), (place) => [...childSites(place), ...armSites(place)]);
}

/** The place itself, then its ancestors up to the root. */
export function lineage(place: Place): Place[] {
  return lineageOf(place).reverse();
}

export function fieldName(place: Place): string {
  return sitePath(place) || 'the root';
}

export function isResource({ role, schema }: Place): boolean {
  return role === 'root' || schema['x-kubernetes-embedded-resource'] === true;
}

export function hasProperties({ properties = {} }: Schema): boolean {
  return Object.keys(properties).length > 0;
}

/** The `apiVersion`, `kind` or `metadata` of a resource that this place is, or is inside. */
export function resourceFieldAround(place: Place): Place | undefined {
  return lineage(place).find(
    ({ role, at, parent }) => role === 'property' && RESOURCE_FIELDS.has(at.at(-1) as string) && isResource(parent!),
  );
}
