// `init` and `add`, in folders with and without work in them.
import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { addApi } from '../../generator/scaffold/add-api.js';
import { addWebhook } from '../../generator/scaffold/add-webhook.js';
import { init } from '../../generator/scaffold/init.js';
import { findInstallation } from '../../generator/scaffold/installation.js';
import { crdgen, readFiles, temporaryFolder, writeFiles } from '../support/project.js';
import { suite } from '../support/suite.js';
import { apiOf } from './support.js';

const test = suite('scaffolding');
const CONFIG = 'crdgen.config.yaml';
const ORDER = { group: 'shop', version: 'v1', kind: 'Order' };
const ORDER_CRD = 'generated/crds/shop.example.com_orders.yaml';

async function succeeds(work) {
  const result = await work;
  assert.equal(result.build.diagnostics, []);
  return result;
}

async function newProject(files = {}) {
  const cwd = temporaryFolder(files);
  await succeeds(init({ folder: cwd, name: 'shop', domain: 'example.com' }));
  return { cwd, read: (file) => fs.readFileSync(path.join(cwd, file), 'utf8') };
}

async function assertRefused(cwd, work, message) {
  const before = readFiles(cwd);
  assert.match(await work().then(() => 'done', String), new RegExp(`^UsageError: .*${message}`));
  assert.equal(readFiles(cwd), before);
}

test("running every command again changes nothing, and keeps the user's edits", async () => {
  const { cwd, read } = await newProject();
  await succeeds(addApi({ cwd, ...ORDER }));
  await succeeds(addWebhook({ cwd, ...ORDER, validating: true, mutating: true }));
  const yours = Object.keys(readFiles(cwd)).filter((file) => /^(?!generated).*\.ts$/.test(file));
  assert.is(yours.length, 7);
  for (const file of yours) writeFiles(cwd, { [file]: `${read(file)}// mine\n` });

  const before = readFiles(cwd);
  const results = [
    await init({ folder: cwd }),
    await addApi({ cwd, ...ORDER }),
    await addWebhook({ cwd, ...ORDER, mutating: true }),
  ];
  assert.equal(
    results.flatMap(({ created, updated }) => [...created, ...updated]),
    [],
  );
  assert.equal(readFiles(cwd), before);
});

test('init adds to a package.json and a config, and keeps all that they hold', async () => {
  const scripts = { test: 'echo "Error: no test specified" && exit 1', build: 'make', lint: 'eslint' };
  const mine = { name: 'mine', type: 'commonjs', scripts, devDependencies: { crdgen: '0.1.0', typescript: '^7' } };
  const { read } = await newProject({
    'package.json': `\ufeff${JSON.stringify(mine, null, '\t')}`,
    [CONFIG]: '# Ours.\r\nout: api # not generated\r\noperator:\r\n  # replicas: 2\r\n',
    Dockerfile: 'FROM mine',
  });
  const merged = JSON.parse(read('package.json'));
  assert.equal(
    [merged.name, merged.type, merged.scripts.build, merged.scripts.lint],
    ['mine', 'module', 'make', 'eslint'],
  );
  assert.match(merged.scripts.test, 'run.mjs test');
  assert.equal([merged.dependencies?.crdgen, merged.devDependencies.typescript], [undefined, '^7']);
  assert.match(read('package.json'), '\n\t"name"');
  assert.is(
    read(CONFIG),
    '# Ours.\r\nout: api # not generated\r\noperator:\r\n  # replicas: 2\r\n  name: shop\r\n  domain: example.com\r\n',
  );
  assert.is(read('Dockerfile'), 'FROM mine');
  assert.match(read('src/main.ts'), "'../api/operator.js'");
});

test('config edits keep comments, however the file is written', async () => {
  const configs = [
    '# only a comment\n',
    '---\n# a comment\n',
    'operator: { replicas: 2 } # a comment\n',
    '\ufeffoperator:\n    webhooks:\n        # a comment\n\nkubernetesVersion: 1.30\n',
    'operator: ~ # a comment\n...\n',
  ];
  for (const config of configs) {
    const { cwd, read } = await newProject({ [CONFIG]: config });
    await succeeds(addApi({ cwd, ...ORDER, source: 'json-schema' }));
    await succeeds(addWebhook({ cwd, ...ORDER, validating: true }));
    assert.match(read(CONFIG), 'a comment');
    assert.is(read(CONFIG).includes('1.30'), config.includes('1.30'));
    assert.equal(parse(read(CONFIG)).operator.webhooks, { 'shop.example.com/v1/Order': { validating: true } });
  }
});

test('init refuses before it writes', async () => {
  const cases = [
    [{}, { name: 'My Shop' }, 'cannot name an operator'],
    [{}, { domain: 'example.com\nout: /' }, '[^]*is not a domain'],
    [{ [CONFIG]: 'operator: {name: other}' }, {}, 'name is already other'],
    [{ [CONFIG]: 'out: a;b' }, {}, 'output folder'],
    [{ 'package.json': '[]' }, {}, 'must hold an object'],
    [{ 'package.json': '{}', 'lib/old.js': 'require("x")' }, {}, 'would change how lib/old.js is run'],
  ];
  for (const [files, options, message] of cases) {
    const folder = temporaryFolder(files);
    await assertRefused(folder, () => init({ folder, name: 'shop', ...options }), message);
  }
});

test('add refuses before it writes', async () => {
  const empty = temporaryFolder();
  await assertRefused(empty, () => addApi({ cwd: empty, ...ORDER }), 'no operator here');

  const { cwd } = await newProject({
    'schemas/shop.example.com/taken.v1.ts': 'export type Other = string;',
    'schemas/plain.ts': '/** @crd shop.example.com/v1 */ export interface Plain { size?: string }',
  });
  await succeeds(addApi({ cwd, ...ORDER }));
  const apis = [
    [{ kind: 'order' }, 'cannot name a kind'],
    [{ kind: 'ORDER' }, 'Order already has the name'],
    [{ group: '../../x.io' }, 'would refuse'],
    [{ group: 'apps.k8s.io' }, 'would refuse'],
    [{ version: '../v1' }, 'would refuse'],
    [{ version: 'v2', scope: 'Cluster' }, 'Order is Namespaced'],
    [{ kind: 'Taken' }, 'is in the way'],
    [{ kind: 'Plain', version: 'v2' }, 'which one is stored'],
  ];
  for (const [options, message] of apis) await assertRefused(cwd, () => addApi({ cwd, ...ORDER, ...options }), message);
  const webhooks = [
    [{}, 'no type of webhook'],
    [{ kind: 'Ordre', validating: true }, 'no source defines'],
    [{ version: 'v2', mutating: true }, 'no source defines'],
    [{ conversion: true }, 'nothing to convert'],
  ];
  for (const [options, message] of webhooks)
    await assertRefused(cwd, () => addWebhook({ cwd, ...ORDER, ...options }), message);
});

for (const [source, extension] of [
  ['ts', 'ts'],
  ['json-schema', 'yaml'],
]) {
  test(`a second ${source} version copies the first, and may differ once it converts`, async () => {
    const { cwd, read } = await newProject();
    const file = (version) => `schemas/shop.example.com/order.${version}.${extension}`;
    await succeeds(addApi({ cwd, ...ORDER, source, scope: 'Cluster' }));
    writeFiles(cwd, { [file('v1')]: read(file('v1')).replace('200', '123') });

    const { created } = await succeeds(addApi({ cwd, ...ORDER, version: 'v2' }));
    assert.equal(
      created.map((one) => path.relative(cwd, one)),
      [file('v2'), 'test/shop.example.com_v2_order.test.ts'],
    );
    const { scope, versions } = parse(read(ORDER_CRD)).spec;
    assert.equal(
      [scope, versions.map(({ name, storage }) => `${name} ${storage}`).sort()],
      ['Cluster', ['v1 true', 'v2 false']],
    );
    assert.equal(versions[0].schema, versions[1].schema);

    writeFiles(cwd, {
      [file('v2')]: read(file('v2')).replace(/\bmessage\b(?=: string|\]|:\n +description: An)/g, 'text'),
    });
    const { build } = await addWebhook({ cwd, ...ORDER, version: 'v2', conversion: true });
    assert.equal([build.ok, build.diagnostics.map(({ code }) => code)], [true, ['conversion-unwritten']]);
    assert.is(parse(read(ORDER_CRD)).spec.conversion.webhook.clientConfig.service.name, 'shop-webhook');
    assert.match(read('webhooks/shop.example.com/v2/order.conversion.ts'), 'has not been written');
  });
}

test('a version in the other language, a namesake and awkward kinds all build', async () => {
  const { cwd, read } = await newProject();
  await succeeds(addApi({ cwd, ...ORDER }));
  await succeeds(addApi({ cwd, ...ORDER, version: 'v2', source: 'json-schema' }));
  await succeeds(addApi({ cwd, ...ORDER, group: 'other.io' }));
  assert.match(read('controllers/other.io/order.ts'), "name: 'order.other.io'");
  await succeeds(addApi({ cwd, ...ORDER, kind: 'Condition' }));
  await succeeds(addApi({ cwd, ...ORDER, kind: 'No', source: 'json-schema' }));
  assert.is(read('generated/operator.ts').match(/from '..\/controllers/g).length, 4);
});

test('a copied JSON source gets its own $id, and changes nothing else', async () => {
  const source = (version, storage, id) => `{
  "$id": "https://example.com/${id}.json",
  "properties": { "storage": { "type": "boolean", "default": true } }, // a comment
  "x-crd": { "apiVersion": "shop.example.com/${version}", "kind": "Order", "storage": ${storage} },
  "type": "object"
}`;
  const { cwd, read } = await newProject({ 'schemas/order.json': source('v1', true, 'order') });
  await succeeds(addApi({ cwd, ...ORDER, version: 'v2' }));
  assert.is(read('schemas/order.v2.json'), source('v2', false, 'order.v2'));
});

test("somebody else's kind gets a controller and a webhook, but no source", async () => {
  const { cwd, read } = await newProject({
    'schemas/vendor.yaml': JSON.stringify(apiOf('Order', { group: 'other.io' }).crd),
  });
  const theirs = { cwd, ...ORDER, group: 'other.io' };
  const { created } = await succeeds(addApi(theirs));
  assert.equal(
    created.map((file) => path.relative(cwd, file)),
    ['controllers/other.io/order.ts', 'test/other.io_v1_order.test.ts'],
  );
  assert.match(read('test/other.io_v1_order.test.ts'), "crds: ['schemas/vendor.yaml']");
  await succeeds(addWebhook({ ...theirs, mutating: true }));
  assert.match(read('generated/webhooks/kustomization.yaml'), 'other.io_orders.mutating.yaml');
  await assertRefused(cwd, () => addApi({ ...theirs, version: 'v2' }), 'has no version v2');
});

test('finds out how crdgen was installed', () => {
  const installedWith = (files) => {
    const owner = temporaryFolder(files);
    const found: any = findInstallation(path.join(owner, 'node_modules/crdgen'), '1.2.3');
    return `${found.from} ${found.specifier ?? path.relative(owner, found.path)}`;
  };
  const depending = (crdgen) => installedWith({ 'package.json': JSON.stringify({ devDependencies: { crdgen } }) });
  assert.is(depending('latest'), 'registry ^1.2.3');
  assert.is(depending('github:team/crdgen#v1'), 'url github:team/crdgen#v1');
  assert.is(depending('git+file:///src/crdgen'), 'url git+file:///src/crdgen');
  assert.is(depending('file:../crdgen-1.2.3.tgz'), 'tarball ../crdgen-1.2.3.tgz');
  assert.is(installedWith({}), 'unknown ^1.2.3');
  assert.equal(findInstallation('/src/crdgen', '1.2.3'), { from: 'folder', path: '/src/crdgen' });
});

test('the command line refuses flags that do not fit, and dev says what it lacks', async () => {
  const { cwd } = await newProject();
  const misplaced = crdgen(['add', 'api', '-g', 'a', '-v', 'v1', '-k', 'A', '--mutating'], { cwd });
  assert.equal([misplaced.status, /--mutating does not go with add api/.test(misplaced.stderr)], [2, true]);
  const dev = crdgen(['dev'], { cwd });
  assert.equal([dev.status, /tsx.* is not installed/.test(dev.stderr)], [2, true]);
});

test.run();
