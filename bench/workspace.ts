// Where the benchmarks find programs and keep their files.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { packageRoot } from '../generator/package.js';

const benchFolder = path.join(packageRoot, 'bench');
const scratchRoot = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'crdgen-bench-')));
process.on('exit', () => fs.rmSync(scratchRoot, { recursive: true, force: true }));

export const CRDGEN = path.join(packageRoot, 'bin/crdgen.js');

export const program = (name: string): string => path.join(benchFolder, 'programs', name);

/** A path among the peers' packages, which are installed on first use. */
export function peer(file: string): string {
  const changedAt = (name: string): number =>
    fs.statSync(path.join(benchFolder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
    execFileSync('npm', ['ci', '--ignore-scripts'], { cwd: benchFolder, stdio: ['ignore', 2, 2] });
  }
  return path.join(benchFolder, 'node_modules', file);
}

export function scratchFolder(files: Record<string, string> = {}): string {
  const folder = fs.mkdtempSync(path.join(scratchRoot, 'run-'));
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, file), text);
  }
  return folder;
}

/** A package in which `crdgen` is this checkout. */
export function scratchProject(files: Record<string, string> = {}): string {
  const folder = scratchFolder({ 'package.json': '{"type": "module"}', ...files });
  fs.mkdirSync(path.join(folder, 'node_modules'));
  fs.symlinkSync(packageRoot, path.join(folder, 'node_modules/crdgen'));
  return folder;
}

/** Empty for a file that is not there. */
export function textOf(...parts: string[]): string {
  try {
    return fs.readFileSync(path.join(...parts), 'utf8');
  } catch {
    return '';
  }
}
