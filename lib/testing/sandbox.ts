// A temporary folder and the programs that run in it, none of which outlives this process.
import { spawn, type ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import type { Socket } from 'node:net';
import os from 'node:os';
import path from 'node:path';

// No exit handler runs after SIGKILL, but the kernel still closes our end of the watchdog's input.
const WATCHDOG = `
  let input = '';
  process.stdin.on('data', (chunk) => (input += chunk)).on('close', () => {
    for (const pid of JSON.parse(input.trim().split('\\n').pop() || '[]')) {
      try { process.kill(pid, 'SIGKILL'); } catch {}
    }
    require('node:fs').rmSync(process.argv[1], { recursive: true, force: true, maxRetries: 10 });
  });`;

const LOG_TAIL_LINES = 12;

export class Program {
  readonly ended: Promise<void>;
  private ending: string | undefined;

  constructor(
    private readonly child: ChildProcess,
    private readonly logFile: string,
  ) {
    this.ended = new Promise<string>((resolve) => {
      child.once('error', (error) => resolve(`could not start (${error.message})`));
      child.once('exit', (code, signal) => resolve(`exited with ${signal ?? `code ${code}`}`));
    }).then((ending) => void (this.ending = ending));
  }

  get isRunning(): boolean {
    return this.ending === undefined;
  }

  log(): string {
    return fs.readFileSync(this.logFile, 'utf8');
  }

  /** An error with the end of the log, since the log itself goes with the folder. */
  failure(): Error {
    const log = this.log().trimEnd().split('\n').slice(-LOG_TAIL_LINES).join('\n');
    return new Error(`${path.basename(this.child.spawnfile)} ${this.ending ?? 'did not become ready'}:\n${log}`);
  }

  async kill(): Promise<void> {
    this.child.ref();
    this.child.kill('SIGKILL');
    await this.ended;
  }
}

export class Sandbox {
  readonly folder = fs.mkdtempSync(path.join(os.tmpdir(), 'crdgen-control-plane-'));
  private readonly running = new Map<Program, number | undefined>();
  private readonly watchdog = spawn(process.execPath, ['--eval', WATCHDOG, this.folder], {
    cwd: os.tmpdir(),
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    env: { ...process.env, NODE_OPTIONS: '', NODE_V8_COVERAGE: '' },
  });

  constructor() {
    this.watchdog.unref();
    this.watchdog.stdin.on('error', () => {}); // Without its watchdog, close() still cleans up.
    (this.watchdog.stdin as Socket).unref();
  }

  write(name: string, text: string): string {
    const file = path.join(this.folder, name);
    fs.writeFileSync(file, text, { mode: 0o600 });
    return file;
  }

  /** The program does not keep this process alive, and a Ctrl-C in the terminal does not reach it. */
  start(file: string, args: string[]): Program {
    const logFile = path.join(this.folder, `${path.basename(file)}.log`);
    const log = fs.openSync(logFile, 'a');
    // Collecting garbage less often takes a good part off the API server's start-up.
    const env = { GOGC: '300', ...process.env };
    const child = spawn(file, args, { cwd: this.folder, detached: true, stdio: ['ignore', log, log], env });
    const program = new Program(child, logFile);
    this.running.set(program, child.pid);
    this.tellWatchdog();
    fs.closeSync(log);
    child.unref();

    void program.ended.then(() => {
      this.running.delete(program);
      this.tellWatchdog();
    });
    return program;
  }

  async close(): Promise<void> {
    await Promise.all([...this.running.keys()].map((program) => program.kill()));
    fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 10 });
    this.watchdog.stdin.end();
  }

  private tellWatchdog(): void {
    const pids = [...this.running.values()].filter((pid) => pid !== undefined);
    if (this.watchdog.stdin.writable) this.watchdog.stdin.write(`${JSON.stringify(pids)}\n`);
  }
}
