// Starts and stops an operator's parts in the right order. `run.ts` adds what belongs to the process.
import { Informers } from '../cache/informers.js';
import { connect, SessionConnection } from '../client/connect.js';
import type { Session } from '../client/resource-reader.js';
import { definitionOf } from '../controller/define.js';
import { ControllerRunner } from '../controller/runner.js';
import { createLogger, type Logger } from '../log.js';
import { endsWithin, sharedAbortController } from '../timing.js';
import type { ManagedWebhookServer } from '../webhook/server.js';
import { serveEndpoints, type Listening, type Reply } from './endpoints.js';
import { LeaderElection } from './leader-election.js';
import type { Metrics } from './metrics.js';
import { checkOptions, electionOf, type ManagerOptions } from './options.js';
import { failedChecks, runTasks } from './tasks.js';

/** With the steps after it, this fits in the 30 seconds that a Pod has by default. */
const DEFAULT_SHUTDOWN_TIMEOUT_MS = 20_000;
/** For aborted reconciles to end, and again for Events to be written. */
const LAST_CHANCE_MS = 2000;
const MAX_REMEMBERED_WARNINGS = 100;

type ServerName = 'probes' | 'metrics' | 'webhooks';

/** Running controllers and their servers, as `startManager` gives them. */
export interface Manager {
  /** The ports of the servers that are on. */
  readonly ports: Readonly<Partial<Record<ServerName, number>>>;
  /** True where there is no election. */
  readonly isLeader: boolean;
  /** Resolves after `stop()`. Rejects as soon as the lease is lost, when the process should end. */
  readonly done: Promise<void>;
  /** Lets running reconciles finish, frees the lease and closes everything. */
  stop(): Promise<void>;
}

/**
 * Starts controllers inside a test or a larger program. Unlike `runManager`, it takes no settings from `CRDGEN_*`
 * variables, handles no signals and never ends the process. It resolves once the servers listen, and rejects with a
 * `ConfigError` for wrong options. It does not wait for the cluster: what fails there is logged and retried.
 *
 * @example
 * ```ts
 * import { startManager, type Controller } from 'crdgen/runtime';
 *
 * declare const controllers: Controller[];
 *
 * const manager = await startManager({ controllers, probePort: 0 });
 * console.log(manager.ports.probes);
 * await manager.stop();
 * ```
 */
export async function startManager(options: ManagerOptions): Promise<Manager> {
  checkOptions(options);
  const log = options.log ?? (await createLogger());
  const connection = options.connection ?? (await connect({ onWarning: warningLogger(log) }));
  const manager = new RunningManager(options, SessionConnection.sessionOf(connection), log);
  try {
    await manager.start();
  } catch (error) {
    await manager.stop();
    throw error;
  }
  return manager;
}

class RunningManager implements Manager {
  readonly ports: Partial<Record<ServerName, number>> = {};
  readonly done: Promise<void>;
  readonly #options: ManagerOptions;
  readonly #session: Session;
  readonly #log: Logger;
  readonly #informers: Informers;
  readonly #election: LeaderElection | undefined;
  readonly #servers: Listening[] = [];
  readonly #endOfTasks = sharedAbortController();
  #tasks: Promise<unknown> | undefined;
  #webhookServer: ManagedWebhookServer | undefined;
  #runners: ControllerRunner[] = [];
  #stopping: Promise<void> | undefined;
  #finish: (error?: Error) => void = () => {};

  constructor(options: ManagerOptions, session: Session, log: Logger) {
    this.#options = options;
    this.#session = session;
    this.#log = log;
    this.#informers = new Informers(session, options, log);
    const lease = electionOf(options);
    this.#election = lease && new LeaderElection(session, lease, log);
    this.done = new Promise((resolve, reject) => (this.#finish = (error) => (error ? reject(error) : resolve())));
  }

  get isLeader(): boolean {
    return this.#election?.isLeader ?? true;
  }

  async start(): Promise<void> {
    const { controllers = [], tasks = [], metricsPort, shard, namespaces = 'all' } = this.#options;
    const leaderElection = electionOf(this.#options);
    const metrics = metricsPort === undefined ? undefined : new (await import('./metrics.js')).Metrics();
    // Before the caches, since listing a kind may need its conversion webhook.
    await this.#serveWebhooks(metrics);

    this.#log.info('Starting', { server: this.#session.transport.server, namespaces, shard });
    const election = this.#election;
    const session = { ...this.#session, guard: election?.guard };
    metrics?.observeRequests(session.transport);
    this.#runners = controllers.map(
      (controller) => new ControllerRunner(definitionOf(controller), session, this.#informers, this.#log),
    );
    metrics?.observeControllers(this.#runners);
    metrics?.observeWatches(this.#informers.all);
    if (leaderElection) metrics?.observeLeadership(leaderElection.name, () => this.isLeader);
    await this.#serveEndpoints(metrics);

    let wasStandby = false;
    const standBy = (): void => {
      wasStandby = true;
      this.#informers.start();
    };
    const lead = (): void => {
      // A standby's watches and idle sockets may have died unnoticed, and it must not undo its predecessor's work.
      if (wasStandby) session.transport.doubtSockets();
      this.#informers.start();
      for (const runner of this.#runners) runner.start();
      if (shard === undefined) this.#tasks = runTasks(tasks, session, this.#endOfTasks.signal, this.#log);
    };
    if (election) election.start(lead, standBy, (error) => this.#onLeaseLost(error));
    else lead();
  }

  stop(): Promise<void> {
    return (this.#stopping ??= this.#shutDown());
  }

  #onLeaseLost(error: Error): void {
    this.#endOfTasks.abort(error);
    for (const runner of this.#runners) {
      void runner.drain();
      runner.abortRuns(error);
      runner.events.discardWaiting();
    }
    this.#finish(error);
    void this.stop();
  }

  /** The lease is renewed, and webhooks are served, for as long as a reconcile may still be writing. */
  async #shutDown(): Promise<void> {
    const { shutdownTimeoutMs = DEFAULT_SHUTDOWN_TIMEOUT_MS } = this.#options;
    this.#endOfTasks.abort(new Error('The manager is shutting down.'));
    void this.#webhookServer?.drain();
    const drained = Promise.all([this.#tasks, ...this.#runners.map((runner) => runner.drain())]);
    let isIdle = await endsWithin(drained, shutdownTimeoutMs);
    if (!isIdle) {
      this.#log.warn('Aborting the reconciles that have not finished', { shutdownTimeoutMs });
      for (const runner of this.#runners) runner.abortRuns(new Error('The manager is shutting down.'));
      isIdle = await endsWithin(drained, LAST_CHANCE_MS);
      if (!isIdle) this.#log.error('A reconcile or task has ignored its abort signal, so any lease is left to expire');
    }
    await endsWithin(Promise.all(this.#runners.map(({ events }) => events.flush())), LAST_CHANCE_MS);
    for (const { events } of this.#runners) events.discardWaiting();
    await this.#election?.stop({ free: isIdle });
    await this.#webhookServer?.drain();
    this.#informers.stop();
    await Promise.all(this.#servers.map((server) => server.close()));
    if (!this.#options.connection) this.#session.transport.close();
    this.#finish();
  }

  async #serveWebhooks(metrics: Metrics | undefined): Promise<void> {
    const { webhooks = [], webhookCertDir, webhookCertificates } = this.#options;
    if (webhooks.length === 0) return;
    if (!webhookCertDir && !webhookCertificates)
      return this.#log.info('Webhooks are off, since no folder of certificates is set');
    const { serveForManager } = await import('./webhooks.js');
    this.#webhookServer = await serveForManager(this.#options, this.#session, this.#log, metrics?.webhookObserver());
    this.#addServer(['webhooks'], this.#webhookServer);
  }

  async #serveEndpoints(metrics: Metrics | undefined): Promise<void> {
    const { probePort, metricsPort, bindAddress } = this.#options;
    type Route = [string, () => Reply | Promise<Reply>];
    const probeRoutes: Route[] = [
      ['/healthz', () => ({ code: 200, body: 'ok\n' })],
      ['/readyz', () => this.#readiness()],
    ];
    const metricRoutes: Route[] = metrics
      ? [['/metrics', async () => ({ code: 200, body: await metrics.text(), contentType: metrics.contentType })]]
      : [];
    const serve = async (names: ServerName[], routes: Route[], port: number | undefined): Promise<void> => {
      if (port !== undefined)
        this.#addServer(names, await serveEndpoints(new Map(routes), port, bindAddress, this.#log));
    };
    if (probePort && probePort === metricsPort)
      return serve(['probes', 'metrics'], [...probeRoutes, ...metricRoutes], probePort);
    await serve(['probes'], probeRoutes, probePort);
    await serve(['metrics'], metricRoutes, metricsPort);
  }

  #addServer(names: ServerName[], server: Listening): void {
    this.#servers.push(server);
    for (const name of names) this.ports[name] = server.port;
  }

  /** A Service sends webhook requests only to ready Pods, and the caches may be waiting for just those requests. */
  async #readiness(): Promise<Reply> {
    if (this.#stopping) return { code: 503, body: 'shutting down\n' };
    const waitingFor = this.ports.webhooks === undefined ? this.#informers.problems : [];
    const problems = [...waitingFor, ...(await failedChecks(this.#options.readinessChecks ?? {}))];
    if (this.#webhookServer?.hasCertificate() === false) problems.push('waiting for the webhook certificate');
    return problems.length > 0 ? { code: 503, body: `${problems.join('\n')}\n` } : { code: 200, body: 'ok\n' };
  }
}

/** The server repeats a warning on every request. */
function warningLogger(log: Logger): (warning: string) => void {
  const seen = new Set<string>();
  return (warning) => {
    if (seen.has(warning)) return;
    if (seen.size === MAX_REMEMBERED_WARNINGS) seen.clear();
    seen.add(warning);
    log.warn('The API server sent a warning', { warning });
  };
}
