// One YAML document of a source or the config, with positions, and with the values that kubectl would send.
import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';
import type { JsonObject, JsonPath, JsonValue } from '../../lib/core/json.js';
import { MAX_ALIASED_VALUES, MAX_NESTING } from './limits.js';
import { Refusal, tooDeep, tooManyAliased, type Parsed, type Part, type Problem } from './parsed.js';
import { mapOf } from './yaml-map.js';
import { isSurprisingBoolean, notFinite, resolvePlainScalar, resolveTaggedScalar, type Scalar } from './yaml-scalar.js';

let yaml: typeof Yaml;

export function parseSource(text: string): Parsed {
  yaml ??= createRequire(import.meta.url)('yaml') as typeof Yaml;
  const document = yaml.parseDocument(text, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
  const [fault] = document.errors;
  if (fault?.code === 'RESOURCE_EXHAUSTION') throw tooDeep(fault.pos[0]);
  if (fault) throw new Refusal('invalid-yaml', fault.pos[0], `invalid YAML: ${fault.message}`);

  const tree = new YamlTree(document.contents);
  return {
    value: tree.value,
    problems: tree.problems.sort((a, b) => a.offset - b.offset),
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
  const value = isPlain(node) ? resolvePlainScalar(text) : resolveTaggedScalar(text, node.tag);
  if (typeof value === 'number' && !Number.isFinite(value)) throw notFinite(offsetOf(node), text);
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
    if (via && ++this.aliasedValues > MAX_ALIASED_VALUES) throw tooManyAliased(offsetOf(via));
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
    const pairs = new Map<string, Yaml.Pair>();
    const entries = node.items.map((pair) => {
      const key = this.convert(pair.key, depth, via);
      if (typeof key !== 'object') pairs.set(String(key), pair);
      const isMerge = isPlain(pair.key) && key === '<<';
      return { key, value: this.convert(pair.value, depth, via), offset: offsetOf(pair.key), isMerge };
    });
    this.pairsByKey.set(node, pairs);
    return mapOf(entries, via ? [] : this.problems);
  }
}
