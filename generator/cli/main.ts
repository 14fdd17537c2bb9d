import type { ExitCode } from './command.js';

/** Runs the command line and gives its exit code. */
export async function main(args: string[]): Promise<ExitCode> {
  // `validate` runs the same code over every document, and gains from early optimization.
  if (args[0] !== 'validate') (await import('./engine.js')).tuneForShortRuns();
  const { runCommandLine } = await import('./command-line.js');
  return runCommandLine(args);
}
