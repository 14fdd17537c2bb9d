// Runs `crdgen migrate` and prints its result.
import { didYouMean, suggest } from '../../lib/core/suggest.js';
import { counted } from '../../lib/core/words.js';
import type { ConnectOptions } from '../../lib/runtime/client/connect.js';
import { hasCode } from '../../lib/runtime/client/errors.js';
import type { Connection } from '../../lib/runtime/client/types.js';
import { CRDS, migrate } from '../../lib/runtime/migrate/migrate.js';
import type { MigrationOptions, MigrationResult } from '../../lib/runtime/migrate/types.js';
import { disownCaBundle } from '../migrate/ca-bundle.js';
import { inCluster } from '../migrate/cluster.js';
import { error, UsageError, warning, type Diagnostic } from '../model/diagnostic.js';
import type { ExitCode } from './command.js';
import { diagnosticAsJson, printDiagnostics, printJson } from './report.js';
import { paint, startProgress } from './terminal.js';

/** Where there is no terminal, as in a Job's log. */
const OBJECTS_PER_LINE = 500;

export async function runMigrate(
  name: string,
  address: ConnectOptions,
  options: MigrationOptions,
  asJson: boolean,
): Promise<ExitCode> {
  const progress = startProgress();
  const onProgress = (done: number, total: number): void => {
    const status = `${options.dryRun ? 'Checked' : 'Migrated'} ${done} of ${total}`;
    if (process.stderr.isTTY) progress.update(status);
    else if (done % OBJECTS_PER_LINE === 0) console.error(status);
  };
  const result = await inCluster(address, `migrate ${name}`, async (connection) => {
    await checkName(connection, name);
    const migrated = await migrate(connection, name, { ...options, onProgress });
    if (!options.dryRun && migrated.failures.length === 0) await readyToDropWebhook(connection, name);
    return migrated;
  }).finally(progress.clear);

  const diagnostics = diagnosticsOf(result);
  if (asJson) printJson({ ...result, dryRun: options.dryRun ?? false, diagnostics: diagnostics.map(diagnosticAsJson) });
  else {
    printDiagnostics(diagnostics, 'text');
    console.log(summaryOf(name, result, options.dryRun));
  }
  return result.failures.length > 0 ? 1 : 0;
}

async function checkName(connection: Connection, name: string): Promise<void> {
  const crds = connection.client(CRDS);
  if (/^[a-z0-9][-a-z0-9.]*$/.test(name) && (await crds.find(name))) return;
  const accept = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
  const names = await connection
    .request<{ items: { metadata: { name: string } }[] }>('GET', `/apis/${CRDS.group}/v1/${CRDS.plural}`, { accept })
    .then(
      ({ items }) => items.map(({ metadata }) => metadata.name),
      () => [],
    );
  const whole = names.find((known) => known.startsWith(name.toLowerCase()));
  const hint = suggest(whole) ?? didYouMean(name, names) ?? 'Give its whole name, as kubectl get crds shows it.';
  throw new UsageError(error('cannot-migrate', undefined, `the cluster has no CRD called ${name}`, hint));
}

/** The next deploy often drops the webhook. Migrating does not need the right to edit the CRD, so a refusal is no fault. */
async function readyToDropWebhook(connection: Connection, name: string): Promise<void> {
  await disownCaBundle(connection, name).catch((thrown: unknown) => {
    if (!hasCode(thrown, 403)) throw thrown;
  });
}

function diagnosticsOf({ failures, oldWriters, storageVersion }: MigrationResult): Diagnostic[] {
  return [
    ...failures.map(({ object, cause }) => error('not-migrated', undefined, `${object} cannot be rewritten: ${cause}`)),
    ...oldWriters.map(({ manager, apiVersion, objects }) =>
      warning(
        'old-version-in-use',
        undefined,
        `${manager} still writes in ${apiVersion}, and has done so again on ${counted(objects, 'object')}`,
        `Move it to ${storageVersion} and migrate again, before you remove that version.`,
      ),
    ),
  ];
}

function summaryOf(name: string, result: MigrationResult, dryRun: boolean | undefined): string {
  const { rewritten, objects, storageVersion, storedVersions, failures } = result;
  const [before, after] = [storedVersions.before, storedVersions.after].map((versions) => `[${versions.join(', ')}]`);
  const verb = paint(failures.length > 0 ? 'red' : 'green', dryRun ? 'Would rewrite' : 'Rewrote');
  const stored = before === after ? `stays ${before}` : `${dryRun ? 'would go' : 'went'} from ${before} to ${after}`;
  const next = failures.length > 0 ? ` Mend ${counted(failures.length, 'object')}, and run this again.` : '';
  return `${verb} ${rewritten} of ${counted(objects, 'object')} of ${name} in ${storageVersion}. storedVersions ${stored}.${next}`;
}
