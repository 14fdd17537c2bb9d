// No server that has these can be run here, so the outcomes are those that cel-go documents.
import * as assert from 'uvu/assert';
import { suite } from '../support/suite.js';
import { compile, FAILS, outcomeOf, REFUSED } from './support/probe.js';

const test = suite('the list functions of Kubernetes 1.35');

const OUTCOMES = {
  '[3, 1, 2].sort()': '[1, 2, 3]',
  "['b', 'a'].sort()": '["a", "b"]',
  "['ccc', 'a', 'bb'].sortBy(s, -s.size())": '["ccc", "bb", "a"]',
  '[1, 2, 1, 3, 2].distinct()': '[1, 2, 3]',
  '[1, 2, 3].slice(1, 3)': '[2, 3]',
  '[1, 2, 3].reverse()': '[3, 2, 1]',
  '[[1], [2, 3]].flatten()': '[1, 2, 3]',
  '[[[1]], [[2]]].flatten(2)': '[1, 2]',
  'lists.range(3)': '[0, 1, 2]',
  'lists.range(-1)': '[]',
  '[1].slice(0, 2)': FAILS,
  '[[1]].flatten(-1)': FAILS,
  "[dyn(1), dyn('a')].sort()": FAILS,
  '[[1]].sort()': REFUSED,
  "'ab'.reverse()": REFUSED,
};

test('they work from 1.35, and are refused before', () => {
  for (const [expression, outcome] of Object.entries(OUTCOMES)) {
    assert.equal([outcomeOf(expression, '1.34'), outcomeOf(expression, '1.35')], [REFUSED, outcome], expression);
  }
});

test('sorting is charged for every pair', () => {
  const numbers = { type: 'array', maxItems: 100, items: { type: 'integer' } } as const;
  const { program } = compile(numbers, 'self.sort().size() > 0', '1.35');
  assert.equal([program!.estimatedCost, program!.evaluate([3, 2, 1]).cost], [2 * 100 * 100 + 14, 2 * 3 * 3 + 14]);
});

test.run();
