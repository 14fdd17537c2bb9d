import * as assert from 'uvu/assert';
import { compileRule, escapeFieldName, hasCelType, unescapeFieldName } from '../../lib/validator/cel/index.js';
import { assertGolden } from '../support/golden.js';
import { suite } from '../support/suite.js';
import { compile, integer, list, object, probeSchema, text } from './support/probe.js';

const test = suite('compiling a rule');

const FAULTY = [
  'self.count = 1',
  'self.count >',
  '(self.flag',
  "self.name == 'open",
  "self.name.matches('\\d+')",
  'self.in',
  'count > 1',
  'self.nmae == self.nmae',
  "self.dash-name == 'a'",
  'self.untyped == 1',
  'self.free.other == 1',
  'has(self.template.metadata.labels)',
  "has(self.labels['a'])",
  'self.ratio == 1',
  'self.name != null',
  "self.?name == 'a'",
  'self.inner == self.free',
  "self.name.startswith('a')",
  "self.words.includes('a')",
  'self.name.substring() == self.name',
  'self.numbers.sort() == self.numbers',
  'math.abs(self.count) < 1',
  "self.port in [80, 'http']",
  "self.name.matches('(?=a)')",
  "self.wait < duration('1d')",
  "'%d'.format([self.name]) == ''",
  "int('one') == 1",
  'self.count',
  "self.flag &&\n  '😀' == self.count",
];

test('faults are reported at their place, with what to write instead', () => {
  const reports = FAULTY.map((rule) => {
    const { message, hint } = compile(probeSchema, rule).error;
    return `${rule}\n${message}\nhint: ${hint ?? 'none'}\n`;
  });
  assertGolden(new URL('golden/faults.txt', import.meta.url), reports.join('\n'));
});

test('a blank rule is neither a program nor a fault', () => {
  assert.equal(compile(text(), ' \n'), { usesOldSelf: false });
});

test('a message expression must be a string, and has its own fault', () => {
  const { program, messageError } = compile(integer(), { rule: 'self > 0', messageExpression: 'self' });
  assert.is(program.evaluate(1).value, true);
  assert.is(messageError.message, 'messageExpression must evaluate to a string');
  const { messageProgram } = compile(integer(), { rule: 'false', messageExpression: "'got %d'.format([self])" });
  assert.is(messageProgram.evaluate(2n ** 60n).value, 'got 1152921504606846976');
});

test('only the rule itself makes a transition rule', () => {
  assert.is(compile(text(), 'self == oldSelf').usesOldSelf, true);
  assert.is(compile(text(), { rule: "self != 'oldSelf'", messageExpression: 'oldSelf' }).usesOldSelf, false);
});

test('an optional oldSelf is none on a create, and has a value even where that no longer fits', () => {
  const { program } = compile(text(), { rule: 'oldSelf.hasValue()', optionalOldSelf: true });
  assert.equal(
    [program.evaluate('a').value, program.evaluate('a', 'b').value, program.evaluate('a', 0).value],
    [false, true, true],
  );
});

test('failures are told apart', () => {
  const errorOf = (rule: string) => compile(probeSchema, rule).program.evaluate({ share: '1%' }).error;
  assert.equal(errorOf('self.count > 0'), { kind: 'other', message: 'no such key: count' });
  assert.is(errorOf('self.share > 0').kind, 'no-such-overload');
});

test("only a resource's root has its name", () => {
  const rule = { rule: "self.metadata.name == 'a'" };
  const { program } = compileRule(object({}), rule, { isResourceRoot: true });
  assert.is(program.evaluate({ metadata: { name: 'a' } }).value, true);
  assert.match(compile(object({}), rule).error.message, /undefined field 'metadata'/);
});

test('free-form data has no type, and neither has a list of it', () => {
  const free = { 'x-kubernetes-preserve-unknown-fields': true };
  assert.equal(
    [free, list(free), object({ free })].map((schema) => hasCelType(schema, false)),
    [false, false, true],
  );
  assert.match(compile(free, 'true').error.message, /does not support validation rules/);
});

test('fields may be named like what objects inherit', () => {
  const schema = JSON.parse(
    '{"type":"object","properties":{"__proto__":{"type":"integer"},"constructor":{"type":"integer"}}}',
  );
  const { program } = compile(schema, 'self.__underscores__proto__underscores__ == 1 && !has(self.constructor)');
  assert.is(program.evaluate(JSON.parse('{"__proto__":1}')).value, true);
  assert.ok(compile(schema, 'has(self.toString)').error);
});

test('a rule that was compiled before follows each new schema', () => {
  const rule = "self.a.all(x, x.b.contains('b'))";
  const on = (b, maxItems = 2) => compile(object({ a: list(object({ b }), maxItems) }), rule);
  const costs = [on(text(10)), on(text(10)), on(text(20)), on(text(20), 3)].map(({ program }) => program.estimatedCost);
  assert.equal(costs, [21, 21, 29, 42]);
  assert.match(on(integer()).error.message, /no matching overload/);
  assert.match(on({}).error.message, /undefined field/);

  const sameAs = (listType) =>
    compile(list(text(), 2, { 'x-kubernetes-list-type': listType }), "self == ['a', 'b']").program;
  assert.equal(
    ['set', 'atomic'].map((listType) => sameAs(listType).evaluate(['b', 'a']).value),
    [true, false],
  );
});

test('names are escaped, and come back', () => {
  const escaped = { 'a-b.c/d': 'a__dash__b__dot__c__slash__d', a__b: 'a__underscores__b', if: '__if__', iffy: 'iffy' };
  for (const [name, spelling] of Object.entries(escaped)) {
    assert.equal([escapeFieldName(name), unescapeFieldName(spelling)], [spelling, name]);
  }
  for (const name of ['', '1a', 'a b', 'é']) assert.is(escapeFieldName(name), undefined);
});

test('each feature is refused before the first version that takes it in a new rule', () => {
  const firstVersions = {
    "isIP('::1')": 31,
    'type(1) == optional_type': 31,
    "format.uuid().validate('').hasValue()": 32,
    "self.namespace == ''": 32,
    'self.numbers.all(i, n, i < n)': 33,
    'self.numbers.first().hasValue()': 33,
    "isSemver('1.0.0')": 34,
  };
  for (const [rule, first] of Object.entries(firstVersions)) {
    assert.ok(compile(probeSchema, rule, `v1.${first}.2`).program, rule);
    assert.match(compile(probeSchema, rule, `1.${first - 1}`).error.hint, `1.${first}`, rule);
  }
  assert.ok(compile(probeSchema, "sets.contains([1], [1]) && isQuantity('1')", '1.30').program);
});

test.run();
