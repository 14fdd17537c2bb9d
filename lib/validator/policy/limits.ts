// Limits on the work that policies cause.

/** The server's budget for one policy's `matchConditions`. Its validations have `RESOURCE_COST_LIMIT`. */
export const CONDITIONS_COST_LIMIT = 2_500_000;
/** Past this, the server passes over the result of a `messageExpression`. */
export const MAX_MESSAGE_BYTES = 5120;

/** Ours, like the rest. */
export const MAX_POLICIES = 1000;
export const MAX_BINDINGS = 5000;
/** The parameters that one binding selects. */
export const MAX_PARAMETERS = 1000;
/** The cost of all policies for one object. The server has a budget only for each binding and parameter. */
export const OBJECT_COST_LIMIT = 30_000_000;
