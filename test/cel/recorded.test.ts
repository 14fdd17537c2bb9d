import * as assert from 'uvu/assert';
import { suite } from '../support/suite.js';
import { outcomeOf } from './support/probe.js';
import { recordedCases, recordedFiles } from './support/recorded.js';

const test = suite('expressions come to what the server made of them');

for (const name of recordedFiles) {
  test(name, () => {
    const cases = recordedCases(name);
    assert.ok(cases.length > 0);
    assert.equal(
      cases.map(({ expression }) => ({ expression, outcome: outcomeOf(expression) })),
      cases,
    );
  });
}

test.run();
