import type { ScaffoldResult } from '../scaffold/result.js';
import type { ExitCode } from './command.js';
import { printDiagnostics } from './report.js';
import { displayPath, paint, printable, type Style } from './terminal.js';

/** Prints what `init` or `add` did, and then `nextSteps` unless the build failed. */
export function printScaffold({ created, updated, kept, notes, build }: ScaffoldResult, nextSteps: string[]): ExitCode {
  const list = (style: Style, verb: string, files: string[]): void => {
    for (const file of files) console.log(`${paint(style, verb.padEnd(8))}${printable(displayPath(file))}`);
  };
  list('green', 'created', [...created, ...build.stubs]);
  list('cyan', 'updated', updated);
  list('dim', 'kept', kept);
  for (const note of notes) console.log(`${paint('yellow', 'note'.padEnd(8))}${printable(note)}`);

  printDiagnostics(build.diagnostics, 'text');
  if (!build.ok) {
    console.error('The files above are in place, but the build failed. Fix its errors, then run crdgen build.');
    return 1;
  }
  console.log(['', 'Next:', ...nextSteps.map((step) => `  ${printable(step)}`)].join('\n'));
  return 0;
}
