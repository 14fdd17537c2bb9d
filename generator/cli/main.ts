// Runs one command, and turns whatever it throws into a message and an exit code.
import type { ArgumentsCamelCase } from 'yargs';
import { error, UsageError } from '../model/diagnostic.js';
import type { ExitCode } from './command.js';
import { tuneForManyDocuments, tuneForShortRuns } from './engine.js';
import { parseArguments } from './parse-arguments.js';
import { printDiagnostics, type Format } from './report.js';

/** Runs the command line and gives its exit code. */
export async function main(args: string[]): Promise<ExitCode> {
  process.stdout.on('error', ignoreClosedPipe);
  let format: Format = 'text';
  try {
    const invocation = await parseArguments(args);
    if (!invocation) return 0;
    const { command, options } = invocation;
    if (options.format === 'json' || options.format === 'github') format = options.format;
    // No sooner, since what is loaded after a flag has changed loses its compiled code from other runs.
    if (args[0] === 'validate') tuneForManyDocuments();
    else tuneForShortRuns();
    return await command.run(options as ArgumentsCamelCase);
  } catch (thrown) {
    printDiagnostics(thrown instanceof UsageError ? thrown.diagnostics : [internalError(thrown)], format);
    return 2;
  }
}

function internalError(thrown: unknown): ReturnType<typeof error> {
  if (process.env.CRDGEN_DEBUG) console.error(thrown);
  const hint = 'This is a bug in crdgen. Please report it, with the stack trace that CRDGEN_DEBUG=1 prints.';
  return error('internal', undefined, thrown instanceof Error ? thrown.message : String(thrown), hint);
}

/** `crdgen ... | head` closes the pipe early, which is no fault. */
function ignoreClosedPipe(thrown: NodeJS.ErrnoException): void {
  if (thrown.code !== 'EPIPE') throw thrown;
}
