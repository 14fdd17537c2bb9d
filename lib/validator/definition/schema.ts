import type { Schema } from '../crd.js';
import type { FieldError } from '../field-error.js';
import type { JsonPath } from '../../core/json.js';
import { checkCosts, type Expression } from './cost.js';
import { checkDefault, isDefaultChecked } from './defaults.js';
import { checkSchemaKeywords } from './keywords.js';
import { checkPattern } from './patterns.js';
import { lineage, placesIn, type Place } from './places.js';
import { checkRuleEntries, compileRules } from './rules.js';
import { checkRoot, checkStructure } from './structure.js';
import { minorVersion } from '../versions.js';

export interface SchemaSetting {
  hasStatus: boolean;
  kubernetesVersion: string | undefined;
}

/**
 * Checks one version's schema. Rules and defaults are tried only where the schema below them is sound, since their
 * errors would otherwise be echoes. Unlike the server, a fault in one branch does not hide those in another.
 */
export function checkSchema(root: Schema, at: JsonPath, { hasStatus, kubernetesVersion }: SchemaSetting): FieldError[] {
  const places = placesIn(root, at);
  const errors = [...checkRoot(places[0]!, hasStatus)];
  const unsound = new Set<Place>();
  const record = (place: Place, found: Iterable<FieldError>): void => {
    const countBefore = errors.length;
    for (const error of found) errors.push(error);
    if (errors.length > countBefore) for (const step of lineage(place)) unsound.add(step);
  };

  // Most places have neither a pattern nor rules, and even a generator that gives nothing costs time.
  for (const place of places) {
    record(place, checkStructure(place));
    record(place, checkSchemaKeywords(place));
    if (place.schema.pattern) record(place, checkPattern(place));
    if (place.schema['x-kubernetes-validations']) record(place, checkRuleEntries(place));
  }
  const expressions: Expression[] = [];
  const withRules = places.filter((place) => place.schema['x-kubernetes-validations'] && !unsound.has(place));
  for (const place of withRules) record(place, compileRules(place, expressions, kubernetesVersion));
  const withDefaults = places.filter((place) => isDefaultChecked(place) && !unsound.has(place));
  const minor = minorVersion(kubernetesVersion);
  return errors.concat(
    withDefaults.flatMap((place) => checkDefault(place, minor)),
    checkCosts(expressions, at),
  );
}
