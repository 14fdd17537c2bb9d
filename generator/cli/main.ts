import type { ExitCode } from './command.js';
import { tuneForManyDocuments, tuneForShortRuns } from './engine.js';

/** Runs the command line and gives its exit code. */
export async function main(args: string[]): Promise<ExitCode> {
  if (args[0] === 'validate') tuneForManyDocuments();
  else tuneForShortRuns();
  const { runCommandLine } = await import('./command-line.js');
  return runCommandLine(args);
}
