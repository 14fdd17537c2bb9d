// Runs `crdgen validate`, printing each result as it comes.
import { once } from 'node:events';
import { counted } from '../../lib/core/words.js';
import { stringifyJson } from '../../lib/core/json.js';
import { decodeText, unreadable } from '../files/read.js';
import { MAX_FILE_BYTES } from '../files/limits.js';
import { error, UsageError, type Diagnostic } from '../model/diagnostic.js';
import { validateLazily } from '../validate/index.js';
import type { DocumentResult, ManifestText, ValidateFilesOptions } from '../validate/index.js';
import { JUnitReport } from '../validate/report/junit.js';
import { sarifReport } from '../validate/report/sarif.js';
import { Tally } from '../validate/report/tally.js';
import type { SkippedFile } from '../validate/skip/reasons.js';
import type { ExitCode } from './command.js';
import { diagnosticAsAnnotation, diagnosticAsText, pathInRepository, sourceLineReader, type Format } from './report.js';
import { displayPath, paint, printable, startProgress } from './terminal.js';

const STANDARD_INPUT = '<stdin>';
const UNREADABLE_CODES = ['unreadable-input', 'not-utf-8', 'file-too-large'];
const FLUSH_LENGTH = 1 << 15;

interface Arguments extends Omit<ValidateFilesOptions, 'files'> {
  files: string[];
  /** Whether standard input is read, after the files. */
  readsInput: boolean;
  format: Format | 'junit' | 'sarif';
}

/** The text for each result as it comes, and for the end. */
interface Printer {
  result(result: DocumentResult): string;
  end?(tally: Tally, skippedFiles: SkippedFile[]): string;
}

export async function readStandardInput(): Promise<ManifestText> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((size += chunk.length) > MAX_FILE_BYTES) break;
    }
  } catch (thrown) {
    throw unreadable(STANDARD_INPUT, thrown);
  }
  return { file: STANDARD_INPUT, text: decodeText(Buffer.concat(chunks), STANDARD_INPUT) };
}

function exitCodeOf({ errors }: DocumentResult): ExitCode {
  if (errors.length === 0) return 0;
  return errors.some(({ code }) => UNREADABLE_CODES.includes(code)) ? 2 : 1;
}

function resultAsJson(result: DocumentResult, shownFile: string): string {
  const entry = ({ code, line, column, message, hint }: Diagnostic): object => ({ code, line, column, message, hint });
  const { document, kind, name, valid, skipped, skipReason, stored, skippedFields, sourceComment } = result;
  const errors = result.errors.map((found) => ({ path: found.path, ...entry(found) }));
  const warnings = result.warnings.map((found) => ({ file: displayPath(found.file ?? result.file), ...entry(found) }));
  return stringifyJson({
    file: shownFile,
    document,
    kind,
    name,
    valid,
    skipped,
    skipReason,
    stored,
    skippedFields,
    sourceComment,
    errors,
    warnings,
  });
}

/** Errors are prefixed with their resource, which a line number in a long stream does not tell. */
function diagnosticsOf({ kind, name, errors, warnings, skipped }: DocumentResult): Diagnostic[] {
  const subject = name && !skipped ? `${kind.split('.')[0]} ${name}: ` : '';
  return [...warnings, ...errors.map((found) => ({ ...found, message: subject + found.message }))];
}

function jsonPrinter(): Printer {
  let count = 0;
  let last = { file: '', shown: '' };
  return {
    result(result) {
      if (result.file !== last.file) last = { file: result.file, shown: displayPath(result.file) };
      return `${count++ === 0 ? '{"results": [' : ','}\n${resultAsJson(result, last.shown)}`;
    },
    end(tally, skippedFiles) {
      const files = JSON.stringify(skippedFiles.map(({ file, reason }) => ({ file: displayPath(file), reason })));
      return `${count === 0 ? '{"results": [' : ''}\n], "skippedFiles": ${files}, "summary": ${JSON.stringify(tally)}}\n`;
    },
  };
}

function textPrinter(piped: ManifestText | undefined): Printer {
  const lineOnDisk = sourceLineReader();
  let pipedLines: string[] | undefined;
  const lineAt = (at: Diagnostic, { file, sourceComment }: DocumentResult): string | undefined => {
    const start = at.file === piped?.file ? 0 : at.file === file ? sourceComment : undefined;
    if (!piped || start === undefined) return lineOnDisk(at);
    return (pipedLines ??= piped.text.split('\n'))[start + (at.line ?? 0) - 1];
  };
  return {
    result: (result) =>
      diagnosticsOf(result).reduce(
        (text, found) => `${text}${diagnosticAsText(found, lineAt(found, result), process.stderr)}\n`,
        '',
      ),
  };
}

function junitPrinter(): Printer {
  const report = new JUnitReport(pathInRepository);
  return { result: (result) => (report.add(result), ''), end: (_, skippedFiles) => report.text(skippedFiles) };
}

function sarifPrinter(): Printer {
  const found: Diagnostic[][] = [];
  return {
    result: (result) => (found.push(diagnosticsOf(result)), ''),
    end: (tally) => sarifReport(found.flat(), tally.lines(), pathInRepository),
  };
}

function githubPrinter(): Printer {
  return {
    result: (result) => diagnosticsOf(result).reduce((text, found) => `${text}${diagnosticAsAnnotation(found)}\n`, ''),
  };
}

const PRINTERS = {
  text: textPrinter,
  json: jsonPrinter,
  github: githubPrinter,
  junit: junitPrinter,
  sarif: sarifPrinter,
};

/** Waits for a slow reader, so that output does not pile up in memory. */
async function write(stream: NodeJS.WriteStream, text: string): Promise<void> {
  if (text !== '' && !stream.write(text) && !stream.destroyed) await once(stream, 'drain').catch(() => {});
}

export async function runValidate({ files, readsInput, format, ...options }: Arguments): Promise<ExitCode> {
  if (readsInput && process.stdin.isTTY) {
    throw new UsageError(error('usage', undefined, 'Name a file or a folder, or pipe manifests in.'));
  }
  const piped = readsInput ? await readStandardInput() : undefined;
  const { results, skippedFiles } = await validateLazily({ ...options, files: piped ? [...files, piped] : files });

  const stream = format === 'text' ? process.stderr : process.stdout;
  const [printer, tally, progress] = [PRINTERS[format](piped), new Tally(skippedFiles), startProgress()];
  let exitCode: ExitCode = 0;
  let pending = '';
  const take = (result: DocumentResult): void => {
    tally.add(result);
    exitCode = Math.max(exitCode, exitCodeOf(result)) as ExitCode;
    pending += printer.result(result);
  };
  for await (const group of results) {
    group.forEach(take);
    progress.update(`Validated ${counted(tally.total, 'document')}`);
    if (pending.length < FLUSH_LENGTH) continue;
    progress.clear();
    await write(stream, pending);
    pending = '';
  }
  progress.clear();
  // Files that are all excluded are no fault: a hook passes whichever have changed.
  if (tally.total === 0 && !skippedFiles.some(({ reason }) => reason === 'excluded')) {
    // A generator that failed upstream in a pipe must not look like a pass.
    const names = [...files, ...(piped ? ['standard input'] : [])].join(', ');
    const isChart = skippedFiles.some(({ reason }) => reason === 'helm-chart');
    const hint = isChart ? 'Render a chart first: helm template CHART | crdgen validate -' : undefined;
    throw new UsageError(error('no-documents', undefined, `There is no document in ${names}.`, hint));
  }
  await write(stream, pending + (printer.end?.(tally, skippedFiles) ?? ''));
  const summary = tally.lines().map((line) => printable(line).replaceAll('\n', ' '));
  // A report that goes to a file leaves the log of a job with the counts.
  if (format === 'junit' || format === 'sarif') console.error(summary.join('\n'));
  else if (format !== 'json')
    console.log([paint(exitCode === 0 ? 'green' : 'red', summary[0]!), ...summary.slice(1)].join('\n'));
  return exitCode;
}
