// What a CRD leaves out of its source, and what the validating webhook checks in its place.
import type { JsonObject } from '../../lib/core/json.js';
import type { SourceLocation } from './diagnostic.js';

export type LossKind =
  | 'logic'
  | 'keys'
  | 'list'
  | 'pattern'
  | 'format'
  | 'value'
  | 'recursion'
  | 'size'
  | 'unread'
  | 'extension'
  | 'default'
  | 'description';

export interface Loss {
  kind: LossKind;
  /** The field, such as `spec.steps[*].run`. Where a schema is used at several, the first. */
  path: string;
  /** The keyword that is lost, or a few words on the cause. */
  what: string;
  at?: SourceLocation;
}

/** What the generated validating webhook holds a field's value to, beyond the CRD. */
export interface WebhookCheck {
  /** Of draft 2020-12, and without references to other files. */
  jsonSchema: JsonObject;
  /** On the whole object: the fields that the server adds, and that the schema does not know. */
  ignores?: string[];
}
