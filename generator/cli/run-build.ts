// Runs `crdgen build` and prints its results.
import path from 'node:path';
import { counted } from '../../lib/core/words.js';
import { build, type BuildOptions } from '../build.js';
import type { FileChange } from '../output/plan.js';
import { RECORD_FILE } from '../output/record.js';
import type { BuildResult } from '../pipeline/builder.js';
import type { ExitCode } from './command.js';
import { diagnosticAsJson, printDiagnostics, type Format } from './report.js';
import { displayPath, paint, printable, startProgress } from './terminal.js';

interface BuildArguments extends Pick<BuildOptions, 'sources' | 'out' | 'check' | 'kubernetesVersion'> {
  watch?: boolean;
  format: Format;
}

const MAX_LISTED_STUBS = 10;
const MAX_DIFF_LINES = 200;
const MAX_LINES_OF_A_WHOLE_FILE = 20;
const MAX_DIFF_EDITS = 2000;

export async function runBuild({
  sources,
  out,
  check,
  kubernetesVersion,
  watch,
  format,
}: BuildArguments): Promise<ExitCode> {
  const progress = startProgress();
  const options = { sources, out, check, kubernetesVersion, onProgress: progress.update };
  if (watch) {
    for await (const result of (await import('../watch.js')).watch(options)) {
      progress.clear();
      // One line per build, so that a reader can follow the stream.
      if (format === 'json') console.log(JSON.stringify({ diagnostics: result.diagnostics.map(diagnosticAsJson) }));
      else printResult(result, format, ` (${result.milliseconds} ms) Watching for changes.`);
    }
    return 0;
  }
  const result = await build(options).finally(progress.clear);
  if (check) await printCheck(result, format);
  else printResult(result, format);
  return result.ok ? 0 : 1;
}

function printResult(result: BuildResult, format: Format, suffix = ''): void {
  printDiagnostics(result.diagnostics, format);
  if (format === 'json') return;
  if (!result.ok) return printFailure(result, suffix);
  const { stubs } = result;
  for (const stub of stubs.slice(0, MAX_LISTED_STUBS))
    console.log(`Created ${displayPath(stub)}, which is yours to edit.`);
  if (stubs.length > MAX_LISTED_STUBS)
    console.log(`Created ${counted(stubs.length - MAX_LISTED_STUBS, 'more webhook')}.`);
  const changes = result.changes.filter((change) => change.path !== RECORD_FILE);
  const removed = changes.filter(({ kind }) => kind === 'orphaned').length;
  const counts =
    changes.length === 0
      ? 'nothing changed'
      : `${counted(changes.length - removed, 'file')} written${removed ? `, ${removed} removed` : ''}`;
  console.log(
    `${paint('green', 'Built')} ${counted(result.crds.length, 'kind')} into ${displayPath(result.out)}: ${counts}.${suffix}`,
  );
}

function printFailure({ diagnostics }: BuildResult, suffix = ''): void {
  const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
  console.error(
    `${paint('red', 'Failed', process.stderr)} with ${counted(errors, 'error')}; nothing was written.${suffix}`,
  );
}

async function printCheck(result: BuildResult, format: Format): Promise<void> {
  const { diagnostics, changes, out } = result;
  printDiagnostics(format === 'text' ? diagnostics.filter(({ code }) => code !== 'out-of-date') : diagnostics, format);
  if (format === 'json') return;
  if (result.ok) return console.log(`${displayPath(out)} is up to date.`);
  if (changes.length === 0) return printFailure(result);
  for (const change of changes) console.log(`${await diffText(out, change)}\n`);
  console.log(
    `${displayPath(out)} is out of date in ${counted(changes.length, 'file')}. Run crdgen build, and commit the result.`,
  );
}

async function diffText(out: string, { path: name, kind, before, after }: FileChange): Promise<string> {
  const { structuredPatch } = await import('diff');
  const wholeFile = (sign: string, text: string): string[] =>
    text
      .trimEnd()
      .split('\n')
      .map((line) => sign + line);
  const hunks =
    kind === 'stale'
      ? structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: MAX_DIFF_EDITS })?.hunks
      : undefined;
  const lines = hunks?.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]) ?? [...(before ? wholeFile('-', before) : []), ...(after ? wholeFile('+', after) : [])];
  const shown = lines.slice(0, hunks ? MAX_DIFF_LINES : MAX_LINES_OF_A_WHOLE_FILE).map((line) => {
    // A CI runner takes a line that starts with :: after spaces as a command.
    const text = printable(line).replace(/^(\s*)::/, '$1:\u200b:');
    return line[0] === ' ' ? text : paint(line[0] === '+' ? 'green' : line[0] === '-' ? 'red' : 'cyan', text);
  });
  if (shown.length < lines.length)
    shown.push(paint('dim', `... and ${counted(lines.length - shown.length, 'more line')}`));
  return [paint('bold', `${kind}: ${printable(displayPath(path.join(out, name)))}`), ...shown].join('\n');
}
