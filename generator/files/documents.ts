// Splits a YAML stream or a JSON file into documents, as kubectl does.
import type { JsonPath, JsonValue } from '../../lib/core/json.js';
import { hasErrors, type Diagnostic, type SourceLocation } from '../model/diagnostic.js';
import { jsonValueOffsets, NO_COMMENTS, parseJsonFile } from './json.js';
import { parsedOrRefused, Refusal, type Parsed, type Part } from './parsed.js';
import { readText } from './read.js';
import { hasEscapeOfJsonOnly } from './yaml-refusals.js';
import { parseSource } from './yaml-source.js';

export interface Document {
  file: string;
  /** Null where `diagnostics` has an error. */
  value: JsonValue;
  diagnostics: Diagnostic[];
  /** Where `file` is from a `# Source:` comment: that comment's line in the input. Lines count from there. */
  sourceComment?: number;
  /** The place of what `path` names, or of its nearest ancestor. */
  locate(path: JsonPath, part?: Part): SourceLocation;
  /** Of a manifest: whether `booleanWordAt` has an answer for any path. */
  hasBooleanWords?: boolean | undefined;
  /** The `on`, `no` or the like that YAML turned into the boolean at `path`. */
  booleanWordAt(path: JsonPath, part?: Part): string | undefined;
}

type Parser = (text: string, isStrict: boolean) => Parsed;

export interface Reader {
  parseYaml: Parser;
  /** Refuses all that kubectl refuses. Without it, a file that is only read, and never applied, may be untidy. */
  isStrict?: boolean;
}

/** A stretch of a file, and where it starts. */
interface Chunk extends SourceLocation {
  text: string;
}

const PLAIN_SEPARATOR = /---[^\S\n]*(?:#[^\n]*)?(?:\n|$)/y;
const STARTS_LIKE_JSON = /^\s*(?:[{[]|\/[/*])/;
const FIRST_CONTENT = /^[ \t]*[^\s#/]/m;
const SOURCE_COMMENT = /^# Source: (.*\S)[ \t]*\n/;
/** Helm copies the files in `crds` whole, under one comment. */
const SOURCE_IN_CRDS = /^# Source: .*\/crds\//m;
const STARTS_WITH_DIRECTIVE = /^(?:[ \t]*(?:#.*)?\n)*%(?:YAML|TAG) /;
const DIRECTIVE = /^%(?:YAML|TAG) .*/gm;

export function readDocuments(file: string): Document[] {
  return parseDocuments(readText(file), file);
}

/** The documents of a source or the config. Manifests are read by `parseManifests`. */
export function parseDocuments(text: string, file: string): Document[] {
  return [...eachDocument(text, file, { parseYaml: parseSource })];
}

/** The documents that are not empty, one at a time. A broken one has diagnostics, and does not affect the others. */
export function* eachDocument(text: string, file: string, reader: Reader, line = 1): Generator<Document> {
  for (const { chunk, afterSeparator } of chunksOf(text, file, line))
    yield* filledDocuments(chunk, afterSeparator, reader);
}

/** As `eachDocument`, for what Helm renders: a `# Source:` comment names the file of the document below it. */
export function* eachRenderedDocument(text: string, file: string, reader: Reader, line = 1): Generator<Document> {
  let source: { file: string; line: number } | undefined;
  for (const { chunk, afterSeparator } of chunksOf(text, file, line)) {
    const comment = SOURCE_COMMENT.exec(chunk.text);
    if (comment) source = { file: comment[1]!, line: chunk.line };
    else if (!source?.file.includes('/crds/')) source = undefined;
    const body = comment ? restOf(chunk, comment[0].length) : chunk;
    const placed = source ? { ...body, file: source.file, line: body.line - source.line } : body;
    for (const document of filledDocuments(placed, afterSeparator, reader))
      yield source ? { ...document, sourceComment: source.line } : document;
  }
}

function filledDocuments(chunk: Chunk, afterSeparator: boolean, reader: Reader): Document[] {
  const documents = afterSeparator ? [badSeparator(chunk)] : documentsOf(chunk, reader);
  return documents.filter(({ value, diagnostics }) => value !== null || diagnostics.length > 0);
}

/** Cuts a stream between documents, into parts of about `size` characters that can each be read alone. */
export function stretchesOf(text: string, size: number): { text: string; line: number }[] {
  const separator = text.includes('/crds/') && SOURCE_IN_CRDS.test(text) ? '\n---\n# Source: ' : '\n---';
  const stretches = [];
  for (let start = 0, line = 1; start < text.length;) {
    const end = text.indexOf(separator, start + size) + 1 || text.length;
    stretches.push({ text: text.slice(start, end), line });
    line += lineBreaksIn(text, start, end);
    start = end;
  }
  return stretches;
}

function* chunksOf(
  text: string,
  file: string,
  firstLine: number,
): Generator<{ chunk: Chunk; afterSeparator: boolean }> {
  let start = 0;
  let line = firstLine;
  let afterSeparator = false;
  for (let at = text.startsWith('---') ? 0 : separatorAfter(text, 0); at >= 0; at = separatorAfter(text, at)) {
    yield { chunk: { file, line, column: 1, text: text.slice(start, at) }, afterSeparator };
    PLAIN_SEPARATOR.lastIndex = at;
    afterSeparator = !PLAIN_SEPARATOR.test(text);
    const next = afterSeparator ? at : PLAIN_SEPARATOR.lastIndex;
    line += lineBreaksIn(text, start, next);
    start = next;
  }
  yield { chunk: { file, line, column: 1, text: text.slice(start) }, afterSeparator };
}

/** Where the next line that starts with `---` is, or -1. */
function separatorAfter(text: string, offset: number): number {
  const lineBreak = text.indexOf('\n---', offset);
  return lineBreak < 0 ? -1 : lineBreak + 1;
}

function lineBreaksIn(text: string, from: number, to: number): number {
  let count = 0;
  for (let at = text.indexOf('\n', from); at >= 0 && at < to; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

function badSeparator(chunk: Chunk): Document {
  return refused(
    chunk,
    'kubectl allows only a comment after --- on the same line',
    'Start the document on the next line.',
  );
}

function refused(chunk: Chunk, message: string, hint: string): Document {
  return documentOf(chunk, () => {
    throw new Refusal('invalid-yaml', 0, message, hint);
  });
}

function documentsOf(whole: Chunk, reader: Reader): Document[] {
  if (whole.text === '') return [];
  // Files that were joined keep their byte order marks.
  const chunk = whole.text.startsWith('\ufeff') ? { ...whole, text: whole.text.slice(1) } : whole;
  if (reader.isStrict) return strictDocuments(chunk, reader.parseYaml);
  if (STARTS_LIKE_JSON.test(chunk.text)) {
    const documents = jsonParts(chunk).map((part) => documentOf(part, parseJsonFile));
    if (!isBadJson(documents[0]!) || isJsonFile(chunk)) return documents;
  }
  const isEmpty = chunk.text.replace(DIRECTIVE, '').trim() === '';
  return isEmpty ? [] : [documentOf(chunk, (text) => reader.parseYaml(text, false))];
}

const isJsonFile = ({ file }: Chunk): boolean => /\.json$/i.test(file);
const isBadJson = ({ diagnostics }: Document): boolean => diagnostics[0]?.code === 'invalid-json';

/** kubectl ignores a file's name. It reads JSON, and turns to YAML if the first or the second value is none. */
function strictDocuments(chunk: Chunk, parseYaml: Parser): Document[] {
  const asYaml = (part: Chunk): Document => documentOf(part, (text) => parseYaml(text, true));
  if (STARTS_WITH_DIRECTIVE.test(chunk.text))
    return [refused(chunk, 'kubectl does not take a %YAML or %TAG line', 'Remove it.')];
  if (!STARTS_LIKE_JSON.test(chunk.text) || (chunk.line > 1 && hasEscapeOfJsonOnly(chunk.text))) return [asYaml(chunk)];
  const parts = jsonParts(chunk);
  const documents = parts.map((part) => documentOf(part, (text) => parseJsonFile(text, true)));
  const index = documents.findIndex(isBadJson);
  if (index < 0 || index > 1 || documents[index]!.diagnostics[0]!.message === NO_COMMENTS) return documents;
  const rest = asYaml({
    ...parts[index]!,
    text: parts
      .slice(index)
      .map(({ text }) => text)
      .join(''),
  });
  return hasErrors(rest.diagnostics) && isJsonFile(chunk) ? documents : [...documents.slice(0, index), rest];
}

function jsonParts(chunk: Chunk): Chunk[] {
  const offsets = jsonValueOffsets(chunk.text);
  let rest = chunk;
  return offsets.map((offset, index) => {
    const length = (offsets[index + 1] ?? chunk.text.length) - offset;
    const part = { ...rest, text: rest.text.slice(0, length) };
    rest = restOf(rest, length);
    return part;
  });
}

function documentOf(chunk: Chunk, parse: (text: string) => Parsed): Document {
  const parsed = parsedOrRefused(() => parse(chunk.text));
  const locate = locatorFor(chunk);
  return {
    file: chunk.file,
    value: parsed.value,
    diagnostics: parsed.problems.map(({ offset, ...problem }) => ({ ...problem, ...locate(offset) })),
    locate: (path, part = 'value') =>
      locate(path.length === 0 ? Math.max(0, chunk.text.search(FIRST_CONTENT)) : parsed.offsetOf(path, part)),
    hasBooleanWords: parsed.hasBooleanWords,
    booleanWordAt: (path, part = 'value') => parsed.booleanWordAt(path, part),
  };
}

/** What is left of `chunk` after `length` characters. */
function restOf({ file, line, column, text }: Chunk, length: number): Chunk {
  const breaks = lineBreaksIn(text, 0, length);
  const before = breaks === 0 ? -column : text.lastIndexOf('\n', length - 1);
  return { file, line: line + breaks, column: length - before, text: text.slice(length) };
}

function locatorFor({ file, line, column, text }: Chunk): (offset: number) => SourceLocation {
  let lineStarts: number[] | undefined;
  return (offset) => {
    if (!lineStarts) {
      lineStarts = [0];
      for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lineStarts.push(at + 1);
    }
    let [low, high] = [0, lineStarts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (lineStarts[middle]! <= offset) low = middle;
      else high = middle - 1;
    }
    return { file, line: line + low, column: offset - lineStarts[low]! + (low === 0 ? column : 1) };
  };
}
