// What each way of writing does to a manifest before the server's usual checks.
import type { JsonObject } from '../../core/json.js';
import { shown } from '../../core/words.js';
import type { FieldError } from '../field-error.js';
import { FIRST_VERSION } from '../versions.js';
import { readByKubectl, withoutNulls, type Sent } from './client-side.js';
import { mergedByServer } from './managed-fields.js';
import type { MergeType } from './merge-type.js';
import { WRITE_MODES, type WriteMode } from './mode.js';
import { checkApplied } from './server-side.js';
import { patchedByKubectl } from './three-way.js';

export interface Applying {
  as: WriteMode | undefined;
  type: () => MergeType;
  isBuiltIn: boolean;
  isNamespaced: boolean;
  old: JsonObject | undefined;
  minor: number;
}

function appliedByKubectl(given: JsonObject, { type, isBuiltIn, isNamespaced, old, minor }: Applying): Sent {
  const { object, errors } = readByKubectl(given, isNamespaced);
  if (old) return { ...patchedByKubectl(isBuiltIn ? type() : undefined, old, object), errors };
  return { object: minor >= FIRST_VERSION.applyDropsNulls ? (withoutNulls(object) as JsonObject) : object, errors };
}

function appliedByServer(given: JsonObject, { type, old }: Applying): Sent {
  const errors = checkApplied(type(), given, old !== undefined);
  return { object: old && errors.length === 0 ? mergedByServer(type(), old, given) : given, errors };
}

/** The object that the server goes on to check, and the faults that only this way of writing finds. */
export function received(given: JsonObject, applying: Applying): Sent {
  const { as = 'create' } = applying;
  if (as === 'create') return { object: given, errors: [] };
  if (as === 'apply') return appliedByKubectl(given, applying);
  if (as === 'server-side-apply') return appliedByServer(given, applying);
  throw new TypeError(`"as" must be one of ${WRITE_MODES.join(', ')}, not ${shown(as)}.`);
}

/** Both lists as one. Where both have an error at one place, `usual` has the better words. */
export function withApplyErrors(usual: FieldError[], ofApply: FieldError[]): FieldError[] {
  if (ofApply.length === 0) return usual;
  const places = new Set(usual.map(({ segments }) => JSON.stringify(segments)));
  return usual.concat(ofApply.filter(({ segments }) => !places.has(JSON.stringify(segments))));
}
