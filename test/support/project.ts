// Throwaway folders, and the built command line run inside them.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

export const repositoryRoot = path.resolve(fileURLToPath(import.meta.url), '../../..');
export const launcher = path.join(repositoryRoot, 'bin/crdgen.js');

const folders: string[] = [];
process.on('exit', () => folders.forEach((folder) => fs.rmSync(folder, { recursive: true, force: true })));

export function writeFiles(folder: string, files: Record<string, string | Buffer>) {
  for (const [file, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, file), content);
  }
}

/** A folder with `files` in it, removed when the process ends. */
export function temporaryFolder(files: Record<string, string | Buffer> = {}) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'crdgen-test-')));
  folders.push(folder);
  writeFiles(folder, files);
  return folder;
}

/** A temporary ESM package in which `crdgen` and Node's types resolve to this checkout. */
export function temporaryProject(files: Record<string, string | Buffer> = {}) {
  const folder = temporaryFolder({ 'package.json': '{"type": "module"}', ...files });
  fs.mkdirSync(path.join(folder, 'node_modules'), { recursive: true });
  fs.symlinkSync(repositoryRoot, path.join(folder, 'node_modules/crdgen'));
  fs.symlinkSync(path.join(repositoryRoot, 'node_modules/@types'), path.join(folder, 'node_modules/@types'));
  return folder;
}

/** Every file below `folder`, by relative path, in sorted order. */
export function readFiles(folder: string): Record<string, string> {
  if (!fs.existsSync(folder)) return {};
  const files = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  return Object.fromEntries(
    files
      .filter((file) => fs.statSync(path.join(folder, file)).isFile())
      .map((file) => [file, fs.readFileSync(path.join(folder, file), 'utf8')]),
  );
}

let loader: Promise<unknown> | undefined;

/** Imports TypeScript that a test has generated. */
export async function importSource(...parts: string[]) {
  await (loader ??= import('tsx/esm/api').then(({ register }) => register({ tsconfig: false })));
  return import(pathToFileURL(path.join(...parts)).href);
}

export function crdgen(args: string[], options: { cwd: string; input?: string; env?: NodeJS.ProcessEnv }) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [launcher, ...args], {
    ...options,
    env: { ...process.env, NO_COLOR: '1', KUBECONFIG: os.devNull, ...options.env },
    encoding: 'utf8',
    maxBuffer: 1 << 28,
    timeout: 120_000,
  });
  return { status, stdout, stderr };
}
