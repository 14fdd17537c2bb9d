// One YAML manifest. js-yaml decides whether it parses, and its listener tells where each value stands.
import { load, Schema, Type, YAMLException, type State } from 'js-yaml';
import { isJsonObject, type JsonObject, type JsonPath, type JsonValue } from '../../lib/core/json.js';
import { MAX_ALIASED_VALUES, MAX_NESTING } from './limits.js';
import { Refusal, tooDeep, tooManyAliased, type Parsed, type Part, type Problem } from './parsed.js';
import { mapOf } from './yaml-map.js';
import { isSurprisingBoolean, notFinite, resolvePlainScalar, resolveTaggedScalar } from './yaml-scalar.js';

/** Like kubectl, it takes any tag: the empty prefix matches them all. */
const KUBECTL_SCHEMA = new Schema({
  implicit: [new Type('plain', { kind: 'scalar', construct: resolvePlainScalar })],
  explicit: [
    new Type('', { kind: 'scalar', multi: true, construct: (text, tag) => resolveTaggedScalar(`${text ?? ''}`, tag) }),
    new Type('', { kind: 'sequence', multi: true }),
    new Type('', { kind: 'mapping', multi: true }),
  ],
});

const SPACE = /(?:\s+|#.*)*/y;
const SPACE_ANCHORS_AND_TAGS = /(?:\s+|#.*|[&!]\S*)*/y;

/** A value, and the stretch of text that was read for it. */
interface Span {
  from: number;
  to: number;
  value: JsonValue;
  /** Keys, values and items, in the order of the text. */
  children?: Span[];
}

export function parseManifest(text: string): Parsed {
  const { value, problems } = new Reading(text);
  // Few documents are asked for a place, so that takes a second reading.
  let located: Reading | undefined;
  const find: Reading['find'] = (path, part) => (located ??= new Reading(text, new Map())).find(path, part);
  return {
    value,
    problems,
    offsetOf: (path, part) => startOf(find(path, part).span, text),
    booleanWordAt(path, part) {
      const { span, isExact } = find(path, part);
      const word = text.slice(startOf(span, text), span.to);
      return isExact && typeof span.value === 'boolean' && isSurprisingBoolean(word) ? word : undefined;
    },
  };
}

function skip(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : offset;
}

/** A value that is left out stands right after its colon. */
function startOf({ from, to }: Span, text: string): number {
  const start = skip(SPACE_ANCHORS_AND_TAGS, text, from);
  return start < to ? start : from;
}

class Reading {
  readonly value: JsonValue;
  readonly problems: Problem[] = [];
  private readonly text: string;
  /** The spans of maps and lists. Without it, a span is forgotten once its parent is read. */
  private readonly collections: Map<JsonValue, Span> | undefined;
  private readonly indexes = new Map<Span, Map<string, [Span, Span]>>();
  private readonly open: Span[] = [];
  private root: Span = { from: 0, to: 0, value: null };
  private aliasedValues = 0;

  constructor(text: string, collections?: Map<JsonValue, Span>) {
    this.text = text;
    this.collections = collections;
    const listener = (event: string, state: State): void => (event === 'open' ? this.begin(state) : this.end(state));
    // `json` lets a key be given twice, and the listener keeps our own limit on depth.
    const options = { schema: KUBECTL_SCHEMA, json: true, maxDepth: Infinity, listener };
    try {
      load(text, options);
    } catch (thrown) {
      if (!(thrown instanceof YAMLException)) throw thrown;
      throw new Refusal('invalid-yaml', thrown.mark?.position ?? 0, `invalid YAML: ${thrown.reason}`);
    }
    this.problems.sort((a, b) => a.offset - b.offset);
    this.value = this.aliasedValues > 0 ? this.unshared(this.root.value, 0) : this.root.value;
  }

  find(path: JsonPath, part: Part): { span: Span; isExact: boolean } {
    let [key, span] = [this.root, this.root];
    for (const segment of path) {
      const entry = this.entriesByKey(this.collections?.get(span.value) ?? span).get(String(segment));
      if (!entry) return { span: key, isExact: false };
      [key, span] = entry;
    }
    return { span: part === 'key' ? key : span, isExact: true };
  }

  private entriesByKey(parent: Span): Map<string, [Span, Span]> {
    let index = this.indexes.get(parent);
    if (index) return index;
    this.indexes.set(parent, (index = new Map()));
    const entries = this.entriesOf(parent);
    if (isJsonObject(parent.value))
      for (const [key, value] of entries) index.set(`${key.value as string}`, [key, value ?? key]);
    if (!Array.isArray(parent.value)) return index;
    let next = 0;
    for (const [position, item] of parent.value.entries()) {
      const span = entries[next]?.[0];
      // A dash with nothing after it has no span.
      if (!span || (item === null && span.value !== null)) continue;
      index.set(String(position), [span, span]);
      next++;
    }
    return index;
  }

  /** Each item or key, with the value that follows its colon. */
  private entriesOf({ children = [] }: Span): [Span, Span | undefined][] {
    const entries: [Span, Span | undefined][] = [];
    for (let at = 0; at < children.length; at++) {
      const key = children[at]!;
      const hasValue = this.text[key.to] === ':' || this.text[skip(SPACE, this.text, key.to)] === ':';
      // js-yaml also reports its look for one more key.
      if (hasValue || key.to > key.from) entries.push([key, hasValue ? children[++at] : undefined]);
    }
    return entries;
  }

  private begin({ position }: State): void {
    if (this.open.length > MAX_NESTING + 1) throw tooDeep(position);
    this.open.push({ from: position, to: position, value: null, children: undefined });
  }

  private end({ position, kind, result }: State): void {
    let span = this.open.pop()!;
    span.to = position;
    const value = (span.value = result as JsonValue);
    if (typeof value === 'number' && !Number.isFinite(value)) {
      const start = startOf(span, this.text);
      throw notFinite(start, this.text.slice(start, position));
    }
    if (typeof value === 'object' && value !== null) {
      // What might have been a key is reported twice, one inside the other.
      if (span.children?.[0]?.value === value) span = span.children[0];
      else if (kind === null) this.countAliased(value, span, this.open.length);
      else {
        if (!Array.isArray(value)) this.finishMap(value, span);
        this.collections?.set(value, span);
      }
    }
    if (!this.collections) span.children = undefined;
    const parent = this.open.at(-1);
    if (parent) (parent.children ??= []).push(span);
    else this.root = span;
  }

  /** js-yaml is silent on keys that are repeated or no scalars, and merges in another order than kubectl. */
  private finishMap(map: JsonObject, span: Span): void {
    const entries = this.entriesOf(span);
    const names = Object.keys(map);
    if (names.length === entries.length && entries.every(([{ value }]) => typeof value === 'string' && value !== '<<'))
      return;
    const written = entries.map(([key, value]) => {
      const offset = startOf(key, this.text);
      return { key: key.value, value: value?.value ?? null, offset, isMerge: this.text.slice(offset, key.to) === '<<' };
    });
    const finished = mapOf(written, this.problems);
    // Anchors already point at this object.
    for (const name of names) delete map[name];
    Object.defineProperties(map, Object.getOwnPropertyDescriptors(finished));
  }

  private countAliased(value: JsonValue, alias: Span, depth: number): void {
    if (depth > MAX_NESTING + 1) throw tooDeep(startOf(alias, this.text));
    if (++this.aliasedValues > MAX_ALIASED_VALUES) throw tooManyAliased(startOf(alias, this.text));
    if (typeof value !== 'object' || value === null) return;
    for (const child of Object.values(value)) this.countAliased(child, alias, depth + 1);
  }

  /** Aliases share their anchor's value, which may even hold itself. */
  private unshared(value: JsonValue, depth: number): JsonValue {
    if (depth > MAX_NESTING) throw tooDeep(0);
    if (Array.isArray(value)) return value.map((item) => this.unshared(item, depth + 1));
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, this.unshared(child, depth + 1)]));
  }
}
