import { WRITE_MODES } from '../../../lib/validator/apply/mode.js';
import { defineCommand, formatOption, kubernetesVersionOption } from '../command.js';

const paths = { type: 'string', array: true, nargs: 1, requiresArg: true } as const;

export const command = defineCommand({
  usage: 'validate [files..]',
  summary: "Give the API server's verdict on resources and CRDs, without a cluster",
  examples: [
    ['$0 validate deploy/', 'Check a folder of manifests against generated/crds'],
    ['$0 validate new.yaml --old live.yaml --crds crds/', 'Check an update'],
    ['$0 validate . --exclude vendor --crds cluster:', "Check a repository against a cluster's CRDs"],
    ['kustomize build | $0 validate -', 'Check standard input'],
  ],
  options: (yargs) =>
    yargs
      .positional('files', { type: 'string', array: true, describe: 'Files, folders, or - for standard input' })
      .options({
        crds: {
          ...paths,
          describe: 'A file or folder of CRDs, REF:PATH or cluster:[CONTEXT]; may be repeated',
          defaultDescription: 'generated/crds',
        },
        old: { ...paths, describe: 'Stored objects, named as for --crds, which makes documents updates of them' },
        as: { choices: WRITE_MODES, describe: 'How the manifests are sent', defaultDescription: 'create' },
        'kubernetes-version': kubernetesVersionOption,
        subresource: { choices: ['status'] as const, implies: 'old', describe: 'Check writes to this subresource' },
        'prune-unknown': { type: 'boolean', describe: 'Drop unknown fields instead of refusing them' },
        'fail-on-skipped': { type: 'boolean', describe: 'Fail on kinds with no known CRD' },
        exclude: { ...paths, describe: 'A glob of files or folders not to read; may be repeated' },
        'skip-kind': { ...paths, describe: 'Kinds not to check, such as Secret,Certificate.cert-manager.io' },
        'skip-field': { ...paths, describe: 'A field not to check, such as Deployment:spec.replicas' },
        'skip-built-in': { type: 'boolean', describe: 'Check only custom resources and CRDs' },
        literal: { type: 'boolean', describe: 'Make no allowance for kustomize, Helm, SOPS or ${VARIABLES}' },
        threads: {
          type: 'number',
          requiresArg: true,
          describe: 'How many threads check the documents',
          defaultDescription: 'by size and cores',
        },
        format: { ...formatOption, choices: [...formatOption.choices, 'junit', 'sarif'] as const },
      }),
  async run({ files = [], skipKind: skipKinds, skipField: skipFields, ...options }) {
    const { runValidate } = await import('../validate.js');
    // yargs drops a lone dash from a list of positional arguments.
    return runValidate({
      ...options,
      files,
      skipKinds,
      skipFields,
      readsInput: process.argv.includes('-') || files.length === 0,
    });
  },
});
