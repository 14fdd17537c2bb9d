// HTTP/2 with a real API server.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { ConfigMap } from '../../lib/k8s/core/v1.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { startFaultProxy } from './support/fault-proxy.js';
import { failureOf, inBatches, withScenes, type Scene } from './support/harness.js';

const MAX_STREAMS = 20;
const test = clusterSuite<{ scene: Scene }>('HTTP/2', {
  apiServerArgs: [`--http2-max-streams-per-connection=${MAX_STREAMS}`],
});
withScenes(test);

async function throughProxy(scene: Scene, options = {}) {
  const proxy = await startFaultProxy(scene.plane.url);
  scene.atEnd(proxy.close);
  const connection = await scene.connect(proxy, options);
  const path = `/api/v1/namespaces/${scene.namespace}/configmaps?watch=true&resourceVersion=0`;
  const watch = async (query = {}) =>
    (await connection.request('GET', path, { query, stream: true }))[Symbol.asyncIterator]();
  return { proxy, connection, watch, maps: connection.client(ConfigMap) };
}

const nextText = async (watch) => (await watch.next()).value.toString();
const create = (scene: Scene, name: string) => scene.admin.client(ConfigMap).create({ metadata: { name } });

/** Runs `body` in a process of its own, with a `connection` that it never closes. */
function runProgram(scene: Scene, body: string) {
  const program = `
    import { connect } from '${new URL('../../dist/lib/runtime/index.js', import.meta.url)}';
    const connection = await connect();
    ${body}`;
  const env = { KUBECONFIG: scene.plane.kubeconfig };
  const child = spawn(process.execPath, ['--input-type=module', '-e', program], { env });
  scene.atEnd(() => child.kill('SIGKILL'));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (bytes) => (output += bytes));
  return { output: () => output, ended: once(child, 'close').then(([code]) => [code, output]) };
}

test('watches share a connection up to the limit of the server, and none waits for another', async ({ scene }) => {
  const { proxy, watch } = await throughProxy(scene);
  const watches = await Promise.all(Array.from({ length: 2 * MAX_STREAMS + 1 }, () => watch()));
  assert.is(proxy.state.connections, 3);
  await create(scene, 'news');
  for (const events of watches) assert.match(await nextText(events), 'news');
  for (const events of watches) await events.return!();
  await sleep(0);
  await Promise.all(Array.from({ length: MAX_STREAMS }, () => watch()));
  assert.is(proxy.state.connections, 3);
});

test('DISABLE_HTTP2 gives each watch a connection', async ({ scene }) => {
  const { proxy, watch } = await throughProxy(scene, { env: { DISABLE_HTTP2: '1' } });
  await Promise.all([watch(), watch(), watch()]);
  assert.is(proxy.state.connections, 3);
});

test('a stream that nobody reads holds up no other call, and loses nothing', async ({ scene }) => {
  const { watch, maps } = await throughProxy(scene);
  const data = { text: 'x'.repeat(900_000) };
  // More than Node's default allows to be under way.
  await inBatches(16, (i) => maps.create({ metadata: { name: `large-${i}` }, data }));
  // Together, more than the connection's window.
  const unread = await Promise.all(Array.from({ length: MAX_STREAMS - 1 }, () => watch()));
  await sleep(1000);
  assert.is((await maps.get('large-0')).data!.text, data.text);
  for (let lines = 0; lines < 16;) lines += (await nextText(unread[0])).split('\n').length - 1;
});

test('after timeouts, the next calls share one new connection', async ({ scene }) => {
  const { proxy, watch, maps } = await throughProxy(scene);
  await watch();
  proxy.stall();
  await inBatches(10, async (i) => {
    assert.is((await failureOf(maps.list({ timeoutMs: 200 }))).code, 'ETIMEDOUT');
    await maps.create({ metadata: { name: `after-${i}` } });
  });
  assert.is(proxy.state.connections, 2);
});

test('a handshake that hangs fails no later call, and ends with its last one', async ({ scene }) => {
  const { proxy, maps } = await throughProxy(scene);
  proxy.state.stallingNew = true;
  const aborter = new AbortController();
  const patient = failureOf(maps.list({ signal: aborter.signal }));
  await eventually(() => proxy.openConnections === 1);
  assert.is((await failureOf(maps.list({ timeoutMs: 200 }))).code, 'ETIMEDOUT');
  proxy.state.stallingNew = false;
  await maps.list();
  aborter.abort();
  await patient;
  await eventually(() => proxy.openConnections <= 1);
});

test('an idle connection lets the process end', async ({ scene }) => {
  const { ended } = runProgram(
    scene,
    `await connection.request('GET', '/version');
    setTimeout(() => console.log('still running'), 20_000).unref();`,
  );
  assert.equal(await ended, [0, '']);
});

// All three at once, since each takes as long as the pings do.
test('pings end a dead connection, and neither a quiet one nor that of a blocked process', async ({ scene }) => {
  const blocked = runProgram(
    scene,
    `const path = '/api/v1/namespaces/${scene.namespace}/configmaps?watch=true&resourceVersion=0';
    const events = await connection.request('GET', path, { stream: true });
    await new Promise((resolve) => setTimeout(resolve, 1500));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 11_000);
    setTimeout(() => console.log('awake'), 1500);
    for await (const bytes of events) break;`,
  );
  const [dead, quiet] = [await throughProxy(scene), await throughProxy(scene)];
  const [deadEvents, quietEvents] = [await dead.watch(), await quiet.watch()];
  dead.proxy.stall();
  const error = await failureOf(deadEvents.next());
  assert.equal([error.code, /did not answer a ping/.test(error.message)], ['ECONNRESET', true]);
  await dead.maps.list();

  await eventually(() => blocked.output() !== '');
  await create(scene, 'news');
  assert.match(await nextText(quietEvents), 'news');
  assert.equal(await blocked.ended, [0, 'awake\n']);
});

test.run();

const shedding = clusterSuite<{ scene: Scene }>('HTTP/2 with GOAWAY', { apiServerArgs: ['--goaway-chance=0.02'] });
withScenes(shedding);

shedding('a GOAWAY loses no write, repeats none, and lets a watch go on', async ({ scene }) => {
  const { proxy, watch, maps } = await throughProxy(scene);
  const events = await watch({ fieldSelector: 'metadata.name=last' });
  await inBatches(600, () => maps.create({ metadata: { generateName: 'many-' } }));
  assert.ok(proxy.state.connections > 1);
  assert.is((await maps.list()).items.length, 600);
  await create(scene, 'last');
  assert.match(await nextText(events), 'last');
  await events.return!();
  await eventually(() => proxy.openConnections <= 1);
});

shedding.run();
