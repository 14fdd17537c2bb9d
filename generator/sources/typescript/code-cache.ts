// Loads a large CommonJS file with V8's compiled code kept from an earlier run.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import path from 'node:path';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';

/** The cache only saves time: one that is missing, outdated or cannot be written changes nothing else. */
export function requireWithCodeCache(file: string): unknown {
  const cacheFile = attempt(() => cacheFileFor(file));
  const cachedData = cacheFile === undefined ? undefined : attempt(() => readFileSync(cacheFile));
  const wrapped = `(function (exports, require, module, __filename, __dirname) {${readFileSync(file, 'utf8')}\n})`;
  const script = new Script(wrapped, { filename: file, cachedData });
  // At the exit, so that the functions which were compiled on their first call are in it too.
  if (cacheFile !== undefined && script.cachedDataRejected !== false)
    process.once('exit', () => save(script, cacheFile));

  const module = { exports: {} };
  const run = script.runInThisContext() as (...variables: unknown[]) => void;
  run(module.exports, createRequire(file), module, file, path.dirname(file));
  return module.exports;
}

/** V8 compares only the length of the source, so the name stands for the rest. */
function cacheFileFor(file: string): string {
  const manifest = readFileSync(path.join(file, '../../package.json'));
  const key = createHash('sha256')
    .update(manifest)
    .update(`${statSync(file).size} ${cachedDataVersionTag()}`);
  const cacheHome = process.env.XDG_CACHE_HOME || path.join(homedir(), '.cache');
  return path.join(cacheHome, 'crdgen/compiled', key.digest('hex').slice(0, 24));
}

function save(script: Script, cacheFile: string): void {
  const draft = `${cacheFile}.${process.pid}`;
  attempt(() => {
    mkdirSync(path.dirname(cacheFile), { recursive: true });
    writeFileSync(draft, script.createCachedData());
    renameSync(draft, cacheFile);
  });
  attempt(() => rmSync(draft, { force: true }));
}

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
