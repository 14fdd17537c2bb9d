// Runs a program as a whole process, and reports what it cost.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { program, scratchFolder } from './workspace.js';

export interface Cost {
  wallSeconds: number;
  /** User and system time, of child processes too. */
  cpuSeconds: number;
  /** Known for a Node process that exits by itself. */
  peakMegabytes: number | undefined;
}

export interface Finished extends Cost {
  status: number;
  stdout: string;
  stderr: string;
}

export interface Running {
  finished: Promise<Finished>;
  /** Rejects, with the program's output, if the program ends before `work` does. */
  during<T>(work: Promise<T>): Promise<T>;
  stop(): Promise<Finished>;
}

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
}

const DEADLINE_MS = 60 * 60_000;
/** The shell outlives a SIGTERM to its group, and then reports the CPU time of its children. */
const TIMED = 'trap : TERM; "$@" >"$BENCH_RECORD/stdout" 2>"$BENCH_RECORD/stderr"; status=$?; times; exit $status';

/** These would add the same start-up cost to every Node process, which flatters a ratio. */
const inherited = { ...process.env, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined };

const groups = new Set<number>();
process.on('exit', () => groups.forEach((group) => signalGroup(group, 'SIGKILL')));

function signalGroup(group: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-group, signal);
  } catch {
    // It has ended already.
  }
}

export const node = (...args: string[]): string[] => [process.execPath, '--require', program('peak.cjs'), ...args];

export function start(command: string[], { cwd, env }: RunOptions = {}): Running {
  const record = scratchFolder();
  const started = performance.now();
  const shell = spawn('bash', ['-c', TIMED, 'bench', ...command], {
    cwd: cwd ?? record,
    // No program may find a cluster by itself.
    env: { ...inherited, KUBECONFIG: path.join(record, 'none'), LC_ALL: 'C', ...env, BENCH_RECORD: record },
    stdio: ['ignore', 'pipe', 'ignore'],
    detached: true,
  });
  const group = shell.pid;
  if (group === undefined) throw new Error('The benchmarks need bash.');
  groups.add(group);
  const deadline = setTimeout(() => signalGroup(group, 'SIGKILL'), DEADLINE_MS);
  let times = '';
  shell.stdout.on('data', (chunk) => (times += chunk));

  const finished = once(shell, 'close').then(([status]): Finished => {
    const wallSeconds = (performance.now() - started) / 1000;
    clearTimeout(deadline);
    groups.delete(group);
    return { status: status ?? -1, wallSeconds, cpuSeconds: childSeconds(times), ...readRecord(record) };
  });
  return {
    finished,
    during: (work) => Promise.race([work, finished.then((result) => Promise.reject(failure(command, result)))]),
    stop: () => {
      if (groups.has(group)) signalGroup(group, 'SIGTERM');
      return finished;
    },
  };
}

export async function run(command: string[], options: RunOptions & { status?: number } = {}): Promise<Finished> {
  const result = await start(command, options).finished;
  if (result.status !== (options.status ?? 0)) throw failure(command, result);
  return result;
}

function failure(command: string[], { status, stdout, stderr }: Finished): Error {
  return new Error(`${command.join(' ')} ended with ${status}:\n${(stdout + stderr).slice(-1500)}`);
}

/** `times` prints the shell's own user and system time, and then its children's: `0m1.250s 0m0.080s`. */
function childSeconds(times: string): number {
  const parts = [...times.matchAll(/(\d+)m([\d.]+)s/g)].slice(2);
  return parts.reduce((sum, [, minutes, seconds]) => sum + Number(minutes) * 60 + Number(seconds), 0);
}

function readRecord(record: string): Pick<Finished, 'stdout' | 'stderr' | 'peakMegabytes'> {
  const read = (name: string): string =>
    fs.existsSync(path.join(record, name)) ? fs.readFileSync(path.join(record, name), 'utf8') : '';
  return { stdout: read('stdout'), stderr: read('stderr'), peakMegabytes: Number(read('peak')) / 1024 || undefined };
}
