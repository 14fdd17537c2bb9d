// Runs the differential tests against each minor version that conda-forge has, or against those named: `1.30 1.33`.
import { spawnSync } from 'node:child_process';
import { DEFAULT_VERSION, minorVersion } from '../lib/validator/versions.js';

const RELEASES = ['1.30.3', '1.31.4', '1.32.3', '1.33.4', '1.34.3'];
const FILES = [
  'validator/versions',
  'validator/apply',
  'validator/server',
  'built-in/server',
  'built-in/gates',
  'policy/server',
];

function releaseOf(name: string): string {
  const release = RELEASES.find((known) => known.startsWith(`${name}.`)) ?? name;
  if (/^1\.\d+\.\d+$/.test(release)) return release;
  console.error(
    `No release is known for "${name}". Name the minor version of ${RELEASES.join(', ')}, or a full version.`,
  );
  process.exit(2);
}

function passes(release: string, file: string): boolean {
  console.log(`Kubernetes ${release}: ${file}`);
  // Naming a version skips the tests that hold only for the default one.
  const named = minorVersion(release) === DEFAULT_VERSION ? undefined : release;
  const env = { ...process.env, CI: 'true', CRDGEN_KUBERNETES_VERSION: named, KUBEBUILDER_ASSETS: undefined };
  return (
    spawnSync(process.execPath, ['--import', 'tsx', `test/${file}.test.ts`], { env, stdio: 'inherit' }).status === 0
  );
}

const names = process.argv.slice(2);
const failures = (names.length > 0 ? names.map(releaseOf) : RELEASES).flatMap((release) =>
  FILES.filter((file) => !passes(release, file)).map((file) => `${file} on ${release}`),
);
console.log(failures.length === 0 ? 'Passed on every version.' : `FAILED: ${failures.join(', ')}`);
process.exitCode = failures.length === 0 ? 0 : 1;
