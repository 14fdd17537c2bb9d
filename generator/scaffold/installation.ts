// How this copy of crdgen was installed, so that a new project can depend on it in the same way.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { packageRoot, packageVersion } from '../package.js';

export type Installation =
  | { from: 'registry' | 'url'; specifier: string }
  | { from: 'tarball' | 'folder'; path: string }
  /** Installed globally, of which npm keeps no record. */
  | { from: 'unknown'; specifier: string };

interface Manifest {
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  packages?: Record<string, { resolved?: string }>;
}

const TARBALL = /\.(tgz|tar\.gz|tar)$/;

export function findInstallation(root = packageRoot, version = packageVersion()): Installation {
  const position = root.indexOf(`${path.sep}node_modules${path.sep}`);
  if (position < 0) return { from: 'folder', path: root };

  // A project, or the folder that npx made for one run.
  const owner = root.slice(0, position);
  const { dependencies, devDependencies } = readManifest(path.join(owner, 'package.json'));
  const resolved = readManifest(path.join(owner, 'node_modules', '.package-lock.json')).packages?.[
    'node_modules/crdgen'
  ]?.resolved;
  const specifier = dependencies?.crdgen ?? devDependencies?.crdgen ?? (isFromRegistry(resolved) ? version : resolved);

  if (specifier === undefined) return { from: 'unknown', specifier: `^${version}` };
  if (/^(file:|\.{0,2}\/)/.test(specifier)) {
    const location = path.resolve(owner, specifier.replace(/^file:/, ''));
    return { from: TARBALL.test(location) ? 'tarball' : 'folder', path: location };
  }
  return /[:/]/.test(specifier) && !/^(workspace|catalog):/.test(specifier)
    ? { from: 'url', specifier }
    : { from: 'registry', specifier: `^${version}` };
}

function isFromRegistry(resolved: string | undefined): boolean {
  return /^https?:.*\/crdgen\/-\//.test(resolved ?? '');
}

function readManifest(file: string): Manifest {
  try {
    return existsSync(file) ? ((JSON.parse(readFileSync(file, 'utf8').trimStart()) as Manifest) ?? {}) : {};
  } catch {
    return {}; // It is not ours to judge, and without it there is still an answer.
  }
}
