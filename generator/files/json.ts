// JSON as editors save it: comments and trailing commas are fine, and large integers stay exact.
import { createRequire } from 'node:module';
import type * as Jsonc from 'jsonc-parser';
import { parseJson, type JsonPath, type JsonValue } from '../../lib/core/json.js';
import { MAX_NESTING } from './limits.js';
import { duplicateKey, Refusal, tooDeep, type Parsed, type Part, type Problem } from './parsed.js';

const STRING_COMMENT_OR_BRACKET = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|\/\/.*|\/\*[^]*?(?:\*\/|$)|[[\]{}]/g;
const STRING_OR_COMMENT = /("[^"\\]*(?:\\.[^"\\]*)*")|\/\/[^\n\r]*|\/\*[^]*?\*\//g;
const STRING_OR_TRAILING_COMMA = /("[^"\\]*(?:\\.[^"\\]*)*")|,(?=\s*[\]}])/g;
const AS_EDITORS_SAVE = { allowTrailingComma: true, allowEmptyContent: true };

export const NO_COMMENTS = 'kubectl does not take comments in JSON';

let jsonc: typeof Jsonc;

/** Where each of several JSON objects in a row starts, as `jq` and `kubectl -o json` write them. */
export function jsonValueOffsets(text: string): number[] {
  const offsets: number[] = [];
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(STRING_COMMENT_OR_BRACKET)) {
    if (token === '{' || token === '[') {
      if (depth++ === 0) offsets.push(offsets.length === 0 ? 0 : index);
    } else if (token === '}' || token === ']') depth--;
  }
  return offsets.length > 0 ? offsets : [0];
}

/** With `isStrict`, it is JSON as kubectl takes it. */
export function parseJsonFile(text: string, isStrict = false): Parsed {
  jsonc ??= createRequire(import.meta.url)('jsonc-parser') as typeof Jsonc;
  const problems = check(text, isStrict);
  const strict = isStrict ? text : text.replace(STRING_OR_COMMENT, '$1').replace(STRING_OR_TRAILING_COMMA, '$1');

  const root: Member = { key: 0, start: 0, end: text.length };
  return {
    value: parseJson(strict.trim() || 'null') as JsonValue,
    problems,
    offsetOf: (path, part) => find(text, root, path, part),
    booleanWordAt: () => undefined,
  };
}

/** Refuses a fault at its place, and gives the warnings. */
function check(text: string, isStrict: boolean): Problem[] {
  const problems: Problem[] = [];
  const open: Set<string>[] = [];
  const begin = (offset: number): void => {
    if (open.push(new Set()) > MAX_NESTING + 1) throw tooDeep(offset);
  };
  const visitor: Jsonc.JSONVisitor = {
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectEnd: () => open.pop(),
    onArrayEnd: () => open.pop(),
    onObjectProperty(name, offset) {
      if (open.at(-1)!.has(name)) problems.push(duplicateKey(offset, name));
      open.at(-1)!.add(name);
    },
    onLiteralValue(value, offset) {
      if (open.length > MAX_NESTING) throw tooDeep(offset);
      if (value === Infinity || value === -Infinity)
        throw new Refusal('invalid-json', offset, 'the number is too large');
    },
    onComment(offset) {
      if (isStrict) throw new Refusal('invalid-json', offset, NO_COMMENTS, 'Remove it, or write the file as YAML.');
    },
    onError(code, offset) {
      const cause = jsonc.printParseErrorCode(code).replace(/\B(?=[A-Z])/g, ' ');
      throw new Refusal('invalid-json', offset, `invalid JSON: ${cause.toLowerCase()}`);
    },
  };
  jsonc.visit(text, visitor, isStrict ? {} : AS_EDITORS_SAVE);
  return problems;
}

/** A value and its key, as offsets. An item of a list is its own key. */
interface Member {
  key: number;
  start: number;
  end: number;
  members?: Map<string, Member>;
}

/** Only the levels on the way are indexed: a tree of a large List would not fit in memory. */
function find(text: string, root: Member, path: JsonPath, part: Part): number {
  let member = root;
  for (const segment of path) {
    const child = (member.members ??= membersOf(text, member)).get(String(segment));
    if (!child) return member.key;
    member = child;
  }
  return part === 'key' ? member.key : member.start;
}

function membersOf(text: string, { start, end }: Member): Map<string, Member> {
  const members = new Map<string, Member>();
  let depth = 0;
  let property: { name: string; key: number } | undefined;
  let last: Member | undefined;
  const add = (offset: number, length: number): void => {
    if (depth !== 1) return;
    last = { key: property?.key ?? start + offset, start: start + offset, end: start + offset + length };
    members.set(property?.name ?? String(members.size), last);
  };
  const open = (offset: number): void => {
    add(offset, 0);
    depth++;
  };
  const close = (offset: number): void => {
    if (--depth === 1) last!.end = start + offset + 1;
  };
  const visitor: Jsonc.JSONVisitor = {
    onObjectBegin: open,
    onArrayBegin: open,
    onObjectEnd: close,
    onArrayEnd: close,
    onLiteralValue: (_value, offset, length) => add(offset, length),
    onObjectProperty(name, offset) {
      if (depth === 1) property = { name, key: start + offset };
    },
  };
  jsonc.visit(text.slice(start, end), visitor, AS_EDITORS_SAVE);
  return members;
}
