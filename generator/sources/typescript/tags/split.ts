// Splits a raw doc comment into prose and tags. TypeScript's own parser would split at any ` @`.
import type { SourceLocation } from '../../../model/diagnostic.js';
import type { Tag } from './doc.js';
import { findTag, isOrdinaryTag, suggestionFor } from './table.js';

export interface Comment {
  /** With its delimiters. */
  text: string;
  at: SourceLocation;
}

interface Line {
  text: string;
  /** Where `text` begins. */
  at: SourceLocation;
}

const TAG = /@(items(?=\.\w)|[A-Za-z][\w-]*(?=$|[\s:=([{"]))/y;
const JSON_STRING = /"(?:[^"\\]|\\.)*"/y;
const CODE_SPAN = /`[^`]*`|\{@[^}]*\}/y;

function linesOf({ text, at }: Comment): Line[] {
  const opening = /^\/\*+|^\/\/+/.exec(text)![0].length;
  const body = text.startsWith('//') ? text.slice(opening) : text.slice(opening, -2).replace(/(?<=\s)\*+$/, '');
  return body.split(/\r\n?|\n/).map((line, index) => {
    const margin = (index === 0 ? /^\s*/ : /^\s*(?:\* ?)?/).exec(line)![0].length;
    const column = margin + (index === 0 ? at.column + opening : 1);
    return { text: line.slice(margin).trimEnd(), at: { file: at.file, line: at.line + index, column } };
  });
}

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

function indentOf(text: string): number {
  return text.length - text.trimStart().length;
}

function beginsWithTag(text: string): boolean {
  return matchAt(TAG, text, indentOf(text)) !== null;
}

/** Where the next tag in the middle of a line begins, or the line's length. `@daily` in a sentence is no tag. */
function nextTagIn(text: string, from: number, quoted: RegExp): number {
  if (!text.includes('@', from)) return text.length;
  for (let index = from; index < text.length; index++) {
    const skipped = matchAt(quoted, text, index);
    if (skipped) index += skipped[0].length - 1;
    if (skipped || !/\s/.test(text[index - 1] ?? ' ')) continue;
    const name = matchAt(TAG, text, index)?.[1];
    if (name === undefined) continue;
    if (findTag(name) || suggestionFor(name) || (quoted === JSON_STRING && isOrdinaryTag(name))) return index;
  }
  return text.length;
}

/** How many more JSON brackets `text` opens than it closes. */
function openBrackets(text: string): number {
  const bare = text.replace(new RegExp(JSON_STRING, 'g'), '');
  return (bare.match(/[[{]/g)?.length ?? 0) - (bare.match(/[\]}]/g)?.length ?? 0);
}

class Splitter {
  readonly prose: string[] = [];
  readonly tags: Tag[] = [];
  /** The tag whose argument the next line may continue. */
  private open?: { tag: Tag; freeText: boolean; brackets: number };
  private inCodeBlock = false;

  add(line: Line): void {
    const isFence = /^\s*```[^`]*$/.test(line.text);
    if (isFence) this.inCodeBlock = !this.inCodeBlock;
    if (isFence || this.inCodeBlock) this.addWholeLine(line.text);
    else if (beginsWithTag(line.text)) this.addTags(line, indentOf(line.text));
    else if (this.open?.freeText) this.addWholeLine(line.text);
    else this.addTags(line, this.addUpToTag(line.text));
  }

  private addWholeLine(text: string): void {
    const { open } = this;
    if (open && (open.freeText || !findTag(open.tag.name) || /^(\n|$)/.test(open.tag.argument))) {
      open.tag.argument += `\n${text}`;
    } else {
      this.prose.push(text);
    }
  }

  /** Adds the start of a line to the prose, or to the argument that it continues. */
  private addUpToTag(text: string): number {
    if (this.open && !this.continuesArgument(text)) this.open = undefined;
    const end = nextTagIn(text, 0, this.open && findTag(this.open.tag.name) ? JSON_STRING : CODE_SPAN);
    if (this.open) this.extendArgument(`\n${text.slice(0, end)}`);
    else this.prose.push(text.slice(0, end).trimEnd());
    return end;
  }

  private continuesArgument(text: string): boolean {
    const { tag, brackets } = this.open!;
    const definition = findTag(tag.name);
    if (!definition || brackets > 0) return true;
    const takesLines = /VALUE|SCHEMA|\.\.\.|\{/.test(definition.syntax);
    return takesLines && text !== '' && (/^\s*(\n|$)/.test(tag.argument) || indentOf(text) > 0);
  }

  private extendArgument(text: string): void {
    const open = this.open!;
    open.tag.argument += text;
    if (/^\s*[[{]/.test(open.tag.argument)) open.brackets += openBrackets(text);
  }

  private addTags({ text, at }: Line, from: number): void {
    for (let index = from; index < text.length;) {
      const name = matchAt(TAG, text, index)![1]!;
      const start = index + 1 + name.length;
      const tag = { name, argument: '', at: { ...at, column: at.column + index } };
      const definition = findTag(name);
      const next = nextTagIn(text, start, definition ? JSON_STRING : CODE_SPAN);
      // In `@deprecated @storage`, the optional text is left out.
      const lacksText = definition?.syntax.startsWith('[') && next < text.length && !text.slice(start, next).trim();
      const freeText = definition?.freeText === true && !lacksText;
      this.tags.push(tag);
      this.open = { tag, freeText, brackets: 0 };
      index = freeText ? text.length : next;
      this.extendArgument(text.slice(start, index));
    }
  }
}

export function splitComment(comment: Comment): { prose: string; tags: Tag[] } {
  const splitter = new Splitter();
  for (const line of linesOf(comment)) splitter.add(line);
  for (const tag of splitter.tags) tag.argument = tag.argument.trim();
  return { prose: splitter.prose.join('\n').trim(), tags: splitter.tags };
}

/** The first known tag that a tag's free text has swallowed from its own line. */
export function swallowedTagIn({ argument }: Tag): string | undefined {
  const line = argument.split('\n', 1)[0]!;
  const name = matchAt(TAG, line, nextTagIn(line, 1, /"(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`/y))?.[1];
  return name !== undefined && findTag(name) ? name : undefined;
}
