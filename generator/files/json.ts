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

export function parseJsonFile(text: string): Parsed {
  jsonc ??= createRequire(import.meta.url)('jsonc-parser') as typeof Jsonc;
  const problems = check(text);
  const strict = text.replace(STRING_OR_COMMENT, '$1').replace(STRING_OR_TRAILING_COMMA, '$1');
  let root: Jsonc.Node | undefined;
  return {
    value: parseJson(strict.trim() || 'null') as JsonValue,
    problems,
    offsetOf(path, part) {
      root ??= jsonc.parseTree(text, [], AS_EDITORS_SAVE);
      return root ? find(root, path, part).offset : 0;
    },
    booleanWordAt: () => undefined,
  };
}

/** Refuses a fault at its place, and gives the warnings. */
function check(text: string): Problem[] {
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
    onError(code, offset) {
      const cause = jsonc.printParseErrorCode(code).replace(/\B(?=[A-Z])/g, ' ');
      throw new Refusal('invalid-json', offset, `invalid JSON: ${cause.toLowerCase()}`);
    },
  };
  jsonc.visit(text, visitor, AS_EDITORS_SAVE);
  return problems;
}

function find(root: Jsonc.Node, path: JsonPath, part: Part): Jsonc.Node {
  let [key, node] = [root, root];
  for (const segment of path) {
    const item = node.type === 'array' ? node.children![Number(segment)] : undefined;
    const property = node.children?.findLast(
      ({ type, children }) => type === 'property' && children![0]!.value === segment,
    );
    if (item) [key, node] = [item, item];
    else if (property) [key, node] = property.children as [Jsonc.Node, Jsonc.Node];
    else return key;
  }
  return part === 'key' ? key : node;
}
