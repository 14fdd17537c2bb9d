// Installs the dependencies unless they are current, then compiles. Plain JavaScript: it runs on a fresh clone.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const run = (command) => execSync(command, { stdio: 'inherit' });

try {
  if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
    run('npm ci --include=dev --ignore-scripts');
  }
  run('npm run --silent build');
} catch {
  process.exitCode = 1; // npm has printed the cause.
}
