import path from 'node:path';
import * as assert from 'uvu/assert';
import { toYaml } from '../../generator/emit/yaml.js';
import { validate } from '../../generator/validate/index.js';
import { crdgen, temporaryFolder } from '../support/project.js';
import { suite } from '../support/suite.js';
import { crdOf, INTEGER, objectOf, resourceOf, rules, TEXT } from './support.js';

const test = suite('crdgen validate');

const spec = objectOf({
  size: { ...INTEGER, maximum: 9, default: 1 },
  country: TEXT,
  enabled: { type: 'boolean' },
  serial: { ...INTEGER, ...rules({ rule: 'self == oldSelf', message: 'serial is fixed' }) },
});
const crd = crdOf(spec, {
  root: { properties: { status: objectOf({ phase: { ...TEXT, enum: ['Ready'] } }) } },
  version: { subresources: { status: {} } },
});

const thing = (body: string, metadata = 'name: one') =>
  `apiVersion: example.com/v1\nkind: Thing\nmetadata: {${metadata}}\n${body}\n`;
const OTHER = 'apiVersion: example.org/v1\nkind: Other\nmetadata: {name: p}\n';
const stream = (...documents: string[]) => documents.join('---\n');
const project = (files: Record<string, string | Buffer>) =>
  temporaryFolder({ 'generated/crds/thing.yaml': toYaml(crd), ...files });

async function resultsOf(files: Record<string, string | Buffer>, options = {}) {
  return (await validate({ files: ['in'], cwd: project(files), ...options })).results;
}

const outcomes = (results) =>
  results.map(({ valid, skipped, errors }) => (valid ? 'valid' : (errors[0]?.code ?? (skipped && 'skipped'))));

test('reads folders, streams, JSON and Lists, with one result per document in order', async () => {
  const list = { apiVersion: 'v1', kind: 'List', items: [resourceOf(crd), resourceOf(crd, { spec: { size: 10 } })] };
  const results = await resultsOf({
    'in/a.yaml': stream('# nothing\n', thing('spec: {}'), OTHER),
    'in/deep/b.json': JSON.stringify(list),
    'in/kustomization.yaml': 'resources: [a.yaml]',
    'in/notes.txt': 'not a manifest',
  });
  assert.equal(outcomes(results), ['valid', 'skipped', 'valid', 'invalid-resource']);
  const places = results.map(({ file, document }) => `${path.basename(file)} ${document}`);
  assert.equal(places, ['a.yaml 1', 'a.yaml 2', 'b.json 1', 'b.json 2']);
  assert.equal(results[0].stored?.spec, { size: 1 });
});

test('a broken document or file does not hide the others', async () => {
  const results = await resultsOf({
    'in/a.yaml': stream('a: [\n', 'just text\n', 'kind: Thing\n', thing('')),
    'in/b.yaml': Buffer.from([0x61, 0x3a, 0xff]),
    'in/c.yaml': thing(''),
  });
  assert.equal(outcomes(results), ['invalid-yaml', 'not-a-manifest', 'not-a-manifest', 'valid', 'not-utf-8', 'valid']);
});

test('a file with a byte order mark, CRLF or UTF-16 gives the same result', async () => {
  const text = thing('spec:\n  size: 10');
  const windows = `\ufeff${text.replaceAll('\n', '\r\n')}`;
  const results = await resultsOf({
    'in/a.yaml': text,
    'in/b.yaml': windows,
    'in/c.yaml': Buffer.from(windows, 'utf16le'),
  });
  const places = results.map(({ errors: [{ path, line, column }] }) => `${path} ${line}:${column}`);
  assert.equal(places, Array(3).fill('spec.size 5:9'));
});

test('points out words that became booleans, unless a boolean is wanted', async () => {
  const documents = [
    thing('spec: {country: no}'),
    thing('', 'name: one, labels: {on: call}'),
    thing('spec: {enabled: yes}'),
  ];
  const [refused, changed, meant] = await resultsOf({ 'in/a.yaml': stream(...documents) });
  assert.match(refused.errors[0].hint!, 'Write "no" in quotes');
  assert.equal([changed.valid, changed.warnings.map(({ code }) => code)], [true, ['boolean-word']]);
  assert.equal([meant.valid, meant.warnings], [true, []]);
});

test('an unknown kind is skipped, with a suggestion for a near miss, and fails on request', async () => {
  const files = { 'in/a.yaml': stream(OTHER, thing('').replace('Thing', 'Thnig'), thing('').replace('/v1', '/v2')) };
  const results = await resultsOf(files);
  assert.equal(outcomes(results), ['skipped', 'skipped', 'invalid-resource']);
  assert.is(results[1].warnings[0].hint, 'Did you mean Thing.example.com?');
  assert.equal(outcomes(await resultsOf(files, { failOnSkipped: true })).slice(0, 2), ['unknown-kind', 'unknown-kind']);
});

test('unknown fields are refused, or dropped on request', async () => {
  const files = { 'in/a.yaml': thing('spec: {szie: 2}') };
  assert.is((await resultsOf(files))[0].errors[0].hint, 'Did you mean "size"?');
  assert.equal((await resultsOf(files, { pruneUnknown: true }))[0].stored?.spec, { size: 1 });
});

test('a document is an update of the old one with its kind, namespace and name', async () => {
  const names = ['name: one, namespace: default', 'name: one, namespace: other', 'name: two'];
  const files = {
    'old.yaml': thing('spec: {serial: 1}'),
    'in/a.yaml': stream(...names.map((name) => thing('spec: {serial: 2}', name))),
  };
  const results = await resultsOf(files, { old: ['old.yaml'] });
  assert.equal(outcomes(results), ['invalid-resource', 'valid', 'valid']);
  assert.is(results[0].errors[0].message, 'spec.serial: serial is fixed');
});

test('status is checked only in a write to the subresource', async () => {
  const files = { 'old.yaml': thing(''), 'in/a.yaml': stream(thing('status: {phase: Odd}'), thing('', 'name: two')) };
  assert.equal(outcomes(await resultsOf(files, { old: ['old.yaml'] })), ['valid', 'valid']);
  const results = await resultsOf(files, { old: ['old.yaml'], subresource: 'status' });
  assert.equal(outcomes(results), ['invalid-resource', 'no-stored-object']);
});

test('CRDs among the files are judged, and the valid ones serve resources before and after them', async () => {
  const [good, bad] = [crdOf(spec, { group: 'good.io' }), crdOf({}, { group: 'bad.io' })];
  const documents = [resourceOf(good), good, bad, resourceOf(bad)].map((value) => toYaml(value));
  const results = await resultsOf({ 'in/a.yaml': stream(...documents) });
  assert.equal(outcomes(results), ['valid', 'valid', 'invalid-definition', 'skipped']);
});

test('a CRD that the server would refuse earns one warning', async () => {
  const files = { 'crd.yaml': toYaml(crdOf({})), 'in/a.yaml': stream(thing(''), thing('')) };
  const results = await resultsOf(files, { crds: ['crd.yaml'] });
  assert.equal(
    results.map(({ warnings }) => warnings.map(({ code }) => code)),
    [['unsound-crd'], []],
  );
});

test('a missing path, and CRDs that are broken or absent, stop the run', async () => {
  const cwd = project({ 'a.yaml': thing(''), 'broken.yaml': 'a: [' });
  const codeOf = (options) =>
    validate({ files: ['a.yaml'], cwd, ...options }).catch((thrown) => thrown.diagnostics[0].code);
  assert.is(await codeOf({ files: ['nowhere.yaml'] }), 'unreadable-input');
  assert.is(await codeOf({ crds: ['broken.yaml'] }), 'invalid-yaml');
  assert.is(await codeOf({ crds: ['a.yaml'] }), 'no-crds');
});

test('prints text for standard input, with the source line and a summary', () => {
  const input = stream(thing('spec:\n  size: 10'), OTHER);
  const { status, stdout, stderr } = crdgen(['validate', '-'], { cwd: project({}), input });
  const expected = [
    '<stdin>:5:9: error: Thing one: spec.size: must be at most 9, not 10 [invalid-resource]',
    '  5 |   size: 10',
    '    |         ^',
  ];
  assert.equal(stderr.trim().split('\n'), expected);
  assert.equal([status, stdout], [1, '2 documents: 0 valid, 1 invalid, 1 skipped (no CRD for Other.example.org)\n']);
});

test('prints JSON with exact integers, and exits 0 beside a skipped kind', () => {
  const cwd = project({ 'a.yaml': stream(thing('spec: {serial: 9007199254740993}'), OTHER) });
  const { status, stdout } = crdgen(['validate', '--crds', 'generated/crds', 'a.yaml', '--format', 'json'], { cwd });
  const summary = JSON.parse(stdout).results.map(({ file, document, valid, skipped }) => [
    file,
    document,
    valid,
    skipped,
  ]);
  assert.equal(summary, [
    ['a.yaml', 1, true, false],
    ['a.yaml', 2, false, true],
  ]);
  assert.match(stdout, '"serial":9007199254740993');
  assert.is(status, 0);
});

test("prints annotations that a user's text cannot break out of", () => {
  const cwd = project({ 'a.yaml': thing('spec: {"x\\n::error::": 1}') });
  const [annotation, ...rest] = crdgen(['validate', 'a.yaml', '--format', 'github'], { cwd }).stdout.trim().split('\n');
  assert.match(annotation, /^::error file=a.yaml,line=4,col=8,title=unknown-field::Thing one: spec.x%0A::error::/);
  assert.equal(rest, ['1 document: 0 valid, 1 invalid, 0 skipped']);
});

test('a typo in a large List gets its line without much memory', () => {
  const item = (name: string) => ({ ...resourceOf(crd), metadata: { name, finalizers: [] }, spec: { size: 1 } });
  const items = [...Array.from({ length: 15_000 }, (_, i) => item(`n${i}`)), { ...item('last'), sepc: 1 }];
  const lines = items.map((value) => JSON.stringify(value));
  const cwd = project({
    'a.json': `{"kind": "List", "items": [\n${lines.join(',\n')}]}`,
    'a.yaml': `kind: List\nitems:\n- ${lines.join('\n- ')}`,
  });
  const env = { NODE_OPTIONS: '--max-old-space-size=64' };
  const { stderr } = crdgen(['validate', 'a.json', 'a.yaml'], { cwd, env });
  assert.equal(stderr.match(/^a\.\w+:\d+/gm), ['a.json:15002', 'a.yaml:15003']);
});

test('empty input is wrong usage, not a pass', () => {
  const { status, stderr } = crdgen(['validate'], { cwd: project({}), input: '' });
  assert.match(stderr, '[no-documents]');
  assert.is(status, 2);
});

test('built-in kinds and policies load nothing that only a build needs', () => {
  const policy = 'apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\nmetadata: {name: p}\n';
  const cwd = project({
    'in.yaml': stream(thing('spec: {}'), 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: m}\n', policy),
    'probe.cjs': `process.on('exit', () => console.log(JSON.stringify(Object.keys(require.cache))));`,
  });
  const { stdout } = crdgen(['validate', 'in.yaml'], { cwd, env: { NODE_OPTIONS: '--require ./probe.cjs' } });
  assert.match(stdout, '3 documents: 2 valid, 1 invalid');
  const loaded = JSON.parse(stdout.trim().split('\n').at(-1));
  assert.equal(
    loaded.filter((file) => /node_modules.(yaml|typescript|handlebars)\b/.test(file)),
    [],
  );
});

test.run();
