import { defineCommand, formatOption } from '../command.js';

const paths = { type: 'string', array: true, nargs: 1, requiresArg: true } as const;

export const command = defineCommand({
  usage: 'validate [files..]',
  summary: "Give the API server's verdict on resources and CRDs, without a cluster",
  examples: [
    ['$0 validate deploy/', 'Check a folder of manifests against generated/crds'],
    ['$0 validate new.yaml --old live.yaml --crds crds/', 'Check an update'],
    ['kustomize build | $0 validate -', 'Check standard input'],
  ],
  options: (yargs) =>
    yargs
      .positional('files', { type: 'string', array: true, describe: 'Files, folders, or - for standard input' })
      .options({
        crds: { ...paths, describe: 'A file or folder of CRDs; may be repeated', defaultDescription: 'generated/crds' },
        old: { ...paths, describe: 'A file or folder of stored objects, which makes documents updates of them' },
        subresource: { choices: ['status'] as const, implies: 'old', describe: 'Check writes to this subresource' },
        'prune-unknown': { type: 'boolean', describe: 'Drop unknown fields instead of refusing them' },
        'fail-on-skipped': { type: 'boolean', describe: 'Fail on kinds with no known CRD' },
        format: formatOption,
      }),
  async run({ files = [], ...options }) {
    const { runValidate } = await import('../validate.js');
    // yargs drops a lone dash from a list of positional arguments.
    return runValidate({ ...options, files, readsInput: process.argv.includes('-') || files.length === 0 });
  },
});
