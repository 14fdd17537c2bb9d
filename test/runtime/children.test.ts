// Children on a real server: what is sent, what is deleted, and the traps of server-side apply.
import * as assert from 'uvu/assert';
import { Deployment, StatefulSet } from '../../lib/k8s/apps/v1.js';
import { Job } from '../../lib/k8s/batch/v1.js';
import { ConfigMap, Namespace, Secret, Service } from '../../lib/k8s/core/v1.js';
import { ClusterRole } from '../../lib/k8s/rbac/v1.js';
import { SessionConnection } from '../../lib/runtime/client/connect.js';
import { child, defineController, handOver } from '../../lib/runtime/index.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { failureOf, withScenes } from './support/harness.js';
import { testKind, Widget, widgetCrd } from './support/widget.js';

const test = clusterSuite('children', { crds: [widgetCrd] });
withScenes(test);

const OWNS = [Deployment, StatefulSet, Service, Secret, ConfigMap];
const metadata = { name: 'web' };
const labels = { app: 'web' };
const workload = (kind, spec = {}, container = {}, pod = {}) =>
  child(kind, {
    metadata,
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: 'web', image: 'web:1', ...container }], ...pod } },
      ...spec,
    },
  });
const deployment = (...parts) => workload(Deployment, ...parts);
const service = (spec = {}) =>
  child(Service, { metadata, spec: { selector: labels, ports: [{ name: 'http', port: 80 }], ...spec } });
const map = (name, data = {}) => child(ConfigMap, { metadata: { name }, data });
const secret = (stringData) => child(Secret, { metadata, stringData });

/** Runs a controller whose reconciles do what the test says, and notes the requests of each. */
async function operate(scene, owns: any[] = OWNS) {
  const widgets = scene.admin.client(Widget);
  const owner = await widgets.apply({ metadata, spec: {} });
  const connection = await scene.connect();
  const { transport } = SessionConnection.sessionOf(connection);
  let job: ((context) => Promise<void>) | undefined;
  const reconcile = (_, context) => job?.(context);
  const { manager } = await scene.manage({
    connection,
    controllers: [defineController({ for: Widget, owns, reconcile })],
  });
  const sent: string[] = [];
  const json = transport.json.bind(transport);
  transport.json = (request) => (sent.push(request.method), json(request));
  const inReconcile = (work) =>
    new Promise<any>((resolve, reject) => {
      job = async (context) => {
        job = undefined;
        sent.length = 0;
        await (async () => work(context))().then(resolve, reject);
      };
      scene.plane
        .request('PATCH', `/apis/test.example.com/v1/namespaces/${scene.namespace}/widgets/web`, {
          spec: { note: `${Math.random()}` },
        })
        .catch(reject);
    });
  const apply = (list, options?) => inReconcile(({ applyChildren }) => applyChildren(list, options));
  /** Waits until the cache has the server's version of the child. */
  const seen = async (kind, name = 'web') => {
    const version = (await scene.admin.client(kind).find(name))?.metadata.resourceVersion;
    await eventually(
      async () => (await inReconcile(({ cache }) => cache.get(kind, name)))?.metadata.resourceVersion === version,
    );
  };
  return { owner, manager, sent, inReconcile, apply, seen };
}

const namesOf = async (scene, kind) => (await scene.admin.client(kind).list()).items.map((item) => item.metadata.name);

test('applies in order, skips falsy entries, and deletes only its own unlisted children', async ({ scene }) => {
  const { apply, seen, owner } = await operate(scene);
  await scene.admin.client(ConfigMap).create(map('foreign'));
  const [a, none] = await apply([map('a'), '', map('b'), false, null, service()]);
  assert.equal([a.metadata.ownerReferences[0].uid, none], [owner.metadata.uid, undefined]);
  await seen(Service);
  await seen(ConfigMap, 'b');
  await failureOf(apply([map('Not a name')]));
  assert.equal(await namesOf(scene, ConfigMap), ['a', 'b', 'foreign']);
  await apply([map('a')], { prune: [ConfigMap] });
  assert.equal([await namesOf(scene, ConfigMap), await namesOf(scene, Service)], [['a', 'foreign'], ['web']]);
  await apply([]);
  assert.equal([await namesOf(scene, ConfigMap), await namesOf(scene, Service)], [['foreign'], []]);
});

test('a list that cannot be right is refused before anything is sent', async ({ scene }) => {
  const { apply, inReconcile, sent } = await operate(scene, [ConfigMap]);
  for (const [item, message] of [
    [service(), `Service of v1 is not in this controller's "owns"`],
    [{ metadata }, 'needs "apiVersion" and "kind"'],
    [map(undefined), 'needs "metadata.name"'],
    [map('a'), 'ConfigMap "a" is listed twice'],
  ]) {
    assert.match((await failureOf(apply([map('a'), item]))).message, message);
    assert.equal(sent, []);
  }
  const twice = inReconcile(({ applyChildren }) => applyChildren([map('a')]).then(() => applyChildren([map('b')])));
  assert.match((await failureOf(twice)).message, 'A second applyChildren would delete');
});

test('an unchanged child costs no request, and no write after a restart, and drift is mended', async ({ scene }) => {
  const deployments = scene.admin.client(Deployment);
  const list = [deployment({ replicas: 2 }, { ports: [{ containerPort: 80 }] }), service(), secret({ a: 'b' })];
  const first = await operate(scene);
  await first.apply(list);
  await deployments.patch('web', { metadata: { annotations: { revision: '1' } } });
  for (const kind of [Deployment, Service, Secret]) await first.seen(kind);
  for (let replicas = 1; replicas <= 10; replicas++) {
    await deployments.patchStatus('web', { replicas });
    await first.seen(Deployment);
    assert.equal([(await first.apply(list))[0].status.replicas, first.sent], [replicas, []]);
  }
  await first.inReconcile(({ applyOwned }) => applyOwned(Deployment, list[0]));
  assert.equal(first.sent, []);
  await first.manager.stop();

  const { apply, sent, seen } = await operate(scene);
  await apply(list);
  assert.equal(sent, ['GET', 'GET', 'GET']);
  await deployments.scale('web', 7);
  await scene.admin.client(Service).patch('web', { spec: { selector: { extra: 'x' } } });
  await scene.admin.client(Secret).delete('web');
  for (const kind of [Deployment, Service, Secret]) await seen(kind);
  const [scaled, selected, remade] = await apply(list);
  assert.equal([scaled.spec.replicas, selected.spec.selector, remade.data], [2, labels, { a: 'Yg==' }]);
});

test('a child whose data is not cached costs no request either, and is mended and deleted', async ({ scene }) => {
  const transform = ({ data, ...rest }) => rest;
  const { apply, sent, seen } = await operate(scene, [
    { resource: Secret, metadataOnly: true },
    { resource: ConfigMap, transform },
  ]);
  const list = [secret({ a: 'b' }), map('web', { a: 'b' })];
  await apply(list);
  await apply(list);
  assert.equal(sent, []);
  for (const kind of [Secret, ConfigMap]) {
    await scene.admin.client(kind).patch('web', { data: { a: 'eA==' } });
    await seen(kind);
  }
  assert.equal(
    (await apply(list)).map(({ data }) => data.a),
    ['Yg==', 'b'],
  );
  await apply([]);
  assert.equal([await namesOf(scene, Secret), await namesOf(scene, ConfigMap)], [[], []]);
});

test('a child of an optional kind is skipped until that kind appears', async ({ scene, plane }) => {
  const { resource: Monitor, crd } = testKind('Monitor');
  const { apply, sent } = await operate(scene, [ConfigMap, { resource: Monitor, optional: true }]);
  const list = [child(Monitor, { metadata, spec: { size: 1 } }), map('a')];
  const [absent, made] = await apply(list);
  assert.equal([absent, made.metadata.name, sent], [undefined, 'a', ['GET', 'PATCH']]);
  await plane.installCrds(crd);
  await eventually(async () => assert.is((await apply(list))[0]?.spec.size, 1));
  await apply([map('a')]);
  assert.equal(await namesOf(scene, Monitor), []);
});

test('a value that the server rewrites is sent once', async ({ scene }) => {
  const { apply, sent, seen } = await operate(scene);
  const list = [deployment({}, { resources: { limits: { cpu: '0.5' } }, env: [] })];
  assert.is((await apply(list))[0].spec.template.spec.containers[0].resources.limits.cpu, '500m');
  await seen(Deployment);
  await apply(list);
  assert.equal(sent, []);
});

test('a field that is handed over keeps its value, and can be taken back', async ({ scene }) => {
  const { apply, sent, seen } = await operate(scene);
  const replicasAfter = async (replicas, image) =>
    (await apply([deployment({ replicas }, { image })]))[0].spec.replicas;
  assert.is(await replicasAfter(handOver(3), 'web:1'), 3);
  assert.is(await replicasAfter(5, 'web:1'), 5);
  assert.is(await replicasAfter(handOver(), 'web:2'), 5);
  await scene.admin.client(Deployment).scale('web', 0, { fieldManager: 'autoscaler' });
  await seen(Deployment);
  assert.equal([await replicasAfter(handOver(), 'web:2'), sent], [0, []]);
  assert.is(await replicasAfter(handOver(3), 'web:3'), 0);
  assert.is(await replicasAfter(2, 'web:3'), 2);

  await apply([secret({ password: handOver('first') })]);
  assert.equal((await apply([secret({ password: handOver('second'), a: 'b' })]))[0].data, {
    password: btoa('first'),
    a: 'Yg==',
  });
  await seen(Secret);
  await apply([secret({ password: handOver('third'), a: 'b' })], { prune: [] });
  assert.equal(sent, []);
  const misplaced = scene.admin.client(Deployment).apply(deployment({ replicas: handOver() }));
  assert.match((await failureOf(misplaced)).message, 'works only in applyChildren and applyOwned');
});

test('a key dropped from stringData goes, also where it was applied as stringData before', async ({ scene }) => {
  const { inReconcile, owner } = await operate(scene);
  const keysAfter = async (stringData) =>
    Object.keys((await inReconcile(({ applyOwned }) => applyOwned(Secret, { metadata, stringData }))).data ?? {});
  const ownerReferences = [
    { apiVersion: owner.apiVersion, kind: 'Widget', name: 'web', uid: owner.metadata.uid, controller: true },
  ];
  await scene.admin.request('PATCH', `/api/v1/namespaces/${scene.namespace}/secrets/web?fieldManager=widget`, {
    body: { ...secret({ old: '1', kept: '2' }), metadata: { ...metadata, ownerReferences } },
    contentType: 'application/apply-patch+yaml',
  });
  const secrets = scene.admin.client(Secret);
  await secrets.patch('web', { stringData: { theirs: '3' } });
  assert.equal(await keysAfter({ kept: '2', more: 'é' }), ['kept', 'more', 'theirs']);
  assert.equal(await keysAfter({}), ['theirs']);

  await secrets.apply({ metadata: { name: 'plain' }, stringData: { a: '1', b: '2' } });
  assert.equal((await secrets.apply({ metadata: { name: 'plain' }, stringData: { a: 'é' } })).data, { a: 'w6k=' });
});

test("defaults and other writers' entries that clash with the manifest give way", async ({ scene }) => {
  const { apply } = await operate(scene);
  const env = [{ name: 'A', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }];
  const container = { env, livenessProbe: { httpGet: { port: 80 } } };
  await apply([
    deployment({}, container, { serviceAccountName: 'mighty', volumes: [{ name: 'v' }] }),
    workload(StatefulSet),
    service({ type: 'NodePort', sessionAffinity: 'ClientIP' }),
  ]);
  const edit = { fieldManager: 'kubectl-edit' };
  await scene.admin.client(Service).jsonPatch('web', [{ op: 'replace', path: '/spec/ports/0/port', value: 81 }], edit);
  const editPod = ({ spec }) =>
    Object.assign(spec.template.spec.containers[0], {
      env: [{ name: 'A', value: 'x' }],
      livenessProbe: { tcpSocket: { port: 1 } },
    });
  await scene.admin.client(Deployment).update('web', editPod, edit);

  const [{ spec }, set, { spec: exposed }] = await apply([
    deployment({ strategy: { type: 'Recreate' } }, container, {
      volumes: [{ name: 'v', secret: { secretName: 's' } }],
    }),
    workload(StatefulSet, { updateStrategy: { type: 'OnDelete' } }),
    service(),
  ]);
  const pod = spec.template.spec;
  assert.equal([spec.strategy, set.spec.updateStrategy], [{ type: 'Recreate' }, { type: 'OnDelete' }]);
  assert.equal([pod.serviceAccountName, pod.volumes[0].emptyDir], [undefined, undefined]);
  assert.equal([pod.containers[0].env[0].value, pod.containers[0].livenessProbe.tcpSocket], [undefined, undefined]);
  assert.equal(
    [exposed.type, exposed.ports],
    ['ClusterIP', [{ name: 'http', port: 80, protocol: 'TCP', targetPort: 80 }]],
  );

  const [plain] = await apply([deployment()]);
  const { containers, volumes } = plain.spec.template.spec;
  assert.equal(
    [plain.spec.strategy.type, volumes, containers[0].env, containers[0].livenessProbe],
    ['RollingUpdate', undefined, undefined, undefined],
  );
});

test('a handed-over value survives the mending of a clash beside it', async ({ scene }) => {
  const { apply } = await operate(scene);
  await apply([service()]);
  const ports = [{ name: 'http', port: 81, targetPort: 8080 }];
  await scene.admin.client(Service).patch('web', { spec: { ports } }, { fieldManager: 'kubectl-edit' });
  const [{ spec }] = await apply([service({ ports: [{ name: 'http', port: 80, targetPort: handOver() }] })]);
  assert.equal(spec.ports, [{ name: 'http', port: 80, protocol: 'TCP', targetPort: 8080 }]);
});

test('a part that is dropped goes whole, though someone else has edited it', async ({ scene }) => {
  const { apply } = await operate(scene);
  await apply([deployment({}, { livenessProbe: { httpGet: { port: 80 } } })]);
  const edit = ({ spec }) => (spec.template.spec.containers[0].livenessProbe.httpGet.path = '/edited');
  await scene.admin.client(Deployment).update('web', edit, { fieldManager: 'kubectl-edit' });
  assert.is((await apply([deployment()]))[0].spec.template.spec.containers[0].livenessProbe, undefined);
});

test('what an adopted child was made with does not outlive the manifest', async ({ scene }) => {
  const { apply, inReconcile } = await operate(scene);
  const made = { fieldManager: 'kubectl-client-side-apply' };
  await scene.admin.client(Deployment).create(deployment({ replicas: 4 }, { name: 'old' }), made);
  const list = [deployment({ replicas: handOver() })];
  assert.match((await failureOf(apply(list))).message, 'without an owner');
  const [{ spec }] = await apply(list, { adopt: true });
  assert.equal([spec.replicas, spec.template.spec.containers.map(({ name }) => name)], [4, ['web']]);

  // applyOwned leaves what it never named.
  await scene.admin.client(ConfigMap).create(map('m', { a: '1', b: '2', c: '3' }), made);
  const own = (data) => inReconcile(({ applyOwned }) => applyOwned(ConfigMap, map('m', data), { adopt: true }));
  await own({ a: '1', b: '2' });
  assert.equal((await own({ a: '1' })).data, { a: '1', c: '3' });
});

test('a child that a finalizer holds is deleted once, one that was released stays, and a Job orphans nothing', async ({
  scene,
}) => {
  const { apply, inReconcile, seen, sent } = await operate(scene, [ConfigMap, Job]);
  const maps = scene.admin.client(ConfigMap);
  const job = child(Job, {
    metadata,
    spec: { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'a', image: 'a' }] } } },
  });
  await apply([
    job,
    child(ConfigMap, { metadata: { name: 'held', finalizers: ['example.com/hold'] } }),
    map('released'),
  ]);
  await seen(Job);
  await seen(ConfigMap, 'released');
  await inReconcile(async ({ applyChildren }) => {
    await maps.patch('released', { metadata: { ownerReferences: null } });
    await applyChildren([]);
  });
  assert.equal([await namesOf(scene, ConfigMap), await namesOf(scene, Job)], [['held', 'released'], []]);
  for (const [kind, name] of [[Job], [ConfigMap, 'held']]) await seen(kind, name);
  await apply([]);
  assert.equal(sent, []);
});

test("an aggregated role's rules, and a handed-over part of a list's entry, are left alone", async ({ scene }) => {
  const { apply } = await operate(scene);
  const limits = { cpu: '2' };
  await apply([deployment({}, { resources: handOver({ limits: { cpu: '1' } }) })]);
  const edit = ({ spec }) => {
    spec.template.spec.containers[0].resources = { limits };
    spec.template.spec.containers.unshift({ name: 'sidecar', image: 's' });
  };
  await scene.admin.client(Deployment).update('web', edit, { fieldManager: 'tuner' });
  const [{ spec }] = await apply([deployment({}, { image: 'web:2', resources: handOver() })]);
  assert.equal(
    spec.template.spec.containers.map(({ image, resources }) => [image, resources]),
    [
      ['s', {}],
      ['web:2', { limits }],
    ],
  );

  const roles = scene.admin.client(ClusterRole);
  const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }];
  const aggregationRule = { clusterRoleSelectors: [{ matchLabels: labels }] };
  await roles.create({ metadata, aggregationRule, rules }, { fieldManager: 'aggregator' });
  let role;
  const reconcile = async (_, { applyOwned }) =>
    void (role = await applyOwned(ClusterRole, { metadata, aggregationRule, rules: [] }, { adopt: true }));
  const selectors = [{ resource: Namespace, fieldSelector: { 'metadata.name': scene.namespace } }];
  await scene.manage({ selectors, controllers: [defineController({ for: Namespace, reconcile })] });
  assert.equal((await eventually(() => role ?? false)).rules, rules);
});

test('what no apply can do is explained, and changes nothing', async ({ scene }) => {
  const { apply } = await operate(scene);
  const [before] = await apply([deployment()]);
  const other = { selector: { matchExpressions: [{ key: 'app', operator: 'Exists' }] } };
  for (const [manifest, message] of [
    [deployment(other), /spec.selector.*give the child a new name/],
    [deployment({}, { env: [{ name: 'A' }, { name: 'A' }] }), /takes each key of a list once/],
    [deployment({ replica: 1 }), /spec.replica.*misspelt/],
    [deployment({ strategy: { type: 'Recreate', rollingUpdate: { maxSurge: 1 } } }), /rollingUpdate: Forbidden/],
  ]) {
    assert.match((await failureOf(apply([manifest]))).message, message);
  }
  assert.equal(await scene.admin.client(Deployment).get('web'), before);
});

test.run();
