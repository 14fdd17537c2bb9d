import path from 'node:path';
import * as assert from 'uvu/assert';
import { findFiles } from '../../generator/files/find.js';
import {
  manifestsIn,
  parseManifests,
  parseSourcesAndManifests,
  readManifests,
} from '../../generator/files/manifests.js';
import fs from 'node:fs';
import { temporaryFolder } from '../support/project.js';
import { suite } from '../support/suite.js';

const test = suite('documents');

const parseDocuments = (text, file) => [...parseManifests(text, file)];
const values = (text, file = 'a.yaml') => parseDocuments(text, file).map(({ value }) => value);
const faults = (text, file = 'a.yaml') =>
  parseDocuments(text, file).flatMap(({ diagnostics }) =>
    diagnostics.map((d) => `${d.line}:${d.column} ${d.severity} ${d.code}`),
  );
const place = ({ line, column }) => `${line}:${column}`;

test('files as people save them give the same documents as clean ones', () => {
  const clean = 'a: 1\ntext: |\n  one\n  two\n---\nb: [x]\n';
  const utf16 = Buffer.from(`\ufeff${clean}`, 'utf16le');
  const folder = temporaryFolder({
    bom: `\ufeff${clean}`,
    crlf: clean.replaceAll('\n', '\r\n'),
    utf16le: utf16,
    utf16be: Buffer.from(utf16).swap16(),
    empty: `---\n# nothing\n---\n\n--- # a comment\n${clean}---\n`,
    directive: `%YAML 1.2\n---\n${clean}...\n`,
    unended: clean.trimEnd(),
  });
  for (const name of fs.readdirSync(folder)) {
    const found = readManifests(path.join(folder, name)).map(({ value }) => value);
    assert.equal(found, [{ a: 1, text: 'one\ntwo\n' }, { b: ['x'] }], name);
  }
});

test('bytes that are not UTF-8 are refused at their place', () => {
  const folder = temporaryFolder({ 'a.yaml': Buffer.from('a: 1\nb: caf\xe9\n', 'latin1') });
  assert.throws(
    () => readManifests(path.join(folder, 'a.yaml')),
    ({ diagnostics: [found] }) => found.code === 'not-utf-8' && place(found) === '2:7',
  );
});

test('JSON may have comments and trailing commas, and may be several objects in a row', () => {
  assert.equal(values('// note\n{"a": [1,], /* } */ "b": "//",}', 'a.json'), [{ a: [1], b: '//' }]);
  assert.equal(values('{"a": 1}\n{"a": "}{"}{"a": 3}'), [{ a: 1 }, { a: '}{' }, { a: 3 }]);
  assert.equal(values('{a: on} # flow YAML'), [{ a: true }]);
  assert.equal(faults('{"a": 1}\n{"a": 1 "b": 2}', 'a.json'), ['2:9 error invalid-json']);
});

test('integers stay exact within int64', () => {
  for (const text of ['{"n": 9007199254740993}', 'big: 0\n"n": 9007199254740993', '{"n": 9007199254740993} #']) {
    assert.is((values(text)[0] as any).n, 9007199254740993n, text);
  }
  assert.equal(values('{"n": 9223372036854775808}'), [{ n: 2 ** 63 }]);
});

test('__proto__ is an ordinary key', () => {
  for (const text of ['__proto__: {a: 1}', '{"__proto__": {"a": 1},}'])
    assert.equal(Object.keys(values(text)[0]!), ['__proto__']);
});

test('a broken document has a place, and hides no other', () => {
  const text = 'a: 1\n---\nb: [\nc: "\n---\nd: 1\n--- e\n';
  assert.equal(values(text), [{ a: 1 }, null, { d: 1 }, null]);
  assert.equal(faults(text).at(-1), '7:1 error invalid-yaml');
  assert.match(faults(text)[0], /^[345]:\d error invalid-yaml/);
  assert.equal(faults('a: {{ .Values.a }}'), ['1:5 error invalid-yaml']);
  assert.equal(faults('a: *nowhere'), ['1:12 error invalid-yaml']);
  assert.equal(faults('a: .inf'), ['1:4 error invalid-yaml']);
});

test('a key given twice is a warning, and the last one counts', () => {
  for (const text of ['x: 0\na: 1\na: 2', '{"x": 0,\n"a": 1,\n"a": 2}']) {
    assert.equal(values(text), [{ x: 0, a: 2 }]);
    assert.equal(faults(text), ['3:1 warning duplicate-key']);
  }
});

test('keys and values are located in later documents, lists and aliases', () => {
  const [, second] = parseDocuments(
    'a: 1\n---\n# note\nbase: &base\n  flag: no\nlist:\n  - *base\n  - on: 1\n',
    'a.yaml',
  );
  assert.is(place(second.locate([])), '4:1');
  assert.is(place(second.locate(['list', 0, 'flag'])), '5:9');
  assert.is(place(second.locate(['list', 1, 'true'], 'key')), '8:5');
  assert.is(place(second.locate(['list', 7, 'absent'])), '6:1');
  assert.is(second.booleanWordAt(['base', 'flag']), 'no');
  assert.is(second.booleanWordAt(['list', 1, 'true'], 'key'), 'on');
  assert.is(second.booleanWordAt(['list', 1, 'true']), undefined);
});

test('brackets and quotes may go on level with their key, as in kubectl, and what follows has a place', () => {
  const [document] = parseDocuments('a: [\nx,\ny: 1, z]\nb: "one\ntwo"\nc:\n-\n- {d, e: no}\n', 'a.yaml');
  assert.equal(document.value, { a: ['x', { true: 1 }, 'z'], b: 'one two', c: [null, { d: null, e: false }] });
  assert.equal(
    [
      ['a', 2],
      ['c', 1, 'e'],
    ].map((at) => place(document.locate(at))),
    ['3:7', '8:10'],
  );
});

test('a CRD manifest among the sources may have such brackets, and what only kubectl refuses', () => {
  const text = 'kind: CustomResourceDefinition\na: [\nx,\n:y]\n\t\n---\ntype: object\n';
  assert.equal(
    parseSourcesAndManifests(text, 'a.yaml').map(({ value }) => value),
    [{ kind: 'CustomResourceDefinition', a: ['x', ':y'] }, { type: 'object' }],
  );
});

test('an alias is a copy', () => {
  const [{ a, b }] = values('a: &a {c: []}\nb: *a') as any;
  assert.equal(a, b);
  assert.is.not(a.c, b.c);
});

test('a List stands for its items', () => {
  const items = manifestsIn(parseDocuments('{"kind": "List", "items": [\n{"kind": "A"},\n {"kind": "B"}]}', 'a.json'));
  assert.equal(
    items.map(({ value }) => value),
    [{ kind: 'A' }, { kind: 'B' }],
  );
  assert.is(place(items[1].locate(['kind'])), '3:11');
});

test('what lies in the items of a List has its place, in each way to write one', () => {
  const lists = {
    '5:6': 'kind: List\nitems:\n- a: 1\n- a: 2\n  b: no\n',
    '7:12': 'kind: List\nitems:\n  - {a: 1}\n  -\n    # note\n    a: 2\n    b:     no\nmore: 1\n',
    '2:4': '{kind: List, items: [{a: 1}, {a: 2,\nb: no}]}',
    '3:10': 'kind: List\nitems:\n- &x {b: no}\n- *x\n',
  };
  for (const [expected, text] of Object.entries(lists)) {
    const [, second] = manifestsIn(parseDocuments(text, 'a.yaml'));
    assert.equal([place(second.locate(['b'])), second.booleanWordAt(['b'])], [expected, 'no']);
  }
});

test('limits are refused by name', () => {
  const levels = Array.from({ length: 40 }, (_, i) => `l${i + 1}: &l${i + 1} [*l${i}, *l${i}]`);
  assert.match(faults(`l0: &l0 [a]\n${levels.join('\n')}`)[0], /alias-expansion/);
  assert.match(faults('a: &a [*a]')[0], /nested-too-deep/);
  for (const depth of [300, 20_000]) {
    assert.match(faults('['.repeat(depth) + ']'.repeat(depth), 'a.json')[0], /nested-too-deep/);
    assert.match(faults(`a: ${'['.repeat(depth)}${']'.repeat(depth)}`)[0], /nested-too-deep/);
  }
  const huge = path.join(temporaryFolder({ 'a.yaml': '' }), 'a.yaml');
  fs.truncateSync(huge, 257 * 1024 * 1024);
  assert.throws(() => readManifests(huge), /limit of 256 MiB/);
});

test('folders are searched in order, once, past hidden entries and link loops', () => {
  const folder = temporaryFolder({
    'b.yaml': '',
    'a/c.YML': '',
    'a/d.txt': '',
    '.git/e.yaml': '',
    'node_modules/f.yaml': '',
  });
  fs.symlinkSync(folder, path.join(folder, 'loop'));
  const found = findFiles([folder, path.join(folder, 'b.yaml'), path.join(folder, 'a/d.txt')], ['.yaml', '.yml']);
  assert.equal(
    found.map((file) => path.relative(folder, file)),
    ['a/c.YML', 'b.yaml', 'a/d.txt'],
  );
  assert.throws(() => findFiles([path.join(folder, 'absent')], []), /no such file/);
});

test.run();
