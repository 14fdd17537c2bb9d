import { execFileSync } from 'node:child_process';
import * as assert from 'uvu/assert';
import { suite } from '../support/suite.js';

const test = suite("an operator's V8 settings");
const MODULE = new URL('../../dist/lib/runtime/manager/engine.js', import.meta.url);
const V8_MAJOR = Number.parseInt(process.versions.v8);
const OWN_SIZE = '--max-semi-space-size=16';

function outputOf(code: string, flags: string[]) {
  const script = `import v8 from 'node:v8'; import { tuneForOperator } from ${JSON.stringify(MODULE)}; ${code}`;
  const options = { encoding: 'utf8', env: {} } as const;
  return execFileSync(process.execPath, [...flags, '--input-type=module', '-e', script], options).trim();
}

/** How many times larger the young generation is after much that survives. */
function growthWith(...flags: string[]) {
  const code = `
    const size = () => v8.getHeapSpaceStatistics().find((space) => space.space_name === 'new_space').space_size;
    tuneForOperator();
    const before = size();
    const kept = Array.from({ length: 2e6 }, (_, index) => ({ index }));
    console.log(size() / before, kept.length);`;
  return Number.parseFloat(outputOf(code, flags));
}

/** No call reads a flag of V8, but this tag changes with any of them. */
function changesFlagsWith(...flags: string[]) {
  const code = `
    const before = v8.cachedDataVersionTag();
    tuneForOperator();
    console.log(v8.cachedDataVersionTag() !== before);`;
  return JSON.parse(outputOf(code, flags));
}

(V8_MAJOR <= 13 ? test : test.skip)('the young generation stays small, unless the user has chosen a size', () => {
  // The second half of the space is counted once it has been used.
  assert.ok(growthWith() <= 2);
  assert.ok(growthWith(OWN_SIZE) > 2);
});

(V8_MAJOR === 11 ? test : test.skip)('Node 20 gets a budget for optimizing, unless the user has chosen one', () => {
  assert.is(changesFlagsWith(OWN_SIZE), true);
  assert.is(changesFlagsWith(OWN_SIZE, '--interrupt-budget=1000'), false);
  assert.is(changesFlagsWith(OWN_SIZE, '--interrupt_budget=1000'), false);
});

test.run();
