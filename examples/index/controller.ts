// The operator remembers nothing: an index's name says which object it belongs to, and from which definition.
import { createHash } from 'node:crypto';
import { defineController, type Controller, type ReconcileContext } from 'crdgen/runtime';
import { Index } from '../../generated/clients/database.example.com/v1/index.js';
import type { IndexDatabase } from './database.js';

/** The database sends no events, so `checkEveryMs` is how soon an index that was dropped comes back. */
export function indexController(database: IndexDatabase, checkEveryMs = 10_000): Controller {
  const dropAllBut = (index: Index, kept?: string): void => {
    for (const name of database.indexesStartingWith(prefixOf(index))) if (name !== kept) database.dropIndex(name);
  };

  return defineController({
    for: Index,
    resyncMs: checkEveryMs,
    finalizer: {
      name: 'database.example.com/drop-index',
      finalize: (index, context) => reportingFailure(context, 'DropFailed', () => dropAllBut(index)),
    },
    async reconcile(index, context) {
      const indexName = nameOf(index);
      await reportingFailure(context, 'BuildFailed', () => {
        if (!database.indexesStartingWith(indexName).includes(indexName)) {
          database.createIndex(indexName, index.spec);
          context.recordEvent('Normal', index.status?.indexName === indexName ? 'Repaired' : 'Built', indexName);
        }
        // Only now, so that queries have an index throughout, and keep the old one if the new cannot be built.
        dropAllBut(index, indexName);
      });
      await context.setStatus({ indexName }, [{ type: 'Ready', status: true, reason: 'Built' }]);
    },
  });
}

async function reportingFailure(
  context: ReconcileContext<typeof Index>,
  reason: string,
  work: () => void,
): Promise<void> {
  try {
    work();
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    await context.setCondition({ type: 'Ready', status: false, reason, message });
    throw error;
  }
}

function prefixOf({ metadata }: Index): string {
  return `k8s_${metadata.uid.replaceAll('-', '')}_`;
}

function nameOf(index: Index): string {
  const { table, columns, unique } = index.spec;
  const definition = JSON.stringify([table, columns, unique]);
  return prefixOf(index) + createHash('sha256').update(definition).digest('hex').slice(0, 12);
}
