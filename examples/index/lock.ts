// The driver locks a database with an empty folder, `<file>.lock`, which outlives a killed process and names no
// owner. So the operator takes that name itself, as a file that says who holds it.
import fs from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';

/** Runs synchronous work under the database's lock, which it takes over if its holder has died. */
export function withDatabaseLock<T>(file: string, work: () => T): T {
  const lock = `${path.resolve(file)}.lock`;
  return holding(lock, () => hiddenFromDriver(lock, work));
}

function holding<T>(lock: string, work: () => T): T {
  // Written first and then linked, so that the lock is never seen without its owner.
  const claim = `${lock}.${hostname()}.${process.pid}`;
  fs.rmSync(claim, { force: true });
  fs.writeFileSync(claim, `${process.pid} ${hostname()}`);
  try {
    fs.linkSync(claim, lock);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    takeOver(lock, claim);
  } finally {
    fs.rmSync(claim, { force: true });
  }
  try {
    return work();
  } finally {
    fs.rmSync(lock, { force: true });
  }
}

/** Under a second lock, or two replicas could each replace the dead one's. */
function takeOver(lock: string, claim: string): void {
  assertAbandoned(lock);
  holding(`${lock}.takeover`, () => {
    assertAbandoned(lock);
    fs.renameSync(claim, lock);
  });
}

/** Age proves nothing, since building an index may take hours. */
function assertAbandoned(lock: string): void {
  const [pid, host] = ownerOf(lock).split(' ');
  if (host === hostname() && !isAnotherLiveProcess(Number(pid))) return;
  const holder = host ? `process ${pid} on ${host}` : 'another program';
  throw new Error(`The database is locked by ${holder}. If that has ended, remove ${lock}.`);
}

function ownerOf(lock: string): string {
  try {
    return fs.readFileSync(lock, 'utf8');
  } catch {
    // Another program's folder, or a lock that has just been freed.
    return '';
  }
}

/** A restarted container gets the id of the process before it. */
function isAnotherLiveProcess(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

/**
 * The driver has no switch for its own locking, so its three calls on the lock are answered here. It must see no
 * lock at all: otherwise SQLite takes a killed writer's journal for a live one's, and does not roll it back.
 */
function hiddenFromDriver<T>(lock: string, work: () => T): T {
  const { mkdirSync, rmdirSync, accessSync } = fs;
  const answering =
    (real: (...args: never[]) => unknown, answer: () => void) =>
    (...args: unknown[]): unknown =>
      args[0] === lock ? answer() : Reflect.apply(real, fs, args);
  Object.assign(fs, {
    mkdirSync: answering(mkdirSync, () => {}),
    rmdirSync: answering(rmdirSync, () => {}),
    accessSync: answering(accessSync, () => {
      throw new Error('There is no lock.');
    }),
  });
  try {
    return work();
  } finally {
    Object.assign(fs, { mkdirSync, rmdirSync, accessSync });
  }
}

function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}
