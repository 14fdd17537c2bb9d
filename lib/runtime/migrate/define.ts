// The public face of migration. The work loads when it starts.
import type { Connection } from '../client/types.js';
import type { Task, TaskContext } from '../manager/tasks.js';
import { qualifiedName, type Resource } from '../resource.js';
import type { MigrationOptions, MigrationResult } from './types.js';

const MAX_NAMED_FAILURES = 10;

/**
 * What `crdgen migrate` does: rewrites each object of the CRD called `name` in its storage version, moves
 * `managedFields` to that version, and then trims `status.storedVersions`. It is safe to interrupt and call again.
 *
 * @example
 * ```ts
 * import { connect, migrateStorage } from 'crdgen/runtime';
 *
 * const { failures } = await migrateStorage(await connect(), 'boxes.boxes.example.com');
 * for (const { object, cause } of failures) console.error(object, cause);
 * ```
 */
export async function migrateStorage(
  connection: Connection,
  name: string,
  options: MigrationOptions = {},
): Promise<MigrationResult> {
  return (await import('./migrate.js')).migrate(connection, name, options);
}

/**
 * A task that migrates a kind each time its operator becomes leader, and is tried again until no object fails. Export
 * it from the controllers folder, and `crdgen build` adds it to `tasks` and grants its permissions.
 *
 * @example
 * ```ts
 * import { defineMigration } from 'crdgen/runtime';
 * import { Box } from './generated/clients/boxes.example.com/v1/index.js';
 *
 * export default defineMigration({ for: Box });
 * ```
 */
export function defineMigration(
  declaration: { for: Resource } & Pick<MigrationOptions, 'concurrency' | 'pageSize'>,
): Task {
  const { for: resource, ...options } = declaration;
  const crd = qualifiedName(resource);
  return async function migration({ connection, signal, log }: TaskContext): Promise<void> {
    const { failures, oldWriters, ...result } = await migrateStorage(connection, crd, { ...options, signal });
    if (failures.length > 0) {
      const named = failures.slice(0, MAX_NAMED_FAILURES).map(({ object, cause }) => `${object}: ${cause}`);
      throw new Error(`${failures.length} of ${crd} could not be migrated. ${named.join('; ')}`);
    }
    for (const writer of oldWriters) log.warn('A manager still writes in an old version', { crd, ...writer });
    log.info('Migrated', { crd, ...result });
  };
}
