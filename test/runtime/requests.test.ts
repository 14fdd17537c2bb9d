// Calls beyond a kind's own verbs.
import { once } from 'node:events';
import https from 'node:https';
import * as assert from 'uvu/assert';
import { WebSocketServer } from 'ws';
import { rulesOf, grantsOf } from '../../generator/emit/rbac/rules.js';
import { TYPED_CALLS } from '../../generator/sources/controllers/typed-calls.js';
import { ConfigMap, Node, Pod } from '../../lib/k8s/core/v1.js';
import { PodDisruptionBudget } from '../../lib/k8s/policy/v1.js';
import { evictPod, execInPod, followPodLogs, podLogs, serviceAccountToken } from '../../lib/runtime/index.js';
import { createCertificate } from '../../lib/testing/index.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { startFaultProxy } from './support/fault-proxy.js';
import { failureOf, withScenes } from './support/harness.js';
import { Widget } from './support/widget.js';

// With this on, the server would speak SPDY to the stand-in for a kubelet.
const test = clusterSuite('requests', {
  apiServerArgs: ['--feature-gates=TranslateStreamCloseWebsocketRequests=false'],
});
withScenes(test);

test('request gives JSON parsed and text as it is, and throws what the server refuses', async ({ scene }) => {
  const { admin, namespace } = scene;
  const path = `/api/v1/namespaces/${namespace}/configmaps`;
  assert.is(await admin.request('GET', '/livez'), 'ok');
  await admin.request('POST', path, { body: { metadata: { name: 'a' } } });
  const patched = await admin.request('PATCH', `${path}/a`, { body: { data: { k: 'v' } }, query: { dryRun: 'All' } });
  assert.equal([patched.data, (await admin.request('GET', `${path}/a`)).data], [{ k: 'v' }, undefined]);
  assert.is((await failureOf(admin.request('GET', `${path}/b`))).reason, 'NotFound');
  assert.match((await failureOf(admin.request('GET', 'version'))).message, 'must start with "/"');

  // Without a version, the watch fails on etcd 3.4 whenever another kind was written last.
  const query = { watch: true, resourceVersion: '0' };
  for await (const chunk of await admin.request('GET', path, { query, stream: true })) {
    assert.match(Buffer.from(chunk).toString(), '"ADDED"');
    break;
  }
});

test('large answers come compressed, whole or streamed', async ({ scene, plane }) => {
  const data = { text: 'é'.repeat(200_000) };
  await scene.admin.client(ConfigMap).create({ metadata: { name: 'large' }, data });
  const proxy = await startFaultProxy(plane.url);
  scene.atEnd(proxy.close);
  for (const env of [{}, { DISABLE_HTTP2: '1' }]) {
    const connection = await scene.connect(proxy, { env });
    const whole = await connection.client(ConfigMap).get('large');
    const path = `/api/v1/namespaces/${scene.namespace}/configmaps/large`;
    const stream = await connection.request('GET', path, { stream: true });
    assert.equal([whole.data, JSON.parse(Buffer.concat(await stream.toArray()).toString()).data], [data, data]);
  }
  assert.ok(proxy.state.bytesFromServer < data.text.length);
});

test('serves tells kinds and versions apart, for an account without rights', async ({ scene }) => {
  const connection = await scene.connect({ token: await scene.newAccountToken() });
  const kinds = [ConfigMap, Widget, { ...ConfigMap, plural: 'nothings' }, { ...ConfigMap, version: 'v2' }];
  assert.equal(await Promise.all(kinds.map((kind) => connection.serves(kind))), [true, false, false, false]);
});

/** A connection with only the rights that are derived for that call. */
async function connectFor(scene, call) {
  const token = await scene.newAccountToken();
  const use = TYPED_CALLS.get(call)!;
  const grants = grantsOf({ for: use.resource, owns: [], watches: [], uses: [use] } as any);
  const [rule] = rulesOf(grants.filter(({ resource }) => resource.includes('/')));
  await scene.grant([rule]);
  const connection = await scene.connect({ token });
  const [resource, subresource] = rule.resources[0].split('/');
  const spec = { resourceAttributes: { namespace: scene.namespace, resource, subresource, verb: rule.verbs[0] } };
  const review = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
  await eventually(async () => (await connection.request('POST', review, { body: { spec } })).status.allowed);
  return connection;
}

/** A Pod named "web" on a Node whose kubelet is the server that this gives. */
async function podOnKubelet(scene) {
  const kubelet = https.createServer(await createCertificate());
  await once(kubelet.listen(0, '127.0.0.1'), 'listening');
  scene.atEnd(() => kubelet.close().closeAllConnections());
  const status = {
    addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
    daemonEndpoints: { kubeletEndpoint: { Port: (kubelet.address() as any).port } },
  };
  await scene.admin.client(Node).create({ metadata: { name: scene.namespace }, status });
  const spec = { nodeName: scene.namespace, containers: [{ name: 'main', image: 'web' }] };
  await scene.admin.client(Pod).create({ metadata: { name: 'web' }, spec });
  return kubelet;
}

test('a log is read whole, or line by line', async ({ scene }) => {
  const kubelet = await podOnKubelet(scene);
  const connection = await connectFor(scene, 'podLogs');
  const bytes = Buffer.from('{"a":1}\né\nlast');
  let followed;
  kubelet.on('request', ({ url }, response) => {
    if (url.includes('follow=true')) (followed = response).write(bytes.subarray(0, 9));
    else response.end(url.includes('tailLines=0') ? '' : bytes);
  });
  assert.equal(
    [await podLogs(connection, 'web'), await podLogs(connection, 'web', { tailLines: 0 })],
    [`${bytes}`, ''],
  );
  const lines: string[] = [];
  for await (const line of followPodLogs(connection, 'web'))
    if (lines.push(line) === 1) followed.end(bytes.subarray(9));
  assert.equal(lines, ['{"a":1}', 'é', 'last']);
  assert.match((await failureOf(podLogs(connection, 'web', { container: 'other' }))).message, 'is not valid for pod');
});

test('a command gives its output and exit code, and one that is cut off is not run again', async ({ scene }) => {
  const sockets = new WebSocketServer({ server: await podOnKubelet(scene) });
  const connection = await connectFor(scene, 'execInPod');
  const commands: string[][] = [];
  sockets.on('connection', (socket, { url }) => {
    const command = new URLSearchParams(url!.split('?')[1]).getAll('command');
    commands.push(command);
    const send = (stream, data) => socket.send(Buffer.concat([Buffer.of(stream), Buffer.from(data)]));
    const end = (status) => (send(3, JSON.stringify(status)), socket.close());
    if (command[0] === 'cat') {
      socket.on('message', (data: Buffer) =>
        data[0] === 255 ? end({ status: 'Success' }) : send(1, data.subarray(1)),
      );
    } else if (command[0] === 'fail') {
      send(2, 'no');
      end({ status: 'Failure', details: { causes: [{ reason: 'ExitCode', message: '3' }] } });
    } else if (command[0] === 'missing') end({ status: 'Failure', message: 'no such program' });
    else if (command[0] === 'cut') socket.terminate();
  });
  const run = (command, options?) => execInPod(connection, 'web', command, options);
  const stdin = 'aé'.repeat(50_000);
  assert.equal(await run(['cat'], { stdin }), { exitCode: 0, stdout: stdin, stderr: '' });
  assert.equal(await run(['fail', 'a b&c']), { exitCode: 3, stdout: '', stderr: 'no' });
  assert.is((await failureOf(run(['missing']))).message, 'no such program');
  assert.is((await failureOf(run(['cut']))).mayHaveHappened, true);
  assert.equal(commands, [['cat'], ['fail', 'a b&c'], ['missing'], ['cut']]);
  assert.is((await failureOf(run(['sleep'], { timeoutMs: 300 }))).code, 'ETIMEDOUT');
  assert.is((await failureOf(execInPod(connection, 'gone', ['ls']))).reason, 'NotFound');
  assert.is((await failureOf(podLogs(connection, 'web'))).reason, 'Forbidden');
});

test('an eviction that a budget forbids gives false, without waiting', async ({ scene }) => {
  const [pods, budgets] = [scene.admin.client(Pod), scene.admin.client(PodDisruptionBudget)];
  const connection = await connectFor(scene, 'evictPod');
  const metadata = { name: 'web' };
  await pods.create({ metadata, spec: { containers: [{ name: 'main', image: 'web' }] } });
  await pods.patchStatus('web', { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] });
  await budgets.create({ metadata, spec: { selector: {}, minAvailable: 1 } });
  assert.is(await evictPod(connection, 'web', { timeoutMs: 3_600_000 }), false);
  await budgets.delete('web');
  assert.equal([await evictPod(connection, 'web', { dryRun: true }), !!(await pods.find('web'))], [true, true]);
  assert.equal([await evictPod(connection, 'web'), await pods.find('web')], [true, undefined]);
});

test("a ServiceAccount's token has the audience and the life that were asked for", async ({ scene }) => {
  const connection = await connectFor(scene, 'serviceAccountToken');
  const { token } = await serviceAccountToken(connection, 'operator', { audiences: ['vault'], expirationSeconds: 600 });
  const { aud, exp, iat } = JSON.parse(Buffer.from(token.split('.')[1], 'base64url').toString());
  assert.equal([aud, exp - iat], [['vault'], 600]);
});

test.run();
