// What a manager runs beside its controllers: tasks on the leader, and checks for the readiness probe.
import { SessionConnection } from '../client/connect.js';
import { messageOf } from '../client/errors.js';
import type { Session } from '../client/resource-reader.js';
import type { Connection } from '../client/types.js';
import type { Logger } from '../log.js';
import { supervise } from '../supervise.js';

/** What a task works with. */
export interface TaskContext {
  /** Its calls stop when `signal` aborts. */
  readonly connection: Connection;
  /** Aborts when the manager stops or loses its lease. */
  readonly signal: AbortSignal;
  readonly log: Logger;
}

/** Work that only the leader does. It is started again with backoff if it throws, and not if it returns. */
export type Task = (context: TaskContext) => void | Promise<void>;

/** Runs for each request to `/readyz`, which fails if this throws or gives `false`. */
export type ReadinessCheck = () => boolean | void | Promise<boolean | void>;

/** Resolves when all have ended. */
export function runTasks(tasks: readonly Task[], session: Session, signal: AbortSignal, log: Logger): Promise<unknown> {
  const connection = new SessionConnection({ ...session, signal });
  return Promise.all(
    tasks.map((task, position) => {
      const context = { connection, signal, log: log.child({ task: task.name || position }) };
      return supervise('A task', () => task(context), signal, context.log);
    }),
  );
}

/** A line for each check that fails. */
export async function failedChecks(checks: Readonly<Record<string, ReadinessCheck>>): Promise<string[]> {
  const lines = Object.entries(checks).map(async ([name, check]) => {
    try {
      return (await check()) === false ? [`${name}: not ready`] : [];
    } catch (error) {
      return [`${name}: ${messageOf(error)}`];
    }
  });
  return (await Promise.all(lines)).flat();
}
