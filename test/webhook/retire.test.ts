// The steps of docs/guides/retire-a-version.md on a real server, with a client and a controller writing throughout.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { build } from '../../generator/build.js';
import { connect, createLogger, defineController, startManager, startWebhookServer } from '../../lib/runtime/index.js';
import { createCertificate } from '../../lib/testing/index.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { importSource, temporaryFolder, temporaryProject, writeFiles } from '../support/project.js';
import { applier, command, conversion, CONVERSION_FILE, CRD, service, specV1, specV2, v1, v2 } from './service.js';

const test = clusterSuite('retiring a version');
const log = await createLogger({ level: 'silent' });
const WAIT = { timeoutMs: 60_000 };

test('no write is refused and no field is lost', async ({ plane }) => {
  const cwd = temporaryProject();
  const { cert, key } = await createCertificate();
  const apply = applier(plane);
  const connection = await connect({ kubeconfig: plane.kubeconfig });
  let webhookServer;

  /** Like `npm run deploy`, with the webhook on loopback and an injector for its CA. */
  async function deploy(files) {
    writeFiles(cwd, files);
    assert.equal((await build({ cwd })).diagnostics, []);
    const crd = parse(fs.readFileSync(path.join(cwd, 'generated/crds/example.com_services.yaml'), 'utf8'));
    const { webhook } = crd.spec.conversion ?? {};
    if (webhook) {
      const { webhooks } = await importSource(cwd, 'generated/webhooks/index.ts');
      const certDir = temporaryFolder({ 'tls.crt': cert, 'tls.key': key });
      webhookServer ??= await startWebhookServer({ webhooks, certDir, port: 0, host: '127.0.0.1', log });
      webhook.clientConfig = { url: `https://127.0.0.1:${webhookServer.port}${webhook.clientConfig.service.path}` };
    }
    await plane.installCrds(crd);
    if (webhook) await inject(cert);
  }
  const inject = (pem) => {
    const patch = JSON.stringify({ spec: { conversion: { webhook: { clientConfig: { caBundle: btoa(pem) } } } } });
    return plane.kubectl(['patch', 'crd', CRD, '--type=merge', '--field-manager=injector', '--patch', patch]);
  };

  const refusals = [];
  let [clientVersion, applied, observed, isRunning] = ['v1', 0, 0, true];
  async function keepApplying() {
    for (let count = 1; isRunning; count++) {
      const spec =
        clientVersion === 'v1'
          ? { ...specV1, note: 'kept', seconds: count }
          : { ...specV2, remark: 'kept', milliseconds: count * 1000 };
      await apply('client', service(clientVersion, 'busy', spec)).then(
        () => (applied = count),
        (error) => refusals.push(error.message),
      );
      await sleep(200);
    }
  }
  async function startController(version) {
    // Not the generated one: Node would keep that module as it was before conversion was turned on.
    const names = { group: 'example.com', kind: 'Service', plural: 'services' };
    const Service = { ...names, version, scope: 'Namespaced', subresources: ['status'] } as const;
    const reconcile = async ({ metadata, spec }: any) => {
      const seen = spec.seconds ?? spec.milliseconds / 1000;
      const status = { [version === 'v1' ? 'phase' : 'state']: 'Up', seen };
      await (connection.client(Service) as any).applyStatus(metadata, status, { fieldManager: 'controller' }).then(
        () => metadata.name === 'busy' && (observed = seen),
        (error) => refusals.push(error.message),
      );
    };
    return startManager({ connection, log, controllers: [defineController({ for: Service, reconcile })] });
  }
  async function bothGoOn() {
    const target = applied + 2;
    await eventually(() => refusals.length > 0 || observed >= target, WAIT);
    assert.equal(refusals, []);
  }

  await deploy({ 'schemas/v1.ts': v1() });
  const client = keepApplying();
  let manager = await startController('v1');
  try {
    await bothGoOn();
    await apply('painter', service('v1', 'busy', { colour: 'red' }));
    await apply('sleeper', service('v1', 'idle', { ...specV1, note: 'old', seconds: 7 }));

    const converted = '@conversion webhook';
    await deploy({ 'schemas/v1.ts': v1('@storage'), 'schemas/v2.ts': v2(converted), [CONVERSION_FILE]: conversion });
    await bothGoOn();
    await deploy({ 'schemas/v1.ts': v1(), 'schemas/v2.ts': v2(`${converted} @storage`) });
    await bothGoOn();

    const early = await command(plane, ['migrate', CRD]);
    assert.is(early.status, 0, early.stderr);
    assert.match(
      early.stdout,
      'Rewrote 2 of 2 objects of services.example.com in v2. storedVersions went from [v1, v2] to [v2].',
    );
    await bothGoOn();

    clientVersion = 'v2';
    await manager.stop();
    manager = await startController('v2');
    await bothGoOn();
    await deploy({ 'schemas/v1.ts': v1('@served false') });
    const last = await command(plane, ['migrate', CRD]);
    assert.equal([last.status, last.stderr], [0, '']);
    await bothGoOn();

    await inject(`${cert}\n${cert}`); // A renewal, which gives the injector its claim back.
    const remove = () => deploy({ 'schemas/v2.ts': v2() });
    for (const file of ['schemas/v1.ts', CONVERSION_FILE]) fs.rmSync(path.join(cwd, file));
    assert.match(await remove().catch(String), 'webhookClientConfig: Forbidden');
    const prepared = await command(plane, ['predeploy'], cwd);
    assert.match(prepared.stdout, 'the caBundle that injector injected', JSON.stringify(prepared));
    await remove();
    await bothGoOn();
    await webhookServer.close();
    await bothGoOn();
  } finally {
    isRunning = false;
    await Promise.all([client, manager.stop(), webhookServer?.close()]);
  }

  const read = async (name) =>
    (await plane.request('GET', `/apis/example.com/v2/namespaces/default/services/${name}`)).body;
  const [busy, idle] = [await read('busy'), await read('idle')];
  assert.equal(busy.spec, { ...specV2, remark: 'kept', milliseconds: applied * 1000, look: { colour: 'red' } });
  assert.equal(idle.spec, { ...specV2, remark: 'old', milliseconds: 7000 });
  assert.equal(idle.status, { state: 'Up', seen: 7 });

  // These two last wrote in v1, and still own what they wrote.
  assert.match(
    await apply('other', service('v2', 'idle', { milliseconds: 1000 })).catch(String),
    'conflict with "sleeper"',
  );
  assert.equal((await apply('sleeper', service('v2', 'idle', specV2))).spec, { ...specV2, milliseconds: 30000 });
  assert.is((await apply('painter', service('v2', 'busy'))).spec.look, undefined);
});

test.run();
