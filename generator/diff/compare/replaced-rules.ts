// Which of a node's new rules took the place of which old one.
import type { ValidationRule } from '../../../lib/validator/crd.js';

/** Below this share of names and constants in common, two rules are about different things. */
const MIN_LIKENESS = 0.5;
const WORD = /'[^']*'|"[^"]*"|\w+/g;
const EVERYDAY_WORDS = new Set(['self', 'has', 'size', 'true', 'false']);

/** From each added rule that replaces one to that rule. The most alike are paired first. */
export function replacements(removed: ValidationRule[], added: ValidationRule[]): Map<ValidationRule, ValidationRule> {
  const isOneForOne = removed.length === 1 && added.length === 1;
  const candidates = added
    .flatMap((next) => removed.map((old) => ({ old, next, likeness: likenessOf(old, next) })))
    .filter(({ likeness }) => isOneForOne || likeness >= MIN_LIKENESS)
    .sort((a, b) => b.likeness - a.likeness);
  const pairs = new Map<ValidationRule, ValidationRule>();
  const taken = new Set<ValidationRule>();
  for (const { old, next } of candidates) {
    if (pairs.has(next) || taken.has(old)) continue;
    pairs.set(next, old);
    taken.add(old);
  }
  return pairs;
}

function likenessOf(old: ValidationRule, next: ValidationRule): number {
  const same = (['rule', 'message', 'messageExpression'] as const).filter((key) => old[key] && old[key] === next[key]);
  const [before, after] = [old, next].map(
    ({ rule }) => new Set(rule.match(WORD)?.filter((word) => !EVERYDAY_WORDS.has(word))),
  ) as [Set<string>, Set<string>];
  const shared = [...before].filter((word) => after.has(word)).length;
  return same.length + (2 * shared) / (before.size + after.size || 1);
}
