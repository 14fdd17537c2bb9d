import * as assert from 'uvu/assert';
import { Random } from '../support/random.js';
import { randomExpression } from '../support/random-rules.js';
import { suite } from '../support/suite.js';
import { nestings } from './support/nestings.js';
import { compile, integer, printingRule, probeOldValue, probeSchema, probeValue, text } from './support/probe.js';

const test = suite('rules that are broken or huge');
const ROUNDS = Number(process.env.CEL_FUZZ_ROUNDS ?? 800);

const refusalOf = (rule: string) => compile(integer(), rule).error?.message;
const failureOf = (rule: string, self = 'ab') => compile(text(), rule).program.evaluate(self).error?.message;

test('length is limited in code points', () => {
  const ofLength = (length: number) => `'${'😀'.repeat(length - 8)}' != ''`;
  assert.is(refusalOf(ofLength(100_000)), undefined);
  assert.match(refusalOf(ofLength(100_001)), /size: 100001, limit 100000/);
});

test('each kind of nesting goes as deep as on the server, and no deeper', () => {
  for (const [nest, deepest] of nestings) {
    assert.is(compile(integer(), nest(deepest)).program.evaluate(1).error, undefined, nest(2));
    assert.match(refusalOf(nest(deepest + 1)), /recursion/, nest(2));
    assert.match(refusalOf(nest(4000)), /recursion/, nest(2));
  }
});

test('a long chain of || is not deep', () => {
  const rule = Array.from({ length: 5000 }, (_, i) => `self == ${i}`).join('||');
  assert.is(compile(integer(), rule).program.evaluate(4999).value, true);
});

test('a rule that doubles with each link is refused', () => {
  assert.match(refusalOf(`optional.of(1)${'.optMap(x, x)'.repeat(60)}.hasValue()`), /more than 300000 nodes/);
  assert.match(refusalOf(`[1]${'.map(x, {x: x})'.repeat(60)}.size() > 0`), /more than \d+ steps/);
});

test('a value that doubles with each link is stopped', () => {
  assert.match(failureOf(`[[1]]${'.map(x, x + x)'.repeat(60)}.size() > 0`), /more than 30000000 characters or items/);
  assert.match(failureOf("self.replace('', self) != ''", 'a'.repeat(100_000)), /more than 30000000 characters/);
  assert.match(failureOf("'%.999999999e'.format([1.0]) != ''"), /more than 30000000 characters/);
  assert.match(failureOf("[self.split('')].all(l, l.all(x, [l] == [l]))", 'a'.repeat(10_000)), /nested items/);
});

test('a value that nests deeper with each link does not overflow the stack', () => {
  const link = `.map(x, dyn(${'['.repeat(50)}x${']'.repeat(50)}))`;
  assert.match(failureOf(`[1]${link.repeat(200)}.all(x, x == x)`), /nested too deeply/);
});

test('quantities too far apart to add still compare', () => {
  assert.is(failureOf("quantity('1e2000000000').isGreaterThan(quantity('1n'))"), undefined);
  assert.match(failureOf("quantity('1e2000000000').add(1).isInteger()"), /more than 10000 digits/);
});

const SCRAPS = [
  ...'()[]{}.,?:!-\'"\\%`@\0\n😀\ud800',
  '&&',
  ' in ',
  'dyn(',
  'null',
  '.all(x,',
  'r"',
  "b'",
  '0x',
  '1e',
  '.?',
  '[?',
];

function damaged(random: Random, source: string): string {
  const [start, end] = [random.integer(0, source.length), random.integer(0, source.length)];
  return random.pick([
    source.slice(0, start),
    source.slice(0, start) + source.slice(end),
    source.slice(0, start) + random.pick(SCRAPS) + source.slice(start),
    random.list(1, 12, () => random.pick([...SCRAPS, 'self', '1', 'a'])).join(''),
    source.replace(/self\.\w+/g, (field) =>
      random.chance(0.5) ? `dyn(self.${random.pick(['gaps', 'inner', 'at', 'tags', 'blob'])})` : field,
    ),
    source,
  ]);
}

/** Stored values can be of any type once a schema has changed. */
function scrambled(random: Random) {
  const values = [...Object.values(probeValue), 1.5, 2n ** 62n, [null], { a: [] }];
  return Object.fromEntries(
    Object.entries(probeValue).map(([name, value]) => [name, random.chance(0.3) ? random.pick(values) : value]),
  );
}

test('random and truncated text gives a diagnostic or a result', () => {
  const seen = { refused: 0, ran: 0 };
  for (let seed = 0; seed < ROUNDS; seed++) {
    const random = new Random(seed);
    const source = damaged(random, randomExpression(random, probeSchema, { transition: true, mistakes: 0.02 }));
    const { error, program, messageProgram } = compile(probeSchema, printingRule(source));
    if (error) {
      assert.match(
        error.message,
        /^(?:compilation failed: ERROR: <input>:\d+:\d+: |program instantiation|cel expr)/,
        source,
      );
      seen.refused++;
      continue;
    }
    assert.ok(program.estimatedCost >= 0, source);
    const result = (messageProgram ?? program).evaluate(scrambled(random), probeOldValue);
    assert.ok(result.error?.message || result.value !== undefined, source);
    seen.ran++;
  }
  assert.ok(seen.refused > ROUNDS / 5 && seen.ran > ROUNDS / 5, JSON.stringify(seen));
});

test.run();
