// Runs a schema's CEL rules over a value, within the server's budget.
import { compileRule, hasCelType, RESOURCE_COST_LIMIT, escapeFieldName } from '../cel/index.js';
import type { CompiledRule, Evaluation } from '../cel/index.js';
import type { Frame } from '../cel/run/step.js';
import type { ValidationRule } from '../crd.js';
import { fieldError, NO_PATH, type FieldError, type FieldErrorType } from '../field-error.js';
import type { JsonValue } from '../../core/json.js';
import { isTypeField, type Change } from './change.js';
import { resolveFieldPath } from './field-path.js';
import { metadataView } from './metadata-view.js';
import { nodeOf, type SchemaNode } from './node.js';
import { DEFAULT_VERSION } from '../versions.js';

export const RULE_REASONS: readonly FieldErrorType[] = [
  'FieldValueDuplicate',
  'FieldValueForbidden',
  'FieldValueInvalid',
  'FieldValueRequired',
];

const MAX_MESSAGE_BYTES = 5 * 1024;
const LAST_RULE = 'so no further rule was run';

/** After an error of these types the server runs no rules. */
const BLOCKING_TYPES: ReadonlySet<FieldErrorType> = new Set([
  'FieldValueNotSupported',
  'FieldValueRequired',
  'FieldValueTooLong',
  'FieldValueTooMany',
  'FieldValueTypeInvalid',
]);

export function blocksRules(errors: readonly FieldError[]): boolean {
  return errors.some(({ type }) => BLOCKING_TYPES.has(type));
}

interface NodeRule {
  rule: ValidationRule;
  compiled: CompiledRule;
}

interface NodeRules {
  rules: NodeRule[];
  /** The fields below which there are rules that the server runs. */
  fields: Map<string, SchemaNode>;
}

/** By minor version. */
const prepared: Record<number, Record<'resource' | 'plain', WeakMap<SchemaNode, NodeRules>>> = {};

function rulesOf(node: SchemaNode, isResourceRoot: boolean, minor: number): NodeRules {
  const caches = (prepared[minor] ??= { resource: new WeakMap(), plain: new WeakMap() });
  const cache = isResourceRoot ? caches.resource : caches.plain;
  let found = cache.get(node);
  if (!found) {
    const { schema } = node;
    // A field that CEL has no type for is passed over, with all that is below it.
    const isVisible = ([name, child]: [string, SchemaNode]): boolean =>
      child.hasRules &&
      hasCelType(child.schema, child.isEmbedded) &&
      (escapeFieldName(name) === undefined || hasCelType(schema, isResourceRoot));
    const rules = (schema['x-kubernetes-validations'] ?? []).filter(({ rule }) => rule);
    const fields = new Map(node.properties);
    if (isResourceRoot && fields.get('metadata')?.hasRules) fields.set('metadata', nodeOf(metadataView(schema)!));
    const options = { isResourceRoot, kubernetesVersion: `1.${minor}`, isInstalled: true };
    found = {
      rules: rules.map((rule) => ({ rule, compiled: compileRule(schema, rule, options) })),
      fields: new Map([...fields].filter(isVisible)),
    };
    cache.set(node, found);
  }
  return found;
}

const nameOf = ({ rule, message }: ValidationRule): string => (message || rule).trim();

function evaluationProblem({ kind, message }: NonNullable<Evaluation<unknown>['error']>, rule: ValidationRule): string {
  if (kind === 'cost-limit') return `a rule went over the cost limit of one evaluation, ${LAST_RULE}: ${nameOf(rule)}`;
  return `${message} evaluating rule: ${nameOf(rule)}`;
}

class RuleWalk {
  readonly errors: FieldError[] = [];
  private readonly at: (string | number)[] = [];
  private budget = RESOURCE_COST_LIMIT;

  constructor(
    private readonly root: SchemaNode,
    private readonly ratchets: boolean,
    private readonly minor: number,
  ) {}

  /** `nearest` is the value's own change, or else that of its closest ancestor with one. */
  visit(node: SchemaNode, value: JsonValue, isResource: boolean, change?: Change, nearest?: Change): void {
    if (value === null) return;
    const { rules, fields } = rulesOf(node, isResource, this.minor);
    if (rules.length > 0) this.runAll(node, rules, value, change?.old ?? undefined, nearest);
    if (typeof value !== 'object') return;
    if (Array.isArray(value)) {
      const { items } = node;
      if (items?.hasRules) for (let i = 0; i < value.length; i++) this.descend(items, value[i]!, i, change, nearest);
      return;
    }
    const values = node.values?.hasRules ? node.values : undefined;
    if (!values && fields.size === 0) return;
    for (const key in value) {
      const child = values ?? fields.get(key);
      if (child) this.descend(child, value[key]!, key, change, nearest);
    }
  }

  private descend(node: SchemaNode, value: JsonValue, step: string | number, parent?: Change, nearest?: Change): void {
    if (this.budget < 0) return;
    const change = parent?.child(step);
    const isSparable = this.at.length > 0 || !isTypeField(step);
    this.at.push(step);
    this.visit(node, value, node.isEmbedded, change, isSparable ? (change ?? nearest) : undefined);
    this.at.pop();
  }

  private runAll(node: SchemaNode, rules: NodeRule[], value: JsonValue, old?: JsonValue, nearest?: Change): void {
    let shared: Frame | undefined;
    for (let i = 0; i < rules.length && this.budget >= 0; i++) {
      const { rule, compiled } = rules[i]!;
      const { program, error: compileError, usesOldSelf } = compiled;
      if (compileError) this.report(`a rule does not compile: ${compileError.message}`);
      if (!program || (usesOldSelf && old === undefined && !rule.optionalOldSelf)) continue;

      const frame = rule.optionalOldSelf ? program.frameFor(value, old) : (shared ??= program.frameFor(value, old));
      const { value: holds, error, cost } = program.evaluateIn(frame);
      if (!this.spend(cost)) return this.report(`the rules went over the cost limit of one resource, ${LAST_RULE}`);
      if (error?.kind === 'cost-limit') this.budget = -1;
      if (error) this.report(evaluationProblem(error, rule));
      else if (holds !== true) this.fail(node, rules[i]!, value, old, nearest);
    }
  }

  private fail(
    node: SchemaNode,
    { rule, compiled }: NodeRule,
    value: JsonValue,
    old?: JsonValue,
    nearest?: Change,
  ): void {
    const message = this.messageFor(rule, compiled, value, old);
    if (this.ratchets && !compiled.usesOldSelf && nearest?.isUnchanged()) return;
    const type = RULE_REASONS.find((reason) => reason === rule.reason) ?? 'FieldValueInvalid';
    const failure = this.errorHere(type, message);
    const below = resolveFieldPath(rule.fieldPath ?? '', node.schema);
    if ('steps' in below && below.steps.length > 0) {
      failure.path = failure.path === NO_PATH ? below.spelling : `${failure.path}.${below.spelling}`;
      failure.segments = [...failure.segments, ...below.steps];
    }
    this.errors.push(failure);
  }

  /** A message expression that fails, or gives no single line of text, is passed over. */
  private messageFor(rule: ValidationRule, compiled: CompiledRule, value: JsonValue, old?: JsonValue): string {
    const fixed = rule.message ? nameOf(rule) : `failed rule: ${nameOf(rule)}`;
    const result = compiled.messageProgram?.evaluate(value, old);
    if (!result) return fixed;
    if (!this.spend(result.cost) || result.error?.kind === 'cost-limit') {
      this.budget = -1;
      return `${fixed} (its messageExpression went over the cost limit, ${LAST_RULE})`;
    }
    const text = typeof result.value === 'string' ? result.value.trim() : '';
    return text === '' || text.includes('\n') || Buffer.byteLength(text) > MAX_MESSAGE_BYTES ? fixed : text;
  }

  private spend(cost: number): boolean {
    this.budget -= cost;
    return this.budget >= 0;
  }

  private errorHere(type: FieldErrorType, message: string): FieldError {
    return { ...fieldError(type, this.at, message), path: this.root.keyedPath(this.at) };
  }

  private report(message: string): void {
    this.errors.push(this.errorHere('FieldValueInvalid', message));
  }
}

export interface RuleRun {
  isResource: boolean;
  /** Makes it an update: transition rules run, and other rules spare what is unchanged. */
  change?: Change | undefined;
  /** False spares nothing. */
  ratchets?: boolean;
  /** The server's minor version. */
  minor?: number;
}

export function checkRules(node: SchemaNode, value: JsonValue, run: RuleRun): FieldError[] {
  if (!node.hasRules) return [];
  const walk = new RuleWalk(node, run.ratchets ?? true, run.minor ?? DEFAULT_VERSION);
  walk.visit(node, value, run.isResource, run.change, run.change);
  return walk.errors;
}
