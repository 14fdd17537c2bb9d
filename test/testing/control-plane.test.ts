import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import * as assert from 'uvu/assert';
import boxConversion from '../../webhooks/boxes.example.com/v1alpha1/box.conversion.js';
import { startControlPlane } from '../../lib/testing/index.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { repositoryRoot, temporaryFolder } from '../support/project.js';

const crdOf = (kind, names = {}) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${kind.toLowerCase()}s.example.com` },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { kind, plural: `${kind.toLowerCase()}s`, ...names },
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
  },
});

const failureOf = (promise) => promise.then(() => 'no failure', String);
const configMaps = '/api/v1/namespaces/default/configmaps';

const isListening = (url) =>
  new Promise((resolve) => {
    const socket = net.connect(Number(new URL(url).port), '127.0.0.1');
    socket.on('error', () => resolve(false)).on('connect', () => resolve(!!socket.destroy()));
  });

const folder = temporaryFolder({
  'apples.yaml': JSON.stringify(crdOf('Apple', { shortNames: ['ap'] })),
  'kustomization.yaml': 'resources: [apples.yaml]',
});
const test = clusterSuite('control plane', { crds: [folder, crdOf('Pear')], controllerManager: true });

test('updates a CRD whose conversion webhook is routed, and keeps the route', async ({ plane }) => {
  const file = path.join(repositoryRoot, 'generated/crds/boxes.example.com_boxes.yaml');
  const url = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/boxes.boxes.example.com';
  await plane.installCrds(file);
  await plane.routeWebhooks([boxConversion]);
  const { spec } = (await plane.request('GET', url)).body;

  const changed = fs.readFileSync(file, 'utf8').replace('  names:\n', '  names:\n    categories: [cargo]\n');
  await plane.installCrds(temporaryFolder({ 'box.yaml': changed }));
  const { names, conversion } = (await plane.request('GET', url)).body.spec;
  assert.equal([names.categories, conversion], [['cargo'], spec.conversion]);
  await plane.routeWebhooks([]);
});

test('names what is missing for connecting as the operator', async ({ plane }) => {
  const rbac = path.join(repositoryRoot, 'generated/rbac');
  assert.match(await plane.connectAsOperator({ rbac }).then(String, String), 'Set operator.name');
});

test('serves the CRDs of folders and objects at once', async ({ plane }) => {
  for (const plural of ['apples', 'pears']) {
    assert.is((await plane.request('GET', `/apis/example.com/v1/${plural}`)).status, 200);
  }
});

test('says why a CRD cannot be installed', async ({ plane }) => {
  assert.match(await failureOf(plane.installCrds(crdOf('Apricot', { shortNames: ['ap'] }))), '"ap" is already in use');
  assert.match(await failureOf(plane.installCrds(crdOf('Plum', { plural: 'other' }))), 'metadata.name: Invalid value');
  assert.match(await failureOf(plane.installCrds(path.join(folder, 'absent'))), 'There are no CRDs at');
  assert.match(await failureOf(plane.installCrds(temporaryFolder())), 'no YAML or JSON files');
});

test('gives Services addresses on loopback', async ({ plane }) => {
  const create = ['create', 'service', 'clusterip', 'web', '--tcp=80', '--output=jsonpath={.spec.clusterIP}'];
  assert.match(await plane.kubectl(create), /^127\./);
});

test('enforces RBAC on other identities', async ({ plane }) => {
  await plane.kubectl(['create', 'serviceaccount', 'nobody']);
  const token = (await plane.kubectl(['create', 'token', 'nobody'])).trim();
  assert.is((await plane.request('GET', configMaps, undefined, { token })).status, 403);
  const kubeconfig = plane.writeKubeconfig({ token });
  assert.match(await failureOf(plane.kubectl(['get', 'secrets', '--kubeconfig', kubeconfig])), 'Forbidden');
});

test('collects owned objects', async ({ plane }) => {
  const { body: owner } = await plane.request('POST', configMaps, { metadata: { name: 'owner' } });
  const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid: owner.metadata.uid }];
  assert.is((await plane.request('POST', configMaps, { metadata: { name: 'child', ownerReferences } })).status, 201);
  await plane.request('DELETE', `${configMaps}/owner`);
  await eventually(async () => assert.is((await plane.request('GET', `${configMaps}/child`)).status, 404));
});

test('keeps its data and address over a crash', async ({ plane }) => {
  await plane.request('POST', configMaps, { metadata: { name: 'kept' } });
  await plane.killApiServer();
  assert.match(await failureOf(plane.request('GET', '/readyz')), 'ECONNREFUSED');
  await plane.restartApiServer();
  assert.is((await plane.request('GET', `${configMaps}/kept`)).status, 200);
});

test('leaves nothing after stop', async ({ plane }) => {
  await plane.stop();
  assert.equal([await isListening(plane.url), await isListening(plane.etcdUrl)], [false, false]);
  assert.not(fs.existsSync(plane.folder));
});

test('shows the log of a server that does not start', async () => {
  const failure = await failureOf(startControlPlane({ apiServerArgs: ['--no-such-flag'] }));
  assert.match(failure, /kube-apiserver exited with code 1:[^]*unknown flag: --no-such-flag/);
});

test('leaves nothing when the test process is killed', async () => {
  const script = `
    const { startControlPlane } = await import(${JSON.stringify(new URL('../../dist/lib/testing/index.js', import.meta.url))});
    const { url, etcdUrl, folder } = await startControlPlane();
    console.log(JSON.stringify({ url, etcdUrl, folder }));
    process.stdin.resume();`;
  const child = spawn(process.execPath, ['--input-type=module', '--eval', script]);
  const { url, etcdUrl, folder } = JSON.parse((await once(child.stdout, 'data'))[0]);
  assert.ok(await isListening(url));

  child.kill('SIGKILL');
  await eventually(async () => !(await isListening(url)) && !(await isListening(etcdUrl)) && !fs.existsSync(folder));
});

test.run();
