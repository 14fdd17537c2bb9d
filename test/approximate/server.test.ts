// Approximations on a real server: random ones, and a built project with its untouched webhook.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { connect } from '../../lib/runtime/index.js';
import { clusterSuite } from '../support/cluster.js';
import { crdgen, importSource, readFiles, temporaryProject } from '../support/project.js';
import { foreignCase } from './foreign-schemas.js';
import { approximate, holds, MARK, sourceOf, thing } from './support.js';

const SCHEMAS = Number(process.env.SCHEMAS ?? 8);

const test = clusterSuite('approximation on the server');

const THEIRS = {
  type: 'object',
  properties: {
    name: { type: 'string', pattern: '(?<!-.)$' },
    slow: { type: 'string', pattern: '(?=^(a+)+$)' },
    ...Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`url${i}`, { type: 'string', format: 'uri' }])),
  },
};
const FILTER = `
type Expression = string | { not: Expression } | { all: Expression[] };
/** @crd example.com/v1 @scope Cluster */
export interface Filter { spec: { /** @approximate */ match: Expression } }`;

const projectWith = (mark: object, filter: string) =>
  temporaryProject({
    'schemas/thing.json': JSON.stringify(sourceOf({ properties: { jobs: { type: 'array', items: mark } } })),
    'schemas/theirs.json': JSON.stringify(THEIRS, undefined, 1),
    'schemas/filter.ts': filter,
  });
const diagnosticsOf = (cwd: string) => JSON.parse(crdgen(['build', '--format', 'json'], { cwd }).stdout).diagnostics;

test.before(async (context) => void (context.cluster = await connect({ kubeconfig: context.plane.kubeconfig })));
test.after(({ cluster }) => cluster?.close());

function clientOf(cluster: any, group: string, kind = 'Thing'): any {
  const resource = { group, version: 'v1', kind, plural: `${kind.toLowerCase()}s`, scope: 'Cluster' };
  return cluster.client(resource);
}

test('the server stores whole what ajv takes, on a create and on an apply', async ({ plane, cluster }) => {
  const cases = [];
  for (let seed = 0; seed < SCHEMAS; seed++) {
    const [found, group] = [foreignCase(seed, 8), `seed${seed}.example.com`];
    cases.push({ ...found, group, crd: (await approximate(found.schema, MARK, group)).crd });
  }
  await plane.installCrds(...cases.map(({ crd }) => crd));
  let count = 0;
  for (const { values, isValid, group, schema } of cases) {
    const things = clientOf(cluster, group);
    for (const value of values.filter((each) => isValid(each))) {
      for (const write of ['create', 'apply']) {
        const stored = await things[write](thing(value, group), { dryRun: true, fieldManager: 'test' }).catch(String);
        assert.ok(holds(stored.spec, value), JSON.stringify({ write, schema, value, stored }));
      }
      count++;
    }
  }
  if (process.env.SCHEMAS) console.log(`${count} values`);
  assert.ok(count > SCHEMAS);
});

test('a refusal that approximation would solve says so', () => {
  const found = diagnosticsOf(projectWith({ $ref: 'theirs.json' }, FILTER.replace('@approximate', '')));
  const hintOf = (code: string) => found.find((it: any) => it.code === code).hint;
  assert.match(hintOf('unsupported-pattern'), /x-approximate: true/);
  assert.match(hintOf('recursive-type'), /@approximate/);
});

test('the generated webhook checks the rest, and spares what an update leaves alone', async ({ plane, cluster }) => {
  const cwd = projectWith(MARK, FILTER);
  const { message, hint } = diagnosticsOf(cwd).find((it: any) => it.message.includes('of Thing'));
  assert.match(message, /^spec\.jobs\[\*\] of Thing v1 is approximated, with 302 losses\n.+\n.+, and 297 more$/);
  assert.match(hint, /crdgen add webhook -g example.com -v v1 -k Thing --validating/);
  const files = readFiles(path.join(cwd, 'generated'));
  assert.is(files['approximations/example.com_v1_thing.md'].match(/schemas\/theirs\.json:\d+/g)!.length, 302);

  await plane.installCrds(...['things', 'filters'].map((name) => parse(files[`crds/example.com_${name}.yaml`])));
  const [things, filters] = [clientOf(cluster, 'example.com'), clientOf(cluster, 'example.com', 'Filter')];
  const old = await things.create(thing({ jobs: [{ name: 'a-b' }] }));
  const { allWebhooks } = await importSource(cwd, 'generated/webhooks/index.ts');
  await plane.serveWebhooks(allWebhooks);

  const answer = (write: Promise<unknown>) => write.then(() => 'stored', String);
  const create = (...jobs: object[]) => answer(things.create(thing({ jobs }, 'example.com', 'b'), { dryRun: true }));
  const update = (...jobs: object[]) => answer(things.replace({ ...old, spec: { jobs } }, { dryRun: true }));
  assert.is(await create({ name: 'ab', url1: 'urn:a', more: 1 }), 'stored');
  assert.match(await create({}, { name: 'a-b' }), /spec\.jobs\[1\]\.name: must match pattern/);
  assert.match(await create({ slow: `${'a'.repeat(60)}b` }), /longer than the limit of 2000 ms/);
  assert.is(await update({ name: 'a-b', url1: 'urn:a' }), 'stored');
  assert.match(await update({ name: 'a-c' }), /name: must match pattern/);
  assert.match(await update({ name: 'a-b', url1: 'no uri' }), /url1: must match format/);

  const nested = (leaf: unknown) => Array.from({ length: 12 }).reduce((not) => ({ not }), leaf);
  const filter = (match: unknown) => answer(filters.create({ ...thing({ match }), kind: 'Filter' }, { dryRun: true }));
  assert.is(await filter(nested({ all: ['a'] })), 'stored');
  assert.match(await filter(nested({ all: [1] })), /spec\.match(\.not){12}\.all\[0\]/);
});

test('ajv is loaded only once a check is used', () => {
  const script = `
    import { createRequire } from 'node:module';
    import { jsonSchemaValidator } from 'crdgen/runtime';
    const isLoaded = () => Object.keys(createRequire(import.meta.url).cache).some((file) => file.includes('/ajv/'));
    const validator = jsonSchemaValidator({});
    console.log(isLoaded(), await validator.prepare().then(isLoaded));`;
  const cwd = temporaryProject({ 'main.js': script });
  assert.is(spawnSync(process.execPath, ['main.js'], { cwd, encoding: 'utf8' }).stdout, 'false true\n');
});

test.run();
