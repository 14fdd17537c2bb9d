// Puts a condition on a node: as much as can be in keywords, and the rest in CEL.
import type { ValidationRule } from '../../../lib/validator/crd.js';
import { error } from '../../model/diagnostic.js';
import type { Draft } from '../draft.js';
import type { Run } from '../scope.js';
import { usesOldSelf } from './cel-text.js';
import { all, any, not, passesAll, type Choice, type Condition, type RuleCondition, type Slot } from './condition.js';
import { Inexpressible, toCel } from './to-cel.js';
import { toKeywords } from './to-keywords.js';

/** A part of a condition that needs CEL. */
interface Remainder {
  condition: Condition;
  /** The user's rule that it stands for, if any, and whether that rule is about this very node. */
  origin?: RuleCondition;
  isOwn?: boolean;
}

/** Together, the two say what the whole condition says. */
interface Split {
  checks: Condition;
  remainders: Remainder[];
}

/** `keyword` is where the source says it, and `message` is what a user of the API reads if a rule fails. */
export function enforce(draft: Draft, condition: Condition, keyword: string, message: string): void {
  if (condition === true) return;
  const { run } = draft.scope;
  const { checks, remainders } = split(condition, run);
  if (!draft.takesChecks && checks !== true) remainders.unshift({ condition: checks });
  else if (checks !== true) draft.addCheck(toKeywords(checks, run)!, draft.at(keyword));

  for (const remainder of remainders) {
    const at = remainder.origin?.at ?? draft.at(keyword);
    try {
      draft.addRule({ rule: toCel(remainder.condition, draft.shape, run), ...wording(remainder, message) }, at);
    } catch (thrown) {
      if (!(thrown instanceof Inexpressible)) throw thrown;
      const subject = /^(anyOf|oneOf)$/.test(keyword)
        ? 'this union'
        : keyword === 'prefixItems'
          ? 'this tuple'
          : keyword;
      const cause = `the API server cannot enforce ${subject}: ${thrown.message}`;
      draft.report(error('not-enforceable', thrown.at ?? at, cause, thrown.hint));
    }
  }
}

function wording({ origin, isOwn }: Remainder, message: string): Omit<ValidationRule, 'rule'> {
  if (!origin) return { message };
  const { rule, fieldPath, messageExpression, ...rest } = origin.rule;
  const fallback = { message: `failed rule: ${rule.trim().replace(/\s+/g, ' ')}` };
  return {
    ...fallback,
    ...rest,
    ...(isOwn && messageExpression && { messageExpression }),
    ...(isOwn && fieldPath && { fieldPath }),
  };
}

function split(condition: Condition, run: Run): Split {
  if (typeof condition === 'boolean' || toKeywords(condition, run)) return { checks: condition, remainders: [] };
  const whole: Split = { checks: true, remainders: [{ condition }] };
  switch (condition.kind) {
    case 'rule':
      return { checks: true, remainders: [{ condition, origin: condition, isOwn: true }] };
    case 'all': {
      const parts = condition.of.map((member) => split(member, run));
      return {
        checks: all(parts.map(({ checks }) => checks)),
        remainders: parts.flatMap(({ remainders }) => remainders),
      };
    }
    case 'field':
    case 'items':
      return splitSlot(condition, run) ?? whole;
    case 'any':
    case 'one':
      return splitChoice(condition, run) ?? whole;
    default:
      return whole;
  }
}

function splitSlot(condition: Exclude<Condition, boolean> & { slot: Slot }, run: Run): Split | undefined {
  const { slot } = condition;
  const inner = split(slot.of, run);
  const loose = { ...slot, of: inner.checks };
  const checks = passesAll(loose) || { ...condition, slot: loose };
  if (!toKeywords(checks, run)) return undefined;
  const onNull = slot.onNull === undefined ? undefined : true;
  const remainders = inner.remainders.map(({ condition: of, origin }) => ({
    condition: { ...condition, slot: { shape: slot.shape, of, onNull } },
    origin,
  }));
  return { checks, remainders };
}

/** Keywords pick the arm, and each arm's remainders are asked only where it was picked. */
function splitChoice({ kind, of, guards: findGuards }: Choice, run: Run): Split | undefined {
  const parts = of.map((member) => split(member, run));
  const guards = findGuards?.() ?? (kind === 'any' ? guardsByElimination(of, parts) : undefined);
  if (!guards) return undefined;
  const remainders = parts.flatMap((part, index) =>
    part.remainders.map((remainder) => guarded(remainder, guards[index]!)),
  );
  return { checks: any(parts.map(({ checks }) => checks)), remainders };
}

/** Where one member alone needs CEL, it has to hold just where the others do not. */
function guardsByElimination(members: Condition[], parts: Split[]): Condition[] | undefined {
  const others = members.filter((_, index) => parts[index]!.remainders.length === 0);
  return others.length === members.length - 1 ? members.map(() => not(any(others))) : undefined;
}

function guarded(remainder: Remainder, guard: Condition): Remainder {
  const { condition, origin } = remainder;
  if (condition !== origin || !usesOldSelf(origin.rule.rule))
    return { ...remainder, condition: any([not(guard), condition]) };
  return { ...remainder, condition: any([not(guard), not({ kind: 'old', of: guard }), { ...origin, hasOld: true }]) };
}
