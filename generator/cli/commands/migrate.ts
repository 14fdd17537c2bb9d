import { defineCommand } from '../command.js';

export const clusterOptions = {
  kubeconfig: { type: 'string', requiresArg: true, describe: 'The kubeconfig file', defaultDescription: "kubectl's" },
  context: { type: 'string', requiresArg: true, describe: 'The context in it', defaultDescription: 'the current one' },
} as const;

export const command = defineCommand({
  usage: 'migrate <crd>',
  summary: "Rewrite a CRD's objects in its storage version, so that old versions can be removed",
  examples: [
    ['$0 migrate boxes.example.com --dry-run', 'See whether every object can be rewritten'],
    ['$0 migrate boxes.example.com --context prod', 'Migrate in another context'],
  ],
  options: (yargs) =>
    yargs.positional('crd', { type: 'string', demandOption: true, describe: "The CRD's name" }).options({
      'dry-run': { type: 'boolean', describe: 'Have the server check each write, and change nothing' },
      concurrency: {
        type: 'number',
        requiresArg: true,
        describe: 'Objects to rewrite at once',
        defaultDescription: '8',
      },
      'page-size': {
        type: 'number',
        requiresArg: true,
        describe: 'Objects to list at once',
        defaultDescription: '500',
      },
      ...clusterOptions,
      format: { choices: ['text', 'json'] as const, default: 'text', describe: 'How to print the result' },
    }),
  async run({ crd, dryRun, concurrency, pageSize, kubeconfig, context, format }) {
    const { runMigrate } = await import('../migrate.js');
    return runMigrate(crd, { kubeconfig, context }, { dryRun, concurrency, pageSize }, format === 'json');
  },
});
