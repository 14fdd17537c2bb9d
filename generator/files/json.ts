// JSON as editors save it: comments and trailing commas are fine, and large integers stay exact.
import { createRequire } from 'node:module';
import type * as Jsonc from 'jsonc-parser';
import { decodedInteger, setOwn, type JsonObject, type JsonPath, type JsonValue } from '../../lib/core/json.js';
import { MAX_NESTING } from './limits.js';
import { duplicateKey, Refusal, tooDeep, type Parsed, type Part, type Problem } from './parsed.js';

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;
const STRING_COMMENT_OR_BRACKET = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|\/\/.*|\/\*[^]*?(?:\*\/|$)|[[\]{}]/g;
const MAYBE_INEXACT_NUMBER = /\d{16}|[eE]\+?\d{3}/;

/** The value of strict JSON, or undefined if `JSON.parse` refuses it or would lose something. */
export function parseJsonQuickly(text: string): JsonValue | undefined {
  try {
    const value = JSON.parse(text) as JsonValue;
    const outsideStrings = text.replace(STRING, '');
    const keysInText = outsideStrings.length - outsideStrings.replaceAll(':', '').length;
    return MAYBE_INEXACT_NUMBER.test(outsideStrings) || countKeys(value, 0) !== keysInText ? undefined : value;
  } catch {
    return undefined;
  }
}

function countKeys(value: JsonValue, depth: number): number {
  if (depth > MAX_NESTING) return NaN;
  if (typeof value !== 'object' || value === null) return 0;
  const children = Array.isArray(value) ? value : Object.values(value);
  let count = Array.isArray(value) ? 0 : children.length;
  for (const child of children) count += countKeys(child, depth + 1);
  return count;
}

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

export function parseJson(text: string): Parsed {
  const jsonc = createRequire(import.meta.url)('jsonc-parser') as typeof Jsonc;
  const faults: Jsonc.ParseError[] = [];
  const root = jsonc.parseTree(text, faults, { allowTrailingComma: true, allowEmptyContent: true });
  const [fault] = faults;
  if (fault) {
    const cause = jsonc.printParseErrorCode(fault.error).replace(/\B(?=[A-Z])/g, ' ');
    throw new Refusal('invalid-json', fault.offset, `invalid JSON: ${cause.toLowerCase()}`);
  }
  const problems: Problem[] = [];
  return {
    value: root ? valueOf(root, text, problems, 0) : null,
    problems,
    offsetOf: (path, part) => (root ? find(root, path, part).offset : 0),
    booleanWordAt: () => undefined,
  };
}

function valueOf(node: Jsonc.Node, text: string, problems: Problem[], depth: number): JsonValue {
  if (depth > MAX_NESTING) throw tooDeep(node.offset);
  if (node.type === 'array') return node.children!.map((item) => valueOf(item, text, problems, depth + 1));
  if (node.type === 'number') return numberOf(text.slice(node.offset, node.offset + node.length), node.offset);
  if (node.type !== 'object') return node.value as JsonValue;

  const object: JsonObject = {};
  for (const property of node.children!) {
    const [key, value] = property.children as [Jsonc.Node, Jsonc.Node];
    const name = key.value as string;
    if (Object.hasOwn(object, name)) problems.push(duplicateKey(key.offset, name));
    setOwn(object, name, valueOf(value, text, problems, depth + 1));
  }
  return object;
}

function numberOf(text: string, offset: number): number | bigint {
  if (!Number.isFinite(Number(text))) throw new Refusal('invalid-json', offset, 'the number is too large');
  return /^-?\d+$/.test(text) ? decodedInteger(BigInt(text)) : Number(text);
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
