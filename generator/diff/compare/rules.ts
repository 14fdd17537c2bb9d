// Changes to a node's CEL rules.
import type { ValidationRule } from '../../../lib/validator/crd.js';
import { equalJson } from '../../../lib/core/json.js';
import { rulesOf } from '../../values/schema-parts.js';
import { ruleKey } from '../proof/rule-key.js';
import { provesRule } from '../proof/rules.js';
import { ruleProbe } from '../witness/probes.js';
import { findingAt, type Finding, type Place } from '../finding.js';
import { replacements } from './replaced-rules.js';

const RULES = 'x-kubernetes-validations';
const MAX_RULE_SHOWN = 160;

/** A short rule itself, and a long one by its message. */
function ruleText({ rule, message }: ValidationRule): string {
  const oneLine = rule.trim().replace(/\s+/g, ' ');
  if (oneLine.length <= MAX_RULE_SHOWN) return oneLine;
  return message ? JSON.stringify(message.trim()) : `${oneLine.slice(0, MAX_RULE_SHOWN)}...`;
}

function wordingOf({ message, messageExpression, reason, fieldPath }: ValidationRule): string {
  return JSON.stringify([message, messageExpression, reason ?? 'FieldValueInvalid', fieldPath]);
}

export function* compareRules(place: Place): Generator<Finding> {
  if (equalJson(place.old[RULES], place.new[RULES])) return;
  const keyed = (rules: ValidationRule[]): { rule: ValidationRule; key: string }[] =>
    rules.filter(({ rule }) => rule).map((rule) => ({ rule, key: ruleKey(rule) }));
  const [before, after] = [keyed(rulesOf(place.old)), keyed(rulesOf(place.new))];
  const removed = before.filter(({ key }) => !after.some((other) => other.key === key)).map(({ rule }) => rule);
  const added = after.filter(({ key }) => !before.some((other) => other.key === key)).map(({ rule }) => rule);
  const at = (rule: ValidationRule, finding: Finding): Finding =>
    findingAt(place, RULES, { ...finding, at: [...place.schemaPath, RULES, rulesOf(place.new).indexOf(rule)] });

  for (const { rule, key } of after) {
    const same = before.filter((other) => other.key === key);
    if (same.length === 0 || same.some((other) => wordingOf(other.rule) === wordingOf(rule))) continue;
    yield at(rule, {
      code: 'rule-message-changed',
      severity: 'safe',
      message: `the message of a rule changed: ${ruleText(rule)}`,
    });
  }
  const replacedBy = replacements(removed, added);
  for (const rule of added) {
    const replaced = replacedBy.get(rule);
    const code = replaced ? 'rule-changed' : 'rule-added';
    const was = replaced && ruleText(replaced) !== ruleText(rule) ? ` (it was: ${ruleText(replaced)})` : '';
    const message = `rule ${replaced ? 'changed to' : 'added'}: ${ruleText(rule)}${was}`;
    if (provesRule(place.old, place.new, rule))
      yield at(rule, { code, severity: 'safe', message: `${message}, which every old value passes` });
    else yield at(rule, { code, severity: 'risky', message, probes: ruleProbe(place, rule) });
  }
  const replaced = new Set(replacedBy.values());
  for (const rule of removed.filter((old) => !replaced.has(old))) {
    yield findingAt(place, RULES, {
      code: 'rule-removed',
      severity: 'safe',
      message: `rule removed: ${ruleText(rule)}`,
    });
  }
}
