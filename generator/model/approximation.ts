// What a CRD leaves out of its source, and what the validating webhook checks in its place.
import type { JsonObject } from '../../lib/core/json.js';
import { error, warning, type Diagnostic, type SourceLocation } from './diagnostic.js';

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
export type WebhookCheck = JsonSchemaCheck | RefinementCheck;

export interface JsonSchemaCheck {
  /** Of draft 2020-12, and without references to other files. */
  jsonSchema: JsonObject;
  /** On the whole object: the fields that the server adds, and that the schema does not know. */
  ignores?: string[];
}

/** The user's own schema, of zod or the like, which checks more than its JSON Schema says. */
export interface RefinementCheck {
  /** An export of `file`, or of what `file` imports as `specifier`, and then the properties that lead to the schema. */
  schema: { file: string; specifier?: string; path: string[] };
  refinements: { what: string; field: string; at: SourceLocation }[];
  /** Why no webhook can run the schema. */
  obstacle?: string;
  ignores?: string[];
}

export function isRefinementCheck(check: WebhookCheck): check is RefinementCheck {
  return 'refinements' in check;
}

export const ACCEPT_REFINEMENT = 'To accept that, add @allow refinement to the kind.';

export function unenforced(checks: WebhookCheck[] | undefined, obstacle: string): Diagnostic[] {
  const refinements = checks?.filter(isRefinementCheck).flatMap((check) => check.refinements) ?? [];
  return refinements.map(({ what, field, at }) => {
    const message = `${field} has ${what}, which a CRD cannot hold. Nothing enforces it, because ${obstacle}`;
    return warning('refinement', at, message, ACCEPT_REFINEMENT);
  });
}

/** Marked fields in one kind, over all its versions. */
export const MAX_MARKS = 200;
/** Subschemas in the originals of one version. An original counts again for each mark that refers to it. */
export const MAX_ORIGINAL_SCHEMAS = 200_000;

export const TOO_MANY_MARKS = `the kind has more than the limit of ${MAX_MARKS} approximated fields`;
export const TOO_MANY_SCHEMAS = `what is approximated has more than the limit of ${MAX_ORIGINAL_SCHEMAS} subschemas`;

export function pastLimit(at: SourceLocation | undefined, message: string): Diagnostic {
  return error(
    'approximation-limit',
    at,
    message,
    'Refer to a smaller part of the schema, or make the field free-form.',
  );
}
