import { defineCommand, formatOption, kubernetesVersionOption } from '../command.js';
import { tuneForOneBuild } from '../engine.js';

export const command = defineCommand({
  usage: 'build [sources..]',
  summary: 'Turn schemas into CRDs, typed clients, samples and webhook stubs',
  examples: [
    ['$0 build', 'Build schemas/ into generated/'],
    ['$0 build --check', 'In CI: fail if generated/ is out of date'],
    ['$0 build cert-manager.crds.yaml --out vendor', "Get typed clients for somebody else's CRDs"],
  ],
  options: (yargs) =>
    yargs
      .positional('sources', {
        type: 'string',
        array: true,
        describe: 'Files or folders',
        defaultDescription: 'schemas',
      })
      .option('out', {
        type: 'string',
        requiresArg: true,
        describe: 'The output folder',
        defaultDescription: 'generated',
      })
      .option('check', { type: 'boolean', describe: 'Write nothing; exit 1 if the output is out of date' })
      .option('watch', { type: 'boolean', describe: 'Build again on every change' })
      .option('kubernetes-version', kubernetesVersionOption)
      .option('format', formatOption)
      .check(({ check, watch }) => !(check && watch) || '--check and --watch cannot go together.')
      .check(({ out }) => (!Array.isArray(out) && out !== '') || '--out takes one folder.'),
  async run(options) {
    if (!options.watch) tuneForOneBuild();
    const { runBuild } = await import('../run-build.js');
    return runBuild(options);
  },
});
