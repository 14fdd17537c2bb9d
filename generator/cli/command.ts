import type { ArgumentsCamelCase, Argv } from 'yargs';
import { KUBERNETES_VERSIONS, shortVersion } from '../../lib/validator/versions.js';

/** 0 is success, 1 a finding, and 2 wrong usage or an unreadable input. */
export type ExitCode = 0 | 1 | 2;

/** One command. Its file is loaded on every run, so `run` imports the work lazily. */
export interface Command<Options = object> {
  /** In yargs' notation, such as `build [sources..]`. */
  usage: string;
  summary: string;
  /** Each is a command line and what it does. */
  examples: [string, string][];
  options(yargs: Argv): Argv<Options>;
  /** May throw a `UsageError`, which is printed in the chosen `--format` and exits 2. */
  run(options: ArgumentsCamelCase<Options>): Promise<ExitCode>;
}

/** Infers the type of `run`'s argument from `options`. */
export function defineCommand<Options>(command: Command<Options>): Command<Options> {
  return command;
}

export const formatOption = {
  choices: ['text', 'json', 'github'],
  default: 'text',
  describe: 'How to print the result',
} as const;

export const kubernetesVersionOption = {
  type: 'string',
  requiresArg: true,
  choices: KUBERNETES_VERSIONS,
  coerce: (given: string | string[]) => shortVersion(String(given)),
  describe: 'The one server to check for',
  defaultDescription: "the config's, or 1.34",
} as const;
