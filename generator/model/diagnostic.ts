/** A place in a file. Lines and columns count from 1. */
export interface SourceLocation {
  /** An absolute path; the command line shows it relative to the working folder. */
  file: string;
  line: number;
  column: number;
}

export interface Diagnostic extends Partial<SourceLocation> {
  severity: 'error' | 'warning';
  /** Stable, in kebab case, and listed in the docs. */
  code: string;
  /** The cause. */
  message: string;
  /** The fix. */
  hint?: string;
}

const diagnosticOf =
  (severity: Diagnostic['severity']) =>
  (code: string, at: Partial<SourceLocation> | undefined, message: string, hint?: string): Diagnostic => ({
    severity,
    code,
    ...(at && { file: at.file, line: at.line, column: at.column }),
    message,
    ...(hint !== undefined && { hint }),
  });

export const error = diagnosticOf('error');
export const warning = diagnosticOf('warning');

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(({ severity }) => severity === 'error');
}

/** Wrong usage or an unreadable input: the command cannot do its job, and exits 2. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
  readonly diagnostics: Diagnostic[];

  constructor(...diagnostics: Diagnostic[]) {
    super(diagnostics.map(({ message }) => message).join('\n'));
    this.diagnostics = diagnostics;
  }
}
