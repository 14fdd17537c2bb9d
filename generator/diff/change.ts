// What `diff` reports.
import type { JsonObject } from '../../lib/core/json.js';
import type { SourceLocation } from '../model/diagnostic.js';

/** The worst first. */
export const SEVERITIES = ['breaking', 'risky', 'safe'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** The worse first. */
export const HARMS = ['data-lost', 'writes-refused'] as const;
export type Harm = (typeof HARMS)[number];

/** Each kind of change, as listed in docs/reference/codes.md. */
export const CHANGE_CODES = [
  'crd-added',
  'crd-removed',
  'crd-refused',
  'name-changed',
  'alias-added',
  'alias-removed',
  'scope-changed',
  'metadata-changed',
  'conversion-changed',
  'version-added',
  'version-removed',
  'stored-version-removed',
  'owned-version-removed',
  'storage-version-changed',
  'storage-drops-field',
  'deprecation-changed',
  'subresource-added',
  'subresource-removed',
  'subresource-changed',
  'selectable-field-added',
  'selectable-field-removed',
  'columns-changed',
  'field-added',
  'field-removed',
  'free-form-added',
  'free-form-removed',
  'type-changed',
  'required-added',
  'required-removed',
  'nullable-added',
  'nullable-removed',
  'default-changed',
  'limit-tightened',
  'limit-loosened',
  'enum-tightened',
  'enum-widened',
  'pattern-changed',
  'format-changed',
  'union-changed',
  'corrected',
  'list-type-changed',
  'map-type-changed',
  'embedded-resource-changed',
  'rule-added',
  'rule-changed',
  'rule-removed',
  'rule-message-changed',
  'description-changed',
  'unknown-change',
] as const;
export type ChangeCode = (typeof CHANGE_CODES)[number];

/** A resource that shows a break, and how to use it. */
export interface Evidence {
  /** The old CRD accepts this resource and keeps it whole; the new one refuses or strips it. */
  witness: JsonObject;
  /** Where the break is in an update: the stored resource that `witness` replaces. */
  witnessOld?: JsonObject;
  /** Where the break shows only once the witness's status is written to that subresource. */
  witnessSubresource?: 'status';
  /** What the new CRD does with the witness. */
  effect: 'refused' | 'stripped';
}

export interface Change extends Partial<Evidence>, Partial<SourceLocation> {
  /** The CRD's name, such as `databases.example.com`. */
  crd: string;
  /** Empty for a change to the CRD as a whole. */
  version: string;
  /** The field, such as `spec.ports[*].name`. Empty where the change is to no one field. */
  path: string;
  severity: Severity;
  /** What a breaking change does, where it is one of these. */
  harm?: Harm;
  code: ChangeCode;
  message: string;
  /** The config's reason why this change does not fail the command. */
  accepted?: string;
}

/** A real resource that the old CRD takes and the new one does not leave as it is. */
export interface AffectedResource extends Partial<SourceLocation> {
  crd: string;
  version: string;
  namespace?: string;
  name: string;
  /** The field, as the server spells it. */
  path: string;
  /**
   * `refused`: even an unchanged write fails. `ratcheted`: a create fails, and a stored copy is spared until the value
   * is edited. `stripped`: the value is lost. `unserved`: its version or its CRD is gone.
   */
  effect: 'refused' | 'ratcheted' | 'stripped' | 'unserved';
  message: string;
}
