import * as assert from 'uvu/assert';
import { camelCase, commentText, docComment, pascalCase, valueLiteral } from '../../generator/emit/identifiers.js';
import { Random } from '../support/random.js';
import { suite } from '../support/suite.js';

const test = suite('identifiers');

const PIECES = [
  '*',
  '/',
  '\\',
  "'",
  '"',
  '`',
  '${',
  '\n',
  '\r',
  '\u2028',
  '\u0085',
  '\0',
  '\ud800',
  '🙂',
  'ß',
  '9',
  'a',
  ' ',
  '@ts-ignore',
  '__proto__',
  'class',
  '²',
];
const texts = Array.from({ length: 500 }, (_, seed) => {
  const random = new Random(seed);
  return random.list(0, 5, () => random.pick(PIECES)).join('');
});
const evaluate = (body: string) => new Function(`'use strict'; ${body}`)();

test('names', () => {
  const given = ['HTTPRoute', 'SimpleMath', 'my-kind', 'class', '3d', 'core/v1', ''];
  assert.equal(given.map(pascalCase), ['HTTPRoute', 'SimpleMath', 'MyKind', 'Class', 'Type3d', 'CoreV1', 'Type']);
  assert.equal(given.map(camelCase), ['httpRoute', 'simpleMath', 'myKind', 'class', 'type3d', 'coreV1', 'type']);
});

test('any text gives an identifier', () => {
  for (const name of texts.map(pascalCase)) assert.is(evaluate(`const ${name} = 1; return ${name};`), 1);
});

test('a literal means its value, also once it has been saved', () => {
  for (const text of texts) {
    const value = Object.fromEntries([[text, [text, null, -1.5, 2n ** 60n]]]);
    const saved = Buffer.from(valueLiteral(value)).toString();
    assert.equal(Object.entries(evaluate(`return ${saved};`)), Object.entries(value));
  }
});

test('a comment holds its text and no tags', () => {
  for (const text of texts) {
    const comment = docComment(commentText(text));
    assert.is(evaluate(`${comment} return 1;`), 1);
    assert.not.match(comment, /[\s*/]@\w/);
  }
  assert.is(commentText('mail me@example.com\r\n'), 'mail me@example.com');
});

test.run();
