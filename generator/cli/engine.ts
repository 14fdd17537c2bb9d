// How eagerly V8 optimizes and collects.
// It prints an error for a flag that it does not know, so only versions that were tried get one.
import v8 from 'node:v8';

const major = Number.parseInt(process.versions.v8);

/**
 * A command runs much code briefly, and by default spends much of its CPU time on optimizing what it never runs again.
 * Hot loops of long runs are still optimized.
 */
export function tuneForShortRuns(): void {
  if (major === 11) v8.setFlagsFromString('--interrupt-budget=1500000');
  if (major === 12 || major === 13) v8.setFlagsFromString('--invocation-count-for-turbofan=30000');
  // Node 24 also has the middle tier on.
  if (major === 13) v8.setFlagsFromString('--invocation-count-for-maglev=10000');
}

/**
 * Much of what one build makes is in use until it ends, so looking for garbage finds little. Later Nodes are left
 * alone: each set of flags would void the compiled code that they keep from the last command.
 */
export function tuneForOneBuild(): void {
  if (major === 11)
    v8.setFlagsFromString('--semi-space-growth-factor=16 --no-parallel-scavenge --heap-growing-percent=1000');
}

/** The same code runs over every document, so it is worth optimizing, but with fewer copies of it to compile. */
export function tuneForManyDocuments(): void {
  if (major >= 11 && major <= 13)
    v8.setFlagsFromString(
      '--no-turbo-loop-peeling --no-turbo-inline-array-builtins --max-inlined-bytecode-size-cumulative=250',
    );
  // On Node 24, the middle tier is enough for what runs once for each document.
  if (major === 13) v8.setFlagsFromString('--invocation-count-for-turbofan=30000');
}
