// Lets one build at a time change an output folder. A build announces itself with a scratch folder, and goes ahead
// only if it then sees no other live one, so two can both step back but never both go ahead.
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { error, UsageError } from '../model/diagnostic.js';
import { writing } from './unwritable.js';

const SCRATCH_FOLDER = /^\.crdgen-build-(\d+)-\w+$/;
/** A working build touches its folder with every file, so one this old is dead even if its process id is in use. */
const ABANDONED_AFTER_MS = 30_000;
const GIVE_UP_AFTER_MS = 60_000;

/** Runs `work` alone on `out`, with a scratch folder on the same file system. `work` must not be async. */
export async function withExclusiveOutput<T>(out: string, work: (scratch: string) => T): Promise<T> {
  for (const deadline = Date.now() + GIVE_UP_AFTER_MS; Date.now() < deadline; await sleep(20 + Math.random() * 80)) {
    const scratch = writing(out, () => {
      mkdirSync(out, { recursive: true });
      return mkdtempSync(path.join(out, `.crdgen-build-${process.pid}-`));
    });
    try {
      const others = scratchFoldersIn(out).filter((folder) => folder !== scratch);
      if (others.some(isLive)) continue;
      for (const folder of others) writing(folder, () => rmSync(folder, { recursive: true, force: true }));
      return work(scratch);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  }
  throw new UsageError(error('output-busy', { file: out }, 'another build keeps writing here', 'Wait for it to end.'));
}

/** What running or killed builds have put in `out`. */
function scratchFoldersIn(out: string): string[] {
  return readdirSync(out)
    .filter((name) => SCRATCH_FOLDER.test(name))
    .map((name) => path.join(out, name));
}

function isLive(folder: string): boolean {
  const pid = Number(SCRATCH_FOLDER.exec(path.basename(folder))![1]);
  const touched = statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  // Our own work is synchronous, so a folder with our id was left by an earlier process, as happens in containers.
  if (pid === process.pid || Date.now() - touched > ABANDONED_AFTER_MS) return false;
  try {
    return process.kill(pid, 0);
  } catch (thrown) {
    return (thrown as NodeJS.ErrnoException).code === 'EPERM';
  }
}
