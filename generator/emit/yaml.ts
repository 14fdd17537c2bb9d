// Writes YAML that kubectl and every YAML 1.1 or 1.2 reader understand alike. Lines are never wrapped.
import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';
import { isJsonObject, stringifyJson, type JsonPath } from '../../lib/core/json.js';
import { resolvePlainScalar } from '../files/yaml-scalar.js';
import { GENERATED_NOTICE } from '../model/output.js';

// An import would first scan the library's text for its exports.
const { Document, Pair, Scalar, YAMLMap, YAMLSeq } = createRequire(import.meta.url)('yaml') as typeof Yaml;

export interface YamlOptions {
  /** A comment to put above the key or list item at `path`. */
  commentFor?(path: JsonPath): string | undefined;
}

/* eslint-disable no-control-regex */
const NEEDS_ESCAPE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
/* eslint-enable no-control-regex */
/** Half a surrogate pair is no character: kubectl refuses its escape, and the server would replace it. */
const HALF_PAIR = /\p{Surrogate}/gu;
const UNSAFE_AS_PLAIN = /^[\s\-?:,[\]{}#&*!|>'"%@`]|^\.\.\.|^(=|<<)$|: | #|[\s:]$|[\t\n]/;
const NUMBER_OR_DATE_TO_SOME_READER = /^\+?[\d_:.]*(e[-+]?\d+)?$|^\+?0[xob]|^\d{4}-\d\d?-\d\d?|^\+?\.(nan|inf)$/i;
const UNSAFE_AS_BLOCK = /^\s|[ \t]$|[ \t]\n|\n\n$/;
const LAYOUT: Yaml.ToStringOptions = {
  lineWidth: 0,
  doubleQuotedAsJSON: true,
  directives: false,
  commentString: (comment) => comment,
};

/** In characters of JSON. `--watch` runs for days, so the fields that are kept must not grow for ever. */
const MAX_KEPT_SIZE = 8_000_000;
/** A larger field is kept only at the top of a document, or each level of a schema would hold all the text below it. */
const MAX_INNER_SIZE = 2000;

/** A key with its value, which `yaml` writes once, however many documents have it at this depth. */
class SharedField extends Pair {
  private text?: string;

  override toString(...context: Parameters<Yaml.Pair['toString']>): string {
    return (this.text ??= super.toString(...context));
  }
}

/** By depth, key, value and comment. Schemas repeat their parts, and the chart and the installer repeat whole CRDs. */
const kept = { fields: new Map<string, SharedField>(), size: 0 };

/** One for all, since each would set up a schema of its own. */
const document = new Document();

/** One document. Keys keep their order, and those that hold `undefined` are left out. */
export function toYaml(value: unknown, options: YamlOptions = {}): string {
  document.contents = options.commentFor ? commentedNode(value, [], options) : plainNode(value, 0);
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
  return lines.map((line) => `# ${line.replace(NEEDS_ESCAPE, ' ').replace(HALF_PAIR, ' ')}`.trimEnd()).join('\n');
}

function plainNode(value: unknown, depth: number): Yaml.Node {
  if (typeof value !== 'object' || value === null) return scalarNode(value);
  if (Array.isArray(value)) {
    const list = new YAMLSeq();
    for (const item of value) list.items.push(plainNode(item, depth + 1));
    return list;
  }
  const map = new YAMLMap();
  for (const key of Object.keys(value)) {
    const child = (value as Record<string, unknown>)[key];
    if (child !== undefined) map.items.push(fieldOf(key, child, depth));
  }
  return map;
}

function keyNode(key: string, commentBefore?: string | null): Yaml.Scalar {
  const node = stringNode(key, true);
  if (commentBefore) node.commentBefore = commentBefore;
  return node;
}

function fieldOf(key: string, value: unknown, depth: number, comment?: string | null): Yaml.Pair {
  const identity = stringifyJson([depth, key, value, comment]);
  if (depth > 0 && identity.length > MAX_INNER_SIZE)
    return new Pair(keyNode(key, comment), plainNode(value, depth + 1));
  const known = kept.fields.get(identity);
  if (known) return known;
  const field = new SharedField(keyNode(key, comment), plainNode(value, depth + 1));
  if (kept.size > MAX_KEPT_SIZE) Object.assign(kept, { fields: new Map(), size: 0 });
  kept.fields.set(identity, field);
  kept.size += identity.length;
  return field;
}

/** `dash` is the outermost list item whose line the first entry shares. That entry's comment goes above it. */
function commentedNode(
  value: unknown,
  path: JsonPath,
  options: YamlOptions,
  dash?: Pick<Yaml.Node, 'commentBefore'>,
): Yaml.Node {
  if (typeof value !== 'object' || value === null) return scalarNode(value);
  const node = isJsonObject(value) ? new YAMLMap() : new YAMLSeq();
  for (const [key, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    if (child === undefined && typeof key === 'string') continue;
    const childPath = [...path, key];
    const own: Pick<Yaml.Node, 'commentBefore'> = {};
    const line = (node.items.length === 0 && dash) || own;
    const comment = options.commentFor?.(childPath);
    if (comment) line.commentBefore = (line.commentBefore ? `${line.commentBefore}\n` : '') + yamlComment(comment);
    if (node instanceof YAMLSeq) node.items.push(Object.assign(commentedNode(child, childPath, options, line), own));
    else if (typeof child !== 'object') node.items.push(fieldOf(`${key}`, child, path.length, own.commentBefore));
    else node.items.push(new Pair(keyNode(`${key}`, own.commentBefore), commentedNode(child, childPath, options)));
  }
  return node;
}

function scalarNode(value: unknown): Yaml.Scalar {
  return typeof value === 'string' ? stringNode(value) : new Scalar(value === 0 ? 0 : (value ?? null));
}

function stringNode(text: string, isKey = false): Yaml.Scalar {
  const node = new Scalar(text.replace(HALF_PAIR, '\ufffd'));
  node.type = node.value === text ? styleOf(text, isKey) : 'QUOTE_DOUBLE';
  return node;
}

function styleOf(text: string, isKey: boolean): Yaml.Scalar.Type {
  if (text.search(NEEDS_ESCAPE) >= 0) return 'QUOTE_DOUBLE';
  if (text.includes('\n')) return isKey || UNSAFE_AS_BLOCK.test(text) ? 'QUOTE_DOUBLE' : 'BLOCK_LITERAL';
  const isPlain =
    resolvePlainScalar(text) === text && !UNSAFE_AS_PLAIN.test(text) && !NUMBER_OR_DATE_TO_SOME_READER.test(text);
  if (isPlain) return 'PLAIN';
  return /["\\]/.test(text) && !/['\t]/.test(text) ? 'QUOTE_SINGLE' : 'QUOTE_DOUBLE';
}
