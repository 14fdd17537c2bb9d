// Any one YAML document, with positions, and with the values that kubectl would send.
import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';
import { isJsonObject, setOwn, type JsonObject, type JsonPath, type JsonValue } from '../../lib/core/json.js';
import { MAX_ALIASED_VALUES, MAX_NESTING } from './limits.js';
import { duplicateKey, Refusal, tooDeep, type Parsed, type Part, type Problem } from './parsed.js';
import { isSurprisingBoolean, resolvePlainScalar, type Scalar } from './yaml-scalar.js';

let yaml: typeof Yaml;

const CORE_TAG = 'tag:yaml.org,2002:';
const RESOLVED_TAGS = ['int', 'float', 'bool', 'null'].map((name) => CORE_TAG + name);

export function parseYaml(text: string): Parsed {
  yaml ??= createRequire(import.meta.url)('yaml') as typeof Yaml;
  const document = yaml.parseDocument(text, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
  const [fault] = document.errors;
  if (fault?.code === 'RESOURCE_EXHAUSTION') throw tooDeep(fault.pos[0]);
  if (fault) throw new Refusal('invalid-yaml', fault.pos[0], `invalid YAML: ${fault.message}`);

  const tree = new YamlTree(document.contents);
  return {
    value: tree.value,
    problems: tree.problems,
    offsetOf: (path, part) => offsetOf(tree.find(path, part).node),
    booleanWordAt(path, part) {
      const { node, isExact } = tree.find(path, part);
      return isExact && isPlain(node) && isSurprisingBoolean(node.value) ? node.value : undefined;
    },
  };
}

function offsetOf(node: unknown): number {
  return (yaml.isNode(node) && node.range?.[0]) || 0;
}

function isPlain(node: unknown): node is Yaml.Scalar<string> {
  return yaml.isScalar(node) && node.type === 'PLAIN' && node.tag === undefined;
}

function scalarValue(node: Yaml.Scalar): Scalar {
  const text = node.source ?? '';
  if (node.tag === `${CORE_TAG}binary`) return Buffer.from(text, 'base64').toString();
  const value = isPlain(node) || RESOLVED_TAGS.includes(node.tag ?? '') ? resolvePlainScalar(text) : text;
  if (typeof value === 'number' && !Number.isFinite(value)) {
    const message = `${text} is a number that JSON cannot hold`;
    throw new Refusal('invalid-yaml', offsetOf(node), message, 'Quote it if it is a string.');
  }
  return value;
}

class YamlTree {
  readonly problems: Problem[] = [];
  readonly value: JsonValue;
  private readonly root: unknown;
  private readonly anchors = new Map<string, unknown>();
  private readonly aliasTargets = new Map<Yaml.Alias, unknown>();
  private readonly pairsByKey = new Map<unknown, Map<string, Yaml.Pair>>();
  private aliasedValues = 0;

  constructor(root: unknown) {
    this.root = root;
    this.value = this.convert(root, 0, undefined);
  }

  find(path: JsonPath, part: Part): { node: unknown; isExact: boolean } {
    let node = this.root;
    let key = node;
    for (const segment of path) {
      const parent = yaml.isAlias(node) ? this.aliasTargets.get(node) : node;
      const pair = this.pairsByKey.get(parent)?.get(String(segment));
      const child = yaml.isSeq(parent) ? parent.items[Number(segment)] : (pair?.value ?? pair?.key);
      if (!child) return { node: key, isExact: false };
      [node, key] = [child, pair?.key ?? child];
    }
    return { node: part === 'key' ? key : node, isExact: true };
  }

  /** `via` is the outermost alias that led here. */
  private convert(node: unknown, depth: number, via: Yaml.Alias | undefined): JsonValue {
    if (depth > MAX_NESTING) throw tooDeep(offsetOf(via ?? node));
    if (via && ++this.aliasedValues > MAX_ALIASED_VALUES) {
      const message = `aliases expand to more than the limit of ${MAX_ALIASED_VALUES} values`;
      throw new Refusal('alias-expansion', offsetOf(via), message);
    }
    if (yaml.isAlias(node)) return this.convert(this.targetOf(node), depth, via ?? node);
    if (!via && yaml.isNode(node) && node.anchor) this.anchors.set(node.anchor, node);
    if (yaml.isSeq(node)) return node.items.map((item) => this.convert(item, depth + 1, via));
    if (yaml.isMap(node)) return this.convertMap(node, depth + 1, via);
    return yaml.isScalar(node) ? scalarValue(node) : null;
  }

  private targetOf(alias: Yaml.Alias): unknown {
    const target = this.aliasTargets.get(alias) ?? this.anchors.get(alias.source);
    if (!target) throw new Refusal('invalid-yaml', offsetOf(alias), `no anchor &${alias.source} comes before this`);
    this.aliasTargets.set(alias, target);
    return target;
  }

  private convertMap(node: Yaml.YAMLMap, depth: number, via: Yaml.Alias | undefined): JsonObject {
    const object: JsonObject = {};
    const pairs = new Map<string, Yaml.Pair>();
    for (const pair of node.items) {
      if (isPlain(pair.key) && pair.key.value === '<<') {
        merge(object, this.convert(pair.value, depth, via), offsetOf(pair.key));
        continue;
      }
      const key = this.convert(pair.key, depth, via);
      if (typeof key === 'object') {
        const hint = 'Quote it if it is a string. A template such as {{ .name }} must be rendered first.';
        throw new Refusal('invalid-yaml', offsetOf(pair.key), 'a key must be a string, a number or a boolean', hint);
      }
      const name = String(key);
      if (!via && pairs.has(name)) this.problems.push(duplicateKey(offsetOf(pair.key), name));
      pairs.set(name, pair);
      setOwn(object, name, this.convert(pair.value, depth, via));
    }
    this.pairsByKey.set(node, pairs);
    return object;
  }
}

/** As in kubectl, a merge replaces the keys written above it, and of several maps the first wins. */
function merge(object: JsonObject, merged: JsonValue, offset: number): void {
  for (const map of Array.isArray(merged) ? merged.toReversed() : [merged]) {
    if (!isJsonObject(map)) throw new Refusal('invalid-yaml', offset, '<< takes a map or a list of maps');
    for (const [key, value] of Object.entries(map)) setOwn(object, key, value);
  }
}
