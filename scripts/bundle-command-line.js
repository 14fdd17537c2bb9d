// Joins the command line's modules into a few files: loading hundreds of small ones costs a third of a short build.
// Dependencies stay where npm put them, and what is imported lazily stays lazy.
import { rmSync } from 'node:fs';
import { build } from 'esbuild';

const outdir = 'dist/command-line';
rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: { main: 'dist/generator/cli/main.js', 'validate-worker': 'dist/generator/validate/worker.js' },
  outdir,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  packages: 'external',
  logLevel: 'warning',
});
