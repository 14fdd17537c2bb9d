// Finds etcd, kube-apiserver, kubectl and other programs, and installs them from conda-forge where they are missing.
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
const CONTROL_PLANE_ADVICE =
  'To get etcd, kube-apiserver and kubectl, put micromamba, mamba or conda on the PATH, ' +
  'or set KUBEBUILDER_ASSETS to a folder that holds all three.';

const run = promisify(execFile);

/** This machine has no control plane's programs, and they could not be installed. */
export class BinariesUnavailableError extends Error {
  override readonly name = 'BinariesUnavailableError';

  constructor(cause: string, advice: string = CONTROL_PLANE_ADVICE) {
    super(`${cause}\n${advice}`);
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

  const release = version ?? DEFAULT_VERSION;
  return installed({
    title: `Kubernetes ${release}`,
    prefix: cachePath('control-plane', release),
    packages: [`kubernetes-server=${release}`, `kubernetes-client=${release}`, 'etcd'],
    programs: REQUIRED_PROGRAMS,
    advice: CONTROL_PLANE_ADVICE,
  });
}

/** The path of one more program of conda-forge, such as `helm` of `kubernetes-helm`, from the same cache. */
export async function findProgram(program: string, condaPackage: string, version: string): Promise<string> {
  const folder = await installed({
    title: `${program} ${version}`,
    prefix: cachePath(program, version),
    packages: [`${condaPackage}=${version}`],
    programs: [program],
    advice: `To get ${program}, put micromamba, mamba or conda on the PATH.`,
  });
  return path.join(folder, program);
}

interface Wanted {
  title: string;
  prefix: string;
  packages: string[];
  programs: string[];
  advice: string;
}

const cachePath = (...parts: string[]): string =>
  path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'crdgen', ...parts);

async function installed(wanted: Wanted): Promise<string> {
  if (!isInstalled(wanted)) await installOnce(wanted);
  return path.join(wanted.prefix, 'bin');
}

const missingFrom = (folder: string, programs: string[]): string[] =>
  programs.filter((program) => !fs.existsSync(path.join(folder, program)));

const isInstalled = ({ prefix, programs }: Wanted): boolean =>
  missingFrom(path.join(prefix, 'bin'), programs).length === 0;

/** A wrong setting is a plain error, so that nobody's tests are skipped because of a typo. */
async function checkedAssets(folder: string, version: string | undefined): Promise<string> {
  const missing = missingFrom(folder, REQUIRED_PROGRAMS);
  if (missing.length > 0) throw new Error(`KUBEBUILDER_ASSETS is ${folder}, which has no ${missing.join(', ')}.`);
  if (version === undefined) return folder;

  const { stdout } = await run(path.join(folder, 'kube-apiserver'), ['--version']);
  if (/\d+\.\d+\.\d+/.exec(stdout)?.[0] !== version) {
    throw new Error(`Kubernetes ${version} was asked for, but KUBEBUILDER_ASSETS holds ${stdout.trim()}.`);
  }
  return folder;
}

/** The lock only saves downloads: an install appears by one rename, so two at once do no harm. */
async function installOnce(wanted: Wanted): Promise<void> {
  const { title, prefix, advice } = wanted;
  const installers = INSTALLERS.filter(isOnPath);
  if (installers.length === 0) throw new BinariesUnavailableError(`${title} is not in ${prefix}.`, advice);

  let release;
  while (!(release = await tryToLockCache(wanted))) await sleep(200);
  try {
    if (!isInstalled(wanted)) await install(installers, wanted);
  } finally {
    await release();
  }
}

function isOnPath(program: string): boolean {
  return (process.env.PATH ?? '').split(path.delimiter).some((folder) => fs.existsSync(path.join(folder, program)));
}

async function tryToLockCache({ prefix, advice }: Wanted): Promise<(() => Promise<void>) | undefined> {
  try {
    fs.mkdirSync(path.dirname(prefix), { recursive: true });
    return await tryToLock(`${prefix}.lock`);
  } catch (error) {
    throw new BinariesUnavailableError(`The cache cannot be written: ${(error as Error).message}`, advice);
  }
}

async function install(installers: string[], wanted: Wanted): Promise<void> {
  const { title, prefix, packages, programs, advice } = wanted;
  const staging = `${prefix}.partial-${process.pid}`;
  const failures: string[] = [];
  process.stderr.write(`Installing ${title} from conda-forge into ${prefix} (once).\n`);

  for (const installer of installers) {
    try {
      const options = ['--yes', '--quiet', '--prefix', staging, '--override-channels', '--channel', 'conda-forge'];
      await run(installer, ['create', ...options, ...packages], { timeout: INSTALL_DEADLINE_MS, maxBuffer: 1 << 26 });
      const missing = missingFrom(path.join(staging, 'bin'), programs);
      if (missing.length > 0) throw new Error(`it did not provide ${missing}`);
      if (isInstalled(wanted)) return;
      fs.rmSync(prefix, { recursive: true, force: true });
      fs.renameSync(staging, prefix);
      return;
    } catch (error) {
      const { stderr, message } = error as Error & { stderr?: string };
      failures.push(`${installer} could not install ${title}: ${stderr?.trim() || message}`);
    } finally {
      fs.rmSync(staging, { recursive: true, force: true });
    }
  }
  throw new BinariesUnavailableError(failures.join('\n'), advice);
}
