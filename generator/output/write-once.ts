// Files that people edit: stubs, scaffolds and imported sources.
import { lstatSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../model/diagnostic.js';
import type { OutputFile } from '../model/output.js';
import { checkPaths } from './paths.js';
import { writing } from './unwritable.js';

export interface WriteOnceResult {
  /** Absolute paths. */
  written: string[];
  /** Absolute paths of the files that were already there, and were left alone. */
  kept: string[];
}

/** Writes each file below `root` unless it exists. A file appears whole or not at all. */
export function writeOnce(root: string, files: readonly OutputFile[], { overwrite = false } = {}): WriteOnceResult {
  const faults = checkPaths(files);
  if (faults.length > 0) throw new UsageError(...faults);

  const result: WriteOnceResult = { written: [], kept: [] };
  for (const file of files) {
    const target = path.resolve(root, file.path);
    writing(target, () => {
      if (!overwrite && lstatSync(target, { throwIfNoEntry: false })) return result.kept.push(target);
      replaceFile(target, file.text);
      return result.written.push(target);
    });
  }
  return result;
}

function replaceFile(target: string, text: string): void {
  mkdirSync(path.dirname(target), { recursive: true });
  const draft = path.join(path.dirname(target), `.crdgen-${process.pid}.tmp`);
  try {
    writeFileSync(draft, text);
    renameSync(draft, target);
  } catch (thrown) {
    rmSync(draft, { force: true });
    throw thrown;
  }
}
