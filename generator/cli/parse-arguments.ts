// The whole command line, with its help and its messages for wrong usage.
import yargs from 'yargs';
import { error, UsageError } from '../model/diagnostic.js';
import { packageVersion } from '../package.js';
import type { Command } from './command.js';
import { command as add } from './commands/add.js';
import { command as build } from './commands/build.js';
import { command as completion } from './commands/completion.js';
import { command as dev } from './commands/dev.js';
import { command as diff } from './commands/diff.js';
import { command as importCrds } from './commands/import.js';
import { command as init } from './commands/init.js';
import { command as pack } from './commands/pack.js';
import { command as migrate } from './commands/migrate.js';
import { command as predeploy } from './commands/predeploy.js';
import { command as validate } from './commands/validate.js';

const COMMANDS = [build, validate, diff, migrate, importCrds, pack, init, add, dev, predeploy, completion] as Command[];

interface Invocation {
  command: Command;
  options: Record<string, unknown>;
}

/** Ends the parse. After a handler that returns, yargs lays out the command's help in case it is needed later. */
class CommandChosen extends Error {
  constructor(readonly invocation: Invocation) {
    super();
  }
}

/** Undefined where the parser has answered by itself, as for `--help`. Throws a `UsageError`. */
export async function parseArguments(args: string[]): Promise<Invocation | undefined> {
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
      (options) => {
        throw new CommandChosen({ command, options });
      },
    );
  }
  try {
    await parser.parseAsync();
    return undefined;
  } catch (thrown) {
    if (thrown instanceof CommandChosen) return thrown.invocation;
    throw thrown;
  }
}
