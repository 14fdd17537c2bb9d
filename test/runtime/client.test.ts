import * as assert from 'uvu/assert';
import { ConfigMap } from '../../lib/k8s/core/v1.js';
import { ApiError, ConnectionError } from '../../lib/runtime/index.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { connectionCases, connectionServerArgs } from './connection.cases.js';
import { startFaultProxy } from './support/fault-proxy.js';
import { failureOf, inBatches, withScenes, type Scene } from './support/harness.js';
import { testKind, Widget, widgetCrd } from './support/widget.js';

const planet = testKind('Planet', { scope: 'Cluster', subresources: [] });
const test = clusterSuite<{ scene: Scene }>('client', async () => ({
  crds: [widgetCrd, planet.crd],
  apiServerArgs: await connectionServerArgs(),
}));
withScenes(test);

const names = ({ items }) => items.map((item) => item.metadata.name);

test('creates, reads, replaces, patches and deletes', async ({ scene }) => {
  const widgets = scene.admin.client(Widget);
  const created = await widgets.create({ metadata: { name: 'a' }, spec: { size: 1, note: 'first' } });
  assert.is(created.metadata.namespace, scene.namespace);
  assert.equal(await widgets.get('a'), created);
  assert.is((await widgets.replace({ ...created, spec: { size: 2, note: 'x' } })).spec.size, 2);
  assert.is((await failureOf(widgets.replace(created))).reason, 'Conflict');
  assert.equal((await widgets.patch(created.metadata, { spec: { note: null } })).spec, { size: 2 });
  assert.is((await widgets.jsonPatch('a', [{ op: 'replace', path: '/spec/size', value: 3 }])).spec.size, 3);

  assert.is((await failureOf(widgets.delete('a', { preconditions: { uid: 'other' } }))).statusCode, 409);
  await widgets.delete('a', { dryRun: true });
  await widgets.patch('a', { spec: { size: 9 } }, { dryRun: true });
  assert.is((await widgets.get('a')).spec.size, 3);
  assert.is(await widgets.delete('a'), undefined);
  assert.is(await widgets.find('a'), undefined);

  await widgets.create({ metadata: { name: 'held', finalizers: ['example.com/hold'] } });
  assert.ok((await widgets.delete('held')).metadata.deletionTimestamp);
});

test('lists in pages, by selector and across namespaces, and deletes a collection', async ({ scene }) => {
  const widgets = scene.admin.client(Widget);
  await inBatches(7, (i) => widgets.create({ metadata: { name: `w${i}`, labels: { odd: `${i % 2}`, paged: '' } } }));
  await widgets.create({ metadata: { name: 'far', namespace: 'default', labels: { odd: '1' } } });

  const sizes: number[] = [];
  for await (const page of widgets.pages({ pageSize: 3 })) sizes.push(page.items.length);
  assert.equal(sizes, [3, 3, 1]);
  assert.equal(names(await widgets.list({ pageSize: 2, labelSelector: { odd: '1' } })), ['w1', 'w3', 'w5']);
  assert.equal(names(await widgets.list({ allNamespaces: true, labelSelector: 'odd in (1),!paged' })), ['far']);
  assert.equal(names(await widgets.list({ fieldSelector: { 'metadata.name': 'w2' } })), ['w2']);
  assert.equal(names(await widgets.list({ fieldSelector: { 'metadata.name': 'w2,a=b' } })), []);
  assert.match((await failureOf(widgets.list({ labelSelector: { odd: '1,paged' } }))).message, /cannot be a label/);

  await widgets.deleteCollection({ labelSelector: 'odd=1' });
  assert.equal(names(await widgets.list()), ['w0', 'w2', 'w4', 'w6']);
  assert.ok(await widgets.find({ name: 'far', namespace: 'default' }));
});

test('a bad name never reaches the collection', async ({ scene }) => {
  const widgets = scene.admin.client(Widget);
  await widgets.create({ metadata: { name: 'kept' } });
  for (const target of ['', '.', '..', 'a/b', '%2e', {}, { name: 'kept', namespace: '' }]) {
    assert.match((await failureOf(widgets.delete(target as any))).message, /is not a valid name/);
  }
  assert.is(await widgets.find('kept?dryRun=All'), undefined);
  assert.equal(names(await widgets.list()), ['kept']);
});

test('applies, with conflicts between managers, and keeps any text', async ({ scene }) => {
  const widgets = scene.admin.client(Widget);
  const note = 'on\u007f \u0085 \u2028 \ufeff\uffff \t\n# "é😀" \\/';
  const applied = await widgets.apply({ metadata: { name: 'a' }, spec: { size: 1, note } });
  assert.is(applied.spec.note, note);
  assert.is((await widgets.apply(applied)).metadata.resourceVersion, applied.metadata.resourceVersion);

  const rival = { metadata: { name: 'a' }, spec: { size: 2 } };
  assert.is((await failureOf(widgets.apply(rival, { fieldManager: 'rival' }))).causes[0].field, '.spec.size');
  assert.equal((await widgets.apply(rival, { fieldManager: 'rival', force: true })).spec, { note, size: 2 });
});

test('writes status and scale', async ({ scene }) => {
  const widgets = scene.admin.client(Widget);
  const created = await widgets.create({ metadata: { name: 'a' }, spec: { replicas: 1 } });
  await widgets.replaceStatus({ ...created, status: { a: 1 } });
  await widgets.patchStatus('a', { b: 2 });
  await widgets.applyStatus('a', { c: 3 });
  await widgets.jsonPatchStatus('a', [{ op: 'add', path: '/status/d', value: 4 }]);
  await widgets.updateStatus('a', (widget) => (widget.status.replicas = 5));
  assert.equal((await widgets.getStatus('a')).status, { a: 1, b: 2, c: 3, d: 4, replicas: 5 });

  const scale = await widgets.scale('a', 2);
  await widgets.replaceScale({ ...scale, spec: { replicas: 3 } });
  const { spec, status } = await widgets.getScale('a');
  assert.equal([spec.replicas, status.replicas], [3, 5]);
});

test('concurrent updates all land, and an update that changes nothing writes nothing', async ({ scene }) => {
  const widgets = scene.admin.client(Widget);
  await widgets.create({ metadata: { name: 'a' }, spec: { size: 0 } });
  await inBatches(8, () => widgets.update('a', (widget) => widget.spec.size++));
  const { spec, metadata } = await widgets.update('a', () => {}, { fieldValidation: 'refused if sent' as any });
  assert.equal([spec.size, metadata.generation], [8, 9]);
});

test("errors carry the server's reason and causes, and tell three kinds of 404 apart", async ({ scene }) => {
  const widgets = scene.admin.client(Widget);
  const invalid = await failureOf(widgets.create({ metadata: { name: 'a' }, spec: { size: -1 } }));
  assert.instance(invalid, ApiError);
  assert.equal([invalid.statusCode, invalid.reason, invalid.causes[0].field], [422, 'Invalid', 'spec.size']);
  assert.match((await failureOf(widgets.patchStatus('a', {}))).message, /"a" not found/);
  assert.match((await failureOf(scene.admin.client(testKind('Ghost').resource).find('a'))).message, /CRD installed/);

  const planets = scene.admin.client(planet.resource);
  assert.is((await planets.create({ metadata: { name: 'mars' } })).metadata.namespace, undefined);
  assert.equal(names(await planets.list()), ['mars']);
  assert.match((await failureOf(planets.patchStatus('mars', {}))).message, /has no status subresource/);
});

test('unknown fields are refused by default, and warnings are passed on', async ({ scene }) => {
  const warnings: string[] = [];
  const widgets = (await scene.connect({}, { onWarning: (text) => warnings.push(text) })).client(Widget);
  const object = { metadata: { name: 'a' }, spec: { größe: 1 } };
  assert.match((await failureOf(widgets.create(object))).message, /unknown field "spec.größe"/);
  await widgets.create(object, { fieldValidation: 'Warn' });
  assert.equal(warnings, ['unknown field "spec.größe"']);
});

test('integers above 2^53 survive every way of reading and writing', async ({ scene, plane }) => {
  const widgets = scene.admin.client(Widget);
  const serial = 9007199254740993n;
  const spec = { serial, extra: { least: -(2n ** 63n), text: '9007199254740993' } };
  const { resourceVersion } = (await widgets.apply({ metadata: { name: 'a' }, spec })).metadata;
  await widgets.update('a', (widget) => (widget.spec.size = 1));
  await widgets.replace((await widgets.list()).items[0]);
  for await (const { object } of widgets.watch({ resourceVersion })) {
    assert.equal(object.spec, { ...spec, size: 1 });
    break;
  }
  assert.match(await plane.kubectl(['get', 'widget/a', '-n', scene.namespace, '-ojson']), `"serial": ${serial},`);
  assert.match((await failureOf(widgets.patch('a', { spec: { serial: 2n ** 63n } }))).message, /beyond 64 bits/);
});

test('items of built-in lists get their kind', async ({ scene }) => {
  const maps = scene.admin.client(ConfigMap);
  await maps.create({ metadata: { name: 'a' }, data: JSON.parse('{"__proto__": "1"}') });
  const [{ apiVersion, kind, data }] = (await maps.list()).items;
  assert.equal([apiVersion, kind, Object.keys(data!)], ['v1', 'ConfigMap', ['__proto__']]);
});

test('a watch outlasts its streams, and frees its socket when the loop ends', async ({ scene, plane }) => {
  const proxy = await startFaultProxy(plane.url);
  scene.atEnd(proxy.close);
  const widgets = scene.admin.client(Widget);
  await widgets.create({ metadata: { name: 'a' } });
  const seen: string[] = [];
  // Only in HTTP/1.1 has a watch a socket of its own.
  const connection = await scene.connect(proxy, { env: { DISABLE_HTTP2: '1' } });
  for await (const { type, object } of connection.client(Widget).watch({ stallTimeoutMs: 3900 })) {
    seen.push(`${type} ${object.metadata.name}`);
    if (type === 'ADDED') await widgets.patch('a', { spec: { size: 1 } });
    if (type === 'DELETED') break;
    // By then the server has ended the first stream.
    if (type === 'MODIFIED') setTimeout(() => void widgets.delete('a'), 2100);
  }
  assert.equal(seen, ['ADDED a', 'MODIFIED a', 'DELETED a']);
  await eventually(() => proxy.openConnections === 0, { timeoutMs: 20_000 });
});

test('a watch ends with its signal, and fails on a version that is too old', async ({ scene }) => {
  const next = (options) => scene.admin.client(Widget).watch(options)[Symbol.asyncIterator]().next();
  assert.is((await failureOf(next({ signal: AbortSignal.timeout(200) }))).name, 'TimeoutError');
  assert.is((await failureOf(next({ resourceVersion: '1' }))).statusCode, 410);
});

test('calls share a socket, and end at their deadline or signal', async ({ scene, plane }) => {
  const proxy = await startFaultProxy(plane.url);
  scene.atEnd(proxy.close);
  const connection = await scene.connect(proxy);
  const widgets = connection.client(Widget);
  for (let i = 0; i < 5; i++) await widgets.list();
  assert.is(proxy.state.connections, 1);

  proxy.stall();
  proxy.state.stallingNew = true;
  const late = await failureOf(widgets.get('a', { timeoutMs: 100 }));
  assert.equal([late.code, late.mayHaveHappened], ['ETIMEDOUT', false]);
  assert.is((await failureOf(widgets.get('a', { signal: AbortSignal.timeout(50) }))).name, 'TimeoutError');
  assert.is(await failureOf(widgets.get('a', { signal: AbortSignal.abort('why') })), 'why');
  const cutOff = failureOf(widgets.get('a'));
  connection.close();
  assert.instance(await cutOff, ConnectionError);
  assert.is((await failureOf(widgets.get('a'))).code, 'ECLOSED');
});

test('a read whose answer is lost is repeated, and a write never is', async ({ scene, plane }) => {
  const proxy = await startFaultProxy(plane.url);
  scene.atEnd(proxy.close);
  const widgets = (await scene.connect(proxy)).client(Widget);
  await widgets.list();
  proxy.loseAnswers();
  assert.equal(names(await widgets.list()), []);

  proxy.loseAnswers();
  const error = await failureOf(widgets.create({ metadata: { generateName: 'once-' } }));
  assert.is(error.mayHaveHappened, true);
  assert.is((await widgets.list()).items.length, 1);

  proxy.close();
  await eventually(async () => (await failureOf(widgets.list())).code === 'ECONNREFUSED');
  assert.is((await failureOf(widgets.delete('a'))).mayHaveHappened, false);
});

connectionCases(test);
test.run();
