// Turns a source's schema into a structural one that the API server enforces with the same meaning.
//
//   normalize/   merges `allOf`, and lifts the fields of a union's arms to where the server wants them
//   keywords/    one file for each family of keywords
//   conditions/  whatever is left, as value checks where those can say it and else as CEL
import { LimitExceeded } from '../../lib/core/limit.js';
import { error, type Diagnostic } from '../model/diagnostic.js';
import { locationOf, NOTES, type LoweredSchema, type SourceSchema } from '../model/schema.js';
import { lowerNode } from './node.js';
import { Run, type Scope } from './scope.js';

export interface LowerOptions {
  /** Cuts every description to this many characters; 0 drops them. */
  maxDescriptionLength?: number;
  /** With it, the server takes no value checks at the root. On where the root has a `status` field. */
  statusSubresource?: boolean;
  /** The oldest server, such as `1.30`. */
  kubernetesVersion?: string;
}

export interface Lowered {
  /** Not fit to be emitted where `diagnostics` has an error. */
  schema: LoweredSchema;
  diagnostics: Diagnostic[];
}

export function lowerSchema(root: SourceSchema, options: LowerOptions = {}): Lowered {
  const run = new Run(root[NOTES]?.ecmaPatterns === true, options.statusSubresource, options.kubernetesVersion);
  const at = locationOf(root);
  const scope: Scope = { run, at, role: 'root', depth: 0, allow: [], descriptionLimit: options.maxDescriptionLength };
  try {
    return { schema: lowerNode(root, scope).schema, diagnostics: run.diagnostics };
  } catch (thrown) {
    if (!(thrown instanceof LimitExceeded)) throw thrown;
    const hint = 'Repeat fewer large types, or make a part free-form with @preserveUnknownFields.';
    const schema: LoweredSchema = { [NOTES]: { at }, type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
    return { schema, diagnostics: [...run.diagnostics, error('schema-too-large', at, thrown.message, hint)] };
  }
}
