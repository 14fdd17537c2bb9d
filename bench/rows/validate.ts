// `crdgen validate` beside a dry run on a real API server. Both must refuse exactly the broken manifests.
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { type ControlPlane, startControlPlane } from '../../lib/testing/index.js';
import { crdFiles } from '../inputs/crds.js';
import { repositoryOf } from '../inputs/repository.js';
import { isBroken, routeManifests, routeName } from '../inputs/routes.js';
import { type Cost, node, run } from '../process.js';
import { buildRelease, RELEASE } from '../release.js';
import { check, costFigures, growth, medians, type Row, scaled, type Settings } from '../row.js';
import { CRDGEN, scratchFolder } from '../workspace.js';

const MANIFEST_COUNT = 5000;
const APPLICATION_COUNT = 250;
const FIRST_RELEASE = `commit ${RELEASE}` as const;
const KUBECTL = "kubectl, without the server's CPU";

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

async function validateOffline(
  { crdFile, apiVersion }: RouteApi,
  count: number,
  crdgen = CRDGEN,
  ...flags: string[]
): Promise<Cost> {
  const cwd = scratchFolder({ 'routes.yaml': routeManifests(apiVersion, count) });
  const command = node(crdgen, 'validate', 'routes.yaml', '--crds', crdFile, '--format', 'json', ...flags);
  const result = await run(command, { cwd, status: 1 });
  const { results } = JSON.parse(result.stdout) as { results: { valid: boolean }[] };
  const agrees = results.length === count && results.every(({ valid }, index) => valid !== isBroken(index));
  check(agrees, 'crdgen to refuse exactly the broken manifests');
  return result;
}

/** A dry run, in which some manifest must be refused. `accepted` has the names of the others. */
async function createOnServer(
  plane: ControlPlane,
  cwd: string,
  input: string,
): Promise<Cost & { accepted: Set<unknown> }> {
  const command = [path.join(plane.binaries, 'kubectl'), 'create', '--dry-run=server', '-R', '-f', input, '-o', 'name'];
  const env = { KUBECONFIG: plane.kubeconfig, KUBECACHEDIR: path.join(plane.folder, 'kubectl') };
  const result = await run(command, { cwd, env, status: 1 });
  return {
    ...result,
    accepted: new Set(
      result.stdout
        .trim()
        .split('\n')
        .map((line) => line.split('/')[1]),
    ),
  };
}

async function dryRun(plane: ControlPlane, { apiVersion }: RouteApi, count: number): Promise<Cost> {
  const cwd = scratchFolder({ 'routes.yaml': routeManifests(apiVersion, count) });
  const { accepted, ...result } = await createOnServer(plane, cwd, 'routes.yaml');
  for (let index = 0; index < count; index++) {
    check(accepted.has(routeName(index)) !== isBroken(index), 'the server to refuse exactly the broken manifests');
  }
  return result;
}

export const validate: Row = {
  summary: `HTTPRoutes checked offline, beside commit ${RELEASE} and kubectl create --dry-run=server`,
  async measure(settings) {
    const [api, count] = [routeApi(settings), scaled(MANIFEST_COUNT, settings)];
    const released = buildRelease();
    const plane = await startControlPlane({ crds: [api.crdFile] });
    try {
      // For its first seconds, the server holds back each create of a new kind.
      await dryRun(plane, api, 10);
      const costs = await medians(settings.runs, {
        crdgen: () => validateOffline(api, count),
        [FIRST_RELEASE]: () => validateOffline(api, count, released),
        [KUBECTL]: () => dryRun(plane, api, count),
      });
      const share = (figure: keyof Cost): number =>
        (costs.crdgen[figure] ?? NaN) / (costs[FIRST_RELEASE][figure] ?? NaN);
      const speedUp = costs[KUBECTL].wallSeconds / costs.crdgen.wallSeconds;
      return {
        title: `${count} HTTPRoutes of ${api.apiVersion}, CEL included`,
        figures: costFigures(costs),
        targets: [
          { label: `share of the CPU of ${FIRST_RELEASE}`, measured: share('cpuSeconds'), atMost: 0.73 },
          { label: 'share of its peak memory', measured: share('peakMegabytes'), atMost: 1 },
          { label: 'times as fast as kubectl, by wall time', measured: speedUp, atLeast: 10 },
        ],
      };
    } finally {
      await plane.stop();
    }
  },
};

export const repository: Row = {
  summary: 'A mixed repository of built-in kinds, beside kubectl create --dry-run=server',
  async measure(settings) {
    const { files, validNames } = repositoryOf(scaled(APPLICATION_COUNT, settings));
    const [cwd, count] = [scratchFolder(files), Object.keys(files).length];
    const isRight = (accepted: Set<unknown>): boolean =>
      accepted.size === validNames.length && validNames.every((name) => accepted.has(name));
    const plane = await startControlPlane();
    try {
      const costs = await medians<'crdgen' | typeof KUBECTL, Cost>(settings.runs, {
        async crdgen() {
          const result = await run(node(CRDGEN, 'validate', 'apps', '--format', 'json'), { cwd, status: 1 });
          const { results } = JSON.parse(result.stdout) as { results: { name: string; valid: boolean }[] };
          const accepted = new Set(results.filter(({ valid }) => valid).map(({ name }) => name));
          check(results.length === count && isRight(accepted), 'crdgen to refuse exactly the broken manifests');
          return result;
        },
        async [KUBECTL]() {
          const result = await createOnServer(plane, cwd, 'apps');
          check(isRight(result.accepted), 'the server to refuse exactly the broken manifests');
          return result;
        },
      });
      const speedUp = costs[KUBECTL].wallSeconds / costs.crdgen.wallSeconds;
      return {
        title: `${count} files of eight built-in kinds`,
        figures: costFigures(costs),
        targets: [{ label: 'times as fast as kubectl, by wall time', measured: speedUp }],
      };
    } finally {
      await plane.stop();
    }
  },
};

export const validateThreads: Row = {
  summary: 'Ten times the HTTPRoutes on every core, beside one thread',
  isLong: true,
  async measure(settings) {
    const [api, count] = [routeApi(settings), scaled(10 * MANIFEST_COUNT, settings)];
    const costs = await medians(settings.runs, {
      crdgen: () => validateOffline(api, count),
      'with --threads 1': () => validateOffline(api, count, CRDGEN, '--threads', '1'),
    });
    const share = costs.crdgen.wallSeconds / costs['with --threads 1'].wallSeconds;
    return {
      title: `${count} HTTPRoutes on ${availableParallelism()} cores`,
      figures: costFigures(costs),
      targets: [{ label: "share of one thread's wall time", measured: share, atMost: 1 }],
    };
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
