import { error, type SourceLocation } from '../../model/diagnostic.js';
import { all, not, type Condition } from './condition.js';
import type { Scope } from '../scope.js';
import { splitLookaheads, translatePattern } from '../../model/ecma-pattern.js';

/** The pattern in RE2's syntax, and what the lookaheads at its start ask. One that RE2 cannot match is reported. */
export function serverPattern(
  written: string,
  at: SourceLocation | undefined,
  scope: Scope,
): { pattern: string; lookaheads: Condition } {
  if (scope.allow.includes('ecma-pattern')) return { pattern: written, lookaheads: true };
  const translated = (part: string): string => {
    const { pattern, refusal } = translatePattern(part, scope.run.ecmaPatterns);
    if (refusal) {
      const message = `the pattern ${written} uses ${refusal.feature}, which the API server's RE2 patterns do not have`;
      scope.run.report(error('unsupported-pattern', at ?? scope.at, message, refusal.hint));
    }
    return pattern;
  };
  const { rest, lookaheads } = splitLookaheads(written);
  const conditions = lookaheads.map(({ pattern, mustMatch }) => {
    const matches: Condition = { kind: 'pattern', pattern: translated(pattern) };
    return mustMatch ? matches : not(matches);
  });
  return { pattern: translated(rest), lookaheads: all(conditions) };
}

export function patternCondition(written: string, at: SourceLocation | undefined, scope: Scope): Condition {
  const { pattern, lookaheads } = serverPattern(written, at, scope);
  return all([{ kind: 'pattern', pattern }, lookaheads]);
}
