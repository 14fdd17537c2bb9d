// Joins the command line's modules into a few files: loading hundreds of small ones costs a third of a short build.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { bundleModules, SETTINGS } from './bundle-modules.js';

const outdir = 'dist/command-line';
const entryPoints = { main: 'dist/generator/cli/main.js', 'validate-worker': 'dist/generator/validate/worker.js' };
const { inputs } = (await build({ ...SETTINGS, entryPoints, outdir, write: false, metafile: true })).metafile;

const importsOf = (file, kind) =>
  inputs[file].imports.filter((found) => !found.external && found.kind === kind).map((found) => found.path);

function loadedWith(files) {
  const loaded = new Set(files);
  for (const file of loaded) for (const imported of importsOf(file, 'import-statement')) loaded.add(imported);
  return loaded;
}

const [always, byValidate, byBuild] = ['main', 'validate', 'run-build'].map((name) =>
  loadedWith([`dist/generator/cli/${name}.js`]),
);
const parts = Object.keys(inputs).filter((file) => !always.has(file) && !file.startsWith('dist/generator/cli/'));
/** Other commands use bits of `lib/` too, and must not get a whole command with them. */
const ownParts = parts.filter((file) => file.startsWith('dist/generator/'));
/** Each may import from those after it. */
const groups = [
  ownParts.filter((file) => byBuild.has(file) && !byValidate.has(file)),
  ownParts.filter((file) => !byBuild.has(file) && byValidate.has(file)),
  parts.filter((file) => byBuild.has(file) && byValidate.has(file)),
];
const lazilyImported = Object.keys(inputs).flatMap((file) => importsOf(file, 'dynamic-import'));
const entries = new Set([...Object.values(entryPoints), ...lazilyImported]);

/** esbuild writes a file for each set of entries that share code. So an entry that needs some of a group takes it all. */
const wholeGroups = {
  name: 'whole-groups',
  setup(bundler) {
    bundler.onLoad({ filter: /./ }, (loading) => {
      const entry = path.relative('.', loading.path).replaceAll(path.sep, '/');
      if (!entries.has(entry)) return undefined;
      const added = [];
      for (const group of groups) {
        const loaded = loadedWith([entry, ...added]);
        if (group.some((file) => loaded.has(file))) added.push(...group);
      }
      const imports = added.map((file) => `import ${JSON.stringify(path.resolve(file))};\n`);
      return { contents: readFileSync(entry, 'utf8') + imports.join('') };
    });
  },
};

await bundleModules(outdir, entryPoints, [wholeGroups]);
