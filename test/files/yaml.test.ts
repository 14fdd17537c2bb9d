import { deepStrictEqual } from 'node:assert';
import * as assert from 'uvu/assert';
import YAML from 'yaml';
import { toYaml } from '../../generator/emit/yaml.js';
import { parseDocuments } from '../../generator/files/documents.js';
import { parseManifest } from '../../generator/files/yaml-manifest.js';
import { parseSource } from '../../generator/files/yaml-source.js';
import { Random } from '../support/random.js';
import { suite } from '../support/suite.js';
import { awkwardText, awkwardValue } from './awkward.js';

const test = suite('YAML');
const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 1500);

test('what we write reads back the same, in our reader and as YAML 1.1 and 1.2', () => {
  const random = new Random(1);
  for (let round = 0; round < ROUNDS / 3; round++) {
    const value = awkwardValue(random);
    const text = toYaml(value, { commentFor: () => (random.chance(0.3) ? awkwardText(random) : undefined) });
    deepStrictEqual(
      parseDocuments(text, 'a.yaml').map((document) => document.value),
      [value],
      text,
    );
    deepStrictEqual(parseManifest(text).value, value, text);
    for (const version of ['1.1', '1.2'] as const)
      deepStrictEqual(YAML.parse(text, { version, merge: false }), value, text);
  }
});

test('a field that was written before comes out the same, at any depth', () => {
  const random = new Random(2);
  for (let round = 0; round < ROUNDS / 10; round++) {
    const part = { text: 'one\ntwo', field: awkwardValue(random) };
    for (const value of [part, { part }, [part, { list: [part] }], part])
      deepStrictEqual(parseManifest(toYaml(value)).value, value);
  }
});

test('layout: nested lists, block text, exact integers, comments and no wrapping', () => {
  const long = 'word '.repeat(40).trim();
  const value = {
    list: [{ a: 1, b: [] }, ['x', 'on']],
    text: 'one\ntwo',
    big: 9007199254740993n,
    gone: undefined,
    long,
  };
  const text = toYaml(value, { commentFor: (path) => (path.join('.') === 'list.0.a' ? 'first\nsecond' : undefined) });
  const list = 'list:\n  # first\n  # second\n  - a: 1\n    b: []\n  - - x\n    - "on"\n';
  assert.is(text, `${list}text: |-\n  one\n  two\nbig: 9007199254740993\nlong: ${long}\n`);
});

function pathsIn(value, path: any[] = []) {
  if (typeof value !== 'object' || value === null) return [path];
  return [path, ...Object.keys(value).flatMap((key) => pathsIn(value[key], [...path, key]))];
}

test('manifests and sources have the same values and places, in any style', () => {
  const random = new Random(2);
  const words = () => random.list(1, 9, () => random.pick(['a', 'word', 'x/y', '12', "it's", '"q"', 'a\\'])).join(' ');
  const prose = (source) => (source.chance(0.6) ? source.pick([...'abcdef']) : words());
  for (let round = 0; round < ROUNDS / 3; round++) {
    const text = YAML.stringify(awkwardValue(random, prose), {
      lineWidth: random.pick([0, 20, 80]),
      minContentWidth: 5,
      indent: random.pick([2, 4]),
      collectionStyle: random.pick(['any', 'any', 'flow']),
      indentSeq: random.chance(0.5),
      blockQuote: random.pick([true, false, 'folded', 'literal']),
      defaultKeyType: 'PLAIN',
      defaultStringType: random.pick(['PLAIN', 'PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE', 'BLOCK_FOLDED']),
    });
    const [manifest, source] = [parseManifest(text), parseSource(text)];
    deepStrictEqual(manifest.value, source.value, text);
    for (const path of pathsIn(source.value).slice(1)) {
      for (const part of ['key', 'value'] as const)
        assert.is(manifest.offsetOf(path, part), source.offsetOf(path, part), `${part} ${path} in\n${text}`);
    }
  }
});

test.run();
