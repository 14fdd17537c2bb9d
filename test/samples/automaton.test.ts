// The automaton reads re2js's private program. An upgrade of re2js that changes the program must fail here.
import fs from 'node:fs';
import { RE2JS } from 're2js';
import * as assert from 'uvu/assert';
import { alphabetOf, Automaton } from '../../generator/values/automaton.js';
import { suite } from '../support/suite.js';

const test = suite("what the automaton assumes of re2js's program");

const PATTERNS = [
  ...['', 'a|kk', '(a)(k)', 'a(?:|k)a', '^a*?k+$', '[^\\x00-\\x{10ffff}]', 'a[^\\x00-\\x{10ffff}]|k'],
  ...['^a$', '^[a-k]$', '^[^a]$', '^.$', '(?s)^.$', '(?i)^k$', '(?i)^[a-k]$', '^\\pL$', '^\\x{1f600}$'],
  ...['^a', 'a$', '(?m)^a', '(?m)a$', '\\Aa', 'a\\z', '\\ba', '\\Ba'],
];
const CHARACTERS = [...'akK\u212aé-\n\u{1f600}'];
const longer = (texts) => texts.flatMap((text) => CHARACTERS.map((character) => text + character));
const TEXTS = [0, 1, 2].reduce((texts) => ['', ...longer(texts)], ['']);

test('the version is pinned, so that users get the one that is tested', () => {
  const { dependencies } = JSON.parse(fs.readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  assert.match(dependencies.re2js, /^\d+\.\d+\.\d+$/);
});

test('every kind of instruction and assertion means what the public matcher says', () => {
  for (const pattern of PATTERNS) {
    const [automaton, regex] = [new Automaton(pattern), RE2JS.compile(pattern)];
    for (const text of TEXTS) {
      const end = [...text].reduce((state, each) => automaton.step(state, each.codePointAt(0)!), automaton.start);
      assert.is(automaton.accepts(end), regex.matcher(text).find(), `${pattern} on ${JSON.stringify(text)}`);
    }
  }
});

test('instructions list the ends of their ranges, and flag a folded letter', () => {
  const alphabet = (pattern) => alphabetOf([new Automaton(pattern)]);
  assert.ok(alphabet('[\\x{400}-\\x{410}]').runes.includes(0x400));
  assert.equal([alphabet('ж').complete, alphabet('(?i)ж').complete], [true, false]);
});

test.run();
