import { defineCommand } from '../command.js';
import { shellWord } from '../shell-word.js';

export const command = defineCommand({
  usage: 'init [dir]',
  summary: 'Start an operator project',
  examples: [
    ['$0 init shop -p shop -d example.com', 'Make the folder shop, with all that an operator needs'],
    ['$0 init', 'Add what is missing to this folder; nothing in it is replaced'],
  ],
  options: (yargs) =>
    yargs
      .positional('dir', { type: 'string', describe: 'The folder of the project', default: '.' })
      .option('project', {
        alias: 'p',
        type: 'string',
        requiresArg: true,
        describe: 'The name of the operator',
        defaultDescription: "the folder's",
      })
      .option('domain', {
        alias: 'd',
        type: 'string',
        requiresArg: true,
        describe: 'The domain of its API groups',
        defaultDescription: 'example.com',
      })
      .check(({ project, domain }) => ![project, domain].some(Array.isArray) || 'Give -p and -d once each.'),
  async run({ dir, project, domain }) {
    const [{ init }, { printScaffold }] = await Promise.all([
      import('../../scaffold/init.js'),
      import('../print-scaffold.js'),
    ]);
    const enter = dir === '.' ? [] : [`cd ${shellWord(dir)}`];
    const nextSteps = [...enter, 'npm install', 'npx crdgen add api -g apps -v v1 -k Example', 'npm test'];
    return printScaffold(await init({ folder: dir, name: project, domain }), nextSteps);
  },
});
