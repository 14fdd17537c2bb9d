// Leader election on a Lease. Replicas that use client-go can take part in the same election.
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { Cancellation } from '../cancellation.js';
import { hasCode } from '../client/errors.js';
import { ResourceClient } from '../client/resource-client.js';
import type { Session } from '../client/resource-reader.js';
import type { Guard } from '../client/transport.js';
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
// A leader looks at the clock twice a second. A gap of over a second is a stall, after which it has 4 seconds to renew.
const TICK_SHARE = 0.5 / 15;
const STALL_SHARE = 1 / 15;
const GRACE_SHARE = 4 / 15;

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
  #awakeAt = 0;
  /** From a stall until the lease is known to be ours, or lost. */
  #doubt: { since: number; settled: Promise<void>; settle(): void } | undefined;
  #nap: Cancellation | undefined;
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
  readonly guard: Guard = Object.assign(
    () => {
      if (this.isLeader) return;
      this.#check();
      throw this.#lostError ?? new Error('This replica is not the leader.');
    },
    {
      pending: () => {
        this.#noteStall();
        return this.#doubt?.settled;
      },
    },
  );

  /** A replica that has lost the lease never stands again. `onStandby` is called if the first attempt fails. */
  start(onElected: () => void, onStandby: () => void, onLost: (error: Error) => void): void {
    this.#onLost = onLost;
    this.#log.info('Waiting for the lease');
    this.#campaign = this.#run(onElected, onStandby);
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

  async #run(onElected: () => void, onStandby: () => void): Promise<void> {
    const { signal } = this.#stopping;
    for (let attempt = 1; !signal.aborted; attempt++) {
      // From before the request: others may start counting as soon as the server has stored it.
      const started = performance.now();
      const holdsLease = await this.#tryToHold().catch((error: unknown) => this.#report(error));
      this.#check();
      if (signal.aborted) return;
      const wasLeader = this.#leadsUntil !== undefined;
      const until = started + this.#durationMs * RENEW_DEADLINE_SHARE;
      if (holdsLease && performance.now() < until) {
        this.#leadsUntil = until;
        if (!wasLeader) this.#awakeAt = performance.now();
        this.#check();
      }
      if (!wasLeader && this.isLeader) {
        this.#log.info('Became the leader');
        onElected();
      } else if (attempt === 1) {
        onStandby();
      }
      // An attempt that the stall cut through says little, so another follows at once.
      if (this.#doubt && started < this.#doubt.since) continue;
      if (this.isLeader) this.#endDoubt();
      const share = this.#doubt ? TICK_SHARE : RETRY_SHARE * (this.isLeader ? 1 : 1 + Math.random() / 2);
      this.#nap = new Cancellation();
      await pause(this.#durationMs * share, signal, this.#nap);
    }
  }

  /** Gives up if the time has run out, and otherwise looks again soon. */
  #check(): void {
    if (this.#leadsUntil === undefined) return;
    this.#noteStall();
    const graceUntil = this.#doubt ? this.#doubt.since + this.#durationMs * GRACE_SHARE : 0;
    const leftMs = Math.max(this.#leadsUntil, graceUntil) - performance.now();
    if (leftMs <= 0) return this.#lose('it was not renewed in time');
    clearTimeout(this.#expiryTimer);
    this.#expiryTimer = startTimer(() => this.#check(), Math.min(leftMs, this.#durationMs * TICK_SHARE));
  }

  /**
   * A synchronous call or a frozen process keeps renewals from running. All work then waits for the next one, which
   * can succeed only if nobody has taken the lease meanwhile. A process that never wakes renews nothing.
   */
  #noteStall(): void {
    const now = performance.now();
    const stalledMs = now - this.#awakeAt;
    this.#awakeAt = now;
    if (this.#leadsUntil === undefined || stalledMs < this.#durationMs * STALL_SHARE) return;
    const level = stalledMs > this.#durationMs / 3 ? 'warn' : 'debug';
    this.#log[level]('The process was blocked, so work waits for the lease to be renewed', {
      stalledMs: Math.round(stalledMs),
    });
    this.#endDoubt();
    let settle = (): void => {};
    const settled = new Promise<void>((resolve) => (settle = resolve));
    this.#doubt = { since: now, settled, settle };
    this.#nap?.abort(new Error('The lease is due.'));
  }

  #endDoubt(): void {
    this.#doubt?.settle();
    this.#doubt = undefined;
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
    // Another replica may have led, and freed or deleted the lease, while our time had run out.
    if (!this.isLeader && !(lease && isOurs)) this.#lose('it was not renewed in time');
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
      const advice = `grant get, create and update on leases with RBAC, with "${this.#key.name}" among any resourceNames`;
      this.#log.error(`Not allowed to use the lease: ${advice}`, { error });
    } else if (!hasCode(error, 409) && !this.#stopping.signal.aborted) {
      this.#log.warn('Cannot reach the lease', { error });
    }
    return false;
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
    this.#endDoubt();
    this.#stopping.abort();
  }
}

/** The server refuses a Lease whose times do not have six fraction digits. */
function microTime(): string {
  return new Date().toISOString().replace('Z', '000Z');
}
