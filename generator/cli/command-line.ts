// Parses the arguments, runs one command, and turns whatever it throws into a message and an exit code.
import yargs from 'yargs';
import { error, UsageError } from '../model/diagnostic.js';
import { packageVersion } from '../package.js';
import type { Command, ExitCode } from './command.js';
import { command as add } from './commands/add.js';
import { command as build } from './commands/build.js';
import { command as completion } from './commands/completion.js';
import { command as dev } from './commands/dev.js';
import { command as diff } from './commands/diff.js';
import { command as importCrds } from './commands/import.js';
import { command as init } from './commands/init.js';
import { command as validate } from './commands/validate.js';
import { printDiagnostics, type Format } from './report.js';

const COMMANDS = [build, validate, diff, importCrds, init, add, dev, completion] as Command[];

export async function runCommandLine(args: string[]): Promise<ExitCode> {
  process.stdout.on('error', ignoreClosedPipe);
  let exitCode: ExitCode = 0;
  let format: Format = 'text';

  const parser = yargs(args)
    .scriptName('crdgen')
    .usage('Kubernetes APIs and operators in TypeScript.\n\nUsage: $0 <command> [options]')
    .example('$0 build', 'Turn schemas/ into generated/')
    .detectLocale(false)
    .version(packageVersion())
    .alias('help', 'h')
    .demandCommand(1, 'Name a command.')
    .recommendCommands()
    .strict()
    .exitProcess(false)
    .wrap(Math.min(process.stdout.columns || 100, 120))
    .fail((message, thrown) => {
      if (thrown && thrown.name !== 'YError') throw thrown;
      throw new UsageError(error('usage', undefined, message ?? thrown.message, 'Add --help to see the usage.'));
    });

  for (const command of COMMANDS) {
    parser.command(
      command.usage,
      command.summary,
      (builder) => command.options(builder).example(command.examples),
      async (options) => {
        if (options.format === 'json' || options.format === 'github') format = options.format;
        exitCode = await command.run(options);
      },
    );
  }

  try {
    await parser.parseAsync();
    return exitCode;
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
