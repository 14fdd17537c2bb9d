import v8 from 'node:v8';

/**
 * Makes V8 wait longer before it optimizes a function. A command runs much code briefly, and by default spends much
 * of its CPU time on optimizing what it never runs again. Hot loops of long runs are still optimized.
 */
export function tuneForShortRuns(): void {
  // V8 prints an error for a flag that it does not know, so only the versions that were tried get one.
  const major = Number.parseInt(process.versions.v8);
  if (major === 11) v8.setFlagsFromString('--interrupt-budget=1500000');
  if (major === 12 || major === 13) v8.setFlagsFromString('--invocation-count-for-turbofan=30000');
  // Node 24 also has the middle tier on.
  if (major === 13) v8.setFlagsFromString('--invocation-count-for-maglev=10000');
}
