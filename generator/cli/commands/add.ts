import { defineCommand } from '../command.js';

const required = (alias: string, describe: string) =>
  ({ alias, describe, type: 'string', requiresArg: true, demandOption: true }) as const;
const forWebhook = (describe: string) => ({ describe, type: 'boolean', group: 'For a webhook:' }) as const;

export const command = defineCommand({
  usage: 'add <part>',
  summary: 'Add an api or a webhook to an operator project',
  examples: [
    ['$0 add api -g shop -v v1 -k Order', 'A source, a controller and a test'],
    ['$0 add api -g shop -v v2 -k Order', 'A second version, as a copy of the first'],
    ['$0 add webhook -g shop -v v1 -k Order --validating', 'Serve and deploy its validating webhook'],
  ],
  options: (yargs) =>
    yargs
      .version(false)
      .positional('part', { choices: ['api', 'webhook'] as const, demandOption: true, describe: 'What to add' })
      .option('group', required('g', "The API group. Without a dot, the project's domain is appended"))
      .option('version', required('v', 'The API version, such as v1alpha1'))
      .option('kind', required('k', 'The kind, in PascalCase'))
      .option('source', {
        choices: ['ts', 'json-schema'] as const,
        describe: 'The language of the source',
        defaultDescription: 'ts',
        group: 'For an api:',
      })
      .option('scope', {
        choices: ['Namespaced', 'Cluster'] as const,
        describe: 'Where its objects live',
        defaultDescription: 'Namespaced',
        group: 'For an api:',
      })
      .option('validating', forWebhook('Check creates, updates and deletes'))
      .option('mutating', forWebhook('Edit objects before they are stored'))
      .option('conversion', forWebhook('Convert between versions'))
      .check((options) => {
        const repeated = ['group', 'version', 'kind', 'source', 'scope'].find((flag) => Array.isArray(options[flag]));
        if (repeated) return `Give --${repeated} once.`;
        const foreign = options.part === 'api' ? ['validating', 'mutating', 'conversion'] : ['source', 'scope'];
        const misplaced = foreign.find((flag) => options[flag] !== undefined);
        return !misplaced || `--${misplaced} does not go with add ${options.part}.`;
      }),
  async run(options) {
    const { printScaffold } = await import('../print-scaffold.js');
    const result =
      options.part === 'api'
        ? await (await import('../../scaffold/add-api.js')).addApi(options)
        : await (await import('../../scaffold/add-webhook.js')).addWebhook(options);
    return printScaffold(result, ['npm test', 'npm run dev']);
  },
});
