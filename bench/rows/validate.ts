// `crdgen validate` beside a dry run on a real API server. Both must refuse exactly the broken manifests.
import path from 'node:path';
import { type ControlPlane, startControlPlane } from '../../lib/testing/index.js';
import { crdFiles } from '../inputs/crds.js';
import { isBroken, routeManifests, routeName } from '../inputs/routes.js';
import { type Cost, node, run } from '../process.js';
import { check, costFigures, growth, medians, type Row, scaled, type Settings } from '../row.js';
import { CRDGEN, scratchFolder } from '../workspace.js';

const MANIFEST_COUNT = 5000;

interface RouteApi {
  crdFile: string;
  apiVersion: string;
}

/** The HTTPRoute of the given folders, or else our own. */
function routeApi({ crdFolders }: Settings): RouteApi {
  const candidates = [crdFolders, []].flatMap(crdFiles);
  const [api] = candidates.flatMap(({ file, crds }) =>
    crds
      .filter(({ spec }) => spec.names.kind === 'HTTPRoute')
      .map(({ spec }) => ({ crdFile: file, apiVersion: `${spec.group}/v1` })),
  );
  check(api, 'an HTTPRoute CRD');
  return api;
}

async function validateOffline({ crdFile, apiVersion }: RouteApi, count: number): Promise<Cost> {
  const cwd = scratchFolder({ 'routes.yaml': routeManifests(apiVersion, count) });
  const command = node(CRDGEN, 'validate', 'routes.yaml', '--crds', crdFile, '--format', 'json');
  const result = await run(command, { cwd, status: 1 });
  const { results } = JSON.parse(result.stdout) as { results: { valid: boolean }[] };
  const agrees = results.length === count && results.every(({ valid }, index) => valid !== isBroken(index));
  check(agrees, 'crdgen to refuse exactly the broken manifests');
  return result;
}

async function dryRun(plane: ControlPlane, { apiVersion }: RouteApi, count: number): Promise<Cost> {
  const cwd = scratchFolder({ 'routes.yaml': routeManifests(apiVersion, count) });
  const command = [
    path.join(plane.binaries, 'kubectl'),
    'create',
    '--dry-run=server',
    '-f',
    'routes.yaml',
    '-o',
    'name',
  ];
  const env = { KUBECONFIG: plane.kubeconfig, KUBECACHEDIR: path.join(plane.folder, 'kubectl') };
  const result = await run(command, { cwd, env, status: 1 });
  const accepted = new Set(result.stdout.split('\n').map((line) => line.split('/')[1]));
  for (let index = 0; index < count; index++) {
    check(accepted.has(routeName(index)) !== isBroken(index), 'the server to refuse exactly the broken manifests');
  }
  return result;
}

export const validate: Row = {
  summary: 'HTTPRoutes checked offline, beside kubectl create --dry-run=server',
  async measure(settings) {
    const [api, count] = [routeApi(settings), scaled(MANIFEST_COUNT, settings)];
    const plane = await startControlPlane({ crds: [api.crdFile] });
    try {
      // For its first seconds, the server holds back each create of a new kind.
      await dryRun(plane, api, 10);
      const costs = await medians(settings.runs, {
        crdgen: () => validateOffline(api, count),
        "kubectl, without the server's CPU": () => dryRun(plane, api, count),
      });
      const speedUp = costs["kubectl, without the server's CPU"].wallSeconds / costs.crdgen.wallSeconds;
      return {
        title: `${count} HTTPRoutes of ${api.apiVersion}, CEL included`,
        figures: costFigures(costs),
        targets: [{ label: 'times as fast, by wall time', measured: speedUp, atLeast: 10 }],
      };
    } finally {
      await plane.stop();
    }
  },
};

export const validateGrowth: Row = {
  summary: 'The same check of ten times the manifests',
  isLong: true,
  measure(settings) {
    const api = routeApi(settings);
    return growth(settings, [MANIFEST_COUNT, 'manifests'], (count) => validateOffline(api, count));
  },
};
