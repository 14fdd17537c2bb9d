// A manager's settings, in code and in the environment.
import type { CacheOptions } from '../cache/options.js';
import type { Environment } from '../client/config/access.js';
import { ConfigError } from '../client/errors.js';
import type { Connection } from '../client/types.js';
import type { Controller } from '../controller/define.js';
import { LOG_LEVELS, type Logger, type LogLevel } from '../log.js';
import type { Webhook } from '../webhook/define.js';
import { selfManagedIn, type SelfManagedCertificates } from '../webhook/self-managed-options.js';
import type { LeaderElectionOptions } from './leader-election.js';
import type { ReadinessCheck, Task } from './tasks.js';

/** What a manager runs, and how. Its servers and leader election are off unless their options are given. */
export interface ManagerOptions extends CacheOptions {
  controllers?: readonly Controller[] | undefined;
  /** Served by every replica, leader or not, if `webhookCertDir` or `webhookCertificates` is given. */
  webhooks?: readonly Webhook[] | undefined;
  /** Run while this replica leads. A manager with a `shard` runs none, so that each runs once in the whole operator. */
  tasks?: readonly Task[] | undefined;
  /** By the name that `/readyz` shows when one fails. */
  readinessChecks?: Readonly<Record<string, ReadinessCheck>> | undefined;
  /** Defaults to `connect()`. One that is given is left open at the end. */
  connection?: Connection | undefined;
  log?: Logger | undefined;
  leaderElection?: LeaderElectionOptions | undefined;
  /** For `/healthz` and `/readyz`. Each port may be 0, for any free one. */
  probePort?: number | undefined;
  /** For `/metrics`. */
  metricsPort?: number | undefined;
  /** Holds `tls.crt` and `tls.key`. */
  webhookCertDir?: string | undefined;
  /** Has the manager issue and rotate the certificate itself. `webhookCertDir` wins over it. */
  webhookCertificates?: SelfManagedCertificates | undefined;
  /** How long webhooks are still served after `stop()`, while their Service moves on. Defaults to 0. */
  webhookDrainMs?: number | undefined;
  /** Defaults to 9443. */
  webhookPort?: number | undefined;
  /** For all three servers. Defaults to every address. */
  bindAddress?: string | undefined;
  /** How long running reconciles get to finish before they are aborted. Defaults to 20 seconds. */
  shutdownTimeoutMs?: number | undefined;
}

const NAMESPACE_NAME = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;
const LEASE_NAME = /^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/;

export function checkOptions(options: ManagerOptions): void {
  const { controllers = [], webhooks = [], tasks = [], selectors = [], shard, shards, stallTimeoutMs } = options;
  const leaderElection = electionOf(options);
  const refuse = (problem: string): never => {
    throw new ConfigError(problem);
  };
  if (
    controllers.length + tasks.length === 0 &&
    (webhooks.length === 0 || !(options.webhookCertDir || options.webhookCertificates))
  ) {
    refuse('There is nothing to run: no controllers, and no webhooks with a folder of certificates.');
  }
  const names = controllers.map(({ name }) => name);
  const repeated = names.find((name, position) => names.indexOf(name) !== position);
  if (repeated) refuse(`Two controllers are named "${repeated}". Give one of them another "name".`);

  for (const { namespaces } of [options, ...selectors]) {
    if (namespaces?.length === 0) refuse('The list of namespaces is empty. Leave it out to watch them all.');
    const wrong = namespaces?.find((namespace) => !NAMESPACE_NAME.test(namespace));
    if (wrong !== undefined) refuse(`"${wrong}" is not a valid namespace.`);
  }
  const wrongShard = [shard, ...(shards ?? [])].find((name) => name !== undefined && !NAMESPACE_NAME.test(name));
  if (wrongShard !== undefined) refuse(`"${wrongShard}" cannot name a shard: use lower-case letters, digits and "-".`);
  if (shard !== undefined && shards?.includes(shard) === false) refuse(`The shard "${shard}" is not among "shards".`);
  if (leaderElection && !LEASE_NAME.test(leaderElection.name)) {
    refuse(`"${leaderElection.name}" is not a valid name for a Lease.`);
  }
  if (!((leaderElection?.leaseDurationMs ?? Infinity) >= 1000)) refuse('A lease must last at least a second.');
  // The server cannot end a watch after less than a second, so a shorter timeout would hit every quiet one.
  if (!((stallTimeoutMs ?? Infinity) >= 2000)) refuse('The stall timeout must be at least 2 seconds.');
}

/** Each shard has a lease of its own. */
export function electionOf({ leaderElection, shard }: ManagerOptions): LeaderElectionOptions | undefined {
  return leaderElection && shard ? { ...leaderElection, name: `${leaderElection.name}-${shard}` } : leaderElection;
}

/** What the environment sets wins over what the code gives. An empty variable counts as unset. */
export function withEnvironment(options: ManagerOptions, env: Environment): ManagerOptions {
  const text = (name: string): string | undefined => env[name]?.trim() || undefined;
  const list = (name: string): string[] | undefined =>
    text(name)
      ?.split(/[\s,]+/)
      .filter(Boolean);
  const numeric = (name: string, expected: string, isValid: (value: number) => boolean): number | undefined => {
    const given = text(name);
    if (given === undefined) return undefined;
    if (/^\d+(\.\d+)?$/.test(given) && isValid(Number(given))) return Number(given);
    throw new ConfigError(`${name} must be ${expected}, not "${given}".`);
  };
  const port = (name: string): number | undefined =>
    numeric(name, 'a port number', (value) => Number.isInteger(value) && value <= 65_535);
  const milliseconds = (name: string): number | undefined => {
    const seconds = numeric(name, 'a number of seconds', () => true);
    return seconds === undefined ? undefined : seconds * 1000;
  };

  const lease = options.leaderElection;
  const leaseName = text('CRDGEN_LEASE_NAME') ?? lease?.name;
  return {
    ...options,
    namespaces: list('CRDGEN_NAMESPACES') ?? options.namespaces,
    shard: text('CRDGEN_SHARD') ?? options.shard,
    shards: list('CRDGEN_SHARDS') ?? options.shards,
    probePort: port('CRDGEN_PROBE_PORT') ?? options.probePort,
    metricsPort: port('CRDGEN_METRICS_PORT') ?? options.metricsPort,
    webhookCertDir: text('CRDGEN_WEBHOOK_CERT_DIR') ?? options.webhookCertDir,
    webhookCertificates: selfManagedIn(env) ?? options.webhookCertificates,
    webhookDrainMs: milliseconds('CRDGEN_WEBHOOK_DRAIN_SECONDS') ?? options.webhookDrainMs,
    webhookPort: port('CRDGEN_WEBHOOK_PORT') ?? options.webhookPort,
    bindAddress: text('CRDGEN_BIND_ADDRESS') ?? options.bindAddress,
    stallTimeoutMs: milliseconds('CRDGEN_STALL_TIMEOUT_SECONDS') ?? options.stallTimeoutMs,
    shutdownTimeoutMs: milliseconds('CRDGEN_SHUTDOWN_TIMEOUT_SECONDS') ?? options.shutdownTimeoutMs,
    leaderElection:
      leaseName === undefined
        ? undefined
        : {
            ...lease,
            name: leaseName,
            namespace: text('CRDGEN_LEASE_NAMESPACE') ?? lease?.namespace,
            leaseDurationMs: milliseconds('CRDGEN_LEASE_DURATION_SECONDS') ?? lease?.leaseDurationMs,
          },
  };
}

export function logLevelIn(env: Environment): LogLevel {
  const given = env.CRDGEN_LOG_LEVEL?.trim().toLowerCase() || 'info';
  const level = LOG_LEVELS.find((known) => known === given);
  if (level) return level;
  throw new ConfigError(`CRDGEN_LOG_LEVEL must be one of ${LOG_LEVELS.join(', ')}, not "${given}".`);
}
