// Runs `crdgen predeploy`.
import type { ConnectOptions } from '../../lib/runtime/client/connect.js';
import { loadConfig } from '../config/load.js';
import { disownCaBundle } from '../migrate/ca-bundle.js';
import { inCluster } from '../migrate/cluster.js';
import { isConvertedByUs } from '../model/api.js';
import { readProject } from '../scaffold/project.js';
import type { ExitCode } from './command.js';
import { printable } from './terminal.js';

export async function runPredeploy(address: ConnectOptions): Promise<ExitCode> {
  const { apis } = await readProject(await loadConfig(process.cwd()));
  const names = apis
    .filter((api) => api.ours && !isConvertedByUs(api) && !api.isConvertedElsewhere)
    .map(({ crd }) => crd.metadata.name);
  await inCluster(address, 'prepare the CRDs for a deploy', async (connection) => {
    for (const name of names) {
      const managers = printable((await disownCaBundle(connection, name)).join(', '));
      if (managers) console.log(`${name}: the caBundle that ${managers} injected will go with the conversion webhook.`);
    }
  });
  return 0;
}
