// An informer and status patches with @kubernetes/client-node. As it comes, it makes an agent for each request.
import { CustomObjectsApi, KubeConfig, makeInformer, PatchStrategy, setHeaderOptions } from '@kubernetes/client-node';
import { createSolver } from './solver.js';

const config = new KubeConfig();
config.loadFromFile(process.env.KUBECONFIG);

if (process.argv.includes('--keep-alive')) {
  const createAgent = config.createAgent.bind(config);
  let agent;
  config.createAgent = (cluster, options) => (agent ??= createAgent(cluster, { ...options, keepAlive: true }));
}

const api = config.makeApiClient(CustomObjectsApi);
const kind = { group: 'math.io', version: 'v1', plural: 'simplemaths' };
const asMergePatch = setHeaderOptions('Content-Type', PatchStrategy.MergePatch);

const see = createSolver(({ namespace, name }, body) =>
  api.patchNamespacedCustomObjectStatus({ ...kind, namespace, name, body }, asMergePatch),
);
const informer = makeInformer(config, '/apis/math.io/v1/simplemaths', () => api.listClusterCustomObject(kind));
informer.on('add', see);
informer.on('update', see);
informer.on('error', (error) => {
  throw error;
});
await informer.start();
