// Runs one policy's expressions on one write, with one parameter.
import { Buffer } from 'node:buffer';
import { LimitExceeded } from '../../core/limit.js';
import type * as admission from '../../k8s/admissionregistration/v1.js';
import { evaluate } from '../cel/compile.js';
import { RESOURCE_COST_LIMIT } from '../cel/limits.js';
import { Mapping } from '../cel/values/collections.js';
import { meter } from '../cel/values/meter.js';
import { Failure, Unknown, type Result, type Value } from '../cel/values/values.js';
import type { CompiledPolicy, Expression } from '../admission/compile.js';
import { CONDITIONS_COST_LIMIT, MAX_MESSAGE_BYTES, OBJECT_COST_LIMIT } from './limits.js';
import { celValue, type SeenObject } from './values.js';

export interface Outcome {
  /** `failure` is under the binding's actions, and `denial` holds whatever they are. */
  type: 'failure' | 'denial' | 'unchecked' | 'annotation';
  message: string;
  validation?: number;
  key?: string;
}

/** What all the policies have cost so far, for one object. */
export interface Spending {
  cost: number;
}

const AUTHORIZER = new Unknown('authorizer');
const OVER_BUDGET = 'validation failed due to running out of cost budget, no further validation rules will be run';

/** One list of expressions and their budget. It is also their `variables`, each of which runs once, when it is read. */
class Phase extends Mapping {
  private readonly results = new Map<string, Result>();
  private readonly values: Record<string, Result | undefined>;

  constructor(
    private readonly variables: ReadonlyMap<string, Expression>,
    given: SeenObject,
    public budget: number,
    private readonly spending: Spending,
  ) {
    super();
    const values = Object.entries(given).map(([name, seen]) => [name, celValue(seen)] as const);
    this.values = { ...Object.fromEntries(values), variables: this };
  }

  get size(): number {
    return this.variables.size;
  }

  keys(): string[] {
    return [...this.variables.keys()];
  }

  find(name: Value): Result | undefined {
    const variable = typeof name === 'string' ? this.variables.get(name) : undefined;
    if (!variable || typeof name !== 'string') return undefined;
    if (this.results.has(name)) return this.results.get(name);
    const failed = (cause: string): Failure => new Failure(`composited variable "${name}" fails to evaluate: ${cause}`);
    // Only a second variable of the same name can read itself.
    this.results.set(name, failed('it refers to itself'));
    // A variable has a meter of its own, and its reader's goes on afterwards.
    const outer = { ...meter };
    const result = this.run(variable);
    Object.assign(meter, outer);
    this.results.set(name, isError(result) ? failed(result.message) : result);
    return this.results.get(name);
  }

  private run({ run, names }: Expression): Result {
    let unknown: Unknown | undefined;
    const { value, error, cost } = evaluate<Value>(
      (frame) => {
        const result = run(frame);
        if (result instanceof Unknown) unknown = result;
        return result;
      },
      names.map((name) => this.values[name]),
    );
    this.budget -= cost;
    this.spending.cost += cost + 1;
    if (this.spending.cost > OBJECT_COST_LIMIT)
      throw new LimitExceeded(`the policies cost more than ${OBJECT_COST_LIMIT} in all for this object`);
    return unknown ?? (error ? new Failure(error.message) : (value as Value));
  }

  /** Undefined once the budget is spent. */
  runAll(expressions: readonly (Expression | undefined)[]): Result[] | undefined {
    const results: Result[] = [];
    for (const expression of expressions) {
      const result = expression ? this.run(expression) : null;
      if (this.budget < 0) return undefined;
      results.push(
        isError(result)
          ? new Failure(`expression '${expression!.source}' resulted in error: ${result.message}`)
          : result,
      );
    }
    return results;
  }
}

function isError(result: Result): result is Failure {
  return result instanceof Failure && !(result instanceof Unknown);
}

function messageOf({ message, expression }: admission.Validation, computed: Result): string {
  const text = typeof computed === 'string' ? computed.trim() : '';
  if (text && !text.includes('\n') && Buffer.byteLength(text) <= MAX_MESSAGE_BYTES) return text;
  return message?.trim() || `failed expression: ${expression.trim()}`;
}

/** What is left of outcomes if the policy may not apply at all. */
export function inDoubt(outcomes: Outcome[], { message }: Unknown): Outcome[] {
  return outcomes
    .filter(({ type }) => type !== 'annotation')
    .map((outcome) => ({ ...outcome, type: 'unchecked', message }));
}

export class Evaluation {
  constructor(
    private readonly spec: admission.ValidatingAdmissionPolicySpec,
    private readonly compiled: CompiledPolicy,
    private readonly given: SeenObject,
    private readonly spending: Spending,
  ) {}

  private phase(budget: number, more: SeenObject = {}): Phase {
    return new Phase(this.compiled.variables, { ...this.given, ...more }, budget, this.spending);
  }

  private fault(outcome: Omit<Outcome, 'type'>, type: Outcome['type'] = 'failure'): Outcome[] {
    return this.spec.failurePolicy === 'Ignore' ? [] : [{ type, ...outcome }];
  }

  outcomes(): Outcome[] {
    // The server declares `namespaceObject` for conditions, and then gives them none.
    const conditions = this.phase(CONDITIONS_COST_LIMIT, { authorizer: AUTHORIZER, namespaceObject: null });
    const results = conditions.runAll(this.compiled.conditions);
    if (!results) return this.fault({ message: OVER_BUDGET });
    if (results.includes(false)) return [];
    const errors = [...new Set(results.filter(isError).map(({ message }) => message))];
    const message = errors.length > 1 ? `[${errors.join(', ')}]` : errors[0];
    const outcomes = message === undefined ? this.validations() : this.fault({ message });
    const doubt = results.find((result) => result instanceof Unknown);
    return doubt ? inDoubt(outcomes, doubt) : outcomes;
  }

  private validations(): Outcome[] {
    const phase = this.phase(RESOURCE_COST_LIMIT, { authorizer: AUTHORIZER });
    const results = phase.runAll(this.compiled.validations);
    if (!results) return this.fault({ message: OVER_BUDGET });
    const messages = this.phase(phase.budget).runAll(this.compiled.messages);
    const annotations = this.phase(RESOURCE_COST_LIMIT).runAll(this.compiled.annotations);
    if (!annotations) return this.fault({ message: OVER_BUDGET });
    return [
      ...results.flatMap((result, validation): Outcome[] => {
        if (result instanceof Failure) return this.failed(result, { validation }, 'failure');
        if (!messages) return this.fault({ message: `failed messageExpression: ${OVER_BUDGET}`, validation });
        if (result === true) return [];
        return [
          {
            type: 'failure',
            message: messageOf(this.spec.validations![validation]!, messages[validation] as Result),
            validation,
          },
        ];
      }),
      ...annotations.flatMap((result, i): Outcome[] => {
        // An annotation that only a cluster can work out is left out.
        if (result instanceof Failure) return result instanceof Unknown ? [] : this.failed(result, {}, 'denial');
        const message = typeof result === 'string' ? result.trim() : '';
        return message ? [{ type: 'annotation', message, key: this.spec.auditAnnotations![i]!.key }] : [];
      }),
    ];
  }

  private failed(failure: Failure, at: Pick<Outcome, 'validation'>, type: Outcome['type']): Outcome[] {
    const outcome = { message: failure.message, ...at };
    return failure instanceof Unknown ? [{ type: 'unchecked', ...outcome }] : this.fault(outcome, type);
  }
}
