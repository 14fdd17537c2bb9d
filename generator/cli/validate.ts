// Runs `crdgen validate`, printing each result as it comes.
import { once } from 'node:events';
import { counted } from '../../lib/core/words.js';
import { stringifyJson } from '../../lib/core/json.js';
import { decodeText, unreadable } from '../files/read.js';
import { MAX_FILE_BYTES } from '../files/limits.js';
import { error, UsageError, type Diagnostic } from '../model/diagnostic.js';
import { validateLazily } from '../validate/index.js';
import type { DocumentResult, ManifestText, ValidateFilesOptions } from '../validate/index.js';
import type { ExitCode } from './command.js';
import { diagnosticAsAnnotation, diagnosticAsText, sourceLineReader, type Format } from './report.js';
import { displayPath, paint, printable, startProgress } from './terminal.js';

const STANDARD_INPUT = '<stdin>';
const UNREADABLE_CODES = ['unreadable-input', 'not-utf-8', 'file-too-large'];
const FLUSH_LENGTH = 1 << 16;
const MAX_LISTED_KINDS = 8;

interface Arguments extends Omit<ValidateFilesOptions, 'files'> {
  files: string[];
  /** Whether standard input is read, after the files. */
  readsInput: boolean;
  format: Format;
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

class Tally {
  total = 0;
  valid = 0;
  skipped = 0;
  readonly skippedKinds = new Set<string>();
  exitCode: ExitCode = 0;

  add({ valid, skipped, kind, errors }: DocumentResult): void {
    this.total++;
    if (valid) this.valid++;
    if (skipped) this.skipped++;
    if (skipped) this.skippedKinds.add(kind);
    if (errors.some(({ code }) => UNREADABLE_CODES.includes(code))) this.exitCode = 2;
    else if (errors.length > 0) this.exitCode ||= 1;
  }

  summary(): string {
    const kinds = [...this.skippedKinds];
    const listed = kinds.slice(0, MAX_LISTED_KINDS).join(', ') + (kinds.length > MAX_LISTED_KINDS ? ', ...' : '');
    const counts = `${this.valid} valid, ${this.total - this.valid - this.skipped} invalid, ${this.skipped} skipped`;
    const reason = kinds.length > 0 ? ` (no CRD for ${printable(listed).replaceAll('\n', ' ')})` : '';
    return `${counted(this.total, 'document')}: ${counts}${reason}`;
  }
}

function resultAsJson({ file, errors, warnings, ...rest }: DocumentResult): string {
  const entry = ({ code, line, column, message, hint }: Diagnostic): object => ({ code, line, column, message, hint });
  return stringifyJson({
    file: displayPath(file),
    ...rest,
    errors: errors.map((found) => ({ path: found.path, ...entry(found) })),
    warnings: warnings.map((found) => ({ file: displayPath(found.file ?? file), ...entry(found) })),
  });
}

/** Errors are prefixed with their resource, which a line number in a long stream does not tell. */
function diagnosticsOf({ kind, name, errors, warnings, skipped }: DocumentResult): Diagnostic[] {
  const subject = name && !skipped ? `${kind.split('.')[0]} ${name}: ` : '';
  return [...warnings, ...errors.map((found) => ({ ...found, message: subject + found.message }))];
}

function printerFor(format: Format, piped: ManifestText | undefined): (result: DocumentResult) => string {
  if (format === 'github') {
    return (result) => diagnosticsOf(result).reduce((text, found) => `${text}${diagnosticAsAnnotation(found)}\n`, '');
  }
  if (format === 'json') {
    let count = 0;
    return (result) => `${count++ === 0 ? '{"results": [' : ','}\n${resultAsJson(result)}`;
  }
  const lineOnDisk = sourceLineReader();
  let pipedLines: string[] | undefined;
  const lineAt = (at: Diagnostic): string | undefined =>
    piped && at.file === piped.file ? (pipedLines ??= piped.text.split('\n'))[(at.line ?? 0) - 1] : lineOnDisk(at);
  return (result) =>
    diagnosticsOf(result).reduce(
      (text, found) => `${text}${diagnosticAsText(found, lineAt(found), process.stderr)}\n`,
      '',
    );
}

/** Waits for a slow reader, so that output does not pile up in memory. */
async function write(stream: NodeJS.WriteStream, text: string): Promise<void> {
  if (text !== '' && !stream.write(text) && !stream.destroyed) await once(stream, 'drain').catch(() => {});
}

export async function runValidate({ files, readsInput, format, ...options }: Arguments): Promise<ExitCode> {
  if (readsInput && process.stdin.isTTY) {
    throw new UsageError(error('usage', undefined, 'Name a file or a folder, or pipe manifests in.'));
  }
  const piped = readsInput ? await readStandardInput() : undefined;
  const results = await validateLazily({ ...options, files: piped ? [...files, piped] : files });

  const stream = format === 'text' ? process.stderr : process.stdout;
  const [print, tally, progress] = [printerFor(format, piped), new Tally(), startProgress()];
  let pending = '';
  for await (const result of results) {
    tally.add(result);
    pending += print(result);
    progress.update(`Validated ${counted(tally.total, 'document')}`);
    if (pending.length < FLUSH_LENGTH) continue;
    progress.clear();
    await write(stream, pending);
    pending = '';
  }
  progress.clear();
  if (tally.total === 0) {
    // A generator that failed upstream in a pipe must not look like a pass.
    const names = [...files, ...(piped ? ['standard input'] : [])].join(', ');
    throw new UsageError(error('no-documents', undefined, `There is no document in ${names}.`));
  }
  await write(stream, format === 'json' ? `${pending}\n]}\n` : pending);
  if (format !== 'json') console.log(paint(tally.exitCode === 0 ? 'green' : 'red', tally.summary()));
  return tally.exitCode;
}
