import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { githubAnnotation } from '../../generator/cli/report.js';
import { loadConfig } from '../../generator/config/load.js';
import { assertGolden } from '../support/golden.js';
import { crdgen, repositoryRoot, temporaryFolder, writeFiles } from '../support/project.js';
import { suite } from '../support/suite.js';
import { buildFiles, schemaSource } from './support.js';

const test = suite('the command line');
const golden = (name) => new URL(`golden/${name}`, import.meta.url);
const sized = (size) => schemaSource({ type: 'object', properties: { size: { type: 'integer', ...size } } });

test('one run reports every fault, with its place, line, cause and fix', () => {
  const cwd = path.join(repositoryRoot, 'test/build/fixtures/faults');
  const { status, stdout, stderr } = crdgen(['build', '.', '--out', path.join(temporaryFolder(), 'out')], { cwd });
  assert.equal([status, stdout], [1, '']);
  assertGolden(golden('faults.txt'), stderr);
});

test('json and github formats', () => {
  const cwd = temporaryFolder({ 'schemas/a,b.json': sized({ minimum: 5, maximum: 1 }) });
  const [{ message, hint, ...found }] = JSON.parse(crdgen(['build', '--format', 'json'], { cwd }).stdout).diagnostics;
  assert.equal(found, { severity: 'error', code: 'impossible-bounds', file: 'schemas/a,b.json', line: 16, column: 11 });
  const { stdout } = crdgen(['build', '--format', 'github'], { cwd });
  assert.is(stdout, `::error file=schemas/a%2Cb.json,line=16,col=11,title=impossible-bounds::${message}%0A${hint}\n`);
  assert.is(githubAnnotation('warning', {}, 'a:b', '100%\n::error::x'), '::warning title=a%3Ab::100%25%0A::error::x');
});

test('--check exits 1 and shows the diff of each file', async () => {
  const { cwd } = await buildFiles({ 'schemas/a.json': sized({ maximum: 1 }) });
  assert.is(crdgen(['build', '--check'], { cwd }).status, 0);
  writeFiles(cwd, { 'schemas/a.json': sized({ maximum: 2 }) });
  const { status, stdout } = crdgen(['build', '--check'], { cwd });
  assert.is(status, 1);
  assertGolden(golden('check.txt'), stdout);
});

test('wrong usage and unreadable input exit 2 without a stack trace', () => {
  const cwd = temporaryFolder();
  const cases = {
    '': /Name a command/,
    biuld: /Did you mean build/,
    'build --chek': /chek/,
    'build --format xml': /xml/,
    'build --check --watch': /together/,
    build: /^schemas: error: cannot be read/,
  };
  for (const [line, pattern] of Object.entries(cases)) {
    const { status, stderr } = crdgen(line.split(' ').filter(Boolean), { cwd });
    assert.is(status, 2, line);
    assert.match(stderr, pattern);
    assert.not.match(stderr, /^\s+at /m);
  }
  assert.equal(fs.readdirSync(cwd), []);
});

test('every command has an example, and completes', () => {
  const cwd = temporaryFolder();
  const completions = crdgen(['--get-yargs-completions', 'crdgen', ''], {
    cwd,
    env: { SHELL: '/bin/bash', ZSH_NAME: '' },
  }).stdout;
  const commands = completions
    .trim()
    .split('\n')
    .filter((word) => !word.startsWith('-'));
  assert.ok(commands.includes('build'));
  for (const name of commands) assert.match(crdgen([name, '--help'], { cwd }).stdout, /Examples:\n +crdgen /, name);
  assert.match(crdgen(['completion'], { cwd }).stdout, 'crdgen --get-yargs-completions');
  assert.match(crdgen(['--version'], { cwd }).stdout, /^\d+\.\d+\.\d+\n$/);
});

test('colour is for those who want it', () => {
  const cwd = temporaryFolder();
  assert.match(crdgen(['build'], { cwd, env: { NO_COLOR: '', FORCE_COLOR: '1' } }).stderr, '\x1b[31m');
  assert.not.match(crdgen(['build'], { cwd, env: { NO_COLOR: '1', FORCE_COLOR: '1' } }).stderr, '\x1b');
});

test('the config chooses sources and outputs', async () => {
  const config =
    '\ufeff# Ours.\r\nsources: api\r\nkubernetesVersion: 1.30\r\ndiff:\r\noutputs: {clients: false, samples: false, docs: false, json-schema: false, rbac: off}\r\n';
  const { cwd, output } = await buildFiles({ 'api/a.json': sized({}), 'crdgen.config.yaml': config });
  assert.equal(Object.keys(output), ['.crdgen-files', 'crds/example.com_things.yaml', 'crds/kustomization.yaml']);
  assert.is((await loadConfig(cwd)).kubernetesVersion, '1.30');
});

test("other sources built into another folder are no part of the project's operator", async () => {
  const files = {
    'crdgen.config.yaml': 'operator: {name: shop, webhooks: {example.com/v1/Thing: {validating: true}}}',
    'schemas/a.json': sized({}),
    'other/b.json': schemaSource({ type: 'object' }, { kind: 'Other' }),
  };
  const deploys = ({ ok, changes }) => [ok, changes.some((change) => change.path.startsWith('deploy/'))];
  assert.equal(deploys(await buildFiles(files, { sources: ['other'], out: 'vendor' })), [true, false]);
  assert.equal(deploys(await buildFiles(files, { sources: ['schemas'], out: 'copy' })), [true, true]);
});

test('a bad config names the setting and its line', async () => {
  const thrown = await loadConfig(
    temporaryFolder({ 'crdgen.config.yaml': 'out: 1\noutputs:\n  sample: false\n' }),
  ).catch((error) => error);
  assert.equal(
    thrown.diagnostics.map(({ line, message, hint }) => [line, message, hint]),
    [
      [1, 'out must be string', undefined],
      [3, 'unknown setting outputs.sample', 'Did you mean samples?'],
    ],
  );
});

test('sources that declare no kind are an error', async () => {
  assert.equal((await buildFiles({ 'schemas/a.json': '{"type": "object"}' })).found, [
    'schemas/a.json:1 error no-kinds',
  ]);
});

test.run();
