import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { build as bundle } from 'esbuild';
import * as assert from 'uvu/assert';
import { build } from '../../generator/build.js';
import { pack } from '../../generator/pack/index.js';
import { clusterSuite } from '../support/cluster.js';
import {
  crdgen,
  readFiles,
  repositoryRoot,
  temporaryFolder,
  temporaryProject,
  writeFiles,
} from '../support/project.js';

const SOURCE = `import type { Toleration } from 'crdgen/k8s/core/v1';

/** @crd example.com/v1 */
export interface Database {
  spec: {
    /** @maximum 9 @default 1 */
    replicas?: number;
    tolerations?: Toleration[];
  };
  status?: { ready?: boolean };
}
`;
const author = temporaryFolder({
  'schemas/database.ts': SOURCE,
  'package.json': '{"license": "MIT", "private": true}',
});
const consumer = temporaryProject();
const installed = path.join(consumer, 'node_modules/@shop/api');

const test = clusterSuite('clients for consumers', async () => {
  await build({ cwd: author });
  const { status, stderr } = crdgen(['pack', '@shop/api@1.2.0', '--out', installed], { cwd: author });
  assert.is(status, 0, stderr);
  return { crds: [path.join(author, 'generated/crds')] };
});

const node = (cwd, args, KUBECONFIG = '') =>
  promisify(execFile)(process.execPath, args, { cwd, env: { ...process.env, KUBECONFIG } }).then(
    ({ stdout }) => stdout,
    ({ stdout, stderr }) => assert.unreachable(stdout + stderr),
  );
const tsc = (cwd, compilerOptions, files) => {
  const options = { strict: true, target: 'es2022', module: 'nodenext', types: ['node'], ...compilerOptions };
  writeFiles(cwd, { 'tsconfig.json': JSON.stringify({ compilerOptions: options, files }) });
  return node(cwd, [path.join(repositoryRoot, 'node_modules/typescript/bin/tsc')]);
};
const asBundle = (cwd, entry) =>
  bundle({
    absWorkingDir: cwd,
    entryPoints: [entry],
    bundle: true,
    platform: 'node',
    format: 'esm',
    outfile: 'bundle.mjs',
  });

const program = (client, kinds, name) => `import { connect } from '${client}';
import { Database, validateDatabase, type DatabaseInput } from '${kinds}';

async function main() {
  const input = { apiVersion: 'example.com/v1', kind: 'Database', metadata: { name: '${name}' }, spec: {} } satisfies DatabaseInput;
  const { errors } = await validateDatabase({ ...input, spec: { replicas: 10 } });
  const connection = await connect();
  const replicas: number = (await connection.client(Database).apply(input)).spec.replicas;
  connection.close();
  console.log(errors[0]?.path, replicas);
}
void main();
`;
const PRINTED = 'spec.replicas 1\n';

test('the package is small, depends on nothing, and passes attw', async () => {
  const files = readFiles(installed);
  const manifest = JSON.parse(files['package.json']);
  assert.equal([manifest.name, manifest.version, manifest.license], ['@shop/api', '1.2.0', 'MIT']);
  assert.equal(
    Object.keys(manifest).filter((key) => /dependencies|private/i.test(key)),
    [],
  );
  assert.ok(Buffer.byteLength(Object.values(files).join('')) < 3_000_000);
  assert.match(files['NOTICES.txt'], /^re2js \d/m);
  const attw = path.join(repositoryRoot, 'node_modules/.bin/attw');
  assert.match(await node(installed, [attw, '--pack', '.', '--format', 'ascii']), 'No problems found');
});

test('it works from ES modules, CommonJS and a bundle, and in a controller', async ({ plane }) => {
  const [client, kinds] = ['@shop/api/client', '@shop/api/example.com/v1'];
  writeFiles(consumer, {
    'esm.mts': program(client, kinds, 'esm'),
    'cjs.cts': program(client, kinds, 'cjs'),
    'operator.mts': `import { connect, defineController, startManager } from 'crdgen/runtime';
import { eventually } from 'crdgen/testing';
import { createDatabaseClient, Database } from '${kinds}';

const connection = await connect();
const controller = defineController({ for: Database, reconcile: ({ spec }, { setStatus }) => setStatus({ ready: spec.replicas > 0 }) });
const manager = await startManager({ connection, controllers: [controller] });
await eventually(async () => (await createDatabaseClient(connection).get('esm')).status?.ready);
await manager.stop();
connection.close();
console.log('reconciled');
`,
  });
  await tsc(consumer, {}, ['esm.mts', 'cjs.cts', 'operator.mts']);
  await asBundle(consumer, 'esm.mjs');
  for (const file of ['esm.mjs', 'cjs.cjs', 'bundle.mjs'])
    assert.is(await node(consumer, [file], plane.kubeconfig), PRINTED, file);
  assert.match(await node(consumer, ['operator.mjs'], plane.kubeconfig), 'reconciled');
});

test("an operator gets the permissions for the package's kinds", async () => {
  writeFiles(consumer, {
    'crdgen.config.yaml': 'operator: {name: backup}',
    'controllers/backup.ts': `import { Database } from '@shop/api/example.com/v1';
import { defineController } from 'crdgen/runtime';
export default defineController({ for: Database, reconcile() {} });`,
  });
  assert.equal((await build({ cwd: consumer })).diagnostics, []);
  assert.match(Object.values(readFiles(path.join(consumer, 'generated/rbac'))).join(''), '- databases/status');
});

test('generated clients work in a CommonJS project, and in an ES module bundle', async ({ plane }) => {
  const project = temporaryProject({
    'package.json': '{}',
    'main.ts': program('crdgen/runtime', './clients/example.com/v1/index.js', 'plain'),
  });
  fs.cpSync(path.join(author, 'generated/clients'), path.join(project, 'clients'), { recursive: true });
  await asBundle(project, 'main.ts');
  await tsc(project, { skipLibCheck: true }, ['main.ts']);
  for (const file of ['main.js', 'bundle.mjs']) assert.is(await node(project, [file], plane.kubeconfig), PRINTED, file);
});

test('packing again removes what is gone, and bad input writes nothing', async () => {
  const cwd = temporaryFolder({ 'schemas/database.ts': SOURCE, 'mine/package.json': '{}' });
  const faultOf = (options) =>
    pack({ package: 'api@1.0.0', out: 'out', cwd, ...options }).then(
      ({ diagnostics }) => diagnostics[0].message,
      ({ message }) => message,
    );
  assert.match(await faultOf({ package: '@shop/api' }), 'needs a version');
  assert.match(await faultOf({ package: 'Api@1.0.0' }), 'lower-case');
  for (const out of ['.', 'generated', 'schemas/package']) assert.match(await faultOf({ out }), 'a folder of its own');
  assert.match(await faultOf({ out: 'mine' }), 'which crdgen did not write');
  assert.equal(Object.keys(readFiles(cwd)), ['mine/package.json', 'schemas/database.ts']);

  await pack({ package: 'api@1.0.0', out: 'out', cwd });
  writeFiles(cwd, { 'schemas/database.ts': SOURCE.replace('com/v1', 'com/v2') });
  const { modules } = await pack({ package: 'api@2.0.0', out: 'out', cwd });
  assert.equal(modules, ['api/example.com/v2', 'api/client']);
  assert.equal(fs.readdirSync(path.join(cwd, 'out/example.com')), ['v2']);
});

test.run();
