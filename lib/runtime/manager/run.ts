// A manager as a whole process: settings from the environment, signals and exit codes.
import { ConfigError, messageOf } from '../client/errors.js';
import { createLogger, type Logger } from '../log.js';
import { tuneForOperator } from './engine.js';
import { startManager } from './manager.js';
import { logLevelIn, withEnvironment, type ManagerOptions } from './options.js';

/** For the caller's own clean-up. After it, a forgotten timer or socket no longer holds up the exit. */
const EXIT_GRACE_MS = 3000;

/**
 * Runs an operator as a whole process. `CRDGEN_*` variables override `options`. After SIGTERM or SIGINT it resolves
 * once running reconciles have finished and the lease is free. On anything fatal, a lost lease included, it logs the
 * cause and ends the process with code 1.
 *
 * @example
 * ```ts
 * import { Pod } from 'crdgen/k8s/core/v1';
 * import { defineController, runManager } from 'crdgen/runtime';
 *
 * const pods = defineController({ for: Pod, reconcile: (pod, { log }) => log.info('Seen') });
 * await runManager({ controllers: [pods], leaderElection: { name: 'pod-logger' } });
 * ```
 */
export async function runManager(options: ManagerOptions): Promise<void> {
  let log: Logger | undefined;
  try {
    log = options.log ?? (await createLogger({ level: logLevelIn(process.env) }));
    await runUntilSignal(options, log);
  } catch (error) {
    exitWith(log ?? (await createLogger()), messageOf(error), error instanceof ConfigError ? undefined : error);
  }
  setTimeout(() => process.exit(), EXIT_GRACE_MS).unref();
}

async function runUntilSignal(options: ManagerOptions, log: Logger): Promise<void> {
  // Node passes unhandled rejections here too.
  process.on('uncaughtException', (error) => exitWith(log, 'Exiting after an error that nothing caught', error));
  const starting = startManager({ ...withEnvironment(options, process.env), log });

  let isStopping = false;
  const onSignal = (signal: string): void => {
    if (isStopping) exitWith(log, `Exiting at once on a second signal, ${signal}`, undefined);
    isStopping = true;
    log.info('Shutting down', { signal });
    // A failed start is reported below.
    starting.then((manager) => manager.stop()).catch(() => {});
  };
  process.on('SIGTERM', onSignal).on('SIGINT', onSignal);

  const manager = await starting;
  tuneForOperator();
  await manager.done;
  log.info('Stopped');
}

/** At once, since only the end of the process surely stops a reconcile that ignores its signal. */
function exitWith(log: Logger, message: string, error: unknown): never {
  log.error(message, { error });
  process.exit(1);
}
