// Diagnostics in each `--format`.
import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { readText } from '../files/read.js';
import type { Diagnostic, SourceLocation } from '../model/diagnostic.js';
import { displayPath, paint, printable } from './terminal.js';

export type Format = 'text' | 'json' | 'github';

const MAX_EXCERPT_WIDTH = 140;

/** Text goes to standard error; JSON and GitHub's annotations go to standard output. */
export function printDiagnostics(diagnostics: readonly Diagnostic[], format: Format): void {
  if (format === 'json') return printJson({ diagnostics: diagnostics.map(diagnosticAsJson) });
  if (format === 'github') return diagnostics.forEach((found) => console.log(diagnosticAsAnnotation(found)));
  const lineAt = sourceLineReader();
  for (const found of diagnostics) console.error(diagnosticAsText(found, lineAt(found), process.stderr));
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, undefined, 2));
}

export function diagnosticAsJson({ severity, code, file, line, column, message, hint }: Diagnostic): object {
  const place = { file: file === undefined ? null : displayPath(file), line: line ?? null, column: column ?? null };
  return { severity, code, ...place, message, hint: hint ?? null };
}

/** `schemas/thing.ts:3:5`, or as much of it as is known. */
export function placeText({ file, line, column }: Partial<SourceLocation>): string {
  return file === undefined ? '' : [displayPath(file), line, column].filter((part) => part !== undefined).join(':');
}

export function diagnosticAsText(
  found: Diagnostic,
  sourceLine: string | undefined,
  stream: NodeJS.WriteStream,
): string {
  const place = found.file === undefined ? '' : `${paint('bold', printable(placeText(found)), stream)}: `;
  const severity = paint(found.severity === 'error' ? 'red' : 'yellow', found.severity, stream);
  const [message, ...details] = printable(found.message).split('\n');
  const lines = [`${place}${severity}: ${message} ${paint('dim', `[${found.code}]`, stream)}`];
  lines.push(...details.map((detail) => `  | ${detail.replace(/^ \| /, '')}`));
  if (sourceLine !== undefined) lines.push(excerpt(sourceLine, found.line ?? 1, found.column ?? 1));
  if (found.hint) lines.push(`  ${paint('cyan', 'fix:', stream)} ${printable(found.hint).replaceAll('\n', '\n  | ')}`);
  return `${lines.join('\n')}\n`;
}

function excerpt(text: string, line: number, column: number): string {
  const start = text.length > MAX_EXCERPT_WIDTH ? Math.max(0, column - MAX_EXCERPT_WIDTH / 2) : 0;
  const shown = printable(text.slice(start, start + MAX_EXCERPT_WIDTH));
  const beforeCaret = shown.slice(0, column - 1 - start).replace(/[^\t]/g, ' ');
  return `  ${line} | ${shown}\n  ${' '.repeat(String(line).length)} | ${beforeCaret}^`;
}

/** Gives the line at a place, reading each file once. */
export function sourceLineReader(): (at: Partial<SourceLocation>) => string | undefined {
  const linesOf = new Map<string, string[]>();
  return ({ file, line }) => {
    if (file === undefined || line === undefined) return undefined;
    if (!linesOf.has(file)) linesOf.set(file, linesOnDisk(file));
    return linesOf.get(file)![line - 1];
  };
}

function linesOnDisk(file: string): string[] {
  try {
    return statSync(file).isFile() ? readText(file).split('\n') : [];
  } catch {
    return []; // Standard input, a git ref, or the very file that could not be read.
  }
}

export function diagnosticAsAnnotation(found: Diagnostic): string {
  return githubAnnotation(found.severity, found, found.code, [found.message, found.hint].filter(Boolean).join('\n'));
}

/** A file's path from the root of the repository that the working folder is in, which is how CI systems name files. */
export function pathInRepository(file: string): string {
  if (!path.isAbsolute(file)) return file;
  for (let folder = process.cwd(); ; folder = path.dirname(folder)) {
    if (existsSync(path.join(folder, '.git'))) return path.relative(folder, file).replaceAll(path.sep, '/');
    if (folder === path.dirname(folder)) return displayPath(file);
  }
}

/** A GitHub Actions workflow command. No text in it can start another. */
export function githubAnnotation(
  level: 'error' | 'warning' | 'notice',
  { file, line, column }: Partial<SourceLocation>,
  title: string,
  message: string,
): string {
  const properties = Object.entries({ file: file && pathInRepository(file), line, col: column, title })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`);
  return `::${level} ${properties.join(',')}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`;
}
