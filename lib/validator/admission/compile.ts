// Compiles the CEL of admission policies and webhooks, as the server does when one is written.
import type { JsonPath } from '../../core/json.js';
import type * as admission from '../../k8s/admissionregistration/v1.js';
import { prepare } from '../cel/compile.js';
import type { Run } from '../cel/run/step.js';
import { BOOL, DYN, NULL, printType, STRING, type Type } from '../cel/types.js';
import { minorVersion } from '../versions.js';
import { invalid, required, type FieldError } from '../field-error.js';
import { declaredType, variablesIn, type Scope } from './variables.js';

export interface Expression {
  source: string;
  type: Type;
  run: Run;
  /** The variables, in the order in which `run` takes their values. */
  names: string[];
}

export interface CompiledPolicy {
  /** Where there are any, the other lists have gaps. */
  errors: FieldError[];
  conditions: Expression[];
  variables: Map<string, Expression>;
  validations: Expression[];
  /** One for each validation. */
  messages: (Expression | undefined)[];
  annotations: Expression[];
}

const ROLE = {
  type: DYN,
  compilation: 'compilation failed',
  wrongType: '',
  instantiation: 'program instantiation failed',
};

class Compiler {
  readonly errors: FieldError[] = [];

  constructor(private readonly version: number) {}

  /** With no `wanted` types, any will do. */
  compile(source: string | undefined, at: JsonPath, scope: Scope, ...wanted: Type[]): Expression | undefined {
    if (!source?.trim()) return void this.errors.push(required(at, 'is required'));
    const variables = variablesIn(scope);
    const prepared = prepare(source, ROLE, { variables, version: this.version }, () => 0);
    if ('message' in prepared) return void this.errors.push(invalid(at, prepared.message, prepared.hint));
    const { type } = prepared.checked;
    if (wanted.length === 0 || wanted.includes(type))
      return { source, type, run: prepared.run, names: Object.keys(variables) };
    const fix = wanted[0] === BOOL ? 'Compare it with true.' : 'Wrap it in string().';
    const hint = type === DYN ? `Its type is known only when it runs. ${fix}` : `Its type is ${printType(type)}.`;
    return void this.errors.push(invalid(at, `must evaluate to ${wanted.map(printType).join(' or ')}`, hint));
  }

  conditions(conditions: readonly { expression?: string }[], at: JsonPath, hasParams: boolean): Expression[] {
    const scope = { hasParams, hasAuthorizer: true };
    return conditions.flatMap(
      ({ expression }, i) => this.compile(expression, [...at, i, 'expression'], scope, BOOL) ?? [],
    );
  }
}

/**
 * What the server would say of the expressions in a webhook's `matchConditions`. The errors' paths start with `at`,
 * and go on with the condition's index and `expression`. Names, and the limit of 64 conditions, are not checked here.
 */
export function checkMatchConditions(
  conditions: readonly { expression?: string }[],
  { at = ['matchConditions'], kubernetesVersion }: { at?: JsonPath; kubernetesVersion?: string | undefined } = {},
): FieldError[] {
  const compiler = new Compiler(minorVersion(kubernetesVersion));
  compiler.conditions(conditions, at, false);
  return compiler.errors;
}

export function compilePolicy(spec: admission.ValidatingAdmissionPolicySpec, minor: number): CompiledPolicy {
  const { matchConditions = [], validations = [], auditAnnotations = [] } = spec;
  const compiler = new Compiler(minor);
  const types = new Map<string, Type>();
  const scope = { hasParams: spec.paramKind !== undefined, hasAuthorizer: true, variables: types };
  const conditions = compiler.conditions(matchConditions, ['spec', 'matchConditions'], scope.hasParams);
  // Each variable sees those before it.
  const variables = new Map<string, Expression>();
  for (const [i, { name, expression }] of (spec.variables ?? []).entries()) {
    const compiled = compiler.compile(expression, ['spec', 'variables', i, 'expression'], scope);
    types.set(name, declaredType(compiled?.type ?? DYN));
    if (compiled) variables.set(name, compiled);
  }
  return {
    errors: compiler.errors,
    conditions,
    variables,
    validations: validations.flatMap(
      ({ expression }, i) => compiler.compile(expression, ['spec', 'validations', i, 'expression'], scope, BOOL) ?? [],
    ),
    messages: validations.map(({ messageExpression: source }, i) => {
      const at = ['spec', 'validations', i, 'messageExpression'];
      return source ? compiler.compile(source, at, { ...scope, hasAuthorizer: false }, STRING) : undefined;
    }),
    annotations: auditAnnotations.flatMap(
      ({ valueExpression }, i) =>
        compiler.compile(valueExpression, ['spec', 'auditAnnotations', i, 'valueExpression'], scope, STRING, NULL) ??
        [],
    ),
  };
}
