// Each fault meets creates, updates and deletes, and every object must converge afterwards.
import * as assert from 'uvu/assert';
import { ConfigMap } from '../../lib/k8s/core/v1.js';
import { connect, defineController, ownerReference } from '../../lib/runtime/index.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { temporaryFolder, writeFiles } from '../support/project.js';
import { startFaultProxy } from './support/fault-proxy.js';
import { inBatches, QUICK_BACKOFF, withScenes, type Scene } from './support/harness.js';
import { testKind, Widget, widgetCrd } from './support/widget.js';

const test = clusterSuite<{ scene: Scene }>('faults', {
  crds: [widgetCrd],
  // Watches of ConfigMaps go straight to etcd, and so feel its compaction at once.
  apiServerArgs: ['--watch-cache-sizes=configmaps#0'],
});
withScenes(test);

const OPERATOR_RULES = [{ apiGroups: [Widget.group], resources: ['widgets', 'widgets/status'], verbs: ['*'] }];

/** A controller that copies each object's `wanted` label, and a user who keeps changing the objects. */
function workload(scene: Scene, resource: any = Widget) {
  const user: any = scene.admin.client(resource);
  const hasStatus = resource.subresources.includes('status');
  let cache;
  let round = 0;
  const controller = defineController({
    for: resource,
    workers: 16,
    backoff: QUICK_BACKOFF,
    async reconcile({ metadata }, context: any) {
      cache = context.cache;
      const copied = metadata.labels!.wanted;
      if (hasStatus) await context.setStatus({ copied });
      else await context.client(resource).patch(metadata, { data: { copied } });
    },
  });
  return {
    controllers: [controller],
    user,
    /** Creates two batches, updates one batch of the last round and deletes the other. */
    async change(size = 3) {
      const labels = { wanted: `round-${++round}` };
      await inBatches(size, async (i) => {
        await user.create({ metadata: { name: `kept-${round}-${i}`, labels } });
        await user.create({ metadata: { name: `doomed-${round}-${i}`, labels } });
        if (round === 1) return;
        await user.patch(`kept-${round - 1}-${i}`, { metadata: { labels } });
        await user.delete(`doomed-${round - 1}-${i}`);
      });
    },
    converged: () =>
      eventually(async () => {
        const { items } = await user.list();
        const behind = items.filter(
          ({ metadata, status, data }) => (status ?? data)?.copied !== metadata.labels.wanted,
        );
        assert.equal(behind, []);
        const names = (objects) => objects.map(({ metadata }) => metadata.name).sort();
        assert.equal(names(cache.list(resource)), names(items));
      }),
  };
}

async function compactUpTo(scene: Scene, { metadata }) {
  const compaction = { method: 'POST', body: JSON.stringify({ revision: metadata.resourceVersion }) };
  assert.is((await fetch(`${scene.plane.etcdUrl}/v3/kv/compaction`, compaction)).status, 200);
}

async function behindProxy(scene: Scene, options = {}, resource: any = Widget) {
  const proxy = await startFaultProxy(scene.plane.url);
  scene.atEnd(proxy.close);
  const work = workload(scene, resource);
  const managed = await scene.manage({
    controllers: work.controllers,
    connection: await scene.connect(proxy),
    ...options,
  });
  await work.change();
  await work.converged();
  return { proxy, ...work, ...managed };
}

test('connections are reset again and again, and leave no sockets or timers behind', async ({ scene }) => {
  const { proxy, change, converged, logged, manager } = await behindProxy(scene);
  const timers = () => process.getActiveResourcesInfo().filter((name) => name === 'Timeout').length;
  const timersBefore = timers();
  const resetting = setInterval(proxy.reset, 25);
  try {
    for (let i = 0; i < 6; i++) await change();
    await logged(/Cannot watch widgets/);
  } finally {
    clearInterval(resetting);
  }
  await converged();
  await eventually(() => timers() <= timersBefore && proxy.openConnections <= 17);
  await manager.stop();
  await eventually(() => timers() < timersBefore);
});

test('a proxy stalls the watch', async ({ scene }) => {
  const { proxy, change, converged, logged } = await behindProxy(scene, { stallTimeoutMs: 2000 });
  proxy.stall();
  await change();
  await logged(/was silent for 2 s|no answer before the deadline/);
  await converged();
});

test('history is compacted to a 410', async ({ scene }) => {
  const { proxy, change, converged, logged, user } = await behindProxy(scene, {}, ConfigMap);
  proxy.state.refusing = true;
  proxy.reset();
  await change();
  // The same name, but another object.
  await user.delete('kept-1-0');
  await compactUpTo(scene, await user.create({ metadata: { name: 'kept-1-0', labels: { wanted: 'again' } } }));
  proxy.state.refusing = false;
  await logged(/dropped the history/);
  await converged();
});

test('a child that came and went unseen, in history that was compacted, is made again', async ({ scene }) => {
  const proxy = await startFaultProxy(scene.plane.url);
  scene.atEnd(proxy.close);
  const maps = scene.admin.client(ConfigMap);
  let runs = 0;
  const controller = defineController({
    for: Widget,
    owns: [ConfigMap],
    async reconcile(widget) {
      if (++runs === 1) {
        proxy.state.refusing = true;
        proxy.reset();
      }
      await maps.apply({ metadata: { name: 'child', ownerReferences: [ownerReference(widget)] } });
    },
  });
  await scene.admin.client(Widget).create({ metadata: { name: 'a' } });
  await scene.manage({ controllers: [controller], connection: await scene.connect(proxy) });
  await eventually(() => maps.delete('child').then(() => true));
  await compactUpTo(scene, await maps.create({ metadata: { name: 'other' } }));
  proxy.state.refusing = false;
  await eventually(() => maps.get('child'));
});

test('a watch resumes where RBAC allows only the name in its field selector', async ({ scene, plane }) => {
  const token = await scene.newAccountToken();
  await scene.grant([{ apiGroups: [''], resources: ['configmaps'], resourceNames: ['only'], verbs: ['*'] }]);
  const proxy = await startFaultProxy(plane.url);
  scene.atEnd(proxy.close);
  const [maps, seen] = [scene.admin.client(ConfigMap), [] as unknown[]];
  const { logged } = await scene.manage({
    controllers: [defineController({ for: ConfigMap, reconcile: ({ data }) => void seen.push(data?.step) })],
    selectors: [{ resource: ConfigMap, fieldSelector: 'metadata.name=only' }],
    connection: await scene.connect({ token, url: proxy.url }),
  });
  await logged(/Started/);
  await maps.create({ metadata: { name: 'only' }, data: { step: 'before' } });
  await eventually(() => seen.includes('before'));
  proxy.reset();
  await maps.patch('only', { data: { step: 'after' } });
  await eventually(() => seen.includes('after'));
});

test('the server answers 429', async ({ scene, plane }) => {
  const token = await scene.newAccountToken();
  await scene.grant(OPERATOR_RULES);
  // With no share of the server and no queue, the account gets one request at a time, and 429 for the rest.
  const flowControl = '/apis/flowcontrol.apiserver.k8s.io/v1';
  const metadata = { name: 'starved' };
  const limited = { nominalConcurrencyShares: 0, borrowingLimitPercent: 0, limitResponse: { type: 'Reject' } };
  await plane.request('POST', `${flowControl}/prioritylevelconfigurations`, {
    metadata,
    spec: { type: 'Limited', limited },
  });
  const rule = {
    subjects: [{ kind: 'ServiceAccount', serviceAccount: { name: 'operator', namespace: scene.namespace } }],
    resourceRules: [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*'] }],
  };
  const spec = { priorityLevelConfiguration: metadata, matchingPrecedence: 100, rules: [rule] };
  await plane.request('POST', `${flowControl}/flowschemas`, { metadata, spec });
  await eventually(
    async () => (await plane.request('GET', `${flowControl}/flowschemas/starved`)).body.status.conditions[0],
  );

  const { controllers, change, converged } = workload(scene);
  await change(2);
  const { manager, lines } = await scene.manage({
    controllers,
    connection: await scene.connect({ token }),
    metricsPort: 0,
  });
  await eventually(async () => {
    await change(2);
    assert.match(
      await (await fetch(`http://127.0.0.1:${manager.ports.metrics}/metrics`)).text(),
      'code="429",method="PATCH"',
    );
  });
  await plane.request('DELETE', `${flowControl}/flowschemas/starved`);
  await converged();
  assert.equal(
    lines.filter(({ msg }) => msg === 'Reconcile failed'),
    [],
  );
});

test('the CRD is installed after the controller starts, and holds up no other controller', async ({ scene, plane }) => {
  const { resource, crd } = testKind('Latecomer');
  const [late, early] = [workload(scene, resource), workload(scene)];
  const { logged } = await scene.manage({ controllers: [...late.controllers, ...early.controllers] });
  await logged(/does not serve latecomers.test.example.com in version v1. Is its CRD installed/);
  await early.change();
  await early.converged();
  await plane.installCrds(crd);
  await late.change();
  await late.change();
  await late.converged();
});

test('one object always throws while 1,000 others converge', async ({ scene }) => {
  const { controllers, change, user } = workload(scene);
  await user.create({ metadata: { name: 'broken' } });
  const backoff = { initialMs: 50, maxMs: 60_000 };
  const { lines } = await scene.manage({ controllers: [defineController({ ...(controllers[0] as any), backoff })] });
  await change(500);
  await user.patch('kept-1-0', { metadata: { labels: { wanted: 'changed' } } });
  await user.delete('doomed-1-0');
  await user.create({ metadata: { name: 'last', labels: { wanted: 'last' } } });
  const isDone = ({ metadata, status }) => status !== undefined && status.copied === metadata.labels.wanted;
  await eventually(async () => (await user.list()).items.filter(isDone).length === 1000, { timeoutMs: 180_000 });

  const failures = lines.filter(({ msg }) => msg === 'Reconcile failed');
  assert.ok(failures.length >= 2 && failures.length <= 15, `${failures.length} attempts`);
  failures.forEach(({ name, error, retryInMs }, i) => {
    assert.equal([name, error.name], ['broken', 'TypeError']);
    assert.ok(retryInMs >= 0.74 * Math.min(50 * 2 ** i, 60_000));
  });
});

test('the API server is killed and restarted, and the token rotates', async ({ scene, plane }) => {
  const oldToken = await scene.newAccountToken();
  await scene.grant(OPERATOR_RULES);
  const folder = temporaryFolder({ token: oldToken, 'ca.crt': plane.ca });
  const env = { HOME: folder, KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: new URL(plane.url).port };
  const connection = await connect({ env, serviceAccountFolder: folder });
  scene.atEnd(() => connection.close());
  const { controllers, change, converged } = workload(scene);
  const { logged } = await scene.manage({ controllers, connection });
  await change();
  await converged();

  // The server remembers a good token for a while, so the old one is first refused after the restart.
  const newToken = await scene.newAccountToken();
  await change();
  await plane.killApiServer();
  await logged(/ECONNREFUSED/);
  await plane.restartApiServer();
  await logged(/Unauthorized/);
  await change();
  writeFiles(folder, { token: newToken });
  await change();
  await converged();
});

test.run();
