// What js-yaml reads and kubectl does not: its parser predates YAML 1.2.
import { getOwn } from '../../lib/core/json.js';
import { Refusal } from './parsed.js';
import { resolvePlainScalar } from './yaml-scalar.js';
import { columnOf, startOf, type Span } from './yaml-span.js';

const CONTROL = /[^\t\n\r\x20-\x7e\x85\xa0-\ufffd]/;
const UNKNOWN_ESCAPE = /\\(?:\/|u[dD][89a-fA-F]|U0000[dD][89a-fA-F]|U(?!000|0010))/;
/** A tab where a line is indented, or after the `-`, `?` or `:` that opens it. */
const LEADING_TAB = /(?<=^|\n) *((?:[-?:] +)*[-?:]?)\t/g;
/** Line breaks to kubectl, with text after them that then starts a line. */
const UNICODE_BREAK = /[\x85\u2028\u2029](?=[^\s#\x85])/g;
const MORE_ON_LINE = /[ \t]*[^\s#:,\]}]/y;
const BAD_ANCHOR = /^[\w-]*[^\w?:%@`-]/;
const BASE64 = /^(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/;
const LINE_FEED = 0x0a;
const COLON = 0x3a;
const MAX_KEY_LENGTH = 1024;
const CORE_TAG = 'tag:yaml.org,2002:';

const isCloser = (last: string | undefined): boolean => last === ']' || last === '}' || last === '"' || last === "'";
const isNumber = (value: unknown): boolean => typeof value === 'number' || typeof value === 'bigint';

const FITS_TAG: Record<string, (text: string) => boolean> = {
  [`${CORE_TAG}int`]: (text) => isNumber(resolvePlainScalar(text)) && !/\.|^[^xX]*[eE]/.test(text),
  [`${CORE_TAG}float`]: (text) => isNumber(resolvePlainScalar(text)),
  [`${CORE_TAG}bool`]: (text) => typeof resolvePlainScalar(text) === 'boolean',
  [`${CORE_TAG}null`]: (text) => resolvePlainScalar(text) === null,
  [`${CORE_TAG}binary`]: (text) => BASE64.test(text),
};

/** A scalar, or a list or map in brackets. */
interface Stretch {
  start: number;
  to: number;
  style: 'plain' | 'quoted' | 'block' | 'brackets';
  /** The column of the indented list or map that holds it, or -1. */
  indent: number;
}

const STYLES: Record<string, Stretch['style']> = {
  '"': 'quoted',
  "'": 'quoted',
  '|': 'block',
  '>': 'block',
  '[': 'brackets',
  '{': 'brackets',
};

/** What js-yaml knows of a value that it has just read. */
export interface NodeFacts {
  kind: string | null;
  tag: string | null;
  anchor: string | null;
}

const codeOf = (character: string): string =>
  `U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;

export function hasEscapeOfJsonOnly(text: string): boolean {
  return text.includes('\\/') && text.replaceAll('\\\\', '').includes('\\/');
}

/** Is shown each value of one document, and then throws the first refusal. */
export class KubectlRefusals {
  private first: Refusal | undefined;
  private readonly mayHaveBadEscape: boolean;
  private readonly hasBrackets: boolean;
  /** Kept only where there is white space whose meaning depends on what it is in. */
  private readonly stretches: Stretch[] | undefined;

  constructor(private readonly text: string) {
    const isPlainAscii = !/[^\n\x20-\x7e]/.test(text);
    const control = isPlainAscii ? undefined : CONTROL.exec(text);
    if (control) {
      const code = codeOf(control[0]);
      const hint = `Remove it, or write \\u${code.slice(2)} between double quotes.`;
      throw new Refusal('invalid-yaml', control.index, `kubectl refuses the control character ${code}`, hint);
    }
    this.mayHaveBadEscape = text.includes('\\') && UNKNOWN_ESCAPE.test(text);
    this.hasBrackets = text.includes('[') || text.includes('{');
    this.stretches = !isPlainAscii && /[\t\x85\u2028\u2029]/.test(text) ? [] : undefined;
  }

  /** `open` are the values around `span`, from the outermost. */
  see(span: Span, { kind, tag, anchor }: NodeFacts, open: readonly Span[]): void {
    const { text } = this;
    if (anchor !== null && BAD_ANCHOR.test(anchor)) {
      const message = 'kubectl allows only letters, digits, - and _ in the name of an anchor';
      this.refuse(text.indexOf(`&${anchor}`, span.from), message);
    }
    if (this.stretches && kind !== null) this.remember(span, kind, open);
    const { value, to } = span;
    const next = to < text.length ? text.charCodeAt(to) : LINE_FEED;
    if (next !== LINE_FEED && next !== COLON && kind !== null && isCloser(text[to - 1])) this.checkRestOfLine(span);
    if (kind !== 'scalar') return;
    if (tag !== null && tag !== 'plain') this.checkTag(span, tag);
    if (this.hasBrackets && tag !== null && typeof value === 'string' && (value[0] === ':' || value.includes('?')))
      this.checkInBrackets(span, value, open);
    if (this.mayHaveBadEscape && text[to - 1] === '"') this.checkEscapes(span);
    if (to - span.from > MAX_KEY_LENGTH && next === COLON && to - startOf(span, text) > MAX_KEY_LENGTH)
      this.refuse(startOf(span, text), `kubectl allows at most ${MAX_KEY_LENGTH} characters in a key`);
  }

  private refuse(offset: number, message: string, hint?: string): void {
    if (!this.first || offset < this.first.problem.offset)
      this.first = new Refusal('invalid-yaml', offset, message, hint);
  }

  /** kubectl reads no further than `end`. */
  finish(end: number): void {
    if (this.stretches) this.checkWhiteSpace(this.stretches, end);
    if (this.first) throw this.first;
  }

  private opensBrackets(span: Span): boolean {
    return STYLES[this.text[startOf({ ...span, to: Infinity }, this.text)]!] === 'brackets';
  }

  private checkInBrackets(span: Span, value: string, open: readonly Span[]): void {
    const start = startOf(span, this.text);
    if (STYLES[this.text[start]!] || !open.some((parent) => this.opensBrackets(parent))) return;
    const hint = 'Put the value in quotes.';
    if (value[0] === ':')
      this.refuse(start, 'between brackets, kubectl refuses a value that starts with a colon', hint);
    else this.refuse(this.text.indexOf('?', start), 'between brackets, kubectl does not take ? as text', hint);
  }

  private checkRestOfLine(span: Span): void {
    const { text } = this;
    MORE_ON_LINE.lastIndex = span.to;
    const style = STYLES[text[startOf(span, text)]!];
    if (style && style !== 'block' && MORE_ON_LINE.test(text))
      this.refuse(MORE_ON_LINE.lastIndex - 1, 'kubectl takes nothing after a closing bracket or quote on its line');
  }

  private checkTag(span: Span, tag: string): void {
    const start = startOf(span, this.text);
    const written = this.text.slice(start, span.to).replace(/^[|>].*|^["']|["']$|\s/g, '');
    if (getOwn(FITS_TAG, tag)?.(written) === false)
      this.refuse(start, `kubectl cannot read this value as !!${tag.slice(CORE_TAG.length)}`);
  }

  private checkEscapes(span: Span): void {
    const start = startOf(span, this.text);
    if (this.text[start] !== '"') return;
    const found = UNKNOWN_ESCAPE.exec(this.text.slice(start, span.to).replaceAll('\\\\', '  '));
    if (!found) return;
    const offset = start + found.index;
    if (found[0] === '\\/') this.refuse(offset, 'in YAML, kubectl does not know the escape \\/', 'Write / alone.');
    else
      this.refuse(
        offset,
        'in YAML, kubectl refuses an escape that is no whole character',
        'Write the character itself.',
      );
  }

  private remember(span: Span, kind: string, open: readonly Span[]): void {
    const { text } = this;
    const start = startOf(span, text);
    const style = STYLES[text[start]!] ?? 'plain';
    if (kind !== 'scalar' && style !== 'brackets') return;
    const starts = open.map((parent) => startOf({ ...parent, to: Infinity }, text));
    const outermost = starts.find((at) => STYLES[text[at]!] === 'brackets') ?? start;
    const parent = starts.findLast((at) => at < outermost);
    const indent = parent === undefined ? -1 : columnOf(text, parent);
    this.stretches!.push({ start, to: span.to, style, indent });
  }

  private checkWhiteSpace(stretches: Stretch[], end: number): void {
    const text = this.text.slice(0, end);
    stretches.sort((a, b) => a.start - b.start);
    let surroundings = cursorOver(stretches);
    for (const { 0: lead, 1: indicators, index } of text.matchAll(LEADING_TAB)) {
      const offset = index + lead.length - 1;
      if (this.takesTab(offset, indicators !== '', surroundings(offset))) continue;
      const isBlank = /^[ \t]*(?:\n|$)/.test(text.slice(offset, offset + 200)) && !indicators;
      const where = indicators
        ? `after "${indicators.trim().at(-1)}"`
        : isBlank
          ? 'on this blank line'
          : 'in indentation';
      this.refuse(offset, `kubectl refuses a tab ${where}`, isBlank ? 'Remove it.' : 'Use spaces.');
      break;
    }
    surroundings = cursorOver(stretches);
    for (const { 0: character, index } of text.matchAll(UNICODE_BREAK)) {
      const { scalar, isInBrackets } = surroundings(index);
      if (scalar && index < scalar.to && (scalar.style === 'quoted' || isInBrackets)) continue;
      this.refuse(index, `kubectl takes ${codeOf(character)} for the end of a line`, 'Remove it.');
      break;
    }
  }

  private takesTab(offset: number, isAfterIndicator: boolean, { scalar, isInBrackets }: Surroundings): boolean {
    if (!scalar) return isInBrackets;
    const { start, to, style, indent } = scalar;
    if (style === 'plain') {
      // An unquoted value might go on, so the white space after it is read as its own.
      const isItsOwn = offset < to || this.text.slice(to, offset).trim() === '';
      return isItsOwn ? isAfterIndicator || columnOf(this.text, offset) > indent : isInBrackets;
    }
    if (offset >= to) return isInBrackets;
    // Until a block has text or states its indentation, a tab might be part of that.
    return style === 'quoted' || !/^[|>][-+]?(?:[ \t][^\n]*)?\n[ \n]*$/.test(this.text.slice(start, offset));
  }
}

interface Surroundings {
  /** The last scalar that starts before the place. */
  scalar: Stretch | undefined;
  isInBrackets: boolean;
}

/** Answers for places in rising order. */
function cursorOver(stretches: readonly Stretch[]): (offset: number) => Surroundings {
  let [next, bracketsEnd] = [0, 0];
  let scalar: Stretch | undefined;
  return (offset) => {
    for (; next < stretches.length && stretches[next]!.start <= offset; next++) {
      const stretch = stretches[next]!;
      if (stretch.style === 'brackets') bracketsEnd = Math.max(bracketsEnd, stretch.to);
      else scalar = stretch;
    }
    return { scalar, isInBrackets: offset < bracketsEnd };
  };
}
