// Stands between the validator and the CEL engine until the engine's entry points exist. Until then no rule runs.
import * as cel from './cel/index.js';
import type { Schema, ValidationRule } from './crd.js';

export * from './cel/index.js';

export const {
  compileRule = (): cel.CompiledRule => ({ usesOldSelf: false }),
  hasCelType = () => true,
  maxCardinality = () => 1,
} = cel as {
  compileRule?: (schema: Schema, rule: ValidationRule, options: cel.RuleOptions) => cel.CompiledRule;
  hasCelType?: (schema: Schema, isResourceRoot: boolean) => boolean;
  maxCardinality?: (schema: Schema, isResourceRoot: boolean) => number;
  RULE_ESTIMATE_LIMIT: number;
};
