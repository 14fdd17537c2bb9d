import { defineCommand } from '../command.js';

export const command = defineCommand({
  usage: 'dev [entry]',
  summary: 'Run the operator against a throwaway control plane',
  examples: [['$0 dev', 'Run src/main.ts with its CRDs and webhooks in place, and restart it on every change']],
  options: (yargs) =>
    yargs.positional('entry', { type: 'string', describe: "The operator's entry point", default: 'src/main.ts' }),
  async run({ entry }) {
    const { runDev } = await import('../run-dev.js');
    return runDev(entry);
  },
});
