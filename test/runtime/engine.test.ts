import { execFileSync } from 'node:child_process';
import * as assert from 'uvu/assert';
import { suite } from '../support/suite.js';

const test = suite("an operator's young generation");
const MODULE = new URL('../../dist/lib/runtime/manager/engine.js', import.meta.url);
const isTried = Number.parseInt(process.versions.v8) <= 13;

/** How many times larger it is after much that survives. */
function growthWith(...flags: string[]) {
  const script = `
    import v8 from 'node:v8';
    import { tuneForOperator } from ${JSON.stringify(MODULE)};
    const size = () => v8.getHeapSpaceStatistics().find((space) => space.space_name === 'new_space').space_size;
    tuneForOperator();
    const before = size();
    const kept = Array.from({ length: 2e6 }, (_, index) => ({ index }));
    console.log(size() / before, kept.length);`;
  const options = { encoding: 'utf8', env: {} } as const;
  return Number.parseFloat(execFileSync(process.execPath, [...flags, '--input-type=module', '-e', script], options));
}

(isTried ? test : test.skip)('stays small, unless the user has chosen a size', () => {
  // The second half of the space is counted once it has been used.
  assert.ok(growthWith() <= 2);
  assert.ok(growthWith('--max-semi-space-size=16') > 2);
});

test.run();
