// Rewrites every object of a kind, and only then tells the CRD that its old versions are no longer stored.
import type { CustomResourceDefinition } from '../../validator/crd.js';
import { ApiError, ConfigError, ConnectionError, hasCode, messageOf } from '../client/errors.js';
import type { Connection } from '../client/types.js';
import { keyText, type KubeObject, type ObjectList } from '../meta.js';
import type { Resource } from '../resource.js';
import { pause } from '../timing.js';
import { resourceOf, Rewriter } from './rewrite.js';
import type { MigrationOptions, MigrationResult } from './types.js';

export type InstalledCrd = CustomResourceDefinition & KubeObject & { status?: { storedVersions?: string[] } };

export const CRDS: Resource<InstalledCrd, unknown, 'Cluster', 'status'> = {
  group: 'apiextensions.k8s.io',
  version: 'v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
  scope: 'Cluster',
  subresources: ['status'],
};

const DEFAULT_CONCURRENCY = 8;
/** What Kubernetes itself allows for every API server of a cluster to see a change to a CRD. */
const SETTLE_MS = 5000;
const MAX_OPTIONS = { concurrency: 256, pageSize: 10_000 };
/** The `uid` of each is kept, and this many still fit in an operator's 512Mi. */
const MAX_OBJECTS = 2_000_000;
const MAX_ROUNDS = 3;
const MAX_FRUITLESS_LISTS = 3;
/** More lost connections in a row than this are the server's trouble, and not the objects'. */
const MAX_UNANSWERED = 20;

export async function migrate(
  connection: Connection,
  name: string,
  options: MigrationOptions,
): Promise<MigrationResult> {
  const { signal, dryRun } = options;
  for (const key of ['concurrency', 'pageSize'] as const) {
    const value = options[key] ?? 1;
    if (!Number.isInteger(value) || value < 1 || value > MAX_OPTIONS[key])
      throw new ConfigError(`${key} must be a whole number from 1 to ${MAX_OPTIONS[key]}.`);
  }
  const crds = connection.client(CRDS);
  for (let round = 1; round <= MAX_ROUNDS; round++) {
    const crd = await crds.get(name, { signal });
    const result = await new Round(connection, crd, options).run();
    const { storedVersions, storageVersion, failures } = result;
    if (failures.length > 0 || storedVersions.before.every((version) => version === storageVersion)) return result;

    // Had the storage version moved meanwhile, even there and back, some objects might be stored in another.
    const patch = [
      { op: 'test', path: '/metadata/uid', value: crd.metadata.uid },
      { op: 'test', path: '/metadata/generation', value: crd.metadata.generation },
      { op: 'replace', path: '/status/storedVersions', value: [storageVersion] },
    ] as const;
    try {
      await crds.jsonPatchStatus(name, patch, { signal, dryRun });
      return { ...result, storedVersions: { ...storedVersions, after: [storageVersion] } };
    } catch (error) {
      if (!hasCode(error, 422)) throw error;
    }
  }
  throw new ConfigError(
    `The CRD ${name} changed during each of ${MAX_ROUNDS} rounds. Run again once it is left alone.`,
  );
}

/** One pass over the objects, for the CRD as it was read. */
class Round {
  private readonly rewriter: Rewriter;
  private readonly result: MigrationResult;
  private readonly hasOldStorage: boolean;
  private unanswered = 0;

  constructor(
    private readonly connection: Connection,
    private readonly crd: InstalledCrd,
    private readonly options: MigrationOptions,
  ) {
    const storage = crd.spec.versions.find((version) => version.storage)!;
    if (!storage.served) {
      throw new ConfigError(`${crd.metadata.name} does not serve its storage version ${storage.name}. Serve it first.`);
    }
    const before = crd.status?.storedVersions ?? [];
    this.hasOldStorage = before.some((version) => version !== storage.name);
    this.rewriter = new Rewriter(connection, crd, storage, { signal: options.signal, dryRun: options.dryRun });
    const counts = { objects: 0, rewritten: 0, failures: [], oldWriters: [] };
    this.result = { storageVersion: storage.name, storedVersions: { before, after: before }, ...counts };
  }

  async run(): Promise<MigrationResult> {
    const { result, options } = this;
    if (this.hasOldStorage && !options.dryRun) await this.settle();
    for await (const { items, total } of this.pages()) {
      if (total > MAX_OBJECTS) {
        const name = this.crd.metadata.name;
        throw new ConfigError(`${name} has about ${total} objects, and a migration takes at most ${MAX_OBJECTS}.`);
      }
      const queue = items.values();
      const work = async (): Promise<void> => {
        for (const object of queue) {
          await this.visit(object);
          options.onProgress?.(++result.objects, total);
        }
      };
      const workers = Math.min(items.length, options.concurrency ?? DEFAULT_CONCURRENCY);
      // All of them have stopped before a failure is passed on.
      for (const outcome of await Promise.allSettled(Array.from({ length: workers }, work))) {
        if (outcome.status === 'rejected') throw outcome.reason;
      }
    }
    if (result.rewritten > 0 && result.failures.length === 0 && !options.dryRun) await this.findOldWriters();
    return result;
  }

  /** A server that has not yet seen the new storage version would write in the old one. */
  private async settle(): Promise<void> {
    const entries = this.crd.metadata.managedFields ?? [];
    const times = entries.filter(({ subresource }) => !subresource).map(({ time }) => Date.parse(time ?? '') || 0);
    const wait = Math.min(SETTLE_MS, Math.max(...times) + SETTLE_MS - Date.now());
    if (wait > 0) await pause(wait, ...(this.options.signal ? [this.options.signal] : []));
  }

  private async visit(object: KubeObject): Promise<void> {
    if (!this.hasOldStorage && this.rewriter.oldEntries(object).length === 0) return;
    try {
      await this.rewriter.rewrite(object);
      this.result.rewritten++;
      this.unanswered = 0;
    } catch (error) {
      this.options.signal?.throwIfAborted();
      const isDenied = hasCode(error, 401) || (hasCode(error, 403) && error.message.includes(' cannot patch '));
      if (isDenied || (error instanceof ConnectionError && ++this.unanswered > MAX_UNANSWERED)) throw error;
      this.result.failures.push({ object: keyText(object.metadata), cause: messageOf(error) });
    }
  }

  private async findOldWriters(): Promise<void> {
    const writers = new Map<string, MigrationResult['oldWriters'][number]>();
    for await (const { items } of this.pages()) {
      for (const { manager = '', apiVersion = '' } of items.flatMap((item) => this.rewriter.oldEntries(item))) {
        const key = `${apiVersion} ${manager}`;
        writers.set(key, { manager, apiVersion, objects: (writers.get(key)?.objects ?? 0) + 1 });
      }
    }
    this.result.oldWriters = [...writers.values()];
  }

  /**
   * Each object once. A list that has expired starts again. One object that does not convert fails its whole page, so
   * the list then goes on in another version, where that object can be seen and named.
   */
  private async *pages(): AsyncGenerator<{ items: KubeObject[]; total: number }> {
    const { pageSize, signal } = this.options;
    const served = this.crd.spec.versions.filter((version) => version.served);
    const versions = served.sort((a, b) => Number(b.storage) - Number(a.storage));
    const seen = new Set<string>();
    for (let turn = 0, fruitless = 0; ;) {
      const client = this.connection.client(resourceOf(this.crd, versions[turn % versions.length]!.name));
      try {
        for await (const page of client.pages({ allNamespaces: true, pageSize, signal })) {
          const { items, metadata }: ObjectList<KubeObject> = page;
          const fresh = items.filter((item) => !seen.has(item.metadata.uid));
          for (const item of fresh) seen.add(item.metadata.uid);
          if (fresh.length > 0) fruitless = 0;
          yield { items: fresh, total: seen.size + (metadata.remainingItemCount ?? 0) };
        }
        return;
      } catch (error) {
        const mayPass = error instanceof ApiError && [410, 500].includes(error.statusCode);
        if (!mayPass || ++fruitless > Math.max(MAX_FRUITLESS_LISTS, versions.length)) throw error;
        if (error.statusCode === 500) turn++;
      }
    }
  }
}
