// Lets one build at a time change an output folder.
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryToLock } from '../../lib/testing/file-lock.js';
import { error, UsageError } from '../model/diagnostic.js';
import { unwritable, writing } from './unwritable.js';

const LOCK = '.crdgen-lock';
const SCRATCH_PREFIX = '.crdgen-build-';
const GIVE_UP_AFTER_MS = 60_000;

/** Runs `work` alone on `out`, with a scratch folder on the same file system. `work` must not be async. */
export async function withExclusiveOutput<T>(out: string, work: (scratch: string) => T): Promise<T> {
  const release = await acquire(out);
  try {
    return work(writing(out, () => mkdtempSync(path.join(out, SCRATCH_PREFIX))));
  } finally {
    try {
      // Those of killed builds too.
      for (const name of readdirSync(out).filter((name) => name.startsWith(SCRATCH_PREFIX)))
        writing(out, () => rmSync(path.join(out, name), { recursive: true, force: true }));
    } finally {
      await release();
    }
  }
}

async function acquire(out: string): Promise<() => Promise<void>> {
  writing(out, () => mkdirSync(out, { recursive: true }));
  for (const deadline = Date.now() + GIVE_UP_AFTER_MS; Date.now() < deadline; await sleep(50)) {
    const release = await tryToLock(path.join(out, LOCK)).catch((thrown) => Promise.reject(unwritable(out, thrown)));
    if (release) return release;
  }
  throw new UsageError(error('output-busy', { file: out }, 'another build keeps writing here', 'Wait for it to end.'));
}
