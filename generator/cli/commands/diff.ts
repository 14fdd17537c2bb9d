import { FAIL_ON } from '../../config/diff.js';
import { defineCommand, formatOption, kubernetesVersionOption } from '../command.js';

export const command = defineCommand({
  usage: 'diff [old] [new]',
  summary: 'Say what a change to CRDs breaks, and show a resource that proves it',
  examples: [
    ['$0 diff --base origin/main', 'Compare generated/crds with where this branch began'],
    ['$0 diff v1.2.0:config/crd config/crd', 'Compare a tag with a folder'],
    ['$0 diff cluster: generated/crds', 'See what an upgrade would do to the current cluster'],
    ["$0 diff --base main deploy --render 'kustomize build {}'", 'Compare what an overlay gives'],
  ],
  options: (yargs) =>
    yargs
      .positional('old', { type: 'string', describe: 'A file, a folder, REF:PATH, cluster:, cluster:CONTEXT or -' })
      .positional('new', { type: 'string', describe: 'Likewise' })
      // Without this, yargs drops a lone dash.
      .nargs({ old: 1, new: 1 })
      .options({
        base: {
          type: 'string',
          requiresArg: true,
          describe: 'Compare one path, by default generated/crds, with itself at the merge base of this ref and HEAD',
        },
        resources: {
          type: 'string',
          array: true,
          nargs: 1,
          requiresArg: true,
          describe: 'List which real resources here would be hit; may be repeated',
        },
        render: {
          type: 'string',
          requiresArg: true,
          describe: 'A command that prints the manifests of each side, with {} for its path',
        },
        'kubernetes-version': kubernetesVersionOption,
        'fail-on': { choices: FAIL_ON, describe: 'The mildest class that exits 1', defaultDescription: 'breaking' },
        format: { ...formatOption, choices: [...formatOption.choices, 'markdown'] as const },
      }),
  async run({ old, new: next, base, resources, render, failOn, kubernetesVersion, format }) {
    const { runDiff } = await import('../diff.js');
    // With a base, the only path is the new side.
    const sides = base !== undefined && next === undefined ? { new: old } : { old, new: next };
    return runDiff({ ...sides, base, resources, render, failOn, kubernetesVersion }, format);
  },
});
