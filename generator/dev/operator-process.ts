// The user's operator as a child process, run from its TypeScript source.
import { spawn, type ChildProcess } from 'node:child_process';

const STOP_DEADLINE_MS = 5000;
// The channel closes however the parent ends, so the operator never outlives it.
const END_WITH_PARENT = `process.on('disconnect', () => process.kill(process.pid, 'SIGKILL')); process.channel?.unref();`;

export class OperatorProcess {
  private readonly child: ChildProcess;
  private readonly ended: Promise<void>;
  private isStopping = false;

  /** `onExit` is called only if it ends by itself. */
  constructor(entry: string, cwd: string, env: NodeJS.ProcessEnv, onExit: (how: string) => void) {
    const preload = `data:text/javascript,${encodeURIComponent(END_WITH_PARENT)}`;
    // Detached, or a Ctrl-C would reach it twice: from the terminal, and from stop().
    this.child = spawn(process.execPath, ['--import', preload, '--import', 'tsx', entry], {
      cwd,
      env,
      detached: true,
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    });
    this.ended = new Promise<string>((resolve) => {
      this.child.once('error', (error) => resolve(error.message));
      this.child.once('exit', (code, signal) => resolve(signal ?? `code ${code}`));
    }).then((how) => (this.isStopping ? undefined : onExit(how)));
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    this.child.kill('SIGTERM');
    const timer = setTimeout(() => this.child.kill('SIGKILL'), STOP_DEADLINE_MS);
    await this.ended;
    clearTimeout(timer);
  }
}
