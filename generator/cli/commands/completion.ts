import yargs from 'yargs';
import { defineCommand } from '../command.js';

export const command = defineCommand({
  usage: 'completion',
  summary: 'Print a completion script for your shell, bash or zsh',
  examples: [['$0 completion >> ~/.bashrc', 'Complete commands and options in bash']],
  options: (parser) => parser,
  async run() {
    yargs([]).scriptName('crdgen').showCompletionScript();
    return 0;
  },
});
