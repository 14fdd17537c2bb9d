// Self-managed certificates, with managers in this process and the installer's own permissions.
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import path from 'node:path';
import tls from 'node:tls';
import { loadAll } from 'js-yaml';
import { generate } from 'selfsigned';
import * as assert from 'uvu/assert';
import { ConfigMap } from '../../lib/k8s/core/v1.js';
import { connect, defineValidatingWebhook, startManager } from '../../lib/runtime/index.js';
import { createLogger } from '../../lib/runtime/log.js';
import { withEnvironment } from '../../lib/runtime/manager/options.js';
import { createCertificate } from '../../lib/testing/index.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { built, ofKind, shopProject, variablesOf } from './support.js';

const test = clusterSuite('self-managed certificates');

const HOST = 'shop-webhook.shop-system.svc';
const SECRET = '/api/v1/namespaces/shop-system/secrets/shop-webhook-tls';
const VALIDATING = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/shop-orders.shop.example.com';
const MUTATING = VALIDATING.replace('validating', 'mutating');
const CRD = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/orders.shop.example.com';
const SLOW = { timeoutMs: 120_000 };

let installer: string, variables: Record<string, string>, token: string;
const running = [];

test.before(async ({ plane }) => {
  installer = path.join(await built(shopProject({ certificates: 'self-managed' })), 'generated/install.yaml');
  await plane.kubectl(['apply', '--server-side', '-f', installer]);
  variables = variablesOf(ofKind(loadAll(fs.readFileSync(installer, 'utf8')), 'Deployment')[0]);
  token = (await plane.kubectl(['create', 'token', 'shop', '-nshop-system'])).trim();
});
test.after.each(() => Promise.all(running.splice(0).map((stop) => stop())));

async function replica(plane, env = {}, asToken = token) {
  const connection = await connect({ kubeconfig: plane.writeKubeconfig({ token: asToken, namespace: 'shop-system' }) });
  const local = { CRDGEN_BIND_ADDRESS: '127.0.0.1', CRDGEN_WEBHOOK_PORT: '0', CRDGEN_PROBE_PORT: '0' };
  const unused = { CRDGEN_METRICS_PORT: '', CRDGEN_LEASE_NAME: '', CRDGEN_WEBHOOK_DRAIN_SECONDS: '' };
  const webhooks = [defineValidatingWebhook({ for: ConfigMap, create() {} })];
  const log = await createLogger({ level: 'silent' });
  const manager = await startManager(
    withEnvironment({ webhooks, connection, log }, { ...variables, ...local, ...unused, ...env }),
  );
  running.push(() => manager.stop().then(() => connection.close()));
  return manager;
}

const readiness = async (manager) => (await fetch(`http://127.0.0.1:${manager.ports.probes}/readyz`)).text();
const ready = (manager) =>
  eventually(async () => assert.is(await readiness(manager), 'ok\n'), SLOW).then(() => manager);

async function bundleAt(plane, url): Promise<string> {
  const { body } = await plane.request('GET', url);
  return atob((body.webhooks?.[0] ?? body.spec.conversion.webhook).clientConfig.caBundle ?? '');
}
const bundles = (plane) => Promise.all([VALIDATING, MUTATING, CRD].map((url) => bundleAt(plane, url)));
const authoritiesIn = (pem: string) =>
  (pem.match(/-----BEGIN[^]+?END CERTIFICATE-----/g) ?? []).map((one) => new X509Certificate(one));

/** The fingerprint that a new connection is shown. It rejects unless `ca` vouches for that certificate. */
async function served(manager, ca: string): Promise<string> {
  const socket = tls.connect({ host: '127.0.0.1', port: manager.ports.webhooks, servername: HOST, ca: ca || 'none' });
  try {
    await once(socket, 'secureConnect');
    return socket.getPeerCertificate().fingerprint256;
  } finally {
    socket.destroy();
  }
}

/** What every replica serves, each judged by every bundle. A bundle that changes meanwhile is read again. */
async function servedByAll(plane, managers): Promise<string[]> {
  const before = await bundles(plane);
  try {
    return [...new Set<string>(await Promise.all(managers.flatMap((one) => before.map((ca) => served(one, ca)))))];
  } catch (error) {
    if (`${await bundles(plane)}` === `${before}`) throw error;
    return servedByAll(plane, managers);
  }
}

/** Fails as soon as a replica is not trusted, and ends once all serve one certificate that is not `old`. */
async function untilAllHaveLeft(plane, managers, old: string) {
  let fault;
  await eventually(async () => {
    const now = await servedByAll(plane, managers).catch((error) => void (fault = error));
    return fault !== undefined || (now.length === 1 && now[0] !== old);
  }, SLOW);
  if (fault) throw fault;
}

test('replicas that start together agree, and every bundle trusts them', async ({ plane }) => {
  const managers = await Promise.all([1, 2, 3, 4].map(() => replica(plane).then(ready)));
  const { data } = (await plane.request('GET', SECRET)).body;
  assert.equal(await servedByAll(plane, managers), [new X509Certificate(atob(data['tls.crt'])).fingerprint256]);
  assert.is(authoritiesIn(atob(data['ca.crt'])).length, 1);
});

test("a CRD's bundle is left without an owner, so that an apply can drop the conversion webhook", async ({ plane }) => {
  await ready(await replica(plane));
  const managers = async () =>
    (await plane.request('GET', CRD)).body.metadata.managedFields.map(({ manager }) => manager);
  await eventually(async () => !(await managers()).includes('crdgen-certificates'), SLOW);
  assert.is(authoritiesIn(await bundleAt(plane, CRD)).length, 1);

  const [crd] = ofKind(loadAll(fs.readFileSync(installer, 'utf8')), 'CustomResourceDefinition');
  const input = JSON.stringify({ ...crd, spec: { ...crd.spec, conversion: undefined } });
  const apply = ['apply', '--server-side', '--dry-run=server', '-f-', '-o=jsonpath={.spec.conversion}'];
  assert.is(await plane.kubectl(apply, { input }), '{"strategy":"None"}');
});

test('an apply leaves the bundles alone, and what a replace removes comes back', async ({ plane }) => {
  await ready(await replica(plane));
  const state = async () => [await bundles(plane), (await plane.request('GET', SECRET)).body.data];
  const before = await state();
  await running.pop()();
  await plane.kubectl(['apply', '--server-side', '--force-conflicts', '-f', installer]);
  await plane.kubectl(['apply', '-f', installer]);
  assert.equal(await state(), before);

  await ready(await replica(plane));
  await plane.request('DELETE', MUTATING);
  await plane.kubectl(['apply', '--server-side', '-f', installer]);
  await plane.request('PATCH', CRD, { spec: { conversion: { webhook: { clientConfig: { caBundle: null } } } } });
  await eventually(async () => assert.equal(await state(), before), SLOW);
});

test('a deleted or spoilt Secret is made anew while the old certificate stays trusted', async ({ plane }) => {
  const managers = await Promise.all([1, 2].map(() => replica(plane).then(ready)));
  const foreign = await createCertificate([HOST]);
  for (const spoil of [
    () => plane.request('DELETE', SECRET),
    () => plane.request('PATCH', SECRET, { data: { 'ca.crt': btoa('junk'), 'tls.key': btoa(foreign.key) } }),
  ]) {
    const [old] = await servedByAll(plane, managers);
    await spoil();
    await untilAllHaveLeft(plane, managers, old);
  }
});

test('as time passes, an old CA leaves and a certificate is replaced before it expires', async ({ plane }) => {
  const [HOUR, DAY] = [3_600_000, 86_400_000];
  /** A Secret with two CAs, whose certificate has the given age and time left. */
  const seed = async (ageMs, leftMs) => {
    const pems = await generate([{ name: 'commonName', value: HOST }], {
      keyType: 'ec',
      algorithm: 'sha256',
      notBeforeDate: new Date(Date.now() - ageMs - HOUR / 4),
      notAfterDate: new Date(Date.now() + leftMs),
    });
    const ca = `${pems.cert}\n${(await createCertificate()).cert}`;
    await plane.request('PATCH', SECRET, {
      data: { 'ca.crt': btoa(ca), 'tls.crt': btoa(pems.cert), 'tls.key': btoa(pems.private) },
    });
    return new X509Certificate(pems.cert).fingerprint256;
  };
  const trusted = async () => (await bundles(plane)).flatMap(authoritiesIn).map(({ fingerprint256 }) => fingerprint256);

  const kept = await seed(HOUR - 3000, 300 * DAY);
  await replica(plane);
  await eventually(async () => assert.equal(await trusted(), [kept, kept, kept]), SLOW);
  await running.pop()();

  const aging = await seed(0, DAY + 3000);
  const manager = await ready(await replica(plane, { CRDGEN_WEBHOOK_CERT_LIFETIME_SECONDS: `${(3 * DAY) / 1000}` }));
  await untilAllHaveLeft(plane, [manager], aging);
  assert.ok((await trusted()).includes(aging));
});

test("a CRD that another installation converts is left alone, and so is all that is not the operator's", async ({
  plane,
}) => {
  const other = btoa((await createCertificate()).cert);
  const clientConfig = { caBundle: other, service: { namespace: 'other' } };
  await plane.request('PATCH', CRD, { spec: { conversion: { webhook: { clientConfig } } } });
  await ready(await replica(plane));
  assert.is(await bundleAt(plane, CRD), atob(other));

  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'other' } };
  const secrets = path.posix.dirname(SECRET);
  for (const [method, url, body, contentType] of [
    ['GET', secrets],
    ['POST', secrets, secret],
    ['PATCH', `${secrets}/other?fieldManager=a`, secret, 'application/apply-patch+yaml'],
    ['PATCH', `${VALIDATING}-other`, {}],
    ['PATCH', CRD.replace('orders', 'others'), {}],
    ['DELETE', CRD],
  ] as [string, string, object?, string?][])
    assert.is((await plane.request(method, url, body, { token, contentType })).status, 403, `${method} ${url}`);
});

test('without a certificate it is not ready, and wrong settings are refused', async ({ plane }) => {
  const manager = await replica(plane, { CRDGEN_WEBHOOK_SECRET: 'forbidden' });
  assert.is(await readiness(manager), 'waiting for the webhook certificate\n');
  assert.throws(() => withEnvironment({}, { CRDGEN_WEBHOOK_SECRET: 'a' }), /needs CRDGEN_WEBHOOK_SERVICE/);
  assert.throws(
    () => withEnvironment({}, { ...variables, CRDGEN_WEBHOOK_CERT_LIFETIME_SECONDS: '1h' }),
    /seconds from 10/,
  );
});

test('after a stop it is not ready, and serves on while asking clients to connect anew', async ({ plane }) => {
  const manager = await ready(
    await replica(plane, { CRDGEN_WEBHOOK_DRAIN_SECONDS: variables.CRDGEN_WEBHOOK_DRAIN_SECONDS }),
  );
  const options = {
    host: '127.0.0.1',
    port: manager.ports.webhooks,
    servername: HOST,
    ca: await bundleAt(plane, VALIDATING),
  };
  const connectionHeader = async () => (await once(https.get(options), 'response'))[0].resume().headers.connection;
  assert.is(await connectionHeader(), 'keep-alive');

  const started = performance.now();
  const stopped = manager.stop();
  assert.equal(await Promise.all([readiness(manager), connectionHeader()]), ['shutting down\n', 'close']);
  await stopped;
  assert.ok(performance.now() - started > 4900);
});

test.run();
