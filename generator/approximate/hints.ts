// Points out approximation where it would get a refused schema to build.
import type { Diagnostic } from '../model/diagnostic.js';

/** The schema is sound, and a CRD cannot say it. */
const BEYOND_A_CRD =
  `recursive-schema recursive-type not-enforceable unsupported-pattern unsupported-keyword union-default
  fractional-multiple hidden-rule remote-ref ref-expansion-limit schema-too-large too-large-to-install`.split(/\s+/);
/** The schema has a flaw. In a file of one's own, the cure is to correct it. */
const FLAWS = `unknown-keyword invalid-schema invalid-default invalid-pattern ref-cycle unresolved-ref contradiction
  impossible-bounds enum-type undeclared-required`.split(/\s+/);

/** `ownFiles` are those that declare a kind. */
export function withApproximationHints(diagnostics: Diagnostic[], ownFiles: ReadonlySet<string>): Diagnostic[] {
  return diagnostics.map((diagnostic) => withHint(diagnostic, ownFiles));
}

function withHint(diagnostic: Diagnostic, ownFiles: ReadonlySet<string>): Diagnostic {
  const { severity, code, file = '', message, hint } = diagnostic;
  const isTypeScript = /\.[mc]?ts$/.test(file);
  const isSolved =
    BEYOND_A_CRD.includes(code) ||
    (code === 'invalid-rule' && message.includes('estimated cost')) ||
    (FLAWS.includes(code) && !isTypeScript && !ownFiles.has(file));
  if (severity !== 'error' || !isSolved) return diagnostic;
  const mark = isTypeScript ? '@approximate on the field' : 'x-approximate: true on the field or beside its $ref';
  return { ...diagnostic, hint: `${hint ? `${hint} Or` : 'You can'} put ${mark}, to loosen what a CRD cannot hold.` };
}
