// From a rule's text to a program: parse, check, plan and estimate.
import type { Schema, ValidationRule } from '../crd.js';
import type { JsonValue } from '../json.js';
import type { Checked } from './check/checked.js';
import { check, type Environment } from './check/checker.js';
import { literalProblems } from './check/literals.js';
import { BOOL, optionalOf, printType, STRING, type Type } from './check/types.js';
import type { CompiledRule, CompileError, CostDriver, Evaluation, Program, RuleOptions } from './compiled-rule.js';
import { boundsToFit } from './cost/bounds.js';
import { estimateCost } from './cost/estimate.js';
import { MAX_REQUEST_BYTES } from '../limits.js';
import { meter, resetMeter } from './run/meter.js';
import { plan } from './run/plan.js';
import { toValue } from './run/resource-values.js';
import { type Frame, PlanningError, type Run } from './run/step.js';
import { Abort, Failure, NO_OVERLOAD, Optional } from './run/values.js';
import type { Expr } from './syntax/ast.js';
import { parse } from './syntax/parser.js';
import { FatalProblem, printProblems, type Problem } from './syntax/problem.js';
import { TypedSchema } from './typed-schema.js';
import { minorVersion } from './versions.js';

/** What differs between a rule and its message expression, with the server's words for each fault. */
interface Role {
  type: Type;
  compilation: string;
  wrongType: string;
  instantiation: string;
}

const RULE: Role = {
  type: BOOL,
  compilation: 'compilation failed',
  wrongType: 'cel expression must evaluate to a bool',
  instantiation: 'program instantiation failed',
};

const MESSAGE: Role = {
  type: STRING,
  compilation: 'messageExpression compilation failed',
  wrongType: 'messageExpression must evaluate to a string',
  instantiation: 'messageExpression instantiation failed',
};

interface Context extends Environment {
  root: TypedSchema;
  isOldSelfOptional: boolean;
}

/** An API repeats the same rules in many places and versions. */
const MAX_CACHED_EXPRESSIONS = 5000;
const parsed = new Map<string, Expr>();

function parseOnce(source: string): Expr {
  let expr = parsed.get(source);
  if (!expr) {
    if (parsed.size >= MAX_CACHED_EXPRESSIONS) parsed.clear();
    parsed.set(source, (expr = parse(source)));
  }
  return expr;
}

/** False for free-form data, and lists and maps of it, which cannot carry rules. */
export function hasCelType(schema: Schema, isResourceRoot: boolean): boolean {
  return new TypedSchema(schema, isResourceRoot).type !== undefined;
}

/** How many such values fit in one request: what the server assumes where a list or map above has no bound. */
export function maxCardinality(schema: Schema, isResourceRoot: boolean): number {
  return Math.floor(MAX_REQUEST_BYTES / (new TypedSchema(schema, isResourceRoot).minBytes + 1));
}

/** The result keeps reading `schema`, which must not change afterwards. */
export function compileRule(schema: Schema, rule: ValidationRule, options: RuleOptions): CompiledRule {
  if (rule.rule.trim() === '') return { usesOldSelf: false };
  const root = new TypedSchema(schema, options.isResourceRoot);
  if (!root.type) {
    return { usesOldSelf: false, error: { message: 'rule declared on schema that does not support validation rules' } };
  }
  const isOldSelfOptional = rule.optionalOldSelf === true;
  const context: Context = {
    root,
    isOldSelfOptional,
    variables: { self: root.type, oldSelf: isOldSelfOptional ? optionalOf(root.type) : root.type },
    version: minorVersion(options.kubernetesVersion),
  };
  const compiled = compileExpression<boolean>(rule.rule, RULE, context);
  if (!compiled.program || !rule.messageExpression) return compiled;
  // The server checks a message with an optional oldSelf, and then runs it with a plain one.
  const messageContext = { ...context, isOldSelfOptional: false };
  const { program, error } = compileExpression<string>(rule.messageExpression, MESSAGE, messageContext);
  return program ? { ...compiled, messageProgram: program } : { ...compiled, messageError: error! };
}

function compileExpression<T>(
  source: string,
  role: Role,
  context: Context,
): { program?: Program<T>; error?: CompileError; usesOldSelf: boolean } {
  const refusal = (problems: Problem[]): CompileError => ({
    message: `${role.compilation}: ${printProblems(source, problems)}`,
    hint: problems.find((problem) => problem.hint)?.hint,
  });
  let usesOldSelf = false;
  try {
    const { checked, problems, namesUsed } = check(parseOnce(source), context);
    const faults = problems.length > 0 ? problems : literalProblems(checked);
    if (faults.length > 0) return { usesOldSelf, error: refusal(faults) };
    if (checked.type !== role.type) {
      const hint = `Its type is ${printType(checked.type)}.`;
      return { usesOldSelf, error: { message: role.wrongType, hint } };
    }
    usesOldSelf = namesUsed.has('oldSelf');
    return { usesOldSelf, program: new CompiledProgram<T>(checked, context) };
  } catch (error) {
    if (error instanceof FatalProblem) return { usesOldSelf, error: refusal([error]) };
    if (!(error instanceof PlanningError || error instanceof Abort)) throw error;
    return { usesOldSelf, error: { message: `${role.instantiation}: ${error.message}` } };
  }
}

class CompiledProgram<T> implements Program<T> {
  private readonly run: Run;
  private estimate: number | undefined;

  constructor(
    private readonly checked: Checked,
    private readonly context: Context,
  ) {
    this.run = plan(checked, Object.keys(context.variables));
  }

  get estimatedCost(): number {
    return (this.estimate ??= estimateCost(this.checked, this.context).cost);
  }

  boundsToFit(limit: number): CostDriver[] {
    return boundsToFit((boundOf) => estimateCost(this.checked, this.context, boundOf).cost, limit);
  }

  unsizedValue(): string | undefined {
    return estimateCost(this.checked, this.context).unsized;
  }

  evaluate(self: JsonValue, oldSelf?: JsonValue): Evaluation<T> {
    const { root, isOldSelfOptional } = this.context;
    const old = oldSelf === undefined ? undefined : toValue(oldSelf, root);
    return evaluate(this.run, [toValue(self, root), isOldSelfOptional ? new Optional(old) : old]);
  }
}

export function evaluate<T>(run: Run, frame: Frame): Evaluation<T> {
  resetMeter();
  try {
    const result = run(frame);
    if (!(result instanceof Failure)) return { value: result as T, cost: meter.cost };
    const kind = result.message.startsWith(NO_OVERLOAD.message) ? 'no-such-overload' : 'other';
    return { error: { kind, message: result.message }, cost: meter.cost };
  } catch (error) {
    if (!(error instanceof Abort)) throw error;
    return { error: { kind: error.kind, message: error.message }, cost: meter.cost };
  }
}
