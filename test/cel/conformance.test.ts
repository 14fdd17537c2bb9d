import * as assert from 'uvu/assert';
import { suite } from '../support/suite.js';
import { conformanceCases, conformanceFailure, exceptionFor, exceptions } from './support/conformance.js';

const test = suite('CEL conformance');
const failing = conformanceCases.filter((testCase) => conformanceFailure(testCase) !== undefined);

test('every case passes, except where Kubernetes differs', () => {
  assert.ok(conformanceCases.length - failing.length > 1300);
  const unexplained = failing.filter((testCase) => !exceptionFor(testCase));
  assert.equal(
    unexplained.map((testCase) => `${testCase.id}: ${conformanceFailure(testCase)}`),
    [],
  );
});

test('no exception is listed without need', () => {
  const isNeeded = (listed: string) => failing.some(({ id }) => id === listed || `${id.split('/')[0]}/` === listed);
  assert.equal(
    [...exceptions.keys()].filter((listed) => !isNeeded(listed)),
    [],
  );
});

test('the cases with mixed literals pass once those are allowed', () => {
  const mixed = failing.filter((testCase) => exceptionFor(testCase).includes('differ in type'));
  assert.ok(mixed.length > 0);
  for (const testCase of mixed) assert.is(conformanceFailure(testCase, false), undefined, testCase.id);
});

test.run();
