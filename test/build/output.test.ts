// The output folder: what is written, what is removed, and what a fault on disk leaves behind.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { build } from '../../generator/index.js';
import { GENERATED_NOTICE } from '../../generator/model/output.js';
import { checkPaths } from '../../generator/output/paths.js';
import { launcher, readFiles, temporaryFolder, writeFiles } from '../support/project.js';
import { suite } from '../support/suite.js';
import { buildFiles, schemaSource } from './support.js';

const test = suite('output');

const source = (kind, description = 'A size.') =>
  schemaSource({ type: 'object', properties: { size: { type: 'integer', description } } }, { kind });
const TWO_KINDS = { 'schemas/a.json': source('Apple'), 'schemas/b.json': source('Berry') };
const outputOf = (cwd) => readFiles(path.join(cwd, 'generated'));

test('every generated file says that it is, and a second build touches nothing', async () => {
  const { cwd, output, stubs } = await buildFiles(TWO_KINDS);
  for (const [name, text] of Object.entries(output)) assert.ok(text.slice(0, 512).includes(GENERATED_NOTICE), name);
  assert.equal(
    stubs.map((stub) => path.relative(cwd, stub)),
    ['webhooks/example.com/v1/apple.ts', 'webhooks/example.com/v1/berry.ts'],
  );
  fs.writeFileSync(stubs[0], 'mine');
  const again = await build({ cwd });
  assert.equal([again.ok, again.changes, again.stubs], [true, [], []]);
  assert.is(fs.readFileSync(stubs[0], 'utf8'), 'mine');
});

test('the bytes depend on neither the folder, the file names nor their order', async () => {
  const first = await buildFiles(TWO_KINDS);
  const second = await buildFiles(
    { 'z.json': source('Apple'), 'x/y.json': source('Berry') },
    { sources: ['z.json', 'x'] },
  );
  assert.equal(second.output, first.output);
});

test('--check names stale, missing and orphaned files, ignores stubs and line ends, and writes nothing', async () => {
  const { cwd, output } = await buildFiles(TWO_KINDS);
  fs.rmSync(path.join(cwd, 'webhooks'), { recursive: true });
  writeFiles(
    path.join(cwd, 'generated'),
    Object.fromEntries(Object.entries(output).map(([name, text]) => [name, text.replaceAll('\n', '\r\n')])),
  );
  assert.ok((await build({ cwd, check: true })).ok);

  writeFiles(cwd, { 'schemas/a.json': source('Apple', 'Another.'), 'schemas/b.json': source('Cherry') });
  const before = readFiles(cwd);
  const { ok, changes } = await build({ cwd, check: true });
  const ofCrds = changes
    .filter((change) => change.path.startsWith('crds/example'))
    .map((change) => `${change.kind} ${change.path}`);
  assert.not.ok(ok);
  assert.equal(ofCrds, [
    'stale crds/example.com_apples.yaml',
    'orphaned crds/example.com_berries.yaml',
    'missing crds/example.com_cherries.yaml',
  ]);
  assert.equal(readFiles(cwd), before);
});

test('orphans go, and files that crdgen did not write stay', async () => {
  const { cwd, output } = await buildFiles(TWO_KINDS);
  const mine = {
    'crds/notes.md': 'mine',
    'samples/copy.yaml': output['samples/example.com_v1_berry.yaml'],
    'docs/example.com_berries.md': 'rewritten by hand',
  };
  writeFiles(path.join(cwd, 'generated'), mine);
  fs.rmSync(path.join(cwd, 'schemas/b.json'));
  const { diagnostics } = await build({ cwd });
  assert.equal(
    diagnostics.map(({ code }) => code),
    ['kept-orphan'],
  );
  assert.equal(outputOf(cwd), { ...(await buildFiles({ 'schemas/a.json': source('Apple') })).output, ...mine });
});

test('a file of the user is never replaced', async () => {
  const { codes, output } = await buildFiles({ ...TWO_KINDS, 'generated/crds/kustomization.yaml': 'mine' });
  assert.equal([codes, output], [['foreign-file'], { 'crds/kustomization.yaml': 'mine' }]);
});

test('a record that was edited or merged badly removes nothing outside the folder', async () => {
  const outside = `# ${GENERATED_NOTICE}\n`;
  const { cwd, output } = await buildFiles({ ...TWO_KINDS, 'other/kept.yaml': outside });
  fs.symlinkSync(path.join(cwd, 'other'), path.join(cwd, 'generated/link'));
  const lines = [
    '<<<<<<< ours',
    '../other/kept.yaml',
    '=======',
    path.join(cwd, 'other/kept.yaml'),
    'link/kept.yaml',
    '>>>>>>> theirs',
  ];
  fs.appendFileSync(path.join(cwd, 'generated/.crdgen-files'), lines.join('\n'));
  assert.ok((await build({ cwd })).ok);
  assert.equal(readFiles(path.join(cwd, 'other')), { 'kept.yaml': outside });
  assert.is(outputOf(cwd)['.crdgen-files'], output['.crdgen-files']);
});

test('no name from a source leads outside the folder', async () => {
  for (const header of [
    { plural: '../../x' },
    { singular: '../x' },
    { apiVersion: '../v1' },
    { apiVersion: 'example.com/..' },
  ]) {
    const { ok, cwd } = await buildFiles({ 'schemas/a.json': schemaSource({ type: 'object' }, header) });
    assert.equal([ok, fs.readdirSync(cwd)], [false, ['schemas']]);
  }
  const files = ['a/../../b', '/a', 'a\\b', 'Same', 'same'].map((name) => ({ path: name, text: '' }));
  assert.equal(
    checkPaths(files).map(({ code }) => code),
    ['unsafe-path', 'unsafe-path', 'unsafe-path', 'output-clash'],
  );
});

test('a failed build leaves the last good output', async () => {
  const { cwd, output } = await buildFiles(TWO_KINDS);
  writeFiles(cwd, { 'schemas/a.json': source('Apple', 'Another.'), 'schemas/b.json': '{' });
  assert.not.ok((await build({ cwd })).ok);
  assert.equal(outputOf(cwd), output);
});

test('when the disk takes no more, the message says so and the old output stays', async () => {
  const { cwd, output } = await buildFiles(TWO_KINDS);
  writeFiles(cwd, { 'schemas/b.json': source('Berry', 'long '.repeat(5000)) });
  const limited = ['-c', 'ulimit -f 16; exec "$@"', 'sh', process.execPath, launcher, 'build'];
  const { status, stderr } = spawnSync('sh', limited, { cwd, encoding: 'utf8' });
  assert.is(status, 2);
  assert.match(stderr, /generated\/\S+berr\S+: error: cannot be written: the file is larger than/);
  assert.equal(outputOf(cwd), output);
  assert.ok((await build({ cwd })).ok);
});

test('a read-only folder is a clear error, and no error while it is current', async () => {
  const { cwd, output } = await buildFiles(TWO_KINDS);
  const isRoot = process.getuid?.() === 0;
  fs.chmodSync(cwd, 0o755);
  fs.chmodSync(path.join(cwd, 'generated'), 0o555);
  // Root may write anywhere.
  if (isRoot) process.seteuid!(65534);
  try {
    assert.ok((await build({ cwd })).ok);
    const thrown = await build({ cwd, sources: ['schemas/a.json'] }).catch((error) => error);
    assert.is(thrown.message, 'cannot be written: permission denied');
  } finally {
    if (isRoot) process.seteuid!(0);
    fs.chmodSync(path.join(cwd, 'generated'), 0o755);
  }
  assert.equal(outputOf(cwd), output);
});

test('after a kill in mid-write every file is whole, and the next build repairs the rest', async () => {
  const next = { 'schemas/a.json': source('Apple', 'Another.'), 'schemas/b.json': source('Cherry') };
  const wanted = (await buildFiles(next)).output;
  for (const renames of [3, 9]) {
    const { cwd, output } = await buildFiles(TWO_KINDS);
    const killer = `import fs from 'node:fs'; import { syncBuiltinESMExports } from 'node:module';
      const rename = fs.renameSync; let count = 0;
      fs.renameSync = (...args) => (++count > ${renames} ? process.kill(process.pid, 'SIGKILL') : rename(...args));
      syncBuiltinESMExports();`;
    writeFiles(cwd, { ...next, 'killer.mjs': killer });
    assert.is(spawnSync(process.execPath, ['--import', './killer.mjs', launcher, 'build'], { cwd }).signal, 'SIGKILL');
    for (const [name, text] of Object.entries(outputOf(cwd))) {
      if (!name.startsWith('.crdgen-')) assert.ok(text === output[name] || text === wanted[name], name);
    }
    // Spares the test the ten seconds after which a lock counts as abandoned.
    fs.utimesSync(path.join(cwd, 'generated/.crdgen-lock'), 0, 0);
    // The sources go back, so what the killed build added is now an orphan.
    writeFiles(cwd, TWO_KINDS);
    assert.ok((await build({ cwd })).ok);
    assert.equal(outputOf(cwd), output);
  }
});

test('builds at once leave the whole output of one of them', async () => {
  const cwd = temporaryFolder(TWO_KINDS);
  const names = Object.keys(TWO_KINDS);
  const builds = [...names, ...names].map((name) =>
    spawn(process.execPath, [launcher, 'build', name], { cwd, stdio: 'ignore' }),
  );
  assert.equal(await Promise.all(builds.map(async (child) => (await once(child, 'exit'))[0])), [0, 0, 0, 0]);
  const checks = await Promise.all(names.map((name) => build({ cwd, sources: [name], check: true })));
  assert.is(checks.filter(({ ok }) => ok).length, 1);
});

test('a build waits while another holds the folder', async () => {
  const { cwd } = await buildFiles(TWO_KINDS);
  const held = path.join(cwd, 'generated/.crdgen-lock');
  fs.mkdirSync(held);
  let isReleased = false;
  setTimeout(() => {
    isReleased = true;
    fs.rmdirSync(held);
  }, 500);
  await build({ cwd });
  assert.ok(isReleased);
});

test("the lock leaves a signal to the program's own listener", () => {
  const listener = `const alive = setInterval(() => {}, 1000);
    process.once('SIGTERM', () => clearInterval(alive));
    const { build } = await import(${JSON.stringify(new URL('../../dist/generator/index.js', import.meta.url))});
    await build();
    process.kill(process.pid, 'SIGTERM');`;
  const cwd = temporaryFolder({ ...TWO_KINDS, 'program.mjs': listener });
  assert.is(spawnSync(process.execPath, ['program.mjs'], { cwd }).status, 0);
});

test('a record of format 1 opens, and a newer one is refused', async () => {
  const old = {
    'generated/.crdgen-files': `# ${GENERATED_NOTICE}\n# format 1\nold/a.yaml\n`,
    'generated/old/a.yaml': `# ${GENERATED_NOTICE}\n`,
  };
  const { cwd } = await buildFiles({ ...TWO_KINDS, ...old });
  assert.not.ok(fs.existsSync(path.join(cwd, 'generated/old')));
  writeFiles(cwd, { 'generated/.crdgen-files': '# format 2\n' });
  assert.match((await build({ cwd }).catch((error) => error)).message, /format 2/);
});

test.run();
