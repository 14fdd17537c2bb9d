// Shares a large run among threads, and gives the results in the order of the inputs.
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import { packageRoot } from '../package.js';
import type { DocumentResult, Examiner } from './examiner.js';
import { sizeOf, type Input } from './inputs.js';
import type { Briefing } from './worker.js';

const BATCH_SIZE = 128 * 1024;
/** Keeps a thread busy while its last results travel, and keeps results from piling up before a slow reader. */
const BATCHES_AHEAD = 3;

type Answer = DocumentResult[][];

class Thread {
  private readonly worker: Worker;
  private readonly waiting: { resolve(answer: Answer): void; reject(cause: unknown): void }[] = [];
  private failure: unknown;

  constructor(workerData: Briefing) {
    this.worker = new Worker(path.join(packageRoot, 'dist/command-line/validate-worker.js'), {
      workerData,
      execArgv: [],
    });
    this.worker.on('message', (answer: Answer) => this.waiting.shift()!.resolve(answer));
    this.worker.on('error', (cause) => {
      this.failure = cause;
      for (const { reject } of this.waiting.splice(0)) reject(cause);
    });
  }

  ask(batch: Input[]): Promise<Answer> {
    const answer = new Promise<Answer>((resolve, reject) => {
      if (this.failure) return reject(this.failure);
      this.waiting.push({ resolve, reject });
      this.worker.postMessage(batch);
    });
    // It is awaited in its turn, or never if the run ends first.
    answer.catch(() => {});
    return answer;
  }

  stop(): Promise<number> {
    return this.worker.terminate();
  }
}

function batchesOf(inputs: Input[]): Input[][] {
  const batches: Input[][] = [];
  let size = BATCH_SIZE;
  for (const input of inputs) {
    if (size >= BATCH_SIZE) {
      batches.push([]);
      size = 0;
    }
    batches.at(-1)!.push(input);
    size += sizeOf(input);
  }
  return batches;
}

/** The results of each input. `examiner` takes the inputs that need what only this thread knows. */
export async function* resultsFromThreads(
  inputs: Input[],
  examiner: Examiner,
  briefing: Briefing,
  count: number,
): AsyncGenerator<DocumentResult[]> {
  const batches = batchesOf(inputs.filter((input) => !examiner.hasDefinitions(input)));
  const threads = batches.slice(0, count).map(() => new Thread(briefing));
  const asked: Promise<Answer>[] = [];
  let next = 0;
  let answer: Answer = [];
  try {
    for (const input of inputs) {
      for (; next < batches.length && asked.length < threads.length * BATCHES_AHEAD; next++)
        asked.push(threads[next % threads.length]!.ask(batches[next]!));
      if (examiner.hasDefinitions(input)) {
        yield await examiner.resultsOf(input);
        continue;
      }
      if (answer.length === 0) answer = await asked.shift()!;
      const results = answer.shift()!;
      // That warning is given once in a run, and has a place in the CRD's file.
      const doubtsCrd = results.some(({ warnings }) => warnings.some(({ code }) => code === 'unsound-crd'));
      yield doubtsCrd ? await examiner.resultsOf(input) : results;
    }
  } finally {
    await Promise.all(threads.map((thread) => thread.stop()));
  }
}
