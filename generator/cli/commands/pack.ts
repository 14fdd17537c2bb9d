import { defineCommand, formatOption } from '../command.js';

export const command = defineCommand({
  usage: 'pack <package>',
  summary: "Write an npm package with the typed clients, for the API's consumers",
  examples: [['$0 pack @shop/api@1.2.0 --out dist/package', 'Then: npm publish ./dist/package']],
  options: (yargs) =>
    yargs
      .positional('package', { type: 'string', demandOption: true, describe: 'NAME@VERSION' })
      .options({
        out: { type: 'string', requiresArg: true, demandOption: true, describe: "The package's folder" },
        format: formatOption,
      })
      .check(({ out }) => (!Array.isArray(out) && out !== '') || '--out takes one folder.'),
  async run(options) {
    const { runPack } = await import('../pack.js');
    return runPack(options, options.format);
  },
});
