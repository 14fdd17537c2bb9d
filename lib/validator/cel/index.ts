export { compileRule, hasCelType, maxCardinality } from './compile.js';
export type { CompiledRule, CompileError, CostDriver, Evaluation, Program, RuleOptions } from './compiled-rule.js';
export { escapeFieldName, unescapeFieldName } from './field-names.js';
export { CALL_COST_LIMIT, RESOURCE_COST_LIMIT, RULE_ESTIMATE_LIMIT, SCHEMA_ESTIMATE_LIMIT } from './limits.js';
