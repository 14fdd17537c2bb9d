// Reads the plain block YAML that tools write, many times faster than the full parser and without positions.
// It gives up on everything else, errors included, so the full parser alone defines what a document means.
import type { JsonObject, JsonValue } from '../../lib/core/json.js';
import { MAX_NESTING } from './limits.js';
import { resolvePlainScalar } from './yaml-scalar.js';

const GIVE_UP = Symbol('give up');

// eslint-disable-next-line no-control-regex
const ODD_CHARACTER = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff]/;
const KEY = /^(?:([\w/$][\w./$-]*)|"([^"\\]*)"|'([^']*)'):(?: +|$)/;
const STARTS_PLAIN = /^(?:[^\s\-?:,[\]{}#&*!|>'"%@`]|-[^\s])/;
const ENDS_PLAIN = /: |:$|\t| #/;
const QUOTED = /^(?:"([^"\\]*(?:\\.[^"\\]*)*)"|'([^']*(?:''[^']*)*)')(?: +#.*| *)$/;
const SIMPLE_FLOW_LIST = /^\[ *((?:[\w./-]+|"[^"\\,]*"|'[^',]*')(?: *, *(?:[\w./-]+|"[^"\\,]*"|'[^',]*'))*) *\]$/;
const BLOCK_SCALAR_HEADER = /^([|>])([1-9])?(-)?$/;
const MAX_KEY_LENGTH = 1000;
const MAX_KNOWN_KEYS = 2000;

/** The document's value, or undefined if it needs the full parser. */
export function parseYamlQuickly(text: string): JsonValue | undefined {
  if (ODD_CHARACTER.test(text)) return undefined;
  try {
    return new BlockReader(text.split('\n')).readDocument();
  } catch (thrown) {
    if (thrown === GIVE_UP || thrown instanceof SyntaxError || thrown instanceof RangeError) return undefined;
    throw thrown;
  }
}

function giveUp(): never {
  throw GIVE_UP;
}

function afterSpaces(line: string, start: number): number {
  let end = start;
  while (end < line.length && line.charCodeAt(end) === 32) end++;
  return end;
}

function indentOf(line: string): number {
  return afterSpaces(line, 0);
}

/** Documents repeat their keys, so each is checked once. */
const knownKeys = new Map<string, string>();

function keyIn(text: string): string {
  const known = knownKeys.get(text);
  if (known !== undefined) return known;
  const match = KEY.exec(`${text}:`) ?? giveUp();
  const key = match[1] === undefined ? (match[2] ?? match[3]) : resolvePlainScalar(match[1]);
  if (typeof key !== 'string' || key === '__proto__' || key.length > MAX_KEY_LENGTH) giveUp();
  if (knownKeys.size >= MAX_KNOWN_KEYS) knownKeys.clear();
  knownKeys.set(text, key);
  return key;
}

function trimSpacesAtEnd(text: string): string {
  let end = text.length;
  while (text.charCodeAt(end - 1) === 32) end--;
  return text.slice(0, end);
}

function plainValue(text: string): JsonValue {
  const value = resolvePlainScalar(text);
  return typeof value === 'number' && !Number.isFinite(value) ? giveUp() : value;
}

function isListItem(line: string, indent: number): boolean {
  return line[indent] === '-' && (line.length === indent + 1 || line[indent + 1] === ' ');
}

class BlockReader {
  private readonly lines: string[];
  private row = 0;
  private depth = 0;

  constructor(lines: string[]) {
    this.lines = lines;
  }

  readDocument(): JsonValue {
    const value = this.readBlock(0);
    return this.nextIndent() < 0 ? value : giveUp();
  }

  /** Moves to the next line with content and gives its indent, or -1 at the end. */
  private nextIndent(): number {
    for (; this.row < this.lines.length; this.row++) {
      const line = this.lines[this.row]!;
      const indent = indentOf(line);
      if (indent < line.length && line[indent] !== '#') return indent;
    }
    return -1;
  }

  private readBlock(leastIndent: number): JsonValue {
    const indent = this.nextIndent();
    if (indent < leastIndent) return null;
    return isListItem(this.lines[this.row]!, indent) ? this.readList(indent) : this.readMap(indent);
  }

  private readList(indent: number): JsonValue[] {
    if (++this.depth >= MAX_NESTING) giveUp();
    const list: JsonValue[] = [];
    while (this.nextIndent() === indent && isListItem(this.lines[this.row]!, indent)) {
      const afterDash = this.lines[this.row]!.slice(indent + 1);
      const item = afterDash.slice(indentOf(afterDash));
      list.push(KEY.test(item) ? this.readMap(indent + 1 + indentOf(afterDash)) : this.readValue(item, indent, false));
    }
    this.depth--;
    return list;
  }

  /** The current line has the first key at `indent`, perhaps after a list's dash. */
  private readMap(indent: number): JsonObject {
    if (++this.depth >= MAX_NESTING) giveUp();
    const map: JsonObject = {};
    do {
      const line = this.lines[this.row]!;
      const colon = line.indexOf(':', indent);
      const endsKey = colon > 0 && (colon + 1 === line.length || line[colon + 1] === ' ');
      const key = endsKey ? keyIn(line.slice(indent, colon)) : giveUp();
      if (Object.hasOwn(map, key)) giveUp();
      map[key] = this.readValue(line.slice(afterSpaces(line, colon + 1)), indent, true);
    } while (this.nextIndent() === indent);
    if (this.nextIndent() > indent) giveUp();
    this.depth--;
    return map;
  }

  /** `rest` is what follows the key or the dash on the current line. */
  private readValue(rest: string, parentIndent: number, isInMap: boolean): JsonValue {
    this.row++;
    switch (rest[0]) {
      case undefined:
      case '#': {
        const indent = this.nextIndent();
        const isUnindentedList = isInMap && indent === parentIndent && isListItem(this.lines[this.row]!, indent);
        return isUnindentedList ? this.readList(indent) : this.readBlock(parentIndent + 1);
      }
      case '|':
      case '>':
        return this.readBlockScalar(rest, parentIndent);
      case '"':
      case "'":
        return this.readQuoted(rest, parentIndent);
      case '{':
        return rest === '{}' ? {} : giveUp();
      case '[':
        return rest === '[]' ? [] : readFlowList(rest);
      default:
        return this.readPlain(rest, parentIndent);
    }
  }

  private readPlain(rest: string, parentIndent: number): JsonValue {
    const comment = rest.indexOf(' #');
    const text = comment < 0 ? this.folded(rest, parentIndent) : trimSpacesAtEnd(rest.slice(0, comment));
    return STARTS_PLAIN.test(text) && !ENDS_PLAIN.test(text) && !text.includes(':\n') ? plainValue(text) : giveUp();
  }

  private readQuoted(rest: string, parentIndent: number): string {
    const match = QUOTED.exec(rest) ?? this.readQuotedLines(rest, parentIndent);
    if (match[1] === undefined) return match[2]!.replaceAll("''", "'");
    // JSON has YAML's common escapes, except that of a space.
    return JSON.parse(`"${match[1].replace(/\\./g, (escape) => (escape === '\\ ' ? ' ' : escape))}"`) as string;
  }

  private readQuotedLines(rest: string, parentIndent: number): RegExpExecArray {
    const firstRow = this.row - 1;
    const text = this.folded(rest, parentIndent);
    if (this.lines.slice(firstRow, this.row).some((line) => trimSpacesAtEnd(line).endsWith('\\'))) giveUp();
    const match = QUOTED.exec(text);
    const endsAtQuote = match && (match[1] ?? match[2]!).length + 2 === text.length;
    return endsAtQuote && !text.includes('\t') ? match : giveUp();
  }

  /** `first` joined with the more indented lines below it. */
  private folded(first: string, parentIndent: number): string {
    let text = trimSpacesAtEnd(first);
    for (let row = this.row; row < this.lines.length; row++) {
      const line = this.lines[row]!;
      const indent = indentOf(line);
      if (indent === line.length) continue;
      if (indent <= parentIndent) break;
      if (line[indent] === '#') giveUp();
      text += ('\n'.repeat(row - this.row) || ' ') + trimSpacesAtEnd(line.slice(indent));
      this.row = row + 1;
    }
    return text;
  }

  private readBlockScalar(header: string, parentIndent: number): string {
    const [, style, statedIndent, strip] = BLOCK_SCALAR_HEADER.exec(header) ?? giveUp();
    const firstLine = this.lines[this.row] ?? '';
    const indent = statedIndent ? parentIndent + Number(statedIndent) : indentOf(firstLine);
    if (indent <= parentIndent || (!statedIndent && indent === firstLine.length)) giveUp();

    const body: string[] = [];
    for (; this.row < this.lines.length; this.row++) {
      const line = this.lines[this.row]!;
      const lineIndent = indentOf(line);
      if (lineIndent < indent && lineIndent < line.length) break;
      body.push(line.slice(indent));
    }
    const endsWithoutBreak = this.row === this.lines.length && this.lines.at(-1) !== '';
    while (body.at(-1) === '') body.pop();
    if (endsWithoutBreak || !body.at(-1)?.trim()) giveUp();
    return (style === '|' ? body.join('\n') : foldParagraphs(body)) + (strip ? '' : '\n');
  }
}

function foldParagraphs(lines: string[]): string {
  if (lines[0] === '' || lines.some((line) => /^[ \t]/.test(line))) giveUp();
  return lines.join('\n').replace(/\n(\n*)/g, (_, blankLines: string) => blankLines || ' ');
}

function readFlowList(text: string): JsonValue[] {
  const items = (SIMPLE_FLOW_LIST.exec(text) ?? giveUp())[1]!.split(',').map((item) => item.trim());
  return items.map((item) => (/^["']/.test(item) ? item.slice(1, -1) : item === '-' ? giveUp() : plainValue(item)));
}
