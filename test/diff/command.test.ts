import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { diff } from '../../generator/diff/index.js';
import { toYaml } from '../../generator/emit/yaml.js';
import { crdgen, readFiles, temporaryFolder, writeFiles } from '../support/project.js';
import { suite } from '../support/suite.js';
import { brief } from './support/cases.js';
import { crdOf, crdWith, integer, object, rules, text, version, widget } from './support/crds.js';
import { commit, git } from './support/git.js';

const test = suite('diff: inputs and policy');

const upTo = (maximum: number, name = 'v1') =>
  toYaml(crdOf([version(name, object({ size: { ...integer, maximum } }))]));
const TIGHTENED = ['breaking! limit-tightened spec.size'];
const sides = { old: 'old.yaml', new: 'new.yaml' };
const tightening = { 'old.yaml': upTo(9), 'new.yaml': upTo(5) };

const briefs = async (options) => (await diff(options)).changes.map(brief);
const faultOf = (options) =>
  diff(options).then(
    () => assert.unreachable('no error'),
    (thrown) => thrown.diagnostics[0],
  );

/** The branch `work` left `main` at a maximum of 9, and `main` has since gone to 3. The working tree says 5. */
function repository(folder = '') {
  const [cwd, file] = [temporaryFolder(), `${folder}generated/crds/a widget.yaml`];
  git(cwd, 'init', '--initial-branch=main');
  commit(cwd, { [file]: upTo(9), [`${folder}generated/crds/kustomization.yaml`]: 'resources: []\n' });
  git(cwd, 'branch', 'work');
  commit(cwd, { [file]: upTo(3) });
  git(cwd, 'checkout', 'work');
  commit(cwd, { 'notes.txt': 'work' });
  writeFiles(cwd, { [file]: upTo(5) });
  return cwd;
}

test('--base compares the working tree with the merge base, and touches nothing', async () => {
  const cwd = repository();
  const before = readFiles(cwd);
  assert.equal(await briefs({ base: 'main', cwd }), TIGHTENED);
  assert.equal(readFiles(cwd), before);
});

test('a side may be a ref with a path, from the root or from here', async () => {
  const cwd = path.join(repository('api/'), 'api');
  assert.equal(await briefs({ base: 'main', cwd }), TIGHTENED);
  for (const old of ['HEAD:api/generated/crds/', 'HEAD:./generated', 'HEAD:generated/crds/a widget.yaml', 'HEAD:']) {
    assert.equal(await briefs({ old, new: 'main:api', cwd }), TIGHTENED, old);
  }
});

test('a folder that the base lacks has only new CRDs, unless git ignores it', async () => {
  const cwd = repository();
  writeFiles(cwd, { 'more/a.yaml': upTo(1), 'ignored/a.yaml': upTo(1), '.gitignore': 'ignored\n' });
  assert.equal(await briefs({ base: 'main', new: 'more', cwd }), ['safe crd-added']);
  assert.match((await faultOf({ base: 'main', new: 'ignored', cwd })).message, /git ignores/);
});

test('an unknown ref or path, a shallow clone and no repository each say what to do', async () => {
  const cwd = repository();
  assert.match((await faultOf({ base: 'origin/nope', cwd })).hint, /git fetch origin nope/);
  assert.is((await faultOf({ base: '--output=x', cwd })).code, 'unknown-ref');
  assert.is((await faultOf({ old: 'main:nope', new: 'generated', cwd })).code, 'path-not-in-ref');
  assert.is((await faultOf({ base: 'main', cwd: temporaryFolder() })).code, 'git-failed');

  const clone = temporaryFolder();
  git(clone, 'clone', '--depth=1', '--no-single-branch', `file://${cwd}`, '.');
  const fault = await faultOf({ base: 'origin/main', cwd: clone });
  assert.is(fault.code, 'shallow-clone');
  assert.match(fault.hint, /fetch-depth: 0/);
});

test('the way that a file is saved is no change', async () => {
  const crd = crdWith(object({ size: integer }));
  const cwd = temporaryFolder({
    'a.yaml': `\ufeff# A comment\n---\n${toYaml(crd)}---\nkind: ConfigMap\n`.replaceAll('\n', '\r\n'),
    'b/list.json': JSON.stringify({ kind: 'List', items: [crd, crd] }),
  });
  assert.equal(await briefs({ old: 'a.yaml', new: 'b', cwd }), []);
});

test('a side that cannot be trusted is an error at its place', async () => {
  const cwd = temporaryFolder({
    'good.yaml': upTo(1),
    'typed.yaml': upTo(1).replace('maximum: 1', 'maximum: one'),
    'beta.yaml': upTo(1).replace('io/v1', 'io/v1beta1'),
    'patch.yaml': upTo(1).replace(/^spec:[^]*/m, ''),
    'twice.yaml': `${upTo(1)}---\n${upTo(2)}`,
    'other.yaml': 'kind: ConfigMap\n',
  });
  const wanted = {
    typed: 'unreadable-crd',
    beta: 'unreadable-crd',
    patch: 'unreadable-crd',
    twice: 'duplicate-crd',
    absent: 'unreadable-input',
  };
  for (const [name, code] of Object.entries(wanted)) {
    const fault = await faultOf({ old: 'good.yaml', new: `${name}.yaml`, cwd });
    assert.equal([fault.code, path.basename(fault.file)], [code, `${name}.yaml`]);
  }
  assert.is((await faultOf({ old: 'other.yaml', new: 'other.yaml', cwd })).code, 'no-crds');
  assert.is((await faultOf({ old: 'good.yaml', cwd })).code, 'diff-usage');
  const { changes, diagnostics } = await diff({ old: 'good.yaml', new: 'other.yaml', cwd });
  assert.equal([changes.map(brief), diagnostics[0].code], [['breaking crd-removed'], 'no-crds']);
});

test('failOn moves the line, and the option wins over the config', async () => {
  const withDefault = (value) => toYaml(crdWith(object({ size: { ...integer, default: value } })));
  const cwd = temporaryFolder({ 'old.yaml': withDefault(1), 'new.yaml': withDefault(2) });
  const failed = async (failOn?) => (await diff({ ...sides, cwd, failOn })).failed;
  assert.equal(
    [await failed(), await failed('risky'), await failed('safe'), await failed('never')],
    [false, true, true, false],
  );
  writeFiles(cwd, { 'crdgen.config.yaml': 'diff: {failOn: risky}' });
  assert.equal([await failed(), await failed('breaking')], [true, false]);
});

test('an accepted break is reported and does not fail; an entry for something else does not cover it', async () => {
  const run = (entry) => {
    const accept = [{ crd: 'widgets.example.com', code: 'limit-tightened', reason: 'None is over 5.', ...entry }];
    return diff({
      ...sides,
      cwd: temporaryFolder({ ...tightening, 'crdgen.config.yaml': toYaml({ diff: { accept } }) }),
    });
  };
  const { changes, failed, diagnostics } = await run({ version: 'v1', path: 'spec.size' });
  assert.equal(
    [changes[0].severity, changes[0].accepted, failed, diagnostics],
    ['breaking', 'None is over 5.', false, []],
  );
  for (const entry of [
    { path: 'spec' },
    { version: 'v2' },
    { crd: 'gadgets.example.com' },
    { code: 'limit-tightend' },
  ]) {
    const other = await run(entry);
    assert.equal([other.failed, other.diagnostics[0].code], [true, 'unused-acceptance']);
  }
  assert.match(await run({ reason: undefined }).catch((thrown) => thrown.message), /reason/);
});

test('exemptAlpha exempts alpha versions only', async () => {
  for (const [name, fails] of [
    ['v1alpha1', false],
    ['v1beta1', true],
  ] as const) {
    const cwd = temporaryFolder({
      'old.yaml': upTo(9, name),
      'new.yaml': upTo(5, name),
      'crdgen.config.yaml': 'diff: {exemptAlpha: true}',
    });
    assert.is((await diff({ ...sides, cwd })).failed, fails, name);
  }
});

async function impactOf(old, next, specs: object[]) {
  const stream = specs.map((spec, i) => toYaml(widget(spec, `w${i}`))).join('---\n');
  const cwd = temporaryFolder({
    'old.yaml': toYaml(old),
    'new.yaml': toYaml(next),
    'live/all.yaml': `${stream}---\nkind: Other\n---\n[`,
  });
  const result = await diff({ ...sides, cwd, resources: ['live'] });
  return {
    ...result,
    hits: result.resources!.affected.map(({ name, path, effect, line }) => `${name} ${path} ${effect} ${line}`),
  };
}

test('--resources says which are hit, and which of those ratcheting spares', async () => {
  const old = object({ size: { ...integer, minimum: 0 }, colour: text, note: text });
  const next = object({
    size: { ...integer, minimum: 0, maximum: 5 },
    note: { ...text, ...rules("oldSelf != 'sealed'") },
  });
  const specs = [{ size: 1 }, { size: 9 }, { colour: 'red' }, { note: 'sealed' }, { size: -1 }];
  const { hits, resources, diagnostics } = await impactOf(crdWith(old), crdWith(next), specs);
  assert.equal(hits, ['w1 spec.size ratcheted 13', 'w2 spec.colour stripped 20', 'w3 spec.note refused 27']);
  assert.equal([resources!.checked, diagnostics.map(({ code }) => code)], [5, ['resources-not-checked']]);
  const gone = await impactOf(crdWith(old), crdOf([version('v2', old)]), [{}]);
  assert.equal(gone.hits, ['w0  unserved 1']);
});

test('a real resource makes a break of what the search could not', async () => {
  const [old, next] = [{}, rules('self * 7 % 1009 != 5')].map((more) =>
    crdWith(object({ size: { ...integer, minimum: 0, maximum: 99999, ...more } })),
  );
  assert.equal((await impactOf(old, next, [{ size: 1 }])).changes.map(brief), ['risky rule-added spec.size']);
  assert.equal((await impactOf(old, next, [{ size: 289 }])).changes.map(brief), ['breaking rule-added spec.size']);
});

test('the command exits 1 on a break, 0 without one and 2 on bad input', () => {
  const cwd = repository();
  const { status, stdout } = crdgen(['diff', '--base', 'main', 'generated', '--format', 'json'], { cwd });
  const [change] = JSON.parse(stdout).changes;
  assert.equal(
    [status, change.crd, change.version, change.witness.spec],
    [1, 'widgets.example.com', 'v1', { size: 6 }],
  );
  assert.match(fs.readFileSync(path.join(cwd, change.file), 'utf8').split('\n')[change.line - 1], /maximum: 5/);
  assert.is(crdgen(['diff', 'main:generated', 'generated'], { cwd }).status, 0);
  assert.is(crdgen(['diff', 'generated', 'nowhere'], { cwd }).status, 2);
});

test.run();
