import { defineCommand } from '../command.js';

export const command = defineCommand({
  usage: 'import [crds..]',
  summary: 'Turn existing CRDs into sources that you then own',
  examples: [
    ['$0 import config/crd/bases --to ts --out schemas', 'Move from Go or YAML to TypeScript'],
    ['$0 import --cluster example.com --to json-schema', "Import one group's CRDs from the current cluster"],
  ],
  options: (yargs) =>
    yargs
      .positional('crds', {
        type: 'string',
        array: true,
        describe: 'Files, folders, or - for standard input; with --cluster, names of CRDs or groups',
      })
      .options({
        to: {
          choices: ['ts', 'json-schema'] as const,
          default: 'ts' as const,
          describe: 'The language of the sources',
        },
        out: { type: 'string', default: 'schemas', requiresArg: true, describe: 'The folder for the sources' },
        force: { type: 'boolean', describe: 'Replace files that are already there' },
        'built-in-types': {
          type: 'boolean',
          describe: "Import Kubernetes' types instead of copying them, and print what that changes",
        },
        cluster: { type: 'boolean', describe: 'Read the CRDs from a cluster' },
        kubeconfig: { type: 'string', requiresArg: true, implies: 'cluster', describe: 'The kubeconfig file to use' },
        context: { type: 'string', requiresArg: true, implies: 'cluster', describe: 'The kubeconfig context to use' },
      }),
  async run(options) {
    const { runImport } = await import('../import.js');
    // yargs drops a lone dash from a list of positional arguments.
    return runImport({ ...options, readsInput: process.argv.includes('-') });
  },
});
