// Certificates without cert-manager. Every replica runs this, and they agree through conditional writes to one Secret.
//
// A rotation has three steps, so that each certificate in use is trusted throughout:
// the new CA joins the old one in every `caBundle`, each replica moves to the new certificate, and the old CA leaves.
import type { X509Certificate } from 'node:crypto';
import { hasCode } from '../client/errors.js';
import { ResourceClient } from '../client/resource-client.js';
import type { Session } from '../client/resource-reader.js';
import type { WriteOptions } from '../client/types.js';
import type { Logger } from '../log.js';
import type { KubeObject } from '../meta.js';
import type { Resource } from '../resource.js';
import { backoffDelay, pause, sharedAbortController } from '../timing.js';
import {
  FIELD_MANAGER,
  fromBase64,
  holdersOf,
  readBundles,
  toBase64,
  writeBundles,
  type Bundles,
  type Holder,
} from './ca-bundles.js';
import type { CertificateSource, KeyPair } from './certificate-files.js';
import { certificatesIn, expiryOf, issue, issueTimeOf, usable, type Issued } from './certificate-issuing.js';
import type { SelfManagedCertificates } from './self-managed-options.js';

const SECRETS: Resource = {
  group: '',
  version: 'v1',
  kind: 'Secret',
  plural: 'secrets',
  scope: 'Namespaced',
  subresources: [],
};

const DEFAULT_LIFETIME_MS = 365 * 24 * 3_600_000;
// A short lifetime shortens these two.
/** For every API server to learn of a new CA. */
const SETTLE_MS = 5000;
/** For every replica to leave the old certificate. */
const OVERLAP_MS = 3_600_000;
const RECHECK_MS = 300_000;
const RETRY = { initialMs: 200, maxMs: 15_000 };

type Secret = KubeObject & { data?: Record<string, string> };

export function selfManagedSource(session: Session, options: SelfManagedCertificates, log: Logger): CertificateSource {
  return { follow: (use) => new Keeper(session, options, log, use).start() };
}

class Keeper {
  readonly #secret: Holder;
  readonly #holders: Holder[];
  readonly #service: { name: string; namespace: string };
  readonly #lifetimeMs: number;
  readonly #log: Logger;
  readonly #use: (pair: KeyPair) => void;
  readonly #stopping = sharedAbortController();
  readonly #calls: WriteOptions = { signal: this.#stopping.signal, fieldManager: FIELD_MANAGER };
  #changed = new AbortController();
  #serving: string | undefined;
  /** The certificate to move to, and since when every holder has trusted it, by `performance.now()`. */
  #next: { cert: string; trustedSince: number } | undefined;

  constructor(session: Session, options: SelfManagedCertificates, log: Logger, use: (pair: KeyPair) => void) {
    const namespace = options.namespace ?? session.namespace;
    this.#secret = { client: new ResourceClient({ ...session, namespace }, SECRETS), name: options.secret };
    this.#holders = holdersOf(session, options);
    this.#service = { name: options.service, namespace };
    this.#lifetimeMs = options.lifetimeMs ?? DEFAULT_LIFETIME_MS;
    this.#log = log.child({ secret: `${namespace}/${options.secret}` });
    this.#use = use;
  }

  /** Gives a way to stop. */
  start(): () => void {
    void this.#run();
    for (const watched of [this.#secret, ...this.#holders]) void this.#watch(watched);
    return () => this.#stopping.abort();
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopping;
    let failures = 0;
    while (!signal.aborted) {
      this.#changed = new AbortController();
      try {
        const waitMs = await this.#step();
        failures = 0;
        await pause(waitMs, signal, this.#changed.signal);
      } catch (error) {
        if (signal.aborted) return;
        const retryInMs = backoffDelay(RETRY, ++failures);
        // A conflict means that another replica was first.
        if (!hasCode(error, 409)) this.#log.error('Cannot keep the webhook certificate', { error, retryInMs });
        await pause(retryInMs, signal);
      }
    }
  }

  async #watch({ client, name }: Holder): Promise<void> {
    const { signal } = this.#stopping;
    let failures = 0;
    while (!signal.aborted) {
      try {
        const events = client.watch({ fieldSelector: { 'metadata.name': name }, signal });
        while (!(await events.next()).done) {
          failures = 0;
          this.#changed.abort();
        }
      } catch (error) {
        if (signal.aborted) return;
        if (!hasCode(error, 410)) this.#log.warn(`Cannot watch the ${client.resource.kind} ${name}`, { error });
        await pause(backoffDelay(RETRY, ++failures), signal);
        // A new watch says nothing of an object that was deleted in between.
        this.#changed.abort();
      }
    }
  }

  /** Gives the time until the next step, if nothing changes. */
  async #step(): Promise<number> {
    const started = Date.now();
    // Before the Secret, so that a bundle which another replica writes from a newer Secret makes our write conflict.
    const bundles = await Promise.all(this.#holders.map((holder) => readBundles(holder, this.#service, this.#calls)));
    const { issued, trusted } = await this.#keepSecret(bundles);
    const wasTrusted = bundles.every(({ byPointer }) =>
      [...byPointer.values()].every((pem) => pem.includes(issued.authority.toString())),
    );
    if (!wasTrusted) this.#next = undefined;
    await Promise.all(bundles.map((found) => writeBundles(found, trusted, this.#calls)));

    if (this.#serving !== issued.cert) {
      if (this.#next?.cert !== issued.cert) this.#next = { cert: issued.cert, trustedSince: performance.now() };
      const leftMs = this.#next.trustedSince + Math.min(SETTLE_MS, this.#lifetimeMs / 10) - performance.now();
      if (this.#serving !== undefined && leftMs > 0) return leftMs;
      this.#use({ cert: issued.cert, key: issued.key });
      this.#serving = issued.cert;
      this.#log.info('Serving a self-managed certificate', { expires: issued.authority.validTo });
    }
    const moments = [
      issueTimeOf(issued.authority) + this.#overlapMs,
      expiryOf(issued.authority) - this.#lifetimeMs / 3,
    ];
    return Math.min(
      RECHECK_MS,
      ...moments.filter((moment) => moment >= started).map((moment) => moment - Date.now() + 1),
    );
  }

  /** Gives the certificate that the Secret holds now, and the CAs to trust as PEM. */
  async #keepSecret(bundles: readonly Bundles[]): Promise<{ issued: Issued; trusted: string }> {
    const { client, name } = this.#secret;
    // An apply, since RBAC can limit that by name even where it creates.
    const secret: Secret =
      (await client.find(name, this.#calls)) ?? (await client.apply({ metadata: { name } }, this.#calls));
    const stored = (key: string): string => fromBase64(secret.data?.[key]);
    const host = `${this.#service.name}.${this.#service.namespace}.svc`;

    let authorities: X509Certificate[] = certificatesIn(stored('ca.crt'));
    const kept = usable({ cert: stored('tls.crt'), key: stored('tls.key') }, authorities, host, this.#lifetimeMs / 3);
    const issued = kept ?? (await issue(host, this.#lifetimeMs));
    if (!kept) {
      // If the Secret was lost, only the bundles know which certificates the other replicas still serve.
      const inUse = bundles.flatMap(({ byPointer }) => [...byPointer.values()]);
      authorities = certificatesIn(issued.authority.toString(), stored('ca.crt'), ...inUse);
    } else if (this.#serving === kept.cert && Date.now() - issueTimeOf(kept.authority) > this.#overlapMs) {
      authorities = [kept.authority];
    }

    const trusted = authorities.join('');
    if (!kept || trusted !== stored('ca.crt')) {
      const data = { 'ca.crt': toBase64(trusted), 'tls.crt': toBase64(issued.cert), 'tls.key': toBase64(issued.key) };
      await client.patch(name, { metadata: { resourceVersion: secret.metadata.resourceVersion }, data }, this.#calls);
      if (!kept) this.#log.info('Issued a webhook certificate', { host });
    }
    return { issued, trusted };
  }

  get #overlapMs(): number {
    return Math.min(OVERLAP_MS, this.#lifetimeMs / 2);
  }
}
