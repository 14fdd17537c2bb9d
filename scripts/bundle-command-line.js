// Joins the command line's modules into a few files: loading hundreds of small ones costs a third of a short build.
import { bundleModules } from './bundle-modules.js';

await bundleModules('dist/command-line', {
  main: 'dist/generator/cli/main.js',
  'validate-worker': 'dist/generator/validate/worker.js',
});
