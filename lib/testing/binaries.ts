// Finds etcd, kube-apiserver and kubectl, and installs them from conda-forge where they are missing.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { tryToLock } from './file-lock.js';

const DEFAULT_VERSION = '1.34.3';
const REQUIRED_PROGRAMS = ['etcd', 'kube-apiserver', 'kubectl'];
const INSTALLERS = ['micromamba', 'mamba', 'conda'];
const INSTALL_DEADLINE_MS = 15 * 60_000;

const run = promisify(execFile);

/** This machine has no control plane's programs, and they could not be installed. */
export class BinariesUnavailableError extends Error {
  override readonly name = 'BinariesUnavailableError';

  constructor(cause: string) {
    super(
      `${cause}\nTo get etcd, kube-apiserver and kubectl, put micromamba, mamba or conda on the PATH, ` +
        'or set KUBEBUILDER_ASSETS to a folder that holds all three.',
    );
  }
}

/**
 * The folder with the programs: `KUBEBUILDER_ASSETS`, else the cache, which is filled from conda-forge on first use.
 * `version` defaults to `CRDGEN_KUBERNETES_VERSION`, else 1.34.3.
 */
export async function findBinaries(version = process.env.CRDGEN_KUBERNETES_VERSION || undefined): Promise<string> {
  if (version !== undefined && !/^\d+\.\d+\.\d+$/.test(version)) {
    throw new Error(`"${version}" is not a full Kubernetes version, such as ${DEFAULT_VERSION}.`);
  }
  const assets = process.env.KUBEBUILDER_ASSETS;
  if (assets) return checkedAssets(path.resolve(assets), version);

  const cache = process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache');
  const prefix = path.join(cache, 'crdgen', 'control-plane', version ?? DEFAULT_VERSION);
  if (!isInstalled(prefix)) await installOnce(prefix, version ?? DEFAULT_VERSION);
  return path.join(prefix, 'bin');
}

const missingFrom = (folder: string): string[] =>
  REQUIRED_PROGRAMS.filter((program) => !fs.existsSync(path.join(folder, program)));

const isInstalled = (prefix: string): boolean => missingFrom(path.join(prefix, 'bin')).length === 0;

/** A wrong setting is a plain error, so that nobody's tests are skipped because of a typo. */
async function checkedAssets(folder: string, version: string | undefined): Promise<string> {
  const missing = missingFrom(folder);
  if (missing.length > 0) throw new Error(`KUBEBUILDER_ASSETS is ${folder}, which has no ${missing.join(', ')}.`);
  if (version === undefined) return folder;

  const { stdout } = await run(path.join(folder, 'kube-apiserver'), ['--version']);
  if (/\d+\.\d+\.\d+/.exec(stdout)?.[0] !== version) {
    throw new Error(`Kubernetes ${version} was asked for, but KUBEBUILDER_ASSETS holds ${stdout.trim()}.`);
  }
  return folder;
}

/** The lock only saves downloads: an install appears by one rename, so two at once do no harm. */
async function installOnce(prefix: string, version: string): Promise<void> {
  const installers = INSTALLERS.filter(isOnPath);
  if (installers.length === 0) throw new BinariesUnavailableError(`Kubernetes ${version} is not in ${prefix}.`);

  let release;
  while (!(release = await tryToLockCache(prefix))) await sleep(200);
  try {
    if (!isInstalled(prefix)) await install(installers, prefix, version);
  } finally {
    await release();
  }
}

function isOnPath(program: string): boolean {
  return (process.env.PATH ?? '').split(path.delimiter).some((folder) => fs.existsSync(path.join(folder, program)));
}

async function tryToLockCache(prefix: string): Promise<(() => Promise<void>) | undefined> {
  try {
    fs.mkdirSync(path.dirname(prefix), { recursive: true });
    return await tryToLock(`${prefix}.lock`);
  } catch (error) {
    throw new BinariesUnavailableError(`The cache cannot be written: ${(error as Error).message}`);
  }
}

async function install(installers: string[], prefix: string, version: string): Promise<void> {
  const packages = [`kubernetes-server=${version}`, `kubernetes-client=${version}`, 'etcd'];
  const staging = `${prefix}.partial-${process.pid}`;
  const failures: string[] = [];
  process.stderr.write(`Installing Kubernetes ${version} and etcd from conda-forge into ${prefix} (once).\n`);

  for (const installer of installers) {
    try {
      const options = ['--yes', '--quiet', '--prefix', staging, '--override-channels', '--channel', 'conda-forge'];
      await run(installer, ['create', ...options, ...packages], { timeout: INSTALL_DEADLINE_MS, maxBuffer: 1 << 26 });
      if (!isInstalled(staging)) throw new Error(`it did not provide ${missingFrom(path.join(staging, 'bin'))}`);
      if (isInstalled(prefix)) return;
      fs.rmSync(prefix, { recursive: true, force: true });
      fs.renameSync(staging, prefix);
      return;
    } catch (error) {
      const { stderr, message } = error as Error & { stderr?: string };
      failures.push(`${installer} could not install Kubernetes ${version}: ${stderr?.trim() || message}`);
    } finally {
      fs.rmSync(staging, { recursive: true, force: true });
    }
  }
  throw new BinariesUnavailableError(failures.join('\n'));
}
