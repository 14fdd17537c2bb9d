// Runs sources in a thread of their own, which is ended if they hang, and whose output is thrown away.
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Constant } from '../../model/constant.js';
import { packageRoot } from '../../package.js';
import { RUN_HINT, type Answer } from './messages.js';

/** For one constant, with all that its file imports. */
export const MAX_RUN_SECONDS = 30;
export const MAX_RUN_MEBIBYTES = 1024;

export class Runner {
  private worker?: Worker;
  /** What ended the thread while a file ran. Its other constants would only wait as long again. */
  private readonly fatal = new Map<string, Answer>();

  constructor(private readonly seconds = MAX_RUN_SECONDS) {}

  async run(constant: Constant): Promise<Answer> {
    const known = this.fatal.get(constant.file);
    if (known) return known;
    const worker = (this.worker ??= start());
    let timer: NodeJS.Timeout | undefined;
    const answer = await new Promise<Answer>((resolve) => {
      const end = (what: string, stack?: string): void => {
        const failure = { message: `the source of ${constant.path.join('.')} ${what}`, hint: RUN_HINT, stack };
        this.fatal.set(constant.file, { failure });
        resolve({ failure });
      };
      timer = setTimeout(() => end(`did not end within the limit of ${this.seconds} seconds`), this.seconds * 1000);
      worker.on('message', (message: { answer?: Answer } | null) => message?.answer && resolve(message.answer));
      worker.on('exit', () => end('ended the process, or waits for something that never comes'));
      worker.on('error', (thrown: NodeJS.ErrnoException | undefined) => {
        if (thrown?.code === 'ERR_WORKER_OUT_OF_MEMORY') end(`needs more than the limit of ${MAX_RUN_MEBIBYTES} MiB`);
        else end(`failed: ${thrown?.message ?? String(thrown)}`, thrown?.stack);
      });
      worker.postMessage(constant);
    });
    clearTimeout(timer);
    for (const event of ['message', 'exit', 'error']) worker.removeAllListeners(event);
    // Between two constants, a timer that a source left behind may throw.
    worker.on('error', () => this.stop(worker)).on('exit', () => this.stop(worker));
    if (this.fatal.has(constant.file)) this.stop();
    return answer;
  }

  stop(worker = this.worker): void {
    if (worker === this.worker) this.worker = undefined;
    void worker?.terminate();
  }
}

function start(): Worker {
  const worker = new Worker(path.join(packageRoot, 'dist/generator/sources/run/worker.js'), {
    execArgv: [],
    stdout: true,
    stderr: true,
    resourceLimits: { maxOldGenerationSizeMb: MAX_RUN_MEBIBYTES },
  });
  worker.stdout.resume();
  worker.stderr.resume();
  return worker;
}
