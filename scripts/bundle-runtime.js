// Joins the runtime's modules into a few files, which an operator loads in a third of the time.
// `crdgen/testing` uses the runtime's classes, so it comes along and shares the one copy.
import path from 'node:path';
import { bundleModules } from './bundle-modules.js';

const outdir = 'dist/runtime';

/** Other entry points use these folders too, and esbuild would rewrite the `require` in `bundled.js`. */
const leftInPlace = {
  name: 'left-in-place',
  setup(bundler) {
    bundler.onResolve(
      { filter: /^\..*\/((core|k8s|validator)\/|bundled\.js$)/ },
      ({ path: specifier, resolveDir }) => ({
        path: path.relative(outdir, path.join(resolveDir, specifier)).replaceAll(path.sep, '/'),
        external: true,
      }),
    );
  },
};

await bundleModules(outdir, { index: 'dist/lib/runtime/index.js', testing: 'dist/lib/testing/index.js' }, [
  leftInPlace,
]);
