// The API server's limits on rules.

/** The estimated cost of one expression, times how often it can run. */
export const RULE_ESTIMATE_LIMIT = 10_000_000;
/** The sum of those estimates over a schema. */
export const SCHEMA_ESTIMATE_LIMIT = 100_000_000;
/** The actual cost of one evaluation. */
export const CALL_COST_LIMIT = 1_000_000;
/** The actual cost of all evaluations for one resource. */
export const RESOURCE_COST_LIMIT = 10_000_000;
/** In code points. */
export const MAX_EXPRESSION_LENGTH = 100_000;
/** Nested brackets, or operators and selections in one chain. */
export const MAX_EXPRESSION_DEPTH = 250;
/** Nodes once macros are expanded. Ours: `optMap` repeats its target, so a chain of them doubles at every link. */
export const MAX_EXPANDED_NODES = 300_000;
/** Characters or items in a value that a rule builds. Ours: the server charges only after it has built one. */
export const MAX_BUILT_SIZE = 30_000_000;
/** Items that one evaluation visits inside nested values. Ours: the server charges for the outermost level only. */
export const MAX_NESTED_VISITS = 30_000_000;
