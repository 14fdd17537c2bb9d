// uvu exits 0 after a throwing `before`, a missing `run()` or a stray `.only`.
// This wrapper counts declared tests against finished ones, so that each of those fails the file.
import { writeSync } from 'node:fs';
import { suite as uvuSuite } from 'uvu';
import { tuneForShortRuns } from '../../generator/cli/engine.js';

tuneForShortRuns();

const count = { declared: 0, passed: 0, skipped: 0, brokenHooks: 0 };

process.on('exit', () => {
  const failed = count.declared - count.passed + count.brokenHooks;
  if (failed > 0) {
    writeSync(2, `${failed} test(s) or hook(s) failed or never ran.\n`);
    process.exitCode = 1;
  }
  writeSync(1, `tally ${JSON.stringify({ passed: count.passed, failed, skipped: count.skipped })}\n`);
});

/** uvu swallows what a hook throws. */
const reporting = (hook) => async (context) => {
  try {
    await hook(context);
  } catch (error) {
    count.brokenHooks++;
    console.error(error);
    throw error;
  }
};

export function suite<Context = Record<string, any>>(name: string) {
  const inner = uvuSuite<Context>(name);
  const counting = (declare) => (title: string, body: (context: Context) => unknown) => {
    count.declared++;
    declare(title, async (context) => {
      await body(context);
      count.passed++;
    });
  };
  const hookFor = (declare) => (hook: (context: Context) => unknown) => declare(reporting(hook));

  return Object.assign(counting(inner), {
    only: counting(inner.only),
    skip: (_title: string, _body?: unknown) => void count.skipped++,
    before: Object.assign(hookFor(inner.before), { each: hookFor(inner.before.each) }),
    after: Object.assign(hookFor(inner.after), { each: hookFor(inner.after.each) }),
    run: () => inner.run(),
  });
}
