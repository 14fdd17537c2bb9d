import path from 'node:path';
import * as assert from 'uvu/assert';
import { build } from '../../generator/build.js';
import { textReport } from '../../generator/cli/diff.js';
import { diff } from '../../generator/diff/index.js';
import { toYaml } from '../../generator/emit/yaml.js';
import { crdgen, temporaryFolder, writeFiles } from '../support/project.js';
import { suite } from '../support/suite.js';
import { brief } from './support/cases.js';
import { changesBetween, crdOf, crdWith, integer, list, object, rules, text, version } from './support/crds.js';
import { commit, git } from './support/git.js';

process.env.NO_COLOR = '1';
const test = suite('diff: for reviewers');

const between = (old, next) =>
  diff({
    old: 'old.json',
    new: 'new.json',
    cwd: temporaryFolder({ 'old.json': JSON.stringify(old), 'new.json': JSON.stringify(next) }),
  });
const upTo = (maximum) => toYaml(crdWith(object({ size: { ...integer, maximum } })));
const source = (maximum) => `/** @crd example.com/v1 */
export interface Thing {
  spec: {
    name: string;
    /** @maximum ${maximum} */
    size?: number;
  };
}
`;

test("a change points at its source from the repository's root, and is seen without a build", async () => {
  const root = temporaryFolder({ 'apps/api/schemas/thing.ts': source(9) });
  const cwd = path.join(root, 'apps/api');
  await build({ cwd });
  git(root, 'init', '--initial-branch=main');
  commit(root, {});
  const fresh = await diff({ base: 'main', cwd });
  assert.equal([fresh.changes, fresh.diagnostics], [[], []]);

  writeFiles(cwd, { 'schemas/thing.ts': source(5) });
  const { status, stdout } = crdgen(['diff', '--base', 'main', '--format', 'github'], { cwd });
  assert.is(status, 1);
  assert.match(stdout, /^::warning file=apps\/api\/schemas\/thing\.ts,.*title=stale-output/m);
  assert.match(stdout, /^::error file=apps\/api\/schemas\/thing\.ts,line=5,.*limit-tightened/m);

  writeFiles(cwd, { 'schemas/thing.ts': source('nine') });
  assert.match((await diff({ base: 'main', cwd })).diagnostics[0].message, 'the sources do not build');
  writeFiles(cwd, { 'schemas/thing.ts': source(9).replace('Thing', 'Other') });
  const renamed = await diff({ base: 'main', cwd });
  assert.equal(renamed.changes.map(brief), ['safe crd-added']);
  assert.match(renamed.diagnostics[1].message, 'no source gives things.example.com');
});

test('a report leads with a summary, then lost data, then refused writes', async () => {
  const result = await between(
    crdWith(object({ a: integer, m: { ...integer, default: 1 }, z: text }), {
      selectableFields: [{ jsonPath: '.spec.a' }],
    }),
    crdWith(object({ a: { ...integer, minimum: 1 }, m: { ...integer, default: 2 } })),
  );
  assert.equal(
    result.changes.map(({ code, harm }) => [code, harm]),
    [
      ['field-removed', 'data-lost'],
      ['limit-tightened', 'writes-refused'],
      ['selectable-field-removed', undefined],
      ['default-changed', undefined],
    ],
  );
  assert.match(
    textReport(result),
    /^3 breaking and 1 risky changes in 1 CRD\.\nData is lost: 1 change in widgets.*\nWrites are refused/,
  );
});

test('each of several replaced rules is one change', () => {
  const fields = { low: integer, high: integer, name: text };
  const changes = changesBetween(
    crdWith(object(fields, rules('self.low <= self.high', "self.name != 'a'", 'self.low != 7'))),
    crdWith(object(fields, rules("self.name != 'a' && self.name != 'b'", 'self.low < self.high'))),
  );
  assert.equal(
    changes.map(({ code }) => code),
    ['rule-changed', 'rule-changed', 'rule-removed'],
  );
  assert.match(changes[0].message, 'self.low < self.high (it was: self.low <= self.high)');
});

const required = { required: ['a'] };
const CLIENT_CASES = [
  ['no longer required', object({ a: text }, required), object({ a: text }), 'major'],
  [
    'no longer required, with a default',
    object({ a: text }, required),
    object({ a: { ...text, default: 'x' } }),
    'minor',
  ],
  ['a lost default', object({ a: { ...text, default: 'x' } }), object({ a: text }), 'major'],
  ['newly required', object({ a: text }), object({ a: text }, required), 'major'],
  ['an optional field', object({ a: text }), object({ a: text, b: text }), 'minor'],
  ['a field gone from the items', list(object({ a: text, b: text })), list(object({ a: text })), 'major'],
  ['a new value of an enum', { ...text, enum: ['a'] }, { ...text, enum: ['a', 'b'] }, 'major'],
  ['nullable', text, { ...text, nullable: true }, 'major'],
  ['a bigint', integer, { ...integer, format: 'int64' }, 'major'],
  ['a limit', text, { ...text, maxLength: 3 }, 'patch'],
  ['integer to number', integer, { type: 'number' }, 'patch'],
];
for (const [name, old, next, release] of CLIENT_CASES)
  test(`clients: ${name}`, async () =>
    assert.is((await between(crdWith(old), crdWith(next))).clients.release, release));

test('clients: versions', async () => {
  const two = crdOf([version('v1', text), version('v2', text, { storage: false })]);
  assert.is((await between(crdWith(text), two)).clients.release, 'minor');
  assert.equal((await between(two, crdWith(text))).clients.reasons, [
    { crd: 'widgets.example.com', version: 'v2', path: '', release: 'major', message: 'module removed' },
  ]);
});

test('a lifted protection and a moved webhook are risky', () => {
  const plain = crdWith(text);
  const annotated = (annotations) => ({ ...plain, metadata: { ...plain.metadata, annotations } });
  for (const kept of [
    { 'helm.sh/resource-policy': 'keep' },
    { 'argocd.argoproj.io/sync-options': 'A=b,Prune=false' },
  ]) {
    assert.equal(changesBetween(annotated(kept), plain).map(brief), ['risky metadata-changed']);
    assert.ok(changesBetween(plain, annotated(kept)).every(({ severity }) => severity === 'safe'));
  }
  const at = (namespace) =>
    crdOf([version('v1', text)], {
      conversion: {
        strategy: 'Webhook',
        webhook: { conversionReviewVersions: ['v1'], clientConfig: { service: { namespace, name: 's' } } },
      },
    });
  const [moved] = changesBetween(at('a'), at('b'));
  assert.is(brief(moved), 'risky conversion-changed');
  assert.match(moved.message, 'from a/s:443 to b/s:443');
});

test('either side can be standard input', () => {
  const cwd = temporaryFolder({ 'nine.yaml': upTo(9) });
  assert.match(crdgen(['diff', 'nine.yaml', '-'], { cwd, input: upTo(5) }).stdout, 'maximum changed from 9 to 5');
  assert.match(crdgen(['diff', '-', 'nine.yaml'], { cwd, input: upTo(5) }).stdout, 'maximum changed from 5 to 9');
});

test('a command renders each side, in git too', async () => {
  const root = temporaryFolder();
  const cwd = path.join(root, 'app');
  git(root, 'init', '--initial-branch=main');
  const print = "process.stdout.write(require('fs').readFileSync(__dirname + '/../../base.yaml'))";
  commit(root, { 'base.yaml': upTo(9), 'app/an $(odd) one/index.js': print });
  writeFiles(root, { 'base.yaml': upTo(5) });
  for (const render of ['node {}', 'node index.js']) {
    const { changes } = await diff({ base: 'main', new: 'an $(odd) one', render, cwd });
    assert.equal(changes.map(brief), ['breaking! limit-tightened spec.size']);
  }
  assert.is(git(root, 'status', '--short'), ' M base.yaml\n');
  const thrown = await diff({ old: '.', new: '.', render: 'echo no chart >&2; exit 3', cwd }).catch((error) => error);
  assert.match(thrown.message, 'failed for .: no chart');
});

test.run();
