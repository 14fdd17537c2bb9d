/** Values in one version's schema. A CRD with more would not fit in etcd. */
export const MAX_SCHEMA_NODES = 100_000;
/** Objects and lists inside each other. */
export const MAX_NESTING = 100;
/** Aliases that lead only to further aliases. */
export const MAX_ALIAS_CHAIN = 1000;
/** Members of one union, after aliases, intersections and template literals are multiplied out. */
export const MAX_UNION_MEMBERS = 10_000;
/** Steps to find the aliases and tags of one field of a computed type. */
export const MAX_TRACE_STEPS = 20_000;
/** Type expressions evaluated for one version. */
export const MAX_TYPE_STEPS = 500_000;
/** Characters in a string that a template literal type makes. */
export const MAX_LITERAL_LENGTH = 65_536;
