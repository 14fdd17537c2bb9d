// A value against a structural schema. The server's order is: prune, drop nulls, default, check, run the rules.
// What is compiled from a schema is cached by the schema's identity, so a schema must not change once it is used.
import type { Schema } from '../crd.js';
import type { FieldError } from '../field-error.js';
import { isJsonObject, type JsonValue } from '../../core/json.js';
import { Change } from './change.js';
import { fillDefaults } from './defaults.js';
import { checkEmbedded, decodeEmbedded, decodeResourceFields } from './embedded.js';
import { checkKeywords } from './keywords.js';
import { checkListTypes } from './list-types.js';
import { nodeOf, type SchemaNode } from './node.js';
import { prune } from './prune.js';
import { blocksRules, checkRules, type RuleRun } from './rules.js';

export interface ValueOptions {
  /** The stored value that this one replaces. */
  old?: JsonValue | undefined;
  /** The schema is a CRD's root, so `apiVersion`, `kind` and `metadata` need not be declared. */
  isResourceRoot?: boolean | undefined;
}

/** A pruned and defaulted copy of `given`, with its unknown fields and malformed metadata as errors. */
export function decodeValue(
  schema: Schema,
  given: JsonValue,
  isResourceRoot = false,
): { value: JsonValue; errors: FieldError[] } {
  const node = nodeOf(schema);
  const { value, unknown: errors } = prune(node, given, isResourceRoot || node.isEmbedded);
  if (isResourceRoot && !node.isEmbedded && isJsonObject(value)) decodeResourceFields(value, [], errors);
  const embeddedErrors = node.hasEmbedded ? decodeEmbedded(node, value) : [];
  return { value: fillDefaults(node, value), errors: errors.concat(embeddedErrors) };
}

/** Adds what the `x-kubernetes-*` keywords find to the `errors` so far, on which it depends whether rules run. */
export function withExtensionErrors(
  errors: FieldError[],
  node: SchemaNode,
  value: JsonValue,
  run: RuleRun,
): FieldError[] {
  const { change } = run;
  const duplicates = checkListTypes(node, value);
  // One duplicate anywhere in the stored object excuses every duplicate in the new one.
  const areExcused = duplicates.length > 0 && change !== undefined && checkListTypes(node, change.old).length > 0;
  const found = errors.concat(areExcused ? [] : duplicates);
  return blocksRules(found) ? found : found.concat(checkRules(node, value, run));
}

/** Every error that the server would find in `given`, at any place in a resource that has this schema. */
export function validateValue(schema: Schema, given: JsonValue, options: ValueOptions = {}): FieldError[] {
  const { old, isResourceRoot = false } = options;
  const node = nodeOf(schema);
  const { value, errors } = decodeValue(schema, given, isResourceRoot);
  if (errors.length > 0) return errors;
  const change = old === undefined ? old : new Change(node, value, decodeValue(schema, old, isResourceRoot).value);
  const found = checkKeywords(schema, value, change).concat(checkEmbedded(node, value));
  return withExtensionErrors(found, node, value, { isResource: isResourceRoot || node.isEmbedded, change });
}
