import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { repositoryRoot, temporaryProject } from '../support/project.js';
import { suite } from '../support/suite.js';

const test = suite('runtime types');

test('right calls compile under the strictest settings, and wrong ones do not', () => {
  const compilerOptions = {
    strict: true,
    exactOptionalPropertyTypes: true,
    verbatimModuleSyntax: true,
    module: 'nodenext',
    lib: ['es2023'],
    types: ['node'],
    skipLibCheck: true,
    noEmit: true,
  };
  const usage = fs.readFileSync(new URL('fixtures/typed-usage.ts', import.meta.url), 'utf8');
  const cwd = temporaryProject({ 'tsconfig.json': JSON.stringify({ compilerOptions }), 'usage.ts': usage });
  const compiler = path.join(repositoryRoot, 'node_modules/typescript/bin/tsc');
  const { status, stdout } = spawnSync(process.execPath, [compiler], { cwd, encoding: 'utf8' });
  assert.equal({ status, stdout }, { status: 0, stdout: '' });
});

test.run();
