// Writes YAML that kubectl and every YAML 1.1 or 1.2 reader understand alike. Lines are never wrapped.
import { Document, Pair, Scalar, YAMLMap, YAMLSeq, type Node } from 'yaml';
import { isJsonObject, type JsonPath } from '../../lib/core/json.js';
import { resolvePlainScalar } from '../files/yaml-scalar.js';
import { GENERATED_NOTICE } from '../model/output.js';

export interface YamlOptions {
  /** A comment to put above the key or list item at `path`. */
  commentFor?(path: JsonPath): string | undefined;
}

/* eslint-disable no-control-regex */
const NEEDS_ESCAPE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\p{Surrogate}]/gu;
/* eslint-enable no-control-regex */
const UNSAFE_AS_PLAIN = /^[\s\-?:,[\]{}#&*!|>'"%@`]|^\.\.\.|^(=|<<)$|: | #|[\s:]$|[\t\n]/;
const NUMBER_OR_DATE_TO_SOME_READER = /^\+?[\d_:.]*(e[-+]?\d+)?$|^\+?0[xob]|^\d{4}-\d\d?-\d\d?|^\+?\.(nan|inf)$/i;
const UNSAFE_AS_BLOCK = /^\s|[ \t]$|[ \t]\n|\n\n$/;
const LAYOUT = { lineWidth: 0, doubleQuotedAsJSON: true, commentString: (comment: string) => comment };

/** One document. Keys keep their order, and those that hold `undefined` are left out. */
export function toYaml(value: unknown, options: YamlOptions = {}): string {
  const document = new Document();
  document.contents = nodeOf(value, [], options);
  // `yaml` leaves some characters as they are that kubectl refuses or takes for line breaks. All are in double quotes.
  return document
    .toString(LAYOUT)
    .replace(NEEDS_ESCAPE, (odd) => `\\u${odd.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A generated file that holds `documents`. */
export function generatedYaml(...documents: unknown[]): string {
  return `# ${GENERATED_NOTICE}\n${documents.map((document) => toYaml(document)).join('---\n')}`;
}

/** `text` as comment lines, without a final line break. */
export function yamlComment(text: string): string {
  const lines = text.trimEnd().split(/\r\n|[\n\r\x85\u2028\u2029]/);
  return lines.map((line) => `# ${line.replace(NEEDS_ESCAPE, ' ')}`.trimEnd()).join('\n');
}

/** `dash` is the outermost list item whose line the first entry shares. That entry's comment goes above it. */
function nodeOf(value: unknown, path: JsonPath, options: YamlOptions, dash?: Pick<Node, 'commentBefore'>): Node {
  if (typeof value === 'string') return stringNode(value);
  if (typeof value !== 'object' || value === null) return new Scalar(value === 0 ? 0 : (value ?? null));
  const node = isJsonObject(value) ? new YAMLMap() : new YAMLSeq();
  for (const [key, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    if (child === undefined && typeof key === 'string') continue;
    const childPath = [...path, key];
    const own: Pick<Node, 'commentBefore'> = {};
    const line = (node.items.length === 0 && dash) || own;
    const comment = options.commentFor?.(childPath);
    if (comment) line.commentBefore = (line.commentBefore ? `${line.commentBefore}\n` : '') + yamlComment(comment);
    if (node instanceof YAMLSeq) node.items.push(Object.assign(nodeOf(child, childPath, options, line), own));
    else node.items.push(new Pair(Object.assign(stringNode(`${key}`, true), own), nodeOf(child, childPath, options)));
  }
  return node;
}

function stringNode(text: string, isKey = false): Scalar {
  // Half a surrogate pair is no character: kubectl refuses its escape, and the server would replace it like this.
  const node = new Scalar(text.replace(/\p{Surrogate}/gu, '\ufffd'));
  node.type = styleOf(text, isKey);
  return node;
}

function styleOf(text: string, isKey: boolean): Scalar.Type {
  if (text.search(NEEDS_ESCAPE) >= 0) return 'QUOTE_DOUBLE';
  if (text.includes('\n')) return isKey || UNSAFE_AS_BLOCK.test(text) ? 'QUOTE_DOUBLE' : 'BLOCK_LITERAL';
  const isPlain =
    resolvePlainScalar(text) === text && !UNSAFE_AS_PLAIN.test(text) && !NUMBER_OR_DATE_TO_SOME_READER.test(text);
  if (isPlain) return 'PLAIN';
  return /["\\]/.test(text) && !/['\t]/.test(text) ? 'QUOTE_SINGLE' : 'QUOTE_DOUBLE';
}
