// What compiling a validation rule gives.
import type { JsonPath, JsonValue } from '../../core/json.js';
import type { Frame } from './run/step.js';

export interface RuleOptions {
  /** The schema is a CRD's root or an embedded resource, so rules see `apiVersion`, `kind` and `metadata.name`. */
  isResourceRoot: boolean;
  /** Such as `1.30`: refuses what that server would not take in a new rule. */
  kubernetesVersion?: string | undefined;
  /** The rule is installed already, so it runs as on that server, even if it has functions that came later. */
  isInstalled?: boolean;
}

export interface CompileError {
  /** In the server's words: `compilation failed: ERROR: <input>:1:5: undefined field 'x'`. */
  message: string;
  hint?: string | undefined;
}

/** A list, map or string whose size drives an expression's estimated cost. */
export interface CostDriver {
  /** From the rule's schema to the node: `['properties', 'hosts', 'items']`. Empty for `self`. */
  schemaPath: JsonPath;
  /** The same place as a reader would name it: `self.hosts[*]`. */
  name: string;
  keyword: 'maxItems' | 'maxProperties' | 'maxLength';
  /** The bound that the schema has now. */
  current: number | undefined;
  /** With every driver at its suggested bound, the expression fits. */
  suggested: number;
}

export interface Evaluation<T> {
  /** Absent where there is an `error`. */
  value?: T;
  /** `message` is the evaluator's own text, such as `no such key: a`. */
  error?: { kind: 'no-such-overload' | 'cost-limit' | 'other'; message: string };
  /** To be taken from the resource's budget, also after an error. */
  cost: number;
}

export interface Program<T> {
  /** The server's worst-case cost of one evaluation, before it is multiplied by the cardinality. */
  estimatedCost: number;
  /** The bounds that would bring `estimatedCost` down to `limit`. Empty where none would. */
  boundsToFit(limit: number): CostDriver[];
  /** What the server takes to be endless whatever the bounds, such as `the result of string()`. */
  unsizedValue(): string | undefined;
  /** Stops at `CALL_COST_LIMIT`. An undefined `oldSelf` is unbound, or none under `optionalOldSelf`. */
  evaluate(self: JsonValue, oldSelf?: JsonValue): Evaluation<T>;
  /** `evaluate` in two steps. The rules of one schema can share a frame, unless they have `optionalOldSelf`. */
  frameFor(self: JsonValue, oldSelf?: JsonValue): Frame;
  evaluateIn(frame: Frame): Evaluation<T>;
}

/** A blank rule has neither program nor error. `messageExpression` is compiled only where the rule is sound. */
export interface CompiledRule {
  program?: Program<boolean>;
  error?: CompileError;
  usesOldSelf: boolean;
  messageProgram?: Program<string>;
  messageError?: CompileError;
}
