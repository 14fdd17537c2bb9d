import { error, type SourceLocation } from '../../model/diagnostic.js';
import type { Scope } from '../scope.js';
import { translatePattern } from './ecma-pattern.js';

/** The pattern in RE2's syntax. One that RE2 cannot match is reported. */
export function serverPattern(written: string, at: SourceLocation | undefined, scope: Scope): string {
  if (scope.allow.includes('ecma-pattern')) return written;
  const { pattern, refusal } = translatePattern(written, scope.run.ecmaPatterns);
  if (refusal) {
    const message = `the pattern ${written} uses ${refusal.feature}, which the API server's RE2 patterns do not have`;
    scope.run.report(error('unsupported-pattern', at ?? scope.at, message, refusal.hint));
  }
  return pattern;
}
