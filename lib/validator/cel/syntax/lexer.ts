import { Buffer } from 'node:buffer';
import { FatalProblem } from './problem.js';

export interface Token {
  kind: 'symbol' | 'name' | 'int' | 'uint' | 'double' | 'quoted' | 'end';
  text: string;
  offset: number;
  /** What a quoted literal stands for. */
  value: string | Uint8Array | undefined;
}

const BLANK = /(?:[ \t\r\n\f]+|\/\/[^\n]*)/y;
const OPENING_QUOTE = /([bB]?)([rR]?)("""|'''|"|')/y;
const PLAIN_TOKENS: [Token['kind'], RegExp][] = [
  ['name', /[A-Za-z_]\w*/y],
  ['double', /\d*\.\d+(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+/y],
  ['symbol', /[=!<>]=|&&|\|\||[-+*/%<>!?:.,()[\]{}]/y],
  ['uint', /(?:0x[\da-fA-F]+|\d+)[uU]/y],
  ['int', /0x[\da-fA-F]+|\d+/y],
];
const KEYWORDS = new Set(['true', 'false', 'null', 'in']);

const ESCAPE = /\\(?:[abfnrtv"'\\?`]|[0-3][0-7]{2}|[xX][\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})/y;
const CONTROL_ESCAPES: Record<string, number> = { a: 7, b: 8, f: 12, n: 10, r: 13, t: 9, v: 11 };

const CHARACTER_HINTS: Record<string, string> = {
  '=': 'Compare with ==.',
  '&': 'Write && for "and".',
  '|': 'Write || for "or".',
  '`': "Quote text with ' or \". In a field's name, write - as __dash__, . as __dot__ and / as __slash__.",
};

function matchAt(pattern: RegExp, source: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(source);
}

export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  let offset = 0;
  while (offset < source.length) {
    const blank = matchAt(BLANK, source, offset);
    if (blank) {
      offset += blank[0].length;
      continue;
    }
    const token = quotedToken(source, offset) ?? plainToken(source, offset);
    tokens.push(token);
    offset += token.text.length;
  }
  tokens.push({ kind: 'end', text: '<EOF>', offset, value: undefined });
  return tokens;
}

function plainToken(source: string, offset: number): Token {
  for (const [kind, pattern] of PLAIN_TOKENS) {
    const text = matchAt(pattern, source, offset)?.[0];
    if (text !== undefined) return { kind: KEYWORDS.has(text) ? 'symbol' : kind, text, offset, value: undefined };
  }
  const character = String.fromCodePoint(source.codePointAt(offset)!);
  const message = `Syntax error: token recognition error at: '${character}'`;
  throw new FatalProblem(offset, message, CHARACTER_HINTS[character]);
}

function quotedToken(source: string, offset: number): Token | undefined {
  const opening = matchAt(OPENING_QUOTE, source, offset);
  if (!opening) return undefined;
  const [isBytes, isRaw, quote] = [opening[1] !== '', opening[2] !== '', opening[3]!];

  // Runs of plain text, and the codes of the escapes between them.
  const pieces: (string | number)[] = [];
  let runStart = offset + opening[0].length;
  let position = runStart;
  const endRun = (): number => pieces.push(source.slice(runStart, position).replace(/\r\n?/g, '\n'));
  while (!source.startsWith(quote, position)) {
    const character = source[position];
    if (character === undefined || (quote.length === 1 && (character === '\n' || character === '\r'))) {
      throw new FatalProblem(offset, 'Syntax error: unterminated string', `Close it with ${quote}.`);
    }
    if (character === '\\' && !isRaw) {
      endRun();
      const escape = escapeAt(source, position, isBytes);
      pieces.push(escape.code);
      runStart = position += escape.length;
    } else {
      position++;
    }
  }
  endRun();

  const value = isBytes
    ? Buffer.concat(pieces.map((piece) => (typeof piece === 'string' ? Buffer.from(piece) : Buffer.of(piece))))
    : pieces.map((piece) => (typeof piece === 'string' ? piece : String.fromCodePoint(piece))).join('');
  return { kind: 'quoted', text: source.slice(offset, position + quote.length), offset, value };
}

function escapeAt(source: string, offset: number, isBytes: boolean): { code: number; length: number } {
  const text = matchAt(ESCAPE, source, offset)?.[0];
  if (text === undefined) {
    const message = `Syntax error: invalid escape sequence '${source.slice(offset, offset + 2)}'`;
    throw new FatalProblem(offset, message, "Double the backslash, or use a raw string such as r'\\d+'.");
  }
  const letter = text[1]!;
  if (text.length === 2) return { code: CONTROL_ESCAPES[letter] ?? letter.charCodeAt(0), length: 2 };
  if (isBytes && /u/i.test(letter)) throw new FatalProblem(offset, 'Syntax error: bytes take no Unicode escape');
  const code = /\d/.test(letter) ? parseInt(text.slice(1), 8) : parseInt(text.slice(2), 16);
  if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
    throw new FatalProblem(offset, 'invalid unicode code point');
  return { code, length: text.length };
}
