// Makes the samples of some CRDs, and submits each to a real API server.
//   npx tsx scripts/check-samples.ts FOLDER...
// Fails if the server refuses one, or if fewer than 95% of the kinds have one for every served version.
import { definitionsIn } from '../generator/diff/inputs/definitions.js';
import { documentsOf } from '../generator/diff/inputs/sides.js';
import { loadConfig } from '../generator/config/load.js';
import { emitSamples } from '../generator/emit/samples.js';
import { withValueAt } from '../generator/values/tree.js';
import { startControlPlane } from '../lib/testing/index.js';

const REQUIRED_SHARE = 0.95;

const folders = process.argv.slice(2);
const definitions = folders.flatMap((folder) => definitionsIn(documentsOf(folder, { cwd: '.' })));
const crds = definitions.map(({ crd }) => crd);
const config = await loadConfig('.');
const emitted = crds.map((crd) =>
  emitSamples({ crd, ours: false, locate: () => ({ file: crd.metadata.name, line: 1, column: 1 }) }, config),
);
const warnings = emitted.flatMap(({ diagnostics = [] }) => diagnostics);
const samples = emitted.flatMap(({ files }) => files);
for (const { message } of warnings) console.log(message);

// No webhook runs here, and a sample must not depend on one.
const manifests = definitions.map(
  ({ document }) => withValueAt(document.value, ['spec', 'conversion'], undefined) as object,
);
const plane = await startControlPlane({ crds: manifests });
try {
  const input = samples.map(({ text }) => text).join('---\n');
  const accepted = await plane.kubectl(
    ['create', '--dry-run=server', '--validate=strict', '--output=name', '--filename=-'],
    { input },
  );
  const count = accepted.trim().split('\n').length;
  console.log(
    `The server accepts ${count} of ${samples.length} samples, for ${crds.length - warnings.length} of ${crds.length} kinds`,
  );
  if (count !== samples.length || !(1 - warnings.length / crds.length >= REQUIRED_SHARE)) process.exitCode = 1;
} catch (refusals) {
  console.log((refusals as Error).message);
  process.exitCode = 1;
} finally {
  await plane.stop();
}
