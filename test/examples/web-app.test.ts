import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { webAppController } from '../../examples/web-app/controller.js';
import { ServiceMonitor } from '../../examples/web-app/service-monitor.js';
import { WebApp } from '../../generated/clients/web.example.com/v1/index.js';
import { Deployment } from '../../lib/k8s/apps/v1.js';
import { HorizontalPodAutoscaler } from '../../lib/k8s/autoscaling/v2.js';
import { ConfigMap, Secret } from '../../lib/k8s/core/v1.js';
import { Ingress } from '../../lib/k8s/networking/v1.js';
import { child, connect, startManager } from '../../lib/runtime/index.js';
import { createLogger } from '../../lib/runtime/log.js';
import { reconcileOnce } from '../../lib/testing/index.js';
import { failureOf } from '../runtime/support/harness.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { crdgen, repositoryRoot, temporaryFolder } from '../support/project.js';
import { suite } from '../support/suite.js';

const crds = [path.join(repositoryRoot, 'generated/crds/web.example.com_webapps.yaml')];
const shop = (spec = {}) => ({ metadata: { name: 'shop', uid: 'shop' }, spec: { image: 'shop:1', ...spec } });
const keys = (password) => child(Secret, { metadata: { name: 'keys', uid: 'keys' }, stringData: { password } });
const reconcile = (spec, options = {}) => reconcileOnce(webAppController, shop(spec), { crds, ...options });
const applied = ({ writes }) => writes.filter(({ verb }) => verb === 'apply').map(({ kind }) => kind);
const everything = { host: 'shop.example.com', maxReplicas: 5, metricsPath: '/metrics' };

const test = suite('web-app, without a cluster');

test('makes a Deployment and a Service, and the other children while they are asked for', async () => {
  const plain = await reconcile({});
  assert.equal(applied(plain), ['Deployment', 'Service']);
  const full = await reconcile(everything, { objects: plain.objects });
  assert.equal(applied(full), ['Ingress', 'HorizontalPodAutoscaler', 'ServiceMonitor']);
  const { objects } = await reconcile({}, { objects: full.objects });
  assert.equal(objects.map(({ kind }) => kind).sort(), ['Deployment', 'Service', 'WebApp']);
});

test('does without the ServiceMonitor where there is no such kind', async () => {
  const run = await reconcile({ metricsPath: '/metrics' }, { absent: [ServiceMonitor] });
  assert.equal([run.result, applied(run)], [{ outcome: 'success' }, ['Deployment', 'Service']]);
});

test('rolls out when the Secret changes, and only then', async () => {
  const { objects } = await reconcile({ secretName: 'keys' }, { objects: [keys('one')] });
  assert.equal(applied(await reconcile({ secretName: 'keys' }, { objects: [...objects, keys('one')] })), []);
  assert.equal(applied(await reconcile({ secretName: 'keys' }, { objects: [...objects, keys('two')] })), [
    'Deployment',
  ]);
});

test('is ready once all Pods are new and ready', async () => {
  const { objects, find } = await reconcile({});
  const readyWith = async (updatedReplicas) => {
    const status = { observedGeneration: 1, replicas: 1, readyReplicas: 1, updatedReplicas };
    const run = await reconcile({}, { objects: [...objects, { ...find(Deployment, 'shop'), status }] });
    return run.status.conditions[0].status;
  };
  assert.equal([await readyWith(0), await readyWith(1)], ['False', 'True']);
});

test('shows a failure on the object', async () => {
  for (const failure of [503, new Error('The network is down.')]) {
    const run = await reconcile({}, { fail: ({ verb, kind }) => verb === 'apply' && kind === 'Service' && failure });
    assert.equal([run.result.outcome, run.status.conditions[0].reason], ['error', 'Failed']);
    assert.equal(run.events, [{ type: 'Warning', reason: 'Failed', message: (run.result.error as Error).message }]);
    assert.is(run.writes[1].error, run.result.error);
    assert.equal(run.objects.map(({ kind }) => kind).sort(), ['Deployment', 'WebApp']);
  }
});

test.run();

/** The roles that a project with just this controller gets. */
function buildRoles() {
  const cwd = temporaryFolder();
  for (const file of ['schemas/web-app.ts', 'examples/web-app']) {
    fs.cpSync(path.join(repositoryRoot, file), path.join(cwd, file), { recursive: true });
  }
  fs.mkdirSync(path.join(cwd, 'controllers'));
  for (const name of ['controller.ts', 'children.ts', 'service-monitor.ts']) {
    const text = fs.readFileSync(path.join(cwd, 'examples/web-app', name), 'utf8');
    fs.writeFileSync(path.join(cwd, 'controllers', name), text.replace('../../generated', '../generated'));
  }
  fs.writeFileSync(path.join(cwd, 'crdgen.config.yaml'), 'operator: { name: web-app }\n');
  const { status, stderr } = crdgen(['build'], { cwd });
  assert.is(status, 0, stderr);
  return path.join(cwd, 'generated/rbac');
}

const onServer = clusterSuite('web-app, on a server', { crds });

onServer('does its whole job with the generated permissions, and has no others', async ({ plane }) => {
  const admin = await connect({ kubeconfig: plane.kubeconfig });
  const connection = await plane.connectAsOperator({ rbac: buildRoles() });
  assert.is((await failureOf(connection.client(ConfigMap).list())).reason, 'Forbidden');
  const log = await createLogger({ level: 'silent' });
  const manager = await startManager({ connection, controllers: [webAppController], log });
  try {
    const deployments = admin.client(Deployment);
    await admin.client(Secret).create({ metadata: { name: 'keys' }, stringData: { password: 'one' } });
    await admin.client(WebApp).create({ ...shop({ ...everything, secretName: 'keys' }), metadata: { name: 'shop' } });
    await eventually(() => admin.client(HorizontalPodAutoscaler).get('shop'));

    const { spec } = await deployments.get('shop');
    await deployments.scale('shop', 4);
    await admin.client(Secret).patch('keys', { stringData: { password: 'two' } });
    const rolled = await eventually(async () => {
      const now = await deployments.get('shop');
      assert.not.equal(now.spec!.template, spec!.template);
      return now;
    });
    assert.is(rolled.spec!.replicas, 4);

    const counts = { replicas: 4, updatedReplicas: 4, readyReplicas: 4 };
    await deployments.patchStatus('shop', { ...counts, observedGeneration: rolled.metadata.generation });
    await eventually(async () => (await admin.client(WebApp).get('shop')).status?.conditions?.[0].status === 'True');

    await admin.client(WebApp).patch('shop', { spec: { host: null } });
    await eventually(async () => !(await admin.client(Ingress).find('shop')));

    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    const { group, kind, plural, scope } = ServiceMonitor;
    await plane.installCrds({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `${plural}.${group}` },
      spec: { group, scope, names: { kind, plural }, versions: [{ name: 'v1', served: true, storage: true, schema }] },
    });
    await eventually(() => admin.client(ServiceMonitor).get('shop'));
  } finally {
    await manager.stop();
    admin.close();
    connection.close();
  }
});

onServer.run();
