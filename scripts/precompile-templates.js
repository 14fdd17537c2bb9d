// Compiles templates/ into dist/templates, so that a command loads only Handlebars' runtime.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import Handlebars from 'handlebars';

const outdir = 'dist/templates';
rmSync(outdir, { recursive: true, force: true });
for (const file of readdirSync('templates', { recursive: true }).filter((name) => name.endsWith('.hbs'))) {
  const code = Handlebars.precompile(readFileSync(path.join('templates', file), 'utf8'), {
    noEscape: true,
    strict: true,
  });
  const target = path.join(outdir, file.replace(/\.hbs$/, '.cjs'));
  mkdirSync(path.dirname(target), { recursive: true });
  writeFileSync(target, `module.exports = ${code};\n`);
}
