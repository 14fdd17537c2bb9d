// Writes doc comments that read back as what was meant.
import { stringifyJson, type JsonValue } from '../../../lib/core/json.js';
import { splitComment } from '../../sources/typescript/tags/split.js';
import { findTag } from '../../sources/typescript/tags/table.js';

export const LINE_WIDTH = 120;
const MOST_ON_A_SHARED_LINE = 72;

/** Control characters but the line feed and tab, line separators, and marks that reorder text on screen. */
const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]/gu;

export interface WrittenTag {
  name: string;
  argument: string;
}

export function json(value: JsonValue): string {
  return stringifyJson(value)
    .replaceAll('*/', '*\\/')
    .replace(INVISIBLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Free text: bare, unless it would end the comment, or be read as something else. */
export function text(value: string): string {
  const isPlain = !/^$|^[\s"/`]|^'\^|\s$|\*\/|(^|\s)@|[\n\t]|\s\*+$/.test(value) && value.search(INVISIBLE) < 0;
  return isPlain ? value : json(value);
}

/** One of several arguments. */
export function word(value: string): string {
  return /^[^\s"'[{=,]+$/.test(value) ? text(value) : json(value);
}

/** A JSONPath, whose filters have quotes and brackets of their own. */
export function path(value: string): string {
  return /^\.\S*$/.test(value) ? text(value) : json(value);
}

function isProse(description: string): boolean {
  if (description.search(INVISIBLE) >= 0 || description.includes('*\\/')) return false;
  if (!/[@`]/.test(description)) return true;
  // The closing tag shows that the prose leaves no code block open.
  const lines = [...description.replaceAll('*/', '*\\/').split('\n'), '@immutable'];
  const { tags } = splitComment({ text: `/**\n * ${lines.join('\n * ')}\n */`, at: { file: '', line: 1, column: 1 } });
  return tags.length === 1 && tags[0]!.at.line === lines.length + 1;
}

/** Short tags share a line, and all others have their own. */
function tagLines(tags: WrittenTag[], mayShare: boolean): string[] {
  const lines: string[] = [];
  let isShared = false;
  for (const { name, argument } of tags) {
    const written = `@${name} ${argument}`.trimEnd();
    const isShort = mayShare && !findTag(name)?.freeText && /^[\w\s."-]*$/.test(argument);
    if (isShared && isShort && lines.at(-1)!.length + written.length < MOST_ON_A_SHARED_LINE) {
      lines[lines.length - 1] += ` ${written}`;
    } else {
      lines.push(written);
    }
    isShared = isShort;
  }
  return lines;
}

/** The lines of a comment. An empty description clears that of the type. */
export function commentOf(description: string | undefined, tags: WrittenTag[], mayShareLines = true): string[] {
  let prose: string[] = [];
  if (description && isProse(description)) prose = description.replaceAll('*/', '*\\/').split('\n');
  else if (description !== undefined) prose = [`@description ${json(description)}`];
  const lines = [...prose, ...tagLines(tags, mayShareLines)];
  if (lines.length === 0) return [];
  if (lines.length === 1 && lines[0]!.length < LINE_WIDTH - 10) return [`/** ${lines[0]} */`];
  return ['/**', ...lines.map((line) => ` * ${line}`.trimEnd()), ' */'];
}
