import * as assert from 'uvu/assert';
import { parseColumnPath } from '../../lib/validator/json-path.js';
import { Random } from '../support/random.js';
import { suite } from '../support/suite.js';
import { randomColumnPath } from './differential/text.js';

const test = suite('parseColumnPath');

const field = (name: string) => ({ kind: 'field', name });

test('gives the steps of a path', () => {
  const cases = {
    '.spec.a-b': [field('spec'), field('a-b')],
    '.a[-1][*].*': [field('a'), { kind: 'index', index: -1 }, { kind: 'slice' }, { kind: 'wildcard' }],
    '.a[?(@.type=="Ready)")].b': [field('a'), { kind: 'filter', paths: [[field('type')]] }, field('b')],
    ".a['b\\.c/d']": [field('a'), field('b.c/d')],
    ".a['b.c']": [field('a'), field('b'), field('c')],
    "..a['b',0]": [
      { kind: 'recursive' },
      field('a'),
      { kind: 'union', options: [[field('b')], [{ kind: 'index', index: 0 }]] },
    ],
    '.a}b': [field('a'), { kind: 'literal' }],
  };
  for (const [text, steps] of Object.entries(cases)) assert.equal(parseColumnPath(text), { steps }, text);
});

test('says why a path does not parse', () => {
  const cases = {
    '.a[0': 'not closed',
    '.a["b"]': 'single quotes',
    '.a[?(@.b]': '")]"',
    '.a,b': 'position 3',
    '.a[?(@.\\>1)]': 'backslash',
  };
  for (const [text, cause] of Object.entries(cases)) assert.match(parseColumnPath(text).error!, cause);
});

test('any text gives steps or an error', () => {
  const random = new Random(1);
  const long = ['[?(', "['", '"', '\\', '[,', '.', '[?("', "[?('\\'"].map((unit) => `.${unit.repeat(20_000)}`);
  for (const text of [
    ...long,
    ...random.list(5000, 5000, () => randomColumnPath(random).slice(random.integer(0, 9))),
  ]) {
    const { steps, error } = parseColumnPath(text);
    assert.ok(Array.isArray(steps) !== (typeof error === 'string'), text);
  }
});

test.run();
