// What is emitted for webhooks, RBAC and deployment. operator.test.ts has the real server apply it.
import * as assert from 'uvu/assert';
import { parseAllDocuments } from 'yaml';
import { emitDeploy, emitOperator } from '../../generator/emit/deploy.js';
import { emitRbac } from '../../generator/emit/rbac.js';
import { conversionFor, emitWebhooks } from '../../generator/emit/webhooks.js';
import { assertGolden } from '../support/golden.js';
import { suite } from '../support/suite.js';
import { apiOf, configWith, listing } from './support.js';

const test = suite('operator manifests');

const resource = (group, plural, scope = 'Namespaced') => ({ group, plural, scope, hasStatus: false });
const controllerOf = (kind, more = {}): any => ({ for: kind, owns: [], watches: [], uses: [], ...more });

function emitAll(apis, controllers, config) {
  const { files, stubs = [], diagnostics } = emitWebhooks(apis, config);
  const others = [emitRbac, emitDeploy, emitOperator].flatMap((emit) => emit(apis, controllers, config).files);
  const all = [...files, ...others];
  const objectsIn = (name) => parseAllDocuments(all.find(({ path }) => path === name).text).map((one) => one.toJS());
  return { files: all, paths: all.map(({ path }) => path), stubs, diagnostics, objectsIn };
}

test('an operator with every type of webhook', async () => {
  const webhooks = { 'example.com/v1/Order': { validating: true, mutating: true, timeoutSeconds: 5 } };
  const config = await configWith({ name: 'shop', image: 'images.example.com/shop:1.2', webhooks });
  const order = apiOf('Order', { versions: ['v1', 'v2'], subresources: { status: {}, scale: {} } });
  order.crd.spec.conversion = conversionFor(order.crd, config);
  const controllers = [controllerOf(resource('example.com', 'orders'), { owns: [resource('', 'pods')] })];

  const { files, stubs } = emitAll([order], controllers, config);
  assertGolden(new URL('golden/operator.txt', import.meta.url), listing([...files, ...stubs]));
});

test('without an operator there is a stub and its configuration, but nothing to deploy', async () => {
  const config = await configWith({});
  const { paths, stubs } = emitAll([apiOf('Order', { versions: ['v2', 'v1'] })], [], config);
  assert.equal(paths, [
    'webhooks/example.com_orders.validating.yaml',
    'webhooks/index.ts',
    'rbac/example.com_orders.yaml',
    'rbac/kustomization.yaml',
  ]);
  assert.equal(
    stubs.map(({ path }) => path),
    ['webhooks/example.com/v2/order.ts'],
  );

  const foreign = emitAll([apiOf('Order', { ours: false })], [], config);
  assert.equal([foreign.paths, foreign.stubs], [[], []]);
});

test('only a webhook that opts in is deployed, whoever owns the kind', async () => {
  const apis = [apiOf('Order'), apiOf('Issuer', { ours: false })];
  const none = emitAll(apis, [], await configWith({ name: 'shop' }));
  assert.not(none.objectsIn('deploy/base/kustomization.yaml')[0].resources.includes('../../webhooks'));
  assert.is(none.objectsIn('deploy/base/deployment.yaml')[0].spec.template.spec.volumes, undefined);

  const webhooks = { 'example.com/v1/Issuer': { mutating: true }, 'example.com/v1/Order': { validating: false } };
  const one = emitAll(apis, [], await configWith({ name: 'shop', webhooks }));
  assert.equal(one.objectsIn('webhooks/kustomization.yaml')[0].resources, [
    'service.yaml',
    'example.com_issuers.mutating.yaml',
  ]);
});

test('a webhook entry that would do nothing is an error at its line', async () => {
  const unserved = apiOf('Old');
  unserved.crd.spec.versions[0].served = false;
  const webhooks = {
    'example.com/v1/Ordre': { validating: true },
    'example.com/v1/Old': { mutating: true },
    'example.com/v1/Issuer': { conversion: true },
  };
  const apis = [apiOf('Order'), unserved, apiOf('Issuer', { ours: false })];
  const { diagnostics } = emitAll(apis, [], await configWith({ webhooks }));
  assert.equal(
    diagnostics.map(({ line, code }) => `${line} ${code}`),
    ['4 unknown-webhook-kind', '7 unusable-webhook', '10 unusable-webhook'],
  );
  assert.is(diagnostics[0].hint, 'Did you mean example.com/v1/Order?');
});

test('a conversion stub passes objects through only between equal schemas', async () => {
  const order = apiOf('Order', { versions: ['v1', 'v2', 'v3'], conversion: { strategy: 'Webhook' } });
  order.crd.spec.versions[2].schema.openAPIV3Schema.properties = { spec: { type: 'string' } };
  const [, v2, v3] = emitAll([order], [], await configWith({})).stubs;
  assert.match(v2.text, 'toStorage: (object) => object');
  assert.match(v3.text, "throw new Error('The conversion from v3 to v1 has not been written.')");
});

test('kinds of one name in two groups get different identifiers', async () => {
  const { files } = emitAll([apiOf('Order'), apiOf('Order', { group: 'other.io' })], [], await configWith({}));
  const wiring = files.find(({ path }) => path === 'webhooks/index.ts').text;
  assert.equal(wiring.match(/(?<=^import )(?!type)\w+/gm), ['orderV1Validating', 'orderV1Validating2']);
});

test('with watchNamespaces, only cluster-scoped kinds are granted cluster-wide', async () => {
  const rules = [{ apiGroups: [''], resources: ['secrets'], resourceNames: ['key'], verbs: ['get'] }];
  const config = await configWith({ name: 'shop', watchNamespaces: ['red', 'blue'], rules });
  const shelves = resource('example.com', 'shelves', 'Cluster');
  const controllers = [controllerOf(shelves, { watches: [resource('', 'pods')], recordsEvents: true })];
  const { objectsIn } = emitAll([], controllers, config);

  const roles = objectsIn('rbac/role.yaml').filter(({ rules }) => rules);
  assert.equal(
    roles.map(({ kind, metadata, rules }) => `${kind} ${metadata.namespace} ${rules.map((rule) => rule.resources)}`),
    ['ClusterRole undefined shelves', 'Role red pods,secrets', 'Role blue pods,secrets', 'Role default events'],
  );
  const { env } = objectsIn('deploy/base/deployment.yaml')[0].spec.template.spec.containers[0];
  assert.is(env.find(({ name }) => name === 'CRDGEN_NAMESPACES').value, 'red,blue');
});

test("the deployment names only outputs that exist, and leaves Kubernetes' own namespaces alone", async () => {
  const outputs = { crds: false, rbac: false };
  const config = await configWith({ name: 'shop', namespace: 'kube-system' }, {}, { outputs });
  const { objectsIn } = emitAll([apiOf('Order')], [], config);
  assert.equal(objectsIn('deploy/base/kustomization.yaml')[0].resources, ['deployment.yaml']);
});

test.run();
