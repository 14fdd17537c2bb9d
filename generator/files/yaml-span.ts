import type { JsonValue } from '../../lib/core/json.js';

const SPACE = /(?:\s+|#.*)*/y;
const SPACE_ANCHORS_AND_TAGS = /(?:\s+|#.*|[&!]\S*)*/y;

/** A value, and the stretch of text that js-yaml read for it. */
export interface Span {
  from: number;
  to: number;
  value: JsonValue;
  /** Keys, values and items, in the order of the text. */
  children?: Span[];
}

function skip(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : offset;
}

/** The first place from `offset` that is neither white space nor a comment. */
export function afterSpace(text: string, offset: number): number {
  return skip(SPACE, text, offset);
}

/** A value that is left out stands right after its colon. */
export function startOf({ from, to }: Span, text: string): number {
  const start = skip(SPACE_ANCHORS_AND_TAGS, text, from);
  return start < to ? start : from;
}

/** From 0. */
export function columnOf(text: string, offset: number): number {
  return offset === 0 ? 0 : offset - text.lastIndexOf('\n', offset - 1) - 1;
}
