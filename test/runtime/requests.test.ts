// Calls beyond a kind's own verbs.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import * as assert from 'uvu/assert';
import { ConfigMap } from '../../lib/k8s/core/v1.js';
import { clusterSuite } from '../support/cluster.js';
import { failureOf, withScenes } from './support/harness.js';
import { Widget } from './support/widget.js';

const test = clusterSuite('requests');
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

  for await (const chunk of await admin.request('GET', path, { query: { watch: true }, stream: true })) {
    assert.match(Buffer.from(chunk).toString(), '"ADDED"');
    break;
  }
});

test('large answers come compressed, whole or streamed', async ({ scene: { admin, namespace } }) => {
  const data = { text: 'é'.repeat(200_000) };
  await admin.client(ConfigMap).create({ metadata: { name: 'large' }, data });
  const encodings: string[] = [];
  const note = ({ response }: any) => encodings.push(response.headers['content-encoding']);
  subscribe('http.client.response.finish', note);
  const whole = await admin.client(ConfigMap).get('large');
  const stream = await admin.request('GET', `/api/v1/namespaces/${namespace}/configmaps/large`, { stream: true });
  unsubscribe('http.client.response.finish', note);
  assert.equal([whole.data, JSON.parse(Buffer.concat(await stream.toArray()).toString()).data], [data, data]);
  assert.equal(encodings, ['gzip', 'gzip']);
});

test('serves tells kinds and versions apart, for an account without rights', async ({ scene }) => {
  const connection = await scene.connect({ token: await scene.newAccountToken() });
  const kinds = [ConfigMap, Widget, { ...ConfigMap, plural: 'nothings' }, { ...ConfigMap, version: 'v2' }];
  assert.equal(await Promise.all(kinds.map((kind) => connection.serves(kind))), [true, false, false, false]);
});

test.run();
