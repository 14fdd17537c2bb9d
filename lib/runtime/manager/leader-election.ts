// Leader election on a Lease. Replicas that use client-go can take part in the same election.
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { hasCode } from '../client/errors.js';
import { ResourceClient } from '../client/resource-client.js';
import type { Session } from '../client/resource-reader.js';
import type { CallOptions } from '../client/types.js';
import type { Logger } from '../log.js';
import { keyText, type KubeObject, type ObjectKey } from '../meta.js';
import type { Resource } from '../resource.js';
import { pause, startTimer } from '../timing.js';

const LEASES: Resource = {
  group: 'coordination.k8s.io',
  version: 'v1',
  kind: 'Lease',
  plural: 'leases',
  scope: 'Namespaced',
  subresources: [],
};

// With the default duration, these give client-go's usual 10 and 2 seconds.
const DEFAULT_LEASE_DURATION_MS = 15_000;
const RENEW_DEADLINE_SHARE = 2 / 3;
const RETRY_SHARE = 2 / 15;

export interface LeaderElectionOptions {
  /** The Lease's name. */
  name: string;
  /** Defaults to the connection's. */
  namespace?: string | undefined;
  /** Unique to this process. Defaults to the host's name with a random suffix. */
  identity?: string | undefined;
  /** How long others wait for a silent leader, which itself gives up after two thirds of it. Defaults to 15 seconds. */
  leaseDurationMs?: number | undefined;
}

interface LeaseSpec {
  holderIdentity?: string | undefined;
  leaseDurationSeconds?: number | undefined;
  acquireTime?: string | undefined;
  renewTime?: string | undefined;
  leaseTransitions?: number | undefined;
}

type Lease = KubeObject & { spec?: LeaseSpec };

export class LeaderElection {
  readonly #client: ResourceClient;
  readonly #key: ObjectKey;
  readonly #identity: string;
  readonly #durationMs: number;
  readonly #log: Logger;
  readonly #stopping = new AbortController();
  /** Machines' clocks differ, so a lease expires by how long we have seen it unchanged, never by its own times. */
  #observed: { spec: LeaseSpec; text: string; at: number } | undefined;
  /** By `performance.now()`. Absent unless this replica leads. */
  #leadsUntil: number | undefined;
  #expiryTimer: NodeJS.Timeout | undefined;
  #lostError: Error | undefined;
  #onLost: (error: Error) => void = () => {};
  #campaign: Promise<void> | undefined;

  constructor(session: Session, options: LeaderElectionOptions, log: Logger) {
    this.#client = new ResourceClient(session, LEASES);
    this.#key = { name: options.name, namespace: options.namespace ?? session.namespace };
    this.#identity = options.identity ?? `${hostname()}_${randomUUID()}`;
    this.#durationMs = options.leaseDurationMs ?? DEFAULT_LEASE_DURATION_MS;
    this.#log = log.child({ lease: keyText(this.#key), identity: this.#identity });
  }

  get isLeader(): boolean {
    return this.#leadsUntil !== undefined && performance.now() < this.#leadsUntil;
  }

  /** Reads the clock itself: a process that was frozen may run other callbacks before its overdue timers. */
  assertLeader(): void {
    if (this.isLeader) return;
    this.#expire();
    throw this.#lostError ?? new Error('This replica is not the leader.');
  }

  /** A replica that has lost the lease never stands again. */
  start(onElected: () => void, onLost: (error: Error) => void): void {
    this.#onLost = onLost;
    this.#log.info('Waiting for the lease');
    this.#campaign = this.#run(onElected);
  }

  /** Freeing the lease lets another replica start at once, so it is only for when all work has ended. */
  async stop({ free }: { free: boolean }): Promise<void> {
    const wasLeader = this.isLeader;
    this.#resign();
    if (!free || this.#lostError) return;
    // A standby's last attempt may yet succeed, and a leader's last renewal would conflict.
    await this.#campaign;
    if (!wasLeader && this.#observed?.spec.holderIdentity !== this.#identity) return;
    const release = (lease: Lease): void => {
      if (lease.spec?.holderIdentity !== this.#identity) return;
      lease.spec = { ...lease.spec, holderIdentity: '', leaseDurationSeconds: 1, renewTime: microTime() };
    };
    await this.#client.update(this.#key, release, this.#callOptions()).then(
      () => this.#log.info('Freed the lease'),
      (error: unknown) => this.#log.warn('Cannot free the lease, so it will expire', { error }),
    );
  }

  async #run(onElected: () => void): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      // From before the request: others may start counting as soon as the server has stored it.
      const started = performance.now();
      const holdsLease = await this.#tryToHold().catch((error: unknown) => this.#report(error));
      const wasLeader = this.#leadsUntil !== undefined;
      if (wasLeader && !this.isLeader) this.#expire();
      if (signal.aborted) return;
      const until = started + this.#durationMs * RENEW_DEADLINE_SHARE;
      if (holdsLease && performance.now() < until) {
        this.#leadsUntil = until;
        clearTimeout(this.#expiryTimer);
        this.#expiryTimer = startTimer(() => this.#expire(), until - performance.now());
        if (!wasLeader) {
          this.#log.info('Became the leader');
          onElected();
        }
      }
      await pause(this.#durationMs * RETRY_SHARE * (this.isLeader ? 1 : 1 + Math.random() / 2), signal);
    }
  }

  async #tryToHold(): Promise<boolean> {
    const lease: Lease | undefined = await this.#client.find(this.#key, this.#callOptions());
    // If the Lease was deleted, its last holder is still at work, so what was last seen stays in force.
    if (lease) this.#observe(lease.spec ?? {});
    const { spec: previous = {}, at = 0 } = this.#observed ?? {};
    const isOurs = previous.holderIdentity === this.#identity;
    if (!isOurs && previous.holderIdentity) {
      this.#lose(`"${previous.holderIdentity}" has taken it`);
      if (performance.now() < at + (previous.leaseDurationSeconds ?? 0) * 1000) return false;
    }
    if (this.#stopping.signal.aborted) return false;

    const now = microTime();
    const spec: LeaseSpec = {
      ...previous,
      holderIdentity: this.#identity,
      leaseDurationSeconds: Math.ceil(this.#durationMs / 1000),
      acquireTime: isOurs ? previous.acquireTime : now,
      renewTime: now,
      leaseTransitions: (previous.leaseTransitions ?? 0) + (lease && !isOurs ? 1 : 0),
    };
    const claim = { metadata: lease?.metadata ?? this.#key, spec };
    await (lease ? this.#client.replace(claim, this.#callOptions()) : this.#client.create(claim, this.#callOptions()));
    this.#observe(spec);
    return true;
  }

  #observe(spec: LeaseSpec): void {
    const text = JSON.stringify(spec);
    if (text !== this.#observed?.text) this.#observed = { spec, text, at: performance.now() };
  }

  /** Short enough that one hung request leaves time for another. */
  #callOptions(): CallOptions {
    return { timeoutMs: (this.#durationMs * RENEW_DEADLINE_SHARE) / 2 };
  }

  #report(error: unknown): false {
    if (hasCode(error, 403)) {
      this.#log.error('Not allowed to use the lease: grant get, create and update on leases with RBAC', { error });
    } else if (!hasCode(error, 409) && !this.#stopping.signal.aborted) {
      this.#log.warn('Cannot reach the lease', { error });
    }
    return false;
  }

  #expire(): void {
    this.#lose('it was not renewed in time');
  }

  #lose(cause: string): void {
    if (this.#leadsUntil === undefined) return;
    this.#resign();
    this.#lostError = new Error(`Lost the lease ${keyText(this.#key)}: ${cause}.`);
    this.#onLost(this.#lostError);
  }

  #resign(): void {
    this.#leadsUntil = undefined;
    clearTimeout(this.#expiryTimer);
    this.#stopping.abort();
  }
}

/** The server refuses a Lease whose times do not have six fraction digits. */
function microTime(): string {
  return new Date().toISOString().replace('Z', '000Z');
}
