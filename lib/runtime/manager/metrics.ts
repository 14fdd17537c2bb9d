// Prometheus metrics under controller-runtime's names, so that its dashboards and alerts work unchanged.
import { collectDefaultMetrics, Counter, exponentialBuckets, Gauge, Histogram, register, Registry } from 'prom-client';
import type { Informer } from '../cache/informer.js';
import type { Reflector } from '../cache/reflector.js';
import type { Transport } from '../client/transport.js';
import type { ControllerRunner } from '../controller/runner.js';
import { qualifiedName } from '../resource.js';

const OUTCOMES = ['success', 'error', 'requeue', 'requeue_after'];
const RECONCILE_BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];
const QUEUE_BUCKETS = exponentialBuckets(1e-5, 10, 9);
const QUEUE_LABELS = ['name', 'controller'];

export class Metrics {
  readonly #registry = new Registry();

  constructor() {
    // The process's own metrics cannot be stopped, so all managers share one set, in prom-client's global registry.
    if (!register.getSingleMetric('process_cpu_seconds_total')) collectDefaultMetrics();
  }

  get contentType(): string {
    return this.#registry.contentType;
  }

  /** Includes whatever the application has put in the global registry. */
  text(): Promise<string> {
    return Registry.merge([this.#registry, register]).metrics();
  }

  observeRequests(transport: Transport): void {
    const requests = this.#counter('rest_client_requests_total', 'Requests to the API server.', [
      'code',
      'method',
      'host',
    ]);
    const { host } = new URL(transport.server);
    transport.onResponse = (method, code) => requests.inc({ code: code || '<error>', method, host });
  }

  observeLeadership(name: string, isLeader: () => boolean): void {
    this.#gauge('leader_election_master_status', '1 on the leader, 0 on a standby.', ['name'], (gauge) =>
      gauge.set({ name }, Number(isLeader())),
    );
  }

  /** A kind that is cached in several forms shows its worst watch. */
  observeWatches(informers: readonly Informer[]): void {
    const labelNames = ['resource', 'version', 'namespace'];
    const each = (use: (labels: string[], reflectors: Reflector[]) => void): void => {
      const groups = new Map<string, Reflector[]>();
      for (const { resource, reflectors } of informers) {
        for (const reflector of reflectors) {
          const id = `${qualifiedName(resource)} ${resource.version} ${reflector.namespace ?? ''}`;
          groups.set(id, [...(groups.get(id) ?? []), reflector]);
        }
      }
      for (const [id, reflectors] of groups) use(id.split(' '), reflectors);
    };
    const level = (name: string, help: string, read: (reflectors: Reflector[]) => number): void =>
      this.#gauge(name, help, labelNames, (gauge) => each((labels, group) => gauge.labels(...labels).set(read(group))));
    level('crdgen_watch_healthy', '0 while the cache is known to miss changes.', (group) =>
      Number(group.every(({ sight }) => sight === 'current' || sight === 'absent')),
    );
    level(
      'crdgen_watch_age_seconds',
      'Time since the watch last showed life.',
      (group) => Math.max(...group.map(({ ageMs }) => ageMs)) / 1000,
    );
    const failures: Counter = new Counter({
      name: 'crdgen_watch_failures_total',
      help: 'Failed attempts to list or watch.',
      labelNames,
      registers: [this.#registry],
      collect() {
        failures.reset();
        each((labels, group) => group.forEach(({ failureCount }) => failures.labels(...labels).inc(failureCount)));
      },
    });
  }

  webhookObserver(): (path: string, code: number, seconds: number) => void {
    const requests = this.#counter('controller_runtime_webhook_requests_total', 'Webhook requests.', [
      'webhook',
      'code',
    ]);
    const latency = this.#histogram(
      'controller_runtime_webhook_latency_seconds',
      'Time to answer a webhook request.',
      ['webhook'],
      RECONCILE_BUCKETS,
    );
    return (webhook, code, seconds) => {
      requests.inc({ webhook, code });
      latency.observe({ webhook }, seconds);
    };
  }

  observeControllers(runners: readonly ControllerRunner[]): void {
    this.#observeLevels(runners);
    const total = this.#counter('controller_runtime_reconcile_total', 'Reconciles, by result.', [
      'controller',
      'result',
    ]);
    const errors = this.#counter('controller_runtime_reconcile_errors_total', 'Failed reconciles.', ['controller']);
    const terminal = this.#counter(
      'controller_runtime_terminal_reconcile_errors_total',
      'Failures that are not retried.',
      ['controller'],
    );
    const time = this.#histogram(
      'controller_runtime_reconcile_time_seconds',
      'Time for each reconcile.',
      ['controller'],
      RECONCILE_BUCKETS,
    );
    const adds = this.#counter('workqueue_adds_total', 'Keys added to the queue.', QUEUE_LABELS);
    const retries = this.#counter('workqueue_retries_total', 'Keys put back with a delay.', QUEUE_LABELS);
    const wait = this.#histogram(
      'workqueue_queue_duration_seconds',
      'Time that a key waits.',
      QUEUE_LABELS,
      QUEUE_BUCKETS,
    );
    const work = this.#histogram(
      'workqueue_work_duration_seconds',
      'Time spent on a key.',
      QUEUE_LABELS,
      QUEUE_BUCKETS,
    );

    for (const runner of runners) {
      const controller = runner.definition.name;
      const queue = { name: controller, controller };
      // A series that starts at zero lets `rate()` see its first increase.
      for (const result of OUTCOMES) total.inc({ controller, result }, 0);
      for (const counter of [errors, terminal]) counter.inc({ controller }, 0);
      for (const counter of [adds, retries]) counter.inc(queue, 0);

      runner.queue.observer = { added: () => adds.inc(queue), taken: (ms) => wait.observe(queue, ms / 1000) };
      runner.onReconciled = (outcome, ms) => {
        const result = outcome === 'terminal' ? 'error' : outcome;
        total.inc({ controller, result });
        time.observe({ controller }, ms / 1000);
        work.observe(queue, ms / 1000);
        if (result === 'error') errors.inc({ controller });
        if (outcome === 'terminal') terminal.inc({ controller });
        else if (result !== 'success') retries.inc(queue);
      };
    }
  }

  #observeLevels(runners: readonly ControllerRunner[]): void {
    const level = (name: string, help: string, read: (runner: ControllerRunner) => number): void => {
      const labelNames = name.startsWith('workqueue') ? QUEUE_LABELS : ['controller'];
      this.#gauge(name, help, labelNames, (gauge) => {
        for (const runner of runners) gauge.labels(...labelNames.map(() => runner.definition.name)).set(read(runner));
      });
    };
    level('controller_runtime_max_concurrent_reconciles', 'Workers.', ({ workers }) => workers);
    level('controller_runtime_active_workers', 'Busy workers.', ({ queue }) => queue.activeMs.length);
    level('workqueue_depth', 'Keys that wait.', ({ queue }) => queue.depth);
    level('workqueue_unfinished_work_seconds', 'Time spent so far on running reconciles.', ({ queue }) =>
      queue.activeMs.reduce((sum, ms) => sum + ms / 1000, 0),
    );
    level(
      'workqueue_longest_running_processor_seconds',
      'Age of the oldest running reconcile.',
      ({ queue }) => Math.max(0, ...queue.activeMs) / 1000,
    );
  }

  #counter(name: string, help: string, labelNames: string[]): Counter {
    return new Counter({ name, help, labelNames, registers: [this.#registry] });
  }

  #histogram(name: string, help: string, labelNames: string[], buckets: number[]): Histogram {
    return new Histogram({ name, help, labelNames, buckets, registers: [this.#registry] });
  }

  #gauge(name: string, help: string, labelNames: string[], read: (gauge: Gauge) => void): void {
    const gauge: Gauge = new Gauge({ name, help, labelNames, registers: [this.#registry], collect: () => read(gauge) });
  }
}
