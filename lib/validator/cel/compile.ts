// From a rule's text to a program: parse, check, plan and estimate.
import type { Schema, ValidationRule } from '../crd.js';
import type { JsonValue } from '../../core/json.js';
import type { Checked } from './check/checked.js';
import { check, type Environment } from './check/checker.js';
import { literalProblems } from './check/literals.js';
import { BOOL, DYN, optionalOf, printType, STRING, type Type } from './types.js';
import type { CompiledRule, CompileError, CostDriver, Evaluation, Program, RuleOptions } from './compiled-rule.js';
import { boundsToFit } from './cost/bounds.js';
import { estimateCost } from './cost/estimate.js';
import { MAX_REQUEST_BYTES } from '../limits.js';
import { meter, resetMeter } from './values/meter.js';
import { plan } from './run/plan.js';
import { toValue } from './run/resource-values.js';
import { type Frame, PlanningError, type Run } from './run/step.js';
import { Abort, Failure, NO_OVERLOAD, Optional } from './values/values.js';
import { parse } from './syntax/parser.js';
import { FatalProblem, printProblems, type Problem } from './syntax/problem.js';
import { type Footprint, TypedSchema } from './typed-schema.js';
import { DEFAULT_VERSION, minorVersion } from '../versions.js';

/** What differs between a rule and its message expression, with the server's words for each fault. */
interface Role {
  /** `dyn` where any type will do. */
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

/** A chain of macros can nest its result far deeper than the text nests, until the stack runs out. */
const TOO_DEEP = 'the rule builds a value that is nested too deeply';

interface Context extends Environment {
  root: TypedSchema;
  isOldSelfOptional: boolean;
}

/** The part of a program that does not refer to one schema. */
interface Prepared {
  checked: Checked;
  run: Run;
  estimatedCost: number;
  usesOldSelf: boolean;
}

/** An API repeats its rules in many places and versions, on schemas that are the same in all that they read. */
const cache = new Map<string, { prepared: Prepared; footprint: Footprint }>();
const MAX_CACHED_EXPRESSIONS = 5000;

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
  const version = minorVersion(options.kubernetesVersion);
  const root = new TypedSchema(schema, options.isResourceRoot, version);
  if (!root.type) {
    return { usesOldSelf: false, error: { message: 'rule declared on schema that does not support validation rules' } };
  }
  const isOldSelfOptional = rule.optionalOldSelf === true;
  const context: Context = {
    root,
    isOldSelfOptional,
    variables: { self: root.type, oldSelf: isOldSelfOptional ? optionalOf(root.type) : root.type },
    version: options.isInstalled ? Math.max(version, DEFAULT_VERSION) : version,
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
  const key = `${context.version} ${role.type.name} ${context.variables.oldSelf!.name} ${source}`;
  const cached = cache.get(key);
  const estimate = (checked: Checked): number => estimateCost(checked, context).cost;
  const prepared =
    cached && context.root.matches(cached.footprint) ? cached.prepared : prepare(source, role, context, estimate);
  if ('message' in prepared) return { usesOldSelf: false, error: prepared };
  if (prepared !== cached?.prepared) {
    if (cache.size >= MAX_CACHED_EXPRESSIONS) cache.clear();
    cache.set(key, { prepared, footprint: context.root.footprint() });
  }
  return { usesOldSelf: prepared.usesOldSelf, program: new CompiledProgram<T>(prepared, context) };
}

export function prepare(
  source: string,
  role: Role,
  context: Environment,
  estimate: (checked: Checked) => number,
): Prepared | CompileError {
  const refusal = (problems: Problem[]): CompileError => ({
    message: `${role.compilation}: ${printProblems(source, problems)}`,
    hint: problems.find((problem) => problem.hint)?.hint,
  });
  try {
    const { checked, problems, namesUsed } = check(parse(source), context);
    const faults = problems.length > 0 ? problems : literalProblems(checked);
    if (faults.length > 0) return refusal(faults);
    if (role.type !== DYN && checked.type !== role.type)
      return { message: role.wrongType, hint: `Its type is ${printType(checked.type)}.` };
    const run = plan(checked, Object.keys(context.variables));
    return { checked, run, estimatedCost: estimate(checked), usesOldSelf: namesUsed.has('oldSelf') };
  } catch (error) {
    if (error instanceof FatalProblem) return refusal([error]);
    if (error instanceof RangeError) return refusal([{ offset: 0, message: TOO_DEEP }]);
    if (!(error instanceof PlanningError || error instanceof Abort)) throw error;
    return { message: `${role.instantiation}: ${error.message}` };
  }
}

class CompiledProgram<T> implements Program<T> {
  constructor(
    private readonly prepared: Prepared,
    private readonly context: Context,
  ) {}

  get estimatedCost(): number {
    return this.prepared.estimatedCost;
  }

  boundsToFit(limit: number): CostDriver[] {
    return boundsToFit((boundOf) => estimateCost(this.prepared.checked, this.context, boundOf).cost, limit);
  }

  unsizedValue(): string | undefined {
    return estimateCost(this.prepared.checked, this.context).unsized;
  }

  evaluate(self: JsonValue, oldSelf?: JsonValue): Evaluation<T> {
    return this.evaluateIn(this.frameFor(self, oldSelf));
  }

  frameFor(self: JsonValue, oldSelf?: JsonValue): Frame {
    const { root, isOldSelfOptional } = this.context;
    const old = oldSelf === undefined ? undefined : toValue(oldSelf, root);
    return [toValue(self, root), isOldSelfOptional ? new Optional(old) : old];
  }

  evaluateIn(frame: Frame): Evaluation<T> {
    return evaluate(this.prepared.run, frame);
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
    if (error instanceof RangeError) return { error: { kind: 'other', message: TOO_DEEP }, cost: meter.cost };
    if (!(error instanceof Abort)) throw error;
    return { error: { kind: error.kind, message: error.message }, cost: meter.cost };
  }
}
