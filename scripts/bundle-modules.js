import { rmSync } from 'node:fs';
import { build } from 'esbuild';

/** Joins our own modules into a few files. Dependencies stay where npm put them, and what is imported lazily stays lazy. */
export async function bundleModules(outdir, entryPoints, plugins = []) {
  rmSync(outdir, { recursive: true, force: true });
  await build({
    entryPoints,
    outdir,
    plugins,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    packages: 'external',
    logLevel: 'warning',
  });
}
