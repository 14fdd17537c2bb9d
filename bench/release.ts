// The first release, built from this repository's history with its own locked dependencies.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { packageRoot } from '../generator/package.js';
import { scratchFolder } from './workspace.js';

export const RELEASE = '267007d';

/** Gives the path of its `crdgen`. A shallow clone lacks the commit, and git says so. */
export function buildRelease(): string {
  const folder = scratchFolder();
  const run = (cwd: string, command: string, ...args: string[]): void =>
    void execFileSync(command, args, { cwd, stdio: ['ignore', 2, 2] });
  run(packageRoot, 'git', 'archive', '--output', path.join(folder, 'release.tar'), RELEASE);
  run(folder, 'tar', '-xf', 'release.tar');
  run(folder, 'npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline');
  // Its build script, without the type check.
  run(folder, process.execPath, 'node_modules/typescript/bin/tsc', '--noCheck', '--declaration', 'false');
  run(folder, process.execPath, 'scripts/bundle-command-line.js');
  return path.join(folder, 'bin/crdgen.js');
}
