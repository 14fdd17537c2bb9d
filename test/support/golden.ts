import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';

/** Compares `actual` with a golden file. `UPDATE_GOLDEN=1` rewrites the file instead. */
export function assertGolden(file: string | URL, actual: string) {
  if (process.env.UPDATE_GOLDEN) {
    fs.mkdirSync(file instanceof URL ? new URL('.', file) : path.dirname(file), { recursive: true });
    fs.writeFileSync(file, actual);
  }
  assert.fixture(actual, fs.readFileSync(file, 'utf8'), `${file} differs; UPDATE_GOLDEN=1 rewrites it`);
}
