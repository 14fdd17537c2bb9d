import * as assert from 'uvu/assert';
import { findString } from '../../generator/values/string-search.js';
import { compileRegex } from '../../lib/validator/regex.js';
import { Random } from '../support/random.js';
import { suite } from '../support/suite.js';

const test = suite('string search');
const ATOMS = ['a', 'b', 'A', '[ab]', '[^a]', '.', '\\n', '\\w', '\\b', '\\B', '^', '$', '(?m:$)', '(?i:a)', '(?s:.)'];

function randomPattern(random: Random, depth = 0): string {
  const atom = () =>
    depth < 2 && random.chance(0.2)
      ? `(${randomPattern(random, depth + 1)}|${randomPattern(random, depth + 1)})`
      : random.pick(ATOMS);
  return random.list(1, 3, () => `(?:${atom()})${random.pick(['', '', '*', '?', '{2}'])}`).join('');
}

const longer = (texts: string[]) => texts.flatMap((text) => [...'abA-\n'].map((character) => text + character));
const SHORT_STRINGS = [0, 1, 2, 3].reduce((texts) => ['', ...longer(texts)], ['']);

test('agrees with trying every short string', () => {
  const outcomes = new Set<boolean>();
  for (let seed = 0; seed < 200; seed++) {
    const random = new Random(seed);
    const [match, avoid, minLength] = [`^${randomPattern(random)}$`, randomPattern(random), random.integer(0, 2)];
    const [wanted, unwanted] = [match, avoid].map((pattern) => compileRegex(pattern).regex!);
    const fits = (text: string) => [...text].length >= minLength && wanted.test(text) && !unwanted.test(text);
    const { text, impossible } = findString({ match: [match], avoid: [avoid], minLength });
    assert.ok(
      text === undefined ? impossible && !SHORT_STRINGS.some(fits) : fits(text),
      `seed ${seed}: ${match} without ${avoid}`,
    );
    outcomes.add(text === undefined);
  }
  assert.is(outcomes.size, 2);
});

test('knows the letters that fold to ASCII', () => {
  assert.equal(findString({ match: ['(?i)^k$'], avoid: ['^[kK]$'] }), { text: '\u212a' });
});

test('gives up without a proof where the states explode', () => {
  assert.equal(findString({ match: ['a[ab]{30}$'], avoid: ['a[ab]{30}\\z'] }), {});
});

test.run();
