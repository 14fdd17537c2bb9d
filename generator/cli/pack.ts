// Runs `crdgen pack` and prints its result.
import { pack, type PackOptions } from '../pack/index.js';
import type { ExitCode } from './command.js';
import { printDiagnostics, type Format } from './report.js';
import { shellWord } from './shell-word.js';
import { displayPath, paint } from './terminal.js';

export async function runPack(options: PackOptions, format: Format): Promise<ExitCode> {
  const { ok, diagnostics, out, modules } = await pack(options);
  printDiagnostics(diagnostics, format);
  if (format === 'json') return ok ? 0 : 1;
  if (!ok) {
    console.error(`${paint('red', 'Failed', process.stderr)}; nothing was written.`);
    return 1;
  }
  console.log(`${paint('green', 'Packed')} ${options.package} into ${displayPath(out)}, with these modules:`);
  for (const module of modules) console.log(`  ${module}`);
  // npm would read a bare a/b as a repository on GitHub.
  console.log(`Publish it with: npm publish ${shellWord(displayPath(out).replace(/^(?![./]|\w:)/, './'))}`);
  return 0;
}
