import { deepStrictEqual } from 'node:assert';
import * as assert from 'uvu/assert';
import YAML from 'yaml';
import { toYaml } from '../../generator/emit/yaml.js';
import { parseDocuments } from '../../generator/files/documents.js';
import { parsedOrRefused } from '../../generator/files/parsed.js';
import { parseYaml } from '../../generator/files/yaml-full.js';
import { parseYamlQuickly } from '../../generator/files/yaml-quick.js';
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
    for (const version of ['1.1', '1.2'] as const)
      deepStrictEqual(YAML.parse(text, { version, merge: false }), value, text);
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

test('the quick reader agrees with the full one, or gives up', () => {
  const random = new Random(2);
  const words = () =>
    random.list(1, 9, () => random.pick(['a', 'word', 'x/y', '12', 'no', "it's", '"q"', '\n', 'a\\', '\t'])).join(' ');
  const prose = (source) =>
    source.chance(0.1) ? awkwardText(source) : source.chance(0.6) ? source.pick([...'abcdef']) : words();
  let answered = 0;
  for (let round = 0; round < ROUNDS; round++) {
    let text = YAML.stringify(awkwardValue(random, prose), {
      lineWidth: random.pick([0, 20, 80]),
      minContentWidth: 5,
      indent: random.pick([1, 2, 4]),
      indentSeq: random.chance(0.5),
      blockQuote: random.pick([true, false, 'folded', 'literal']),
      defaultKeyType: 'PLAIN',
      defaultStringType: random.pick(['PLAIN', 'PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE', 'BLOCK_FOLDED']),
    });
    for (let edits = random.integer(0, 2); edits > 0; edits--) {
      const at = random.integer(0, text.length);
      const inserted = random.pick(['', ' ', '\n', '\n  ', ' # c', '\n- ', ' [a, "b"]', awkwardText(random)]);
      text = text.slice(0, at) + inserted + text.slice(at + random.integer(0, 2));
    }
    const quick = parseYamlQuickly(text);
    const { value, problems } = parsedOrRefused(() => parseYaml(text));
    if (quick === undefined) continue;
    answered++;
    deepStrictEqual({ value: quick, problems: [] }, { value, problems }, JSON.stringify(text));
  }
  assert.ok(answered > ROUNDS / 10, `the quick reader answered only ${answered} times`);
});

test.run();
