// The package's own copy of crdgen's client and validator, and of the declarations that it needs.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { GENERATED_NOTICE, type OutputFile } from '../model/output.js';
import { packageRoot } from '../package.js';
import { ts } from '../sources/typescript/compiler.js';
import { withNotice } from './compile.js';

const compiled = (file: string): string => readFileSync(path.join(packageRoot, 'dist', file), 'utf8');

export function libraryFiles(clients: readonly OutputFile[]): OutputFile[] {
  const entry = withNotice('client/index.d.ts', "export * from '../lib/packed/client.js';\n");
  return [
    entry,
    withNotice('client/index.js', compiled('packed/client.cjs')),
    withNotice('lib/packed/validator.js', compiled('packed/validator.cjs')),
    ...declarationsBehind([entry, ...clients.filter((file) => file.path.endsWith('.d.ts'))]),
    {
      path: 'NOTICES.txt',
      text: `${GENERATED_NOTICE}\n\nThis package holds code from:\n\n${compiled('packed/notices.txt')}`,
    },
  ];
}

/** Those in `lib/` that `roots` import, at any remove. */
function declarationsBehind(roots: readonly OutputFile[]): OutputFile[] {
  const found = new Map<string, OutputFile>();
  const follow = (file: OutputFile): void => {
    for (const { fileName } of ts.preProcessFile(file.text).importedFiles) {
      const name = path.posix.join(file.path, '..', fileName.replace(/\.js$/, '.d.ts'));
      if (!fileName.startsWith('.') || !name.startsWith('lib/') || found.has(name)) continue;
      found.set(name, withNotice(name, compiled(name)));
      follow(found.get(name)!);
    }
  };
  roots.forEach(follow);
  return [...found.values()];
}
