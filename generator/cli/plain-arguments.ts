// Reads the everyday forms of `build` and `validate` without yargs, which takes a sixth of a short build to load and
// run. It gives up on everything else, mistakes included, so yargs alone defines what a command line means.
import { parseArgs, type ParseArgsConfig } from 'node:util';
import { formatOption } from './command.js';

interface PlainForm {
  /** The option that takes the positional arguments. */
  list: string;
  options: NonNullable<ParseArgsConfig['options']>;
}

const path = { type: 'string' } as const;
const paths = { type: 'string', multiple: true } as const;

const FORMS = new Map<string | undefined, PlainForm>([
  ['build', { list: 'sources', options: { out: path, check: { type: 'boolean' } } }],
  ['validate', { list: 'files', options: { crds: paths, old: paths } }],
]);

/** What yargs gives a meaning of its own. */
const SPECIAL = /^(-|--|true|false|help|)$|^--.*=|^["']/;

/** The options of the command that `args` begins with, or undefined if they need yargs. */
export function parsePlainArguments([name, ...args]: readonly string[]): Record<string, unknown> | undefined {
  const form = FORMS.get(name);
  if (!form || args.some((word) => SPECIAL.test(word))) return undefined;
  const isRepeated = (word: string, index: number): boolean =>
    word.startsWith('--') && args.indexOf(word) < index && !form.options[word.slice(2)]?.multiple;
  if (args.some(isRepeated)) return undefined;
  try {
    const options = { ...form.options, format: { type: 'string', default: formatOption.default } } as const;
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    return formatOption.choices.some((choice) => choice === values.format)
      ? { ...values, [form.list]: positionals }
      : undefined;
  } catch {
    return undefined;
  }
}
