import { cloneJson, type JsonObject } from '../../core/json.js';
import type { Schema } from '../crd.js';
import type { Metadata } from '../metadata.js';
import { fillDefaults } from '../schema/defaults.js';
import { nodeOf } from '../schema/node.js';

/**
 * A custom resource as the server validates it after a server-side apply: with defaults, but with its nulls and unknown
 * fields still there. They go only when it is stored.
 */
export function unpruned(
  schema: Schema,
  merged: JsonObject,
  { metadata }: { metadata: Metadata },
): JsonObject & { metadata: Metadata } {
  return { ...(fillDefaults(nodeOf(schema), cloneJson(merged)) as JsonObject), metadata };
}
