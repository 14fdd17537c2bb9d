/** How `migrateStorage` goes about its work. */
export interface MigrationOptions {
  /** Sends each write as a dry run, so that nothing changes and each refusal still shows. */
  dryRun?: boolean | undefined;
  /** How many objects are rewritten at once, up to 256. Default: 8. */
  concurrency?: number | undefined;
  /** How many objects are listed at once, up to 10,000. Default: 500. */
  pageSize?: number | undefined;
  signal?: AbortSignal | undefined;
  /** Called after each object. `total` is the server's estimate. */
  onProgress?: ((done: number, total: number) => void) | undefined;
}

/** What `migrateStorage` did, or in a dry run would do. */
export interface MigrationResult {
  storageVersion: string;
  /** The CRD's `status.storedVersions`. It is trimmed only if there are no failures. */
  storedVersions: { before: string[]; after: string[] };
  objects: number;
  rewritten: number;
  /** The objects that could not be rewritten, each as `namespace/name`. */
  failures: { object: string; cause: string }[];
  /** Managers that have written in another version since. That version cannot be removed until they stop. */
  oldWriters: { manager: string; apiVersion: string; objects: number }[];
}
