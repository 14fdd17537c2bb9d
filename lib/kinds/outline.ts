import type { JsonValue } from '../core/json.js';

/** What a conversion needs to know of a schema: which fields its types promise, and what can stand in for one. */
export interface Outline {
  /** Whether the field is required, or has a default. */
  readonly promised?: 'required' | 'default';
  readonly nullable?: true;
  /** Valid values of a scalar, the default first. */
  readonly values?: readonly JsonValue[];
  /** A string with no pattern, format or list of values. */
  readonly isFreeText?: true;
  readonly fields?: Readonly<Record<string, Outline>>;
  /** Other fields decide which of the optional ones must be there, as in a union. */
  readonly hasArms?: true;
  /** The values of a map. */
  readonly members?: Outline;
  readonly items?: Outline;
  /** The fields that tell the items of a list apart. */
  readonly keys?: readonly string[];
}
