import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { kindSource } from '../build/support.js';
import { crdgen, readFiles, temporaryFolder, writeFiles } from '../support/project.js';
import { suite } from '../support/suite.js';

const test = suite("the compiler's code cache");

test('a build is the same with no cache, a warm one, a damaged one and one that cannot be written', () => {
  const cacheHome = temporaryFolder({ file: '' });
  const folder = path.join(cacheHome, 'crdgen/compiled');
  const built = (XDG_CACHE_HOME = cacheHome) => {
    const cwd = temporaryFolder({ 'schemas/thing.ts': kindSource('Thing') });
    const { status, stderr } = crdgen(['build'], { cwd, env: { XDG_CACHE_HOME } });
    assert.equal([status, stderr], [0, '']);
    return readFiles(cwd);
  };

  const cold = built();
  const [name] = fs.readdirSync(folder);
  const written = () => fs.statSync(path.join(folder, name));
  const { mtimeMs } = written();
  assert.equal(built(), cold);
  assert.is(written().mtimeMs, mtimeMs, 'a cache that V8 takes is not written again');

  writeFiles(folder, { [name]: fs.readFileSync(path.join(folder, name)).subarray(0, 1000) });
  assert.equal(built(), cold);
  assert.ok(written().size > 1000);
  assert.equal(built(path.join(cacheHome, 'file')), cold);
});

test.run();
