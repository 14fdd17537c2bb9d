import { error, type Diagnostic, type SourceLocation } from '../../model/diagnostic.js';

/** Values in one version's schema. A CRD with more would not fit in etcd. */
export const MAX_SCHEMA_NODES = 100_000;
/** Objects and lists inside each other. */
export const MAX_NESTING = 100;
/** Aliases that lead only to further aliases. */
export const MAX_ALIAS_CHAIN = 1000;
/** Members of one union, after aliases, intersections and template literals are multiplied out. */
export const MAX_UNION_MEMBERS = 10_000;
/** Type expressions evaluated for one version, and comparisons for one conditional type. */
export const MAX_TYPE_STEPS = 500_000;
/** Characters in a string that a template literal type makes. */
export const MAX_LITERAL_LENGTH = 65_536;

/** Ends the reading of one resource. */
export class LimitExceeded extends Error {
  constructor(
    message: string,
    private readonly hint = 'Simplify the type, lower @maxDepth, or make a part of it free-form with `unknown`.',
  ) {
    super(message);
  }

  diagnosticAt(at: SourceLocation): Diagnostic {
    return error('type-too-large', at, this.message, this.hint);
  }
}
