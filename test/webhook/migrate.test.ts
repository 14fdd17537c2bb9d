// Migration on a real server: who owns what afterwards, and what stops it.
import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { build } from '../../generator/build.js';
import { connect, createLogger, migrateStorage, startManager } from '../../lib/runtime/index.js';
import { idOf, pathsIn } from '../../lib/runtime/migrate/field-set.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { importSource, writeFiles } from '../support/project.js';
import { gadget, gadgetCrd } from './gadget.js';
import { applier, command, CONVERSION_FILE, CRD, service, serviceProject, specV1, specV2 } from './service.js';

const project = serviceProject();
const { default: conversion } = await importSource(project, CONVERSION_FILE);
const crd = parse(fs.readFileSync(path.join(project, 'generated/crds/example.com_services.yaml'), 'utf8'));
const test = clusterSuite('migration', { crds: [crd, gadgetCrd] });
const log = await createLogger({ level: 'silent' });
const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const url = (version, name = '') => `/apis/example.com/${version}/namespaces/default/services/${name}`;

let refuses = false;
const fromStorage = (stored) => {
  if (refuses && stored.metadata.name === 'broken') throw new Error('it is cursed');
  return conversion.fromStorage(stored);
};
const storedVersions = async (plane, name = CRD) =>
  (await plane.request('GET', `${CRDS}/${name}`)).body.status.storedVersions;
const storeSecond = (plane, name) =>
  plane.request(
    'PATCH',
    `${CRDS}/${name}`,
    [0, 1].map((index) => ({ op: 'add', path: `/spec/versions/${index}/storage`, value: index === 1 })),
    { contentType: 'application/json-patch+json' },
  );

/** By manager, its version and the ids of what it owns. */
async function owners(plane, name) {
  const { managedFields } = (await plane.request('GET', url('v2', name))).body.metadata;
  return Object.fromEntries(
    managedFields.map(({ manager, apiVersion, fieldsV1 }) => [
      manager,
      [apiVersion, ...pathsIn(fieldsV1).map(idOf).sort()],
    ]),
  );
}

test.before(async (context) => {
  const { plane } = context;
  context.connection = await connect({ kubeconfig: plane.kubeconfig });
  await plane.serveWebhooks([{ ...conversion, fromStorage }], { log });
  const apply = applier(plane);
  // Equal values, so that only the server can tell which field became which.
  const same = 'same';
  const labelled = (object) => ({ ...object, metadata: { ...object.metadata, labels: { team: same } } });
  const writes = [
    [
      'one',
      { ...specV1, note: same, env: [{ name: 'A', value: same }], tags: ['x'] },
      { ...specV2, pace: { speed: 'Fast' }, remark: same, variables: [{ key: 'A', text: same }], labels: ['x'] },
    ],
    [
      'two',
      {
        colour: same,
        seconds: 3,
        env: [{ name: 'B', value: same }],
        tags: ['y'],
        source: { type: 'git', git: { url: 'u' } },
      },
      {
        look: { colour: same },
        milliseconds: 3000,
        variables: [{ key: 'B', text: same }],
        labels: ['y'],
        from: 'git u',
      },
    ],
  ];
  await apply('base', service('v2', 'native', specV2));
  for (const [manager, old, current] of writes) {
    for (const name of ['a', 'b', 'broken']) await apply(manager, labelled(service('v1', name, old)));
    await apply(manager, labelled(service('v2', 'native', current)));
  }
  for (const [version, name, field] of [
    ['v1', 'a', 'phase'],
    ['v1', 'b', 'phase'],
    ['v2', 'native', 'state'],
  ]) {
    await apply('status', { ...service(version, name), status: { [field]: same } }, { subresource: '/status' });
  }
  await plane.request('PATCH', `${url('v1', 'broken')}?fieldManager=editor`, { spec: { note: 'edited' } });
  await plane.request('PATCH', `${url('v2', 'broken')}?fieldManager=editor`, { spec: { look: { colour: 'blue' } } });
  await plane.request('POST', '/apis/example.com/v1/namespaces/default/gadgets', gadget('g', { grams: 1 }));
  refuses = true;
  for (const name of [CRD, 'gadgets.example.com']) await storeSecond(plane, name);
});

test('a dry run changes nothing', async ({ plane }) => {
  const before = (await plane.request('GET', url('v1'))).body.items;
  const { status, stdout, stderr } = await command(plane, ['migrate', CRD, '--dry-run']);
  assert.is(status, 1);
  assert.match(stderr, 'default/broken cannot be rewritten');
  assert.match(stdout, 'Would rewrite 3 of 4 objects');
  assert.equal(
    [(await plane.request('GET', url('v1'))).body.items, await storedVersions(plane)],
    [before, ['v1', 'v2']],
  );
});

test('an interruption leaves storedVersions alone', async ({ plane, connection }) => {
  const stop = new AbortController();
  const options = { concurrency: 1, signal: stop.signal, onProgress: () => stop.abort(new Error('stopped')) };
  assert.match(await migrateStorage(connection, CRD, options).catch(String), 'stopped');
  assert.equal(await storedVersions(plane), ['v1', 'v2']);
});

test('names an object that does not convert, rewrites the rest, and keeps storedVersions', async ({ plane }) => {
  const { status, stdout } = await command(plane, ['migrate', CRD, '--page-size=2', '--format=json']);
  refuses = false;
  const { failures, rewritten } = JSON.parse(stdout);
  assert.equal([status, rewritten, failures.map(({ object }) => object)], [1, 3, ['default/broken']]);
  assert.match(failures[0].cause, 'it is cursed');
  assert.equal(await storedVersions(plane), ['v1', 'v2']);
});

test('each manager owns what it would had it written in the new version', async ({ plane }) => {
  const { base: _base, ...wanted } = await owners(plane, 'native');
  for (const name of ['a', 'b']) assert.equal(await owners(plane, name), wanted);
});

test('an operator migrates as a task, with only the permissions that the build derives', async ({ plane }) => {
  writeFiles(project, {
    'crdgen.config.yaml': 'operator: { name: shop, namespace: default }',
    'controllers/migrate.ts': `import { defineMigration } from 'crdgen/runtime';
      import { Service } from '../generated/clients/example.com/v2/index.js';
      export default defineMigration({ for: Service });`,
  });
  assert.equal((await build({ cwd: project })).diagnostics, []);
  await plane.kubectl(['apply', '--kustomize', path.join(project, 'generated/rbac')]);
  const token = (await plane.kubectl(['create', 'token', 'shop', '--namespace=default'])).trim();
  const connection = await connect({ kubeconfig: await plane.writeKubeconfig({ token }) });
  const { tasks, controllers } = await importSource(project, 'generated/operator.ts');
  const manager = await startManager({ connection, log, tasks, controllers });
  await eventually(async () => assert.equal(await storedVersions(plane), ['v2']), { timeoutMs: 60_000 }).finally(() =>
    manager.stop(),
  );
  const edited = [
    ['f:spec', 'f:look', 'f:colour'],
    ['f:spec', 'f:remark'],
  ];
  assert.equal((await owners(plane, 'broken')).editor, ['example.com/v2', ...edited.map(idOf)]);
  assert.match(await migrateStorage(connection, 'gadgets.example.com').catch(String), 'forbidden');
});

test('warns of a manager that writes in the old version again', async ({ plane, connection }) => {
  await applier(plane)('late', service('v1', 'a', { host: 'shop' }));
  const onProgress = (done) => done === 4 && (again = applier(plane)('late', service('v1', 'a', { host: 'shop' })));
  let again;
  // Holds the second list back until that write is done.
  const waiting: any = {
    client: (resource) => {
      const client = connection.client(resource);
      const pages = client.pages.bind(client);
      return Object.assign(client, {
        async *pages(options) {
          await again;
          yield* pages(options);
        },
      });
    },
  };
  const { rewritten, oldWriters } = await migrateStorage(waiting, CRD, { onProgress });
  assert.equal([rewritten, oldWriters], [1, [{ manager: 'late', apiVersion: 'example.com/v1', objects: 1 }]]);
});

test('refuses more than its limits before it writes', async ({ plane, connection }) => {
  const { status, stderr } = await command(plane, ['migrate', CRD, '--concurrency', '257']);
  assert.equal([status, /from 1 to 256/.test(stderr)], [2, true]);

  // No test can store that many, so the real page gets a larger count.
  const crowded: any = {
    client(resource) {
      const client = connection.client(resource);
      const pages = client.pages.bind(client);
      return Object.assign(client, {
        async *pages(options) {
          for await (const page of pages(options)) yield { ...page, metadata: { remainingItemCount: 2_000_000 } };
        },
      });
    },
  };
  const onProgress = () => assert.unreachable('an object was visited');
  const thrown = await migrateStorage(crowded, CRD, { onProgress }).catch((error) => error);
  assert.match(thrown.message, 'a migration takes at most 2000000', thrown.stack);
});

test('migrates a CRD with no webhook, and says what is wrong with a name', async ({ plane }) => {
  assert.is((await command(plane, ['migrate', 'gadgets.example.com'])).status, 0);
  const { metadata } = (await plane.request('GET', '/apis/example.com/v1/namespaces/default/gadgets/g')).body;
  assert.equal(
    [metadata.managedFields[0].apiVersion, await storedVersions(plane, 'gadgets.example.com')],
    ['example.com/v2', ['v2']],
  );

  const { status, stderr } = await command(plane, ['migrate', 'gadgets']);
  assert.is(status, 2);
  assert.match(stderr, 'Did you mean gadgets.example.com?');
});

test.run();
