// A lock between processes, for the cache of programs and for a build's output folder.
import { createRequire } from 'node:module';
import type ProperLockfile from 'proper-lockfile';

let library: typeof ProperLockfile | undefined;

/** Gives the way to release it, or undefined while another holds it. A killed holder's lock lasts ten seconds. */
export async function tryToLock(lockfilePath: string): Promise<(() => Promise<void>) | undefined> {
  try {
    library ??= load();
    const release = await library.lock(lockfilePath, { lockfilePath, realpath: false, onCompromised: () => {} });
    return () => release().catch(() => {});
  } catch (thrown) {
    if ((thrown as NodeJS.ErrnoException).code === 'ELOCKED') return undefined;
    throw thrown;
  }
}

/** The library hooks signals as it loads, and ends the process on one for which it then sees no other listener. */
function load(): typeof ProperLockfile {
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  const known = new Set(signals.flatMap((signal) => process.listeners(signal)));
  const loaded = createRequire(import.meta.url)('proper-lockfile') as typeof ProperLockfile;
  // Its hooks go first, or a program's `once` listener would be gone before they look.
  for (const signal of signals) {
    for (const hook of process.listeners(signal).filter((listener) => !known.has(listener)))
      process.off(signal, hook).prependListener(signal, hook);
  }
  // Node ignores this one, so that a file over the size limit is an ordinary error.
  process.on('SIGXFSZ', () => {});
  return loaded;
}
