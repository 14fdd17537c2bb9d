// Puts the tests into dist/test, where their imports find the built product. Loading all of it through tsx would cost
// each test file two seconds.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { transform } from 'esbuild';

export const compiledPath = (file: string): string => path.join('dist', file.replace(/\.ts$/, '.js'));

export async function compileTest(file: string): Promise<void> {
  const source = path.resolve(file);
  const { code } = await transform(readFileSync(source, 'utf8'), {
    loader: 'ts',
    format: 'esm',
    target: 'node20',
    sourcefile: pathToFileURL(source).href,
    sourcemap: 'inline',
    // Fixtures stay beside the sources.
    define: {
      'import.meta.url': JSON.stringify(pathToFileURL(source).href),
      'import.meta.dirname': JSON.stringify(path.dirname(source)),
    },
  });
  mkdirSync(path.dirname(compiledPath(file)), { recursive: true });
  writeFileSync(compiledPath(file), code);
}
