// uvu exits 0 on each of these mistakes, and the test command must not.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { repositoryRoot, temporaryFolder } from '../support/project.js';
import { suite } from '../support/suite.js';

const test = suite('the test command');

function runTests(bodies: Record<string, string>) {
  const head = `import { suite } from ${JSON.stringify(path.join(repositoryRoot, 'dist/test/support/suite.js'))}; const test = suite('x');`;
  const files = Object.entries(bodies).map(([name, body]) => [`test/${name}.test.ts`, head + body]);
  const cwd = temporaryFolder({ 'package.json': '{"type": "module"}', 'test/none': '', ...Object.fromEntries(files) });
  const args = ['--import', import.meta.resolve('tsx'), path.join(repositoryRoot, 'scripts/run-tests.ts')];
  return spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
}

test('fails each file that does not run all its tests', () => {
  const { status, stdout } = runTests({
    sound: `test('a', () => {}); test.run();`,
    before: `test.before(() => { throw new Error('no'); }); test('a', () => {}); test.run();`,
    unrun: `test('a', () => {});`,
    only: `test.only('a', () => {}); test('b', () => {}); test.run();`,
    empty: 'test.run();',
  });
  assert.is(status, 1);
  assert.match(stdout, 'ok   test/sound.test.ts');
  for (const name of ['before', 'unrun', 'only', 'empty']) assert.match(stdout, `FAIL test/${name}.test.ts`);
});

test('fails when there are no files', () => assert.is(runTests({}).status, 1));

test.run();
