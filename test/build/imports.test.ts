import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import * as assert from 'uvu/assert';
import { suite } from '../support/suite.js';

const test = suite('imports');
const root = fileURLToPath(new URL('../..', import.meta.url));

/** Each relative import, whether of types or values, static or not. */
function importsIn(folder: string) {
  const names = fs.readdirSync(path.join(root, folder), { recursive: true, encoding: 'utf8' });
  const files = names.filter((name) => name.endsWith('.ts')).map((name) => `${folder}/${name.replaceAll('\\', '/')}`);
  return files.flatMap((file) =>
    ts
      .preProcessFile(fs.readFileSync(path.join(root, file), 'utf8'))
      .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
      .map(({ fileName }) => [file, path.posix.join(file, '..', fileName).replace(/\.js$/, '.ts')]),
  );
}

/** An import counts between the two entries, files or folders, at which its paths part. */
function circlesOf(imports: string[][]) {
  const uses = new Map<string, Set<string>>();
  for (const files of imports) {
    const [a, b] = files.map((file) => file.split('/'));
    const depth = a.findIndex((name, i) => name !== b[i]) + 1;
    const [from, to] = [a, b].map((names) => names.slice(0, depth).join('/'));
    uses.set(from, (uses.get(from) ?? new Set<string>()).add(to));
  }
  const circles: string[] = [];
  const done = new Set<string>();
  const visit = (entry: string, trail: string[]) => {
    if (trail.includes(entry)) circles.push([...trail.slice(trail.indexOf(entry)), entry].join(' > '));
    else if (!done.has(entry)) for (const next of uses.get(entry) ?? []) visit(next, [...trail, entry]);
    done.add(entry);
  };
  for (const entry of uses.keys()) visit(entry, []);
  return circles;
}

test('a circle is found between files, and between folders whose files have none', () => {
  const circles = (...imports: string[]) => circlesOf(imports.map((each) => each.split(' ')));
  assert.equal(circles('a/x a/y', 'a/y a/z', 'a/z a/x'), ['a/x > a/y > a/z > a/x']);
  assert.equal(circles('a/x b/x', 'b/y a/y'), ['a > b > a']);
});

test('no file or folder is in an import circle', () => {
  const imports = ['generator', 'lib'].flatMap(importsIn);
  assert.ok(imports.length > 0);
  assert.equal(circlesOf(imports), []);
});

test.run();
