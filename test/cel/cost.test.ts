import * as assert from 'uvu/assert';
import { CALL_COST_LIMIT, maxCardinality, RULE_ESTIMATE_LIMIT } from '../../lib/validator/cel/index.js';
import type { Schema } from '../../lib/validator/crd.js';
import { Random } from '../support/random.js';
import { randomRule } from '../support/random-rules.js';
import { suite } from '../support/suite.js';
import { costCases } from './support/cost-cases.js';
import { compile, integer, list, object, text } from './support/probe.js';

const test = suite('the cost of rules');

const anyText = (): Schema => ({ type: 'string' });
const anyList = (items: Schema): Schema => ({ type: 'array', items });

function advice(schema: Schema, rule: string, limit = RULE_ESTIMATE_LIMIT) {
  const drivers = compile(schema, rule).program.boundsToFit(limit);
  return drivers.map(
    ({ name, keyword, current, suggested }) => `${name} ${keyword} ${current ?? 'none'} -> ${suggested}`,
  );
}

test('estimates', () => {
  for (const [schema, rule, cost] of costCases) assert.is(compile(schema, rule).program.estimatedCost, cost, rule);
});

test('a value runs as often as its smallest form fits in a request', () => {
  assert.is(maxCardinality(integer(), false), 1_572_864);
  assert.is(maxCardinality(object({ name: text() }, { required: ['name'] }), false), 241_979);
});

test('only the list that matters needs a bound', () => {
  const schema = object({ ids: anyList(integer()), note: anyText() });
  const rule = "self.note != '' && self.ids.all(a, self.ids.exists_one(b, a == b))";
  assert.equal(advice(schema, rule), ['self.ids maxItems none -> 1580']);
});

test('a list and its strings share the budget', () => {
  const rule = 'self.all(a, self.exists_one(b, a == b))';
  assert.equal(advice(anyList(anyText()), rule), ['self[*] maxLength none -> 290', 'self maxItems none -> 288']);
  assert.equal(advice(anyList(text(63)), rule), ['self maxItems none -> 577']);
});

test('a bound that is too loose is tightened', () => {
  assert.equal(advice(list(integer(), 5000), '1 in self', 1000), ['self maxItems 5000 -> 999']);
});

test('nothing is suggested for a rule that fits, or that no bound would help', () => {
  assert.equal(advice(text(), "self.contains('a')"), []);
  assert.equal(advice(text(), "self + string(1) == self + 'a'"), []);
});

test('a value whose size the server cannot tell is named', () => {
  const unsized = (rule: string) => compile(object({ a: text(), b: list(text()) }), rule).program.unsizedValue();
  assert.is(unsized("self.a + string(1) == 'a'"), 'the result of string()');
  assert.is(unsized('self.?b.orValue([]).all(x, true)'), 'the result of orValue()');
  assert.is(unsized("['a'].isSorted()"), 'the items that isSorted() is given');
  assert.is(unsized('self.b.isSorted()'), undefined);
});

test('older servers know fewer sizes', () => {
  const fits = (rule: string, version: string) =>
    compile(integer(), rule, version).program.estimatedCost <= RULE_ESTIMATE_LIMIT;
  assert.equal(
    ['1.31', '1.32'].map((version) => fits("quantity('1') == quantity('1')", version)),
    [false, true],
  );
  assert.equal(
    ['1.32', '1.33'].map((version) => fits('sets.contains(dyn([1]), [1])', version)),
    [false, true],
  );
});

test('suggested bounds fit, and none of them could be larger', () => {
  let advised = 0;
  for (let seed = 0; seed < 200; seed++) {
    const schema = object({ a: anyText(), b: anyList(anyText()), c: anyList(object({ d: anyList(integer()) })) });
    const rule = randomRule(new Random(seed), schema, { depth: 3 });
    const drivers = compile(schema, rule).program?.boundsToFit(100_000) ?? [];
    const costWith = (raised: number) => {
      const bounded = structuredClone(schema);
      for (const [i, { schemaPath, keyword, suggested }] of drivers.entries()) {
        schemaPath.reduce((node, step) => node[step], bounded)[keyword] = suggested + Number(i === raised);
      }
      return compile(bounded, rule).program.estimatedCost;
    };
    if (drivers.length === 0) continue;
    advised++;
    assert.ok(costWith(-1) <= 100_000, rule);
    drivers.forEach((_driver, i) => assert.ok(costWith(i) > 100_000, rule));
  }
  assert.ok(advised > 20);
});

test('an evaluation may cost the limit, and no more', () => {
  const { program } = compile(anyList(integer()), '!(1 in self)');
  assert.equal(program.evaluate(Array(CALL_COST_LIMIT - 2).fill(0)), { value: true, cost: CALL_COST_LIMIT });
  assert.is(program.evaluate(Array(CALL_COST_LIMIT - 1).fill(0)).error.kind, 'cost-limit');
});

test('logic does not hide the cost limit', () => {
  const { program } = compile(anyList(integer()), 'self.all(a, self.all(b, a == b)) || true');
  assert.is(program.evaluate(Array(1000).fill(0)).error.kind, 'cost-limit');
  assert.is(program.evaluate([0]).value, true);
});

test.run();
