import * as assert from 'uvu/assert';
import { translatePattern } from '../../generator/model/ecma-pattern.js';
import { compileRegex } from '../../lib/validator/regex.js';
import { Random } from '../support/random.js';
import { suite } from '../support/suite.js';

const test = suite('ECMAScript patterns');
const { raw } = String;

test('escapes are respelled', () => {
  const table = [
    ['\\u0041\\u{1F600}\\uD83D\\uDE00', raw`\x{41}\x{1F600}\x{1F600}`],
    ['[\\u0041-\\u005A\\b]', raw`[\x{41}-\x{5A}\x{08}]`],
    ['\\\\u0041', '\\\\u0041'],
    [raw`\cJ\p{Letter}\P{Script=Greek}`, raw`\x{0A}\p{L}\P{Greek}`],
    ['[^][]', raw`[\s\S][^\s\S]`],
  ];
  for (const [given, want] of table) assert.equal(translatePattern(given, false), { pattern: want });
});

test('a pattern written for RE2 is left alone', () => {
  for (const pattern of [
    raw`(?i)^a.\s`,
    '[[:alpha:]].',
    raw`a.\z`,
    '[]a].',
    raw`\Q(?=.\E`,
    raw`\(?=a[(?=]`,
    'a{1000}',
  ]) {
    assert.equal(translatePattern(pattern, true), { pattern });
  }
});

test('what RE2 lacks is named', () => {
  const table = {
    '^(?!a)': /lookahead/,
    '(?<=a)b': /lookbehind/,
    '(a)\\1': /backreference/,
    '(?<x>a)\\k<x>': /backreference/,
    'a{1,1001}': /above 1000/,
  };
  for (const [pattern, feature] of Object.entries(table))
    assert.match(translatePattern(pattern, true).refusal!.feature, feature);
});

const agree = (pattern: string, texts: string[]) => {
  const [ours, theirs] = [compileRegex(translatePattern(pattern, true).pattern), new RegExp(pattern, 'u')];
  assert.is(ours.error, undefined, pattern);
  assert.equal(
    texts.filter((text) => ours.regex!.test(text) !== theirs.test(text)),
    [],
    pattern,
  );
};

test('spaces and the dot take the characters that they take in JavaScript', () => {
  const characters = [...Array(0x3100).keys(), 0xfefe, 0xfeff, 0xff00, 0x10ffff].map((point) =>
    String.fromCodePoint(point),
  );
  for (const pattern of ['.', raw`\s`, raw`\S`, raw`[\S]`, raw`[^\sa]`]) agree(pattern, characters);
});

test('random patterns match what they match in JavaScript', () => {
  const atoms = [
    'a',
    '.',
    '\\.',
    '\\s',
    '\\S',
    '\\w',
    '\\d',
    '\\u00e9',
    '\\u{1F600}',
    '\\0',
    '\\/',
    '\\\\',
    '[^]',
    '[\\s\\d]',
    '[^\\S ]',
    '[.]',
    '[[]',
    '[[:a]',
    '[\\]a]',
    '(?:a|\\s)',
    '(?<name>.)',
    '\\p{Lu}',
  ];
  const characters = ['a', 'A', '1', '.', ' ', '\u00a0', '\n', '\r', '\v', '\0', 'é', '😀', '/', '\\', '[', ']', ':'];
  for (let seed = 0; seed < 300; seed++) {
    const random = new Random(seed);
    const pieces = [...new Set(random.list(1, 3, () => random.pick(atoms)))].map(
      (atom) => atom + random.pick(['', '', '+', '?', '{2}']),
    );
    agree(
      `^${pieces.join('')}$`,
      random.list(30, 30, () => random.list(1, 3, () => random.pick(characters)).join('')),
    );
  }
});

test.run();
