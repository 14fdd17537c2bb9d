import { defineCommand } from '../command.js';
import { clusterOptions } from './migrate.js';

export const command = defineCommand({
  usage: 'predeploy',
  summary: 'Let the next server-side apply drop the conversion webhooks that the project has dropped',
  examples: [['$0 predeploy && kubectl apply --server-side -k deploy/cert-manager', 'Deploy']],
  options: (yargs) => yargs.options(clusterOptions),
  async run({ kubeconfig, context }) {
    return (await import('../predeploy.js')).runPredeploy({ kubeconfig, context });
  },
});
