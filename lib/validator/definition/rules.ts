// The entries of `x-kubernetes-validations`.
import { compileRule, hasCelType } from '../cel/index.js';
import type { Schema, ValidationRule } from '../crd.js';
import { shown } from '../../core/words.js';
import { invalid, notSupported, required, type FieldError } from '../field-error.js';
import { getOwn, type JsonPath } from '../../core/json.js';
import { resolveFieldPath } from '../schema/field-path.js';
import { metadataView } from '../schema/metadata-view.js';
import { RULE_REASONS } from '../schema/rules.js';
import { runsOf, type Expression } from './cost.js';
import { fieldName, isResource, lineage, resourceFieldAround, type Place } from './places.js';

const RULES = 'x-kubernetes-validations';

const isBlank = (text: string | undefined): boolean => text?.trim() === '';
const hasLineBreak = (text = ''): boolean => /[\n\r]/.test(text.trim());

function* checkRuleFields(rule: Partial<ValidationRule>, { schema }: Place, at: JsonPath): Generator<FieldError> {
  const { message, messageExpression, reason, fieldPath } = rule;
  if (isBlank(rule.rule ?? '')) yield required([...at, 'rule'], 'the rule is empty');
  else if (isBlank(message)) yield invalid([...at, 'message'], 'the message is blank');
  else if (hasLineBreak(message)) yield invalid([...at, 'message'], 'the message must be one line');
  else if (hasLineBreak(rule.rule) && !message) {
    yield required([...at, 'message'], 'a rule of several lines needs a message', 'Add one, or join the lines.');
  }
  if (isBlank(messageExpression)) yield required([...at, 'messageExpression'], 'the messageExpression is blank');
  if (reason !== undefined && !RULE_REASONS.some((known) => known === reason)) {
    yield notSupported([...at, 'reason'], reason, RULE_REASONS);
  }
  if (fieldPath === undefined) return;
  const resolved = /[\n\r]/.test(fieldPath) ? { problem: 'must be one line' } : resolveFieldPath(fieldPath, schema);
  if ('problem' in resolved) {
    yield invalid([...at, 'fieldPath'], `the fieldPath ${shown(fieldPath)} ${resolved.problem}`, resolved.hint);
  }
}

export function* checkRuleEntries(place: Place): Generator<FieldError> {
  for (const [i, rule] of (place.schema[RULES] ?? []).entries()) {
    yield* checkRuleFields(rule, place, [...place.at, RULES, i]);
  }
}

function* checkOldSelf(place: Place, at: JsonPath): Generator<FieldError> {
  const isUnkeyed = ({ role, parent }: Place): boolean =>
    role === 'items' && parent!.schema['x-kubernetes-list-type'] !== 'map';
  const list = lineage(place).findLast(isUnkeyed)?.parent;
  if (!list) return;
  const message = `oldSelf cannot be used inside ${fieldName(list)}, whose items have no key to find their old values by`;
  yield invalid(at, message, 'Give the list the list type map and its keys, or put the rule on the list itself.');
}

/** The place and its ancestors up to the highest one with a rule, from which the server derives their CEL types. */
function scopeOf(place: Place): Place[] {
  const line = lineage(place);
  return line.slice(0, line.findLastIndex(({ schema }) => schema[RULES]) + 1);
}

function schemaForRules(place: Place): Schema {
  const field = resourceFieldAround(place);
  if (field?.at.at(-1) !== 'metadata' || !scopeOf(place).includes(field.parent!)) return place.schema;
  const view = metadataView(field.parent!.schema)!;
  if (place === field) return view;
  return (place.parent === field && getOwn(view.properties, String(place.at.at(-1)))) || place.schema;
}

/** Compiles the rules of a sound schema, and adds each expression that compiles to `expressions`. */
export function* compileRules(
  place: Place,
  expressions: Expression[],
  kubernetesVersion: string | undefined,
): Generator<FieldError> {
  // A list or map that is marked int-or-string as well loses the type of its entries.
  const isUntyped = (step: Place, i: number, scope: Place[]): boolean =>
    !hasCelType(step.schema, isResource(step)) ||
    (step.role !== 'property' && scope[i + 1]?.schema['x-kubernetes-int-or-string'] === true);
  const untyped = scopeOf(place).find(isUntyped);
  if (untyped) {
    const message = `there can be no rule on or inside ${fieldName(untyped)}, since CEL knows no type for it`;
    const hint = 'Give it a type, and its items or values too, or put the rule on its parent.';
    return yield invalid([...place.at, RULES], message, hint);
  }
  const schema = schemaForRules(place);
  const isResourceRoot = isResource(place);
  const runs = runsOf(place);
  for (const [i, rule] of schema[RULES]!.entries()) {
    const at = (field: keyof ValidationRule): JsonPath => [...place.at, RULES, i, field];
    const compiled = compileRule(schema, rule, { isResourceRoot, kubernetesVersion });
    const { program, error, messageProgram, messageError } = compiled;
    if (error) yield invalid(at('rule'), error.message, error.hint);
    if (messageError) yield invalid(at('messageExpression'), messageError.message, messageError.hint);
    if (program) expressions.push({ place, at: at('rule'), program, runs });
    if (messageProgram) expressions.push({ place, at: at('messageExpression'), program: messageProgram, runs: 1 });
    if (compiled.usesOldSelf) yield* checkOldSelf(place, at('rule'));
    else if (rule.optionalOldSelf !== undefined && program) {
      yield invalid(at('optionalOldSelf'), 'optionalOldSelf is set, but the rule does not use oldSelf', 'Remove it.');
    }
  }
}
