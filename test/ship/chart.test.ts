import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { templateFile } from '../../generator/emit/chart/go-template.js';
import { selectorField } from '../../generator/emit/chart/webhooks.js';
import { releaseSize } from '../../generator/emit/chart/size.js';
import { build } from '../../generator/index.js';
import { eventually } from '../support/cluster.js';
import { crdgen, readFiles, temporaryFolder, writeFiles } from '../support/project.js';
import { built, byIdentity, chartOf, helm, helm3, objectsIn, ofKind, orderSource } from './support.js';
import { shipSuite, shopProject, valuesFile, variablesOf } from './support.js';

const test = shipSuite('the chart');

let shop: string;
test.before(async () => void (shop = await built(shopProject())));

const rendered = async (values = {}, release = 'shop', project = shop) =>
  objectsIn(await helm(['template', release, chartOf(project), '--namespace=shop-system', valuesFile(values)]));
const refusal = (work: Promise<unknown>) => work.then(() => 'accepted', String);
const jsonSchemaKind = (kind: string, spec: object) =>
  JSON.stringify({ 'x-crd': { apiVersion: 'shop.example.com/v1', kind }, type: 'object', properties: { spec } });

const EVERY_VALUE = {
  image: { repository: 'localhost:5000/shop', tag: 20261226, pullPolicy: 'Never' },
  imagePullSecrets: [{ name: 'registry' }],
  replicas: 0,
  resources: { limits: { memory: '1Gi' } },
  nodeSelector: { on: 'yes' },
  tolerations: [{ operator: 'Exists' }],
  affinity: { nodeAffinity: {} },
  topologySpreadConstraints: [{ maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule' }],
  priorityClassName: 'high',
  podLabels: { team: '012', 'app.kubernetes.io/name': 'ignored' },
  podAnnotations: { note: '{{ .Release.Name }} <no value>' },
  extraEnv: [{ name: 'CRDGEN_PROBE_PORT', value: '1' }],
  watchNamespaces: ['123', 'no'],
  shards: ['a'],
  certificates: 'self-managed',
  serviceMonitor: { enabled: true, interval: '30s', labels: { release: 'prometheus' } },
};

test('passes a strict lint, with and without webhooks, controllers and values', async () => {
  const bare = shopProject({ webhooks: {} });
  fs.rmSync(path.join(bare, 'controllers'), { recursive: true });
  await built(bare);
  for (const run of [helm3, helm]) {
    assert.match(await run(['lint', '--strict', chartOf(shop), chartOf(bare)]), '2 chart(s) linted, 0');
    assert.match(await run(['lint', '--strict', chartOf(shop), valuesFile(EVERY_VALUE)]), '0 chart(s) failed');
  }
});

for (const operator of [{ certificates: 'self-managed' }, { watchNamespaces: ['red', 'blue'], replicas: 2 }]) {
  test(`has the installer's objects, given ${JSON.stringify(operator)}`, async () => {
    const project = await built(
      shopProject({ image: 'example.com/shop:1.2.3', imagePullPolicy: 'Always', ...operator }),
    );
    const withoutHelm = (key, value) =>
      /^(app.kubernetes.io\/(instance|managed-by|component)|helm.sh\/.*)$/.test(key) ||
      (key === 'annotations' && Object.keys(value).length === 0)
        ? undefined
        : value;
    const comparable = (objects) => {
      // Helm adds the namespace to names outside it, and the chart has variables in another order.
      const plain = JSON.parse(JSON.stringify(objects).replaceAll('"shop-system.shop', '"shop'), withoutHelm);
      for (const one of ofKind(plain, 'Deployment')) one.spec.template.spec.containers[0].env = variablesOf(one);
      return byIdentity(plain.filter(({ kind }) => kind !== 'Namespace'));
    };
    const installer = objectsIn(fs.readFileSync(path.join(project, 'generated/install.yaml'), 'utf8'));
    assert.equal(comparable(await rendered({}, 'shop', project)), comparable(installer));
    assert.match(await helm(['show', 'chart', chartOf(project)]), 'version: 1.2.3');
  });
}

test('each value reaches its place, as the type that it was given', async ({ plane }) => {
  const objects = await rendered(EVERY_VALUE);
  const [main, shard] = ofKind(objects, 'Deployment');
  const { metadata, spec } = main.spec.template;
  for (const name of [
    'imagePullSecrets',
    'nodeSelector',
    'tolerations',
    'affinity',
    'topologySpreadConstraints',
    'priorityClassName',
  ])
    assert.equal(spec[name], EVERY_VALUE[name]);
  const { image, imagePullPolicy, resources } = spec.containers[0];
  assert.equal([image, imagePullPolicy, resources.limits.memory], ['localhost:5000/shop:20261226', 'Never', '1Gi']);
  assert.equal(
    [main.spec.replicas, metadata.labels.team, metadata.annotations],
    [0, '012', EVERY_VALUE.podAnnotations],
  );

  const { CRDGEN_PROBE_PORT, CRDGEN_NAMESPACES, CRDGEN_SHARD, CRDGEN_SHARDS } = variablesOf(main);
  assert.equal([CRDGEN_PROBE_PORT, CRDGEN_NAMESPACES, CRDGEN_SHARD, CRDGEN_SHARDS], ['1', '123,no', undefined, 'a']);
  assert.equal([shard.metadata.name, variablesOf(shard).CRDGEN_SHARD], ['shop-a', 'a']);
  assert.not.equal(shard.spec.selector, main.spec.selector);
  assert.equal(byIdentity(objects)['Role shop-system shop-leader-election'].rules[1].resourceNames, ['shop', 'shop-a']);

  const [monitor] = ofKind(objects, 'ServiceMonitor');
  const selected = ofKind(objects, 'Service').filter(({ metadata }) =>
    Object.entries(monitor.spec.selector.matchLabels).every(([key, value]) => metadata.labels[key] === value),
  );
  assert.equal(monitor.spec.endpoints, [{ port: selected[0].spec.ports[0].name, interval: '30s' }]);
  assert.equal([selected.length, monitor.metadata.labels.release], [1, 'prometheus']);

  for (const name of ['shop-system', '123', 'no']) await plane.kubectl(['create', 'namespace', name]);
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects.filter((one) => one !== monitor) });
  await plane.kubectl(['apply', '--server-side', '--dry-run=server', '--filename=-'], { input });
});

test('refuses values that are misspelled or of the wrong sort', async () => {
  for (const values of [
    { replica: 2 },
    { certificates: 'mine' },
    { watchNamespaces: ['Red'] },
    { image: { tag: 1.1 } },
  ])
    assert.match(await refusal(rendered(values)), "don't meet the specifications of the schema");
});

test('a local image is not pulled, and only `latest` is rolled by every upgrade', async () => {
  const podOf = async (image) => {
    const { metadata, spec } = ofKind(await rendered({ image }), 'Deployment')[0].spec.template;
    return [spec.containers[0].image, spec.containers[0].imagePullPolicy, metadata.annotations?.['crdgen.io/revision']];
  };
  assert.equal(await podOf({}), ['shop:latest', 'IfNotPresent', '1']);
  assert.equal(await podOf({ repository: 'me/shop', tag: '' }), ['me/shop', 'Always', '1']);
  assert.equal(await podOf({ repository: 'me/shop', digest: 'sha256:0a' }), [
    'me/shop:latest@sha256:0a',
    'IfNotPresent',
    undefined,
  ]);
});

test("users' text stays text", async () => {
  const texts = [
    '{{ .Values.x }}',
    '{{{a}}}',
    '{{- end }}\n---\nb: {',
    'a <no value> b',
    '"{{\\ \u2028 $& $1',
    'last\n',
  ];
  const properties = Object.fromEntries(
    texts.map((text, at) => [`f${at}`, { type: 'string', description: text, enum: [text], default: text }]),
  );
  const spec = { type: 'object', properties: { '{{key}}': { type: 'integer', maximum: 10_000_000 }, ...properties } };
  const project = await built(shopProject({}, { 'schemas/note.json': jsonSchemaKind('Note', spec) }));
  const [wanted] = objectsIn(readFiles(project + '/generated/crds')['shop.example.com_notes.yaml']);
  assert.equal(wanted.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.f3.enum, [texts[3]]);
  for (const run of [helm3, helm]) {
    const objects = byIdentity(objectsIn(await run(['template', chartOf(project)])));
    assert.equal(objects['CustomResourceDefinition undefined notes.shop.example.com'].spec, wanted.spec);
  }
});

test("a webhook's own selector is kept beside the watched namespaces", async () => {
  const name = (operator, ...values) => ({ key: 'kubernetes.io/metadata.name', operator, values });
  const project = await built(
    shopProject({ webhooks: { 'shop.example.com/v1/Order': { validating: true, namespaces: ['red'] } } }),
  );
  const selectorWith = async (values) =>
    ofKind(await rendered(values, 'shop', project), 'ValidatingWebhookConfiguration')[0].webhooks[0].namespaceSelector;
  assert.equal(await selectorWith({}), { matchExpressions: [name('In', 'red')] });
  assert.equal(await selectorWith({ watchNamespaces: ['red', 'blue'] }), {
    matchExpressions: [name('In', 'red'), name('In', 'red', 'blue')],
  });
});

test("a selector that leaves out the operator's namespace leaves out the release's", async () => {
  const leavingOut = (...values) => ({ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values });
  const matchLabels = { team: 'a' };
  const selectors = [{ matchExpressions: [leavingOut('shop-system', 'kube-system')] }, { matchLabels }];
  const webhooks = selectors.map((selector) => ({ name: 'a', ...selectorField(selector, 'shop-system') }));
  const chart = temporaryFolder({
    ...readFiles(chartOf(shop)),
    'templates/probe.yaml': templateFile([{ kind: 'Probe', webhooks }], 'shop'),
  });
  const [probe] = objectsIn(
    await helm(['template', chart, '-n123', '-s=templates/probe.yaml', '--set=watchNamespaces={red}']),
  );
  const watched = { ...leavingOut('red'), operator: 'In' };
  assert.equal(
    probe.webhooks.map(({ namespaceSelector }) => namespaceSelector),
    [{ matchExpressions: [leavingOut('123', 'kube-system'), watched] }, { matchLabels, matchExpressions: [watched] }],
  );
});

test('releases of any name stand side by side, each with its own namespaces', async ({ plane }) => {
  const long = `9.${'x'.repeat(51)}`;
  const releases = [
    ['same', 'ops-1', 'red'],
    ['same', '2', 'blue'],
    [long, '2', 'green'],
  ];
  for (const [at, [release, namespace, watched]] of releases.entries()) {
    await plane.kubectl(['create', 'namespace', watched]);
    const values = valuesFile({
      certificates: 'self-managed',
      watchNamespaces: [watched],
      crds: { enabled: at === 0 },
    });
    await (at === 1 ? helm : helm3)(
      ['install', release, chartOf(shop), `-n${namespace}`, '--create-namespace', values],
      plane,
    );
  }
  const mayList = (namespace) =>
    plane.kubectl([
      'auth',
      'can-i',
      'list',
      'orders.shop.example.com',
      `-n${namespace}`,
      '--as=system:serviceaccount:ops-1:shop-same',
    ]);
  assert.match(await mayList('red'), 'yes');
  assert.not.match(await refusal(mayList('blue')), 'accepted');

  // No operator runs, so a write fails at the one Service that guards its namespace.
  const order = { apiVersion: 'shop.example.com/v1', kind: 'Order', metadata: { name: 'a' }, spec: { item: 'tea' } };
  const create = (namespace) =>
    plane.request('POST', `/apis/shop.example.com/v1/namespaces/${namespace}/orders?dryRun=All`, order);
  await eventually(async () => assert.match((await create('blue')).body.message, 'shop-same-webhook.2.svc'));
  assert.match((await create('red')).body.message, 'shop-same-webhook.ops-1.svc');
  assert.is((await create('default')).status, 201);

  await helm3(['uninstall', 'same', '-nops-1'], plane);
  await plane.kubectl(['delete', 'crd', 'orders.shop.example.com']);
});

test('a CRD with a pod template fits the release, whose size is foreseen', async ({ plane }) => {
  const source = `import type { PodTemplateSpec } from 'crdgen/k8s/core/v1';${orderSource('v1', 'template: PodTemplateSpec')}`;
  const project = await built(
    shopProject({ webhooks: {} }, { 'schemas/order.v1.ts': source, 'schemas/order.v2.ts': '' }),
  );
  await helm(['install', 'large', chartOf(project)], plane);
  const { body } = await plane.request('GET', '/api/v1/namespaces/default/secrets/sh.helm.release.v1.large.v1');
  const files = Object.entries(readFiles(chartOf(project))).map(([file, text]) => ({ path: `chart/${file}`, text }));
  const ratio = atob(body.data.release).length / releaseSize(files);
  assert.ok(ratio > 0.9 && ratio < 1.04, `${ratio}`);
});

test('a chart that cannot fit is an error at the setting, and nothing is written', async () => {
  const noise = (seed) => createHash('shake256', { outputLength: 300 }).update(`${seed}`).digest('base64');
  const fields = Array.from({ length: 1500 }, (_, at) => [`f${at}`, { type: 'string', description: noise(at) }]);
  const cwd = shopProject(
    {},
    { 'schemas/note.json': jsonSchemaKind('Note', { type: 'object', properties: Object.fromEntries(fields) }) },
  );
  const { diagnostics } = await build({ cwd });
  const [fault] = diagnostics.filter(({ severity }) => severity === 'error');
  assert.equal([fault.code, fault.line], ['chart-too-large', 3]);
  assert.match(fault.message, 'shop.example.com_notes.yaml');
  assert.not(fs.existsSync(path.join(cwd, 'generated')));
});

test('--check covers the chart and the installer, and they need an operator', () => {
  assert.is(crdgen(['build', '--check'], { cwd: shop }).status, 0);
  writeFiles(shop, { 'schemas/order.v1.ts': orderSource('v1', 'size?: number', '@storage') });
  const { stdout, stderr } = crdgen(['build', '--check'], { cwd: shop });
  for (const file of ['chart/templates/crds/shop.example.com_orders.yaml', 'install.yaml'])
    assert.match(stdout + stderr, file);

  const nameless = crdgen(['build'], { cwd: temporaryFolder({ 'crdgen.config.yaml': 'outputs:\n  chart: true\n' }) });
  assert.match(nameless.stderr, /:2:3.*outputs.chart needs an operator/);
});

test.run();
