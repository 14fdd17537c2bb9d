import path from 'node:path';
import * as assert from 'uvu/assert';
import { boxController } from '../../examples/box/controller.js';
import { Box } from '../../generated/clients/boxes.example.com/v1/index.js';
import { Box as OldBox } from '../../generated/clients/boxes.example.com/v1alpha1/index.js';
import { Employee, Nginx } from '../../generated/clients/example.com/v1/index.js';
import { SimpleMath } from '../../generated/clients/math.io/v1/index.js';
import { ConfigMap, Event, Pod } from '../../lib/k8s/core/v1.js';
import { assertRoundTrip } from '../../lib/testing/index.js';
import boxConversion from '../../webhooks/boxes.example.com/v1alpha1/box.conversion.js';
import employeeMutation from '../../webhooks/example.com/v1/employee.mutating.js';
import mathValidation from '../../webhooks/math.io/v1/simplemath.js';
import { failureOf, gate, inBatches, withScenes, type Scene } from '../runtime/support/harness.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { repositoryRoot } from '../support/project.js';
import { indexCases } from './index.cases.js';
import { runExample } from './operator-process.js';
import { processCases } from './process.cases.js';

const test = clusterSuite<{ scene: Scene }>('examples', {
  crds: [path.join(repositoryRoot, 'generated/crds')],
  controllerManager: true,
});
withScenes(test);

async function runWithWebhook(scene: Scene, name: string, webhook, env = {}) {
  const operator = runExample(scene, name, { ...(await scene.plane.routeWebhooks([webhook])), ...env });
  scene.atEnd(() => scene.plane.routeWebhooks([]));
  await operator.logged(/"Started"/);
  return operator;
}

test('simple-math calculates with only KUBECONFIG set, and says when there is no result', async ({ scene }) => {
  const maths = scene.admin.client(SimpleMath);
  const operator = runExample(scene, 'simple-math', { CRDGEN_NAMESPACES: '' });
  for (const operation of ['add', 'divide', 'multiply', 'subtract'] as const) {
    await maths.create({ metadata: { name: operation }, spec: { number1: 6, number2: 4, operation } });
  }
  const resultsAre = (expected) =>
    eventually(async () =>
      assert.equal(
        (await maths.list()).items.map(({ status }) => status?.result),
        expected,
      ),
    );
  await resultsAre([10, 1.5, 24, 2]);
  await maths.patch('multiply', { spec: { number1: 1e18 } });
  await maths.patch('divide', { spec: { number2: 0 } });
  await resultsAre([10, undefined, 4n * 10n ** 18n, 2]);
  await eventually(async () => (await scene.admin.client(Event).list()).items[0].reason === 'NoResult');
  assert.not.match(operator.output(), /Serving|"error"/);
});

test("simple-math's webhook refuses a division by zero", async ({ scene }) => {
  await runWithWebhook(scene, 'simple-math', mathValidation);
  const maths = scene.admin.client(SimpleMath);
  const spec = { number1: 1, number2: 0, operation: 'divide' } as const;
  const refusal = await failureOf(maths.create({ metadata: { name: 'a' }, spec }));
  assert.match(refusal.message, /spec.number2.*divide by zero/);
  await maths.create({ metadata: { name: 'a' }, spec: { ...spec, operation: 'add' } });
  assert.match((await failureOf(maths.patch('a', { spec }))).message, /divide by zero/);
});

test('nginx follows replicas, image and kubectl scale, and its Pods are recreated and collected', async ({
  scene,
  plane,
}) => {
  const [nginxes, pods] = [scene.admin.client(Nginx), scene.admin.client(Pod)];
  const operator = runExample(scene, 'nginx');
  const podsAre = (images: string[]) =>
    eventually(async () => {
      const { status } = await nginxes.getScale('web');
      const { items } = await pods.list({ labelSelector: status.selector });
      assert.equal([status.replicas, items.map(({ spec }) => spec!.containers[0].image)], [images.length, images]);
    });
  await nginxes.create({ metadata: { name: 'web' }, spec: { replicas: 2, image: 'nginx:1' } });
  await podsAre(['nginx:1', 'nginx:1']);
  await plane.kubectl(['scale', 'ng/web', '--replicas=3', '-n', scene.namespace]);
  await podsAre(['nginx:1', 'nginx:1', 'nginx:1']);
  await nginxes.patch('web', { spec: { replicas: 1, image: 'nginx:2' } });
  await podsAre(['nginx:2']);

  const { metadata } = await pods.get('web-0');
  await pods.delete(metadata);
  await eventually(async () => (await pods.get('web-0')).metadata.uid !== metadata.uid);
  await nginxes.delete('web');
  await eventually(async () => (await pods.list()).items.length === 0, { timeoutMs: 120_000 });
  assert.not.match(operator.output(), '"error"');
});

test('a box is Moving, Retrying and Settled, and with boxes in parallel the last write wins', async ({ scene }) => {
  const boxes = scene.admin.client(Box);
  const [firstTrip, trips] = [gate(), [] as string[]];
  let isBlocked = true;
  const robot = async (box, shelf) => {
    trips.push(`${path.basename(box)} ${shelf}`);
    await firstTrip.opened;
    if (isBlocked) throw new Error('blocked');
  };
  const allAre = (expected) =>
    eventually(async () =>
      assert.equal(
        (await boxes.list()).items.map(({ status }) => status),
        Array(3).fill(expected),
      ),
    );
  await scene.manage({ controllers: [boxController(robot)] });
  await inBatches(3, (i) => boxes.create({ metadata: { name: `b${i}` }, spec: { shelf: 'first' } }));
  await allAre({ state: 'Moving' });
  await eventually(() => trips.length === 3);
  for (const shelf of ['second', 'third', 'last']) await inBatches(3, (i) => boxes.patch(`b${i}`, { spec: { shelf } }));
  firstTrip.open();
  await allAre({ state: 'Retrying' });
  isBlocked = false;
  await allAre({ state: 'Settled', shelf: 'last' });
  assert.is(
    trips.findLast((trip) => trip.startsWith('b0')),
    'b0 last',
  );
});

test('box serves its old version through the conversion webhook', async ({ scene }) => {
  const old = {
    apiVersion: 'boxes.example.com/v1alpha1',
    kind: 'Box',
    metadata: { name: 'a' },
    spec: { location: 'z9' },
  } as const;
  await assertRoundTrip(boxConversion, old, { ...old, status: { phase: 'Moving', location: 'a1' } });

  await runWithWebhook(scene, 'box', boxConversion);
  const oldBoxes = scene.admin.client(OldBox);
  await eventually(() => oldBoxes.apply(old));
  assert.equal((await scene.admin.client(Box).get('a')).spec, { shelf: 'z9' });
  await eventually(async () => assert.equal((await oldBoxes.get('a')).status, { phase: 'Settled', location: 'z9' }));
});

test('employee mutates, and keeps a ConfigMap in the chosen namespaces only', async ({ scene }) => {
  const [employees, maps] = [scene.admin.client(Employee), scene.admin.client(ConfigMap)];
  await runWithWebhook(scene, 'employee', employeeMutation, { CRDGEN_NAMESPACES: `${scene.namespace},kube-public` });
  const spec = { fullName: ' Full   Name ', email: 'Name@EXAMPLE.com', skills: ['a', 'b'] };
  for (const namespace of ['default', 'kube-public', scene.namespace]) {
    const { metadata } = await employees.create({ metadata: { name: 'e', namespace }, spec });
    assert.equal(metadata.labels, { 'example.com/department': 'engineering' });
  }
  const dataIs = (expected) => eventually(async () => assert.equal((await maps.get('e')).data, expected));
  await dataIs({ fullName: 'Full Name', department: 'engineering', email: 'Name@example.com', skills: 'a\nb' });
  await employees.patch('e', { spec: { department: 'sales', email: null, skills: null } });
  await dataIs({ fullName: 'Full Name', department: 'sales' });
  await eventually(() => maps.get({ name: 'e', namespace: 'kube-public' }));
  assert.is(await maps.find({ name: 'e', namespace: 'default' }), undefined);

  await maps.create({ metadata: { name: 'taken' } });
  await employees.create({ metadata: { name: 'taken' }, spec });
  await eventually(async () =>
    assert.match((await employees.get('taken')).status!.conditions![0].message, 'already exists'),
  );
});

indexCases(test);
processCases(test);
test.run();
