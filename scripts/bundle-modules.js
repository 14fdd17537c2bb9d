import { rmSync } from 'node:fs';
import { build } from 'esbuild';

/** Dependencies stay where npm put them, and what is imported lazily stays lazy. */
export const SETTINGS = {
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  packages: 'external',
  logLevel: 'warning',
};

/** Joins our own modules into a few files. */
export async function bundleModules(outdir, entryPoints, plugins = []) {
  rmSync(outdir, { recursive: true, force: true });
  await build({ ...SETTINGS, entryPoints, outdir, plugins });
}
