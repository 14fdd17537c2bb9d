// The real API server calls webhooks on its own kinds, by their selectors, and for writes to subresources.
import * as assert from 'uvu/assert';
import { Deployment } from '../../lib/k8s/apps/v1.js';
import { ConfigMap, Pod } from '../../lib/k8s/core/v1.js';
import { createLogger } from '../../lib/runtime/log.js';
import { defineMutatingWebhook, defineValidatingWebhook } from '../../lib/runtime/webhook/index.js';
import { clusterSuite } from '../support/cluster.js';
import { gadget, gadgetCrd, GadgetV1 } from './gadget.js';

const scalable = structuredClone(gadgetCrd);
for (const version of scalable.spec.versions) {
  version.subresources = { scale: { specReplicasPath: '.spec.pool.size', statusReplicasPath: '.status.size' } };
}
const test = clusterSuite('webhooks on built-in kinds', { crds: [scalable] });
const log = await createLogger({ level: 'silent' });
const PODS = (namespace = 'default') => `/api/v1/namespaces/${namespace}/pods`;
const spec = { containers: [{ name: 'app', image: 'app:1' }] };
const validating = (handlers, settings = {}) => ({ ...defineValidatingWebhook(handlers), settings });

test('selectors and conditions decide which Pods are edited', async ({ plane }) => {
  const settings = {
    excludeNamespaces: ['kube-system'],
    namespaceSelector: {
      matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['kube-public'] }],
    },
    objectSelector: { matchLabels: { inject: 'on' } },
    matchConditions: [{ name: 'not-host', expression: '!object.spec.?hostNetwork.orValue(false)' }],
    reinvocationPolicy: 'IfNeeded' as const,
  };
  const create = (pod) => void pod.spec.containers.push({ name: 'proxy', image: 'proxy:1' });
  await plane.serveWebhooks([{ ...defineMutatingWebhook({ for: Pod, create }), settings }], { log });
  const count = async (namespace, labels, more = {}) => {
    const pod = { metadata: { generateName: 'a-', labels }, spec: { ...spec, ...more } };
    return (await plane.request('POST', `${PODS(namespace)}?dryRun=All`, pod)).body.spec.containers.length;
  };
  const on = { inject: 'on' };
  assert.is(await count('default', on), 2);
  const spared = [
    count('default', {}),
    count('kube-system', on),
    count('kube-public', on),
    count('default', on, { hostNetwork: true }),
  ];
  assert.equal(await Promise.all(spared), [1, 1, 1, 1]);
});

test('an operation without a handler goes on while the webhook is down', async ({ plane }) => {
  await plane.serveWebhooks([], { log });
  await plane.request('POST', PODS(), { metadata: { name: 'old' }, spec });
  await plane.routeWebhooks([validating({ for: Pod, create() {} })]);
  assert.is((await plane.request('POST', PODS(), { metadata: { name: 'new' }, spec })).status, 500);
  assert.is((await plane.request('PATCH', `${PODS()}/old`, { metadata: { labels: { a: 'b' } } })).status, 200);
  assert.is((await plane.request('DELETE', `${PODS()}/old`)).status, 200);
});

test("request.client works in the object's namespace, and writes nothing in a dry run", async ({ plane }) => {
  const maps = '/api/v1/namespaces/kube-public/configmaps';
  const create = async ({ metadata }, request) => {
    const client = request.client(ConfigMap);
    await client.create({ metadata: { name: metadata.name }, data: (await client.get('ticket')).data });
    await client.delete('ticket');
  };
  await plane.serveWebhooks([validating({ for: Pod, create })], { log });
  await plane.request('POST', maps, { metadata: { name: 'ticket' }, data: { seat: '1' } });
  const createPod = (name, query = '') =>
    plane.request('POST', PODS('kube-public') + query, { metadata: { name }, spec });
  assert.equal([(await createPod('dry', '?dryRun=All')).status, (await createPod('real')).status], [201, 201]);
  assert.equal(
    (await plane.request('GET', maps)).body.items.map(({ metadata, data }) => [metadata.name, data]),
    [['real', { seat: '1' }]],
  );
  assert.match((await createPod('late')).body.message, '"ticket" not found');
});

test('kubectl scale, debug and a resize meet the update handler', async ({ plane }) => {
  const atMost3 = (of) => (object, old, request) => {
    if (of(object) > 3 || of(object) === 0) request.reject('spec', `${object.kind} from ${of(old)} to ${of(object)}`);
  };
  const update = ({ spec }, _old, request) =>
    request.reject('spec', `${spec.ephemeralContainers?.[0].image} ${spec.containers[0].resources.limits.cpu}`);
  await plane.serveWebhooks(
    [
      validating({ for: Deployment, update: atMost3(({ spec }) => spec.replicas) }, { replicasPath: '.spec.replicas' }),
      validating({ for: GadgetV1, update: atMost3(({ spec }) => spec.pool.size) }, { replicasPath: '.spec.pool.size' }),
      validating({ for: Pod, update }),
    ],
    { log },
  );
  await plane.kubectl(['create', 'deployment', 'web', '--image=app:1']);
  await plane.request('POST', '/apis/example.com/v1/namespaces/default/gadgets', gadget('web', { pool: { size: 1 } }));
  for (const [name, kind] of [
    ['deployment', 'Deployment'],
    ['gadgets.v1.example.com', 'Gadget'],
    ['gadgets.v2.example.com', 'Gadget'],
  ]) {
    const scale = (replicas) => plane.kubectl(['scale', `${name}/web`, `--replicas=${replicas}`]).catch(String);
    assert.match(await scale(3), 'scaled');
    assert.match(await scale(4), `${kind} from 3 to 4`);
    assert.match(await scale(0), `${kind} from 3 to 0`);
  }

  const sized = (cpu) => ({ containers: [{ ...spec.containers[0], resources: { limits: { cpu } } }] });
  await plane.request('POST', PODS(), { metadata: { name: 'web' }, spec: sized('1') });
  assert.match(
    await plane.kubectl(['debug', 'web', '--image=shell:1', '--profile=general']).catch(String),
    'shell:1 1',
  );
  const patch = ['patch', 'pod/web', '--subresource=resize', `--patch=${JSON.stringify({ spec: sized('2') })}`];
  assert.match(await plane.kubectl(patch).catch(String), 'undefined 2');
});

test.run();
