// What the build and the thread that runs sources tell each other.
import type { JsonObject } from '../../../lib/core/json.js';

export interface Failure {
  message: string;
  hint: string;
  stack?: string;
}

export interface Converted {
  jsonSchema: JsonObject;
  /** Whether it is a Standard Schema, which a webhook can run. */
  validates: boolean;
}

export type Answer = Converted | { failure: Failure };

/** In a converted schema: the library checks more here than the keywords say. The value names what. */
export const REFINED = 'x-crdgen-refined';
/** In a converted schema: no JSON value has this type. The value names it. */
export const UNFIT = 'x-crdgen-unfit';

export const RUN_HINT =
  'The build runs this file and all that it imports. Keep schemas in files that only declare things.';
