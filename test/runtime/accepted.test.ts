// What the types allow, the server accepts.
import * as assert from 'uvu/assert';
import { Deployment } from '../../lib/k8s/apps/v1.js';
import { HorizontalPodAutoscaler } from '../../lib/k8s/autoscaling/v2.js';
import { Job } from '../../lib/k8s/batch/v1.js';
import {
  ConfigMap,
  Namespace,
  Node,
  PersistentVolumeClaim,
  Pod,
  Service,
  ServiceAccount,
} from '../../lib/k8s/core/v1.js';
import { PodDisruptionBudget } from '../../lib/k8s/policy/v1.js';
import { SessionConnection } from '../../lib/runtime/client/connect.js';
import { defineController, findCondition } from '../../lib/runtime/index.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { failureOf, withScenes } from './support/harness.js';
import { testKind, Widget, widgetCrd } from './support/widget.js';

const { resource: Terse, crd: terseCrd } = testKind('Terse', { subresources: ['status'] });
const text = { type: 'string' };
const conditions = { type: 'array', items: { type: 'object', properties: { type: text, status: text } } };
terseCrd.spec.versions[0].schema.openAPIV3Schema.properties.status = {
  type: 'object',
  properties: { conditions },
} as any;

const test = clusterSuite('accepted', { crds: [widgetCrd, terseCrd] });
withScenes(test);

const metadata = { name: 'a' };
const labels = { app: 'a' };
const pod = { containers: [{ name: 'a', image: 'a' }] };
const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };

test('setCondition fits the conditions of each kind, and a repeat writes nothing', async ({ scene }) => {
  for (const [kind, spec] of [
    [Deployment, { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } }],
    [Job, { template: { spec: { ...pod, restartPolicy: 'Never' } } }],
    [
      HorizontalPodAutoscaler,
      { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'a' }, maxReplicas: 2 },
    ],
    [Pod, pod],
    [Node, {}],
    [PersistentVolumeClaim, claim],
    [Service, { ports: [{ port: 80 }] }],
    [PodDisruptionBudget, {}],
    [Terse, {}],
  ] as any) {
    await scene.admin.client(kind).create({ metadata, spec });
    const connection = await scene.connect();
    let repeats = 0;
    let outcome;
    const setTwice = async (setCondition) => {
      const [long, bare] = [{ type: 'Long', message: '😀é'.repeat(20_000) }, { type: 'Checked' }];
      for (const fields of [long, bare]) await setCondition({ status: true, reason: 'Fine', ...fields });
      SessionConnection.sessionOf(connection).transport.onResponse = (method) =>
        (repeats += Number(method === 'PATCH'));
      for (const fields of [long, bare]) await setCondition({ status: true, reason: 'Fine', ...fields });
      return 'set';
    };
    const reconcile = async (_, { setCondition }) => void (outcome ??= await setTwice(setCondition).catch(String));
    const { manager } = await scene.manage({ connection, controllers: [defineController({ for: kind, reconcile })] });
    assert.equal([kind.kind, await eventually(() => outcome ?? false), repeats], [kind.kind, 'set', 0]);
    await manager.stop();
    assert.is(findCondition(await scene.admin.client(kind).get('a'), 'Checked').status, 'True');
  }
});

test('a copy can be created, and a replace needs no version', async ({ scene }) => {
  const widgets = scene.admin.client(Widget);
  const original = await widgets.create({ apiVersion: undefined, kind: undefined, metadata, spec: { size: 1 } });
  const copy = await widgets.create({ ...original, metadata: { ...original.metadata, name: 'b' } });
  assert.is.not(copy.metadata.uid, original.metadata.uid);
  assert.is((await widgets.replace({ metadata, spec: { size: 2 } })).spec.size, 2);
  assert.equal((await widgets.replaceStatus({ metadata, status: { ok: true } })).status, { ok: true });
  assert.is((await failureOf(widgets.replace(original))).reason, 'Conflict');
});

test('delete gives an object only while it is still there', async ({ scene }) => {
  for (const [kind, object, isHeld] of [
    [Service, { metadata, spec: { ports: [{ port: 80 }] } }, false],
    [ServiceAccount, { metadata }, false],
    [Pod, { metadata, spec: pod }, false],
    [Pod, { metadata, spec: { ...pod, nodeName: 'n' } }, true],
    [ConfigMap, { metadata: { ...metadata, finalizers: ['example.com/hold'] } }, true],
    [Namespace, { metadata }, true],
  ] as any) {
    const client = scene.admin.client(kind);
    await client.create(object);
    assert.equal([kind.kind, !!(await client.delete('a')), !!(await client.find('a'))], [kind.kind, isHeld, isHeld]);
  }
});

test.run();
