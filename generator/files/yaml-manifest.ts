// One YAML manifest. js-yaml decides whether it parses, and its listener tells where each value stands.
import { load, Schema, Type, YAMLException, type State } from 'js-yaml';
import { isJsonObject, type JsonObject, type JsonPath, type JsonValue } from '../../lib/core/json.js';
import { MAX_ALIASED_VALUES, MAX_NESTING } from './limits.js';
import { Refusal, tooDeep, tooManyAliased, type Parsed, type Part, type Problem } from './parsed.js';
import { mapOf } from './yaml-map.js';
import { KubectlRefusals, type NodeFacts } from './yaml-refusals.js';
import { isSurprisingBoolean, notFinite, resolvePlainScalar, resolveTaggedScalar } from './yaml-scalar.js';
import { afterSpace, columnOf, startOf, type Span } from './yaml-span.js';
import { MAX_STAND_INS, withoutStandIns, withStandIn } from './yaml-stand-ins.js';

/** Like kubectl, it takes any tag: the empty prefix matches them all. */
const KUBECTL_SCHEMA = new Schema({
  implicit: [new Type('plain', { kind: 'scalar', construct: resolvePlainScalar })],
  explicit: [
    new Type('', { kind: 'scalar', multi: true, construct: (text, tag) => resolveTaggedScalar(`${text ?? ''}`, tag) }),
    new Type('', { kind: 'sequence', multi: true }),
    new Type('', { kind: 'mapping', multi: true }),
  ],
});

/** The root and the value of `items`, each of which may be reported twice. */
const LIST_DEPTH = 3;
const DOCUMENT_END = /\.\.\.(?=\s|$)/y;

/** Stops js-yaml where kubectl stops reading. */
class EndOfDocument extends Error {}

/** With `isStrict`, it also refuses what only kubectl refuses. */
export function parseManifest(written: string, isStrict = false): Parsed {
  const { value, problems, text, items, hasBooleanWords } = firstReading(written, isStrict);
  // Few documents are asked for a place, so that takes a second reading: of one item, where the document is a List.
  let located: { item: Span | undefined; reading: Reading; shift: number } | undefined;
  const find = (path: JsonPath, part: Part): { offset: number; word: string | undefined } => {
    const item = path[0] === 'items' && path.length > 2 ? items?.[Number(path[1])] : undefined;
    if (!located || located.item !== item) {
      const start = item ? afterSpace(text, item.from) : 0;
      const indent = item && text[start] !== '{' ? columnOf(text, start) : 0;
      const own = item ? ' '.repeat(indent) + text.slice(start, item.to) : text;
      const reading = new Reading(own, { collections: new Map(), hasStandIns: text !== written });
      located = { item, reading, shift: start - indent };
    }
    const { reading, shift } = located;
    const { span, isExact } = reading.find(item ? path.slice(2) : path, part);
    const start = startOf(span, reading.text);
    const word = isExact && typeof span.value === 'boolean' ? reading.text.slice(start, span.to) : undefined;
    return { offset: start + shift, word };
  };
  return {
    value,
    problems,
    offsetOf(path, part) {
      const item = path[0] === 'items' && path.length === 2 ? items?.[Number(path[1])] : undefined;
      return item ? startOf(item, text) : find(path, part).offset;
    },
    hasBooleanWords,
    booleanWordAt(path, part) {
      const word = hasBooleanWords ? find(path, part).word : undefined;
      return word !== undefined && isSurprisingBoolean(word) ? word : undefined;
    },
  };
}

function firstReading(written: string, isStrict: boolean): Reading {
  for (let [text, count] = [written, 0]; ; count++) {
    try {
      return new Reading(text, {
        refusals: isStrict ? new KubectlRefusals(written) : undefined,
        hasStandIns: count > 0,
      });
    } catch (thrown) {
      if (!(thrown instanceof YAMLException)) throw thrown;
      const at = thrown.mark?.position ?? 0;
      const mended = count < MAX_STAND_INS ? withStandIn(text, at) : undefined;
      if (mended === undefined) throw new Refusal('invalid-yaml', at, `invalid YAML: ${thrown.reason}`);
      text = mended;
    }
  }
}

interface ReadingOptions {
  /** Gets the spans of maps and lists. Without it, a span is forgotten once its parent is read. */
  collections?: Map<JsonValue, Span>;
  refusals?: KubectlRefusals | undefined;
  hasStandIns: boolean;
}

class Reading {
  readonly value: JsonValue;
  readonly problems: Problem[] = [];
  readonly text: string;
  /** The items of a List, where each can be read alone. */
  readonly items: Span[] | undefined;
  hasBooleanWords = false;
  private readonly outerLists = new Map<JsonValue, Span[] | undefined>();
  private hasAnchors = false;
  private readonly collections: Map<JsonValue, Span> | undefined;
  private readonly refusals: KubectlRefusals | undefined;
  private readonly hasStandIns: boolean;
  private readonly indexes = new Map<Span, Map<string, [Span, Span]>>();
  private readonly open: Span[] = [];
  private root: Span = { from: 0, to: 0, value: null };
  private aliasedValues = 0;
  private ignoredFrom = Infinity;

  constructor(text: string, { collections, refusals, hasStandIns }: ReadingOptions) {
    this.text = text;
    this.collections = collections;
    this.refusals = refusals;
    this.hasStandIns = hasStandIns;
    const listener = (event: string, state: State): void =>
      event === 'open' ? this.begin(state) : this.end(state as State & NodeFacts);
    // `json` lets a key be given twice, and the listener keeps our own limit on depth.
    const options = { schema: KUBECTL_SCHEMA, json: true, maxDepth: Infinity, listener };
    try {
      load(text, options);
    } catch (thrown) {
      if (!(thrown instanceof EndOfDocument)) throw thrown;
    }
    refusals?.finish(this.ignoredFrom);
    this.problems.sort((a, b) => a.offset - b.offset);
    this.value = this.aliasedValues > 0 ? this.unshared(this.root.value, 0) : this.root.value;
    const items = isJsonObject(this.value) && !this.hasAnchors ? this.value.items : undefined;
    const spans = Array.isArray(items) && items.every(isJsonObject) ? this.outerLists.get(items) : undefined;
    this.items = spans?.length === (items as JsonValue[] | undefined)?.length ? spans : undefined;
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
      const hasValue = this.hasValue(key);
      // js-yaml also reports its look for one more key.
      if (hasValue || key.to > key.from) entries.push([key, hasValue ? children[++at] : undefined]);
    }
    return entries;
  }

  private hasValue({ to }: Span): boolean {
    return this.text[to] === ':' || this.text[afterSpace(this.text, to)] === ':';
  }

  private begin({ position }: State): void {
    if (this.open.length > MAX_NESTING + 1) throw tooDeep(position);
    this.open.push({ from: position, to: position, value: null, children: undefined });
  }

  private end(state: State & NodeFacts): void {
    const { open } = this;
    let span = open.pop()!;
    span.to = state.position;
    if (this.hasStandIns && typeof state.result === 'string') state.result = withoutStandIns(state.result);
    if (state.anchor !== null) this.hasAnchors = true;
    const value = (span.value = state.result as JsonValue);
    this.refusals?.see(span, state, open);
    if (typeof value === 'object' && value !== null) span = this.endCollection(value, span, state.kind);
    else if (typeof value !== 'string') this.endOtherScalar(value, span);
    if (!this.collections) span.children = undefined;
    if (open.length === 0) return this.finishRoot(span, state.position);
    const parent = open[open.length - 1]!;
    if (parent.children) parent.children.push(span);
    else parent.children = [span];
  }

  private endOtherScalar(value: JsonValue, span: Span): void {
    if (typeof value === 'boolean') this.hasBooleanWords ||= isSurprisingBoolean(this.written(span));
    else if (typeof value === 'number' && !Number.isFinite(value))
      throw notFinite(startOf(span, this.text), this.written(span));
  }

  private written(span: Span): string {
    return this.text.slice(startOf(span, this.text), span.to);
  }

  /** Gives the span that stands for the value. */
  private endCollection(value: JsonObject | JsonValue[], span: Span, kind: string | null): Span {
    // What might have been a key is reported twice, one inside the other.
    if (span.children?.[0]?.value === value) return span.children[0];
    if (kind === null) {
      this.countAliased(value, span, this.open.length);
      return span;
    }
    if (!Array.isArray(value)) {
      if (!this.isOrdinaryMap(value, span)) this.finishMap(value, span);
    } else if ((span.children?.length ?? 0) > value.length) this.finishPairs(value, span);
    this.collections?.set(value, span);
    if (kind === 'sequence' && this.open.length <= LIST_DEPTH) this.outerLists.set(value, span.children);
    return span;
  }

  /** kubectl reads up to `...`, or to a line that is indented less than the first, and says nothing of the rest. */
  private finishRoot(root: Span, end: number): void {
    const { text } = this;
    this.root = root;
    let rest = afterSpace(text, end);
    if (rest >= text.length) return;
    DOCUMENT_END.lastIndex = rest;
    if (columnOf(text, rest) === 0 && DOCUMENT_END.test(text)) rest = afterSpace(text, rest + 3);
    else if (!isJsonObject(root.value) || columnOf(text, rest) >= columnOf(text, startOf(root, text))) return;
    if (rest >= text.length) return;
    this.ignoredFrom = rest;
    const message = 'kubectl ignores the rest of this document';
    const hint = 'Indent it as the first line is, or put --- before it.';
    this.problems.push({ severity: 'warning', code: 'ignored-text', offset: rest, message, hint });
    throw new EndOfDocument();
  }

  /** Whether each key is text that is given once. */
  private isOrdinaryMap(map: JsonObject, { children = [] }: Span): boolean {
    let count = 0;
    for (let at = 0; at < children.length; at++) {
      const key = children[at]!;
      const hasValue = this.hasValue(key);
      if (!hasValue && key.to <= key.from) continue;
      if (typeof key.value !== 'string' || key.value === '<<') return false;
      if (hasValue && this.keepsColon(key, children[++at])) return false;
      count++;
    }
    return count === Object.keys(map).length;
  }

  /** js-yaml is silent on keys that are repeated or no scalars, and merges in another order than kubectl. */
  private finishMap(map: JsonObject, span: Span): void {
    const written = this.entriesOf(span).map(([key, value]) => {
      const offset = startOf(key, this.text);
      if (this.keepsColon(key, value)) key.value = this.text.slice(offset, key.to + 1);
      return { key: key.value, value: value?.value ?? null, offset, isMerge: this.text.slice(offset, key.to) === '<<' };
    });
    const finished = mapOf(written, this.problems);
    // Anchors already point at this object.
    for (const name of Object.keys(map)) delete map[name];
    Object.defineProperties(map, Object.getOwnPropertyDescriptors(finished));
  }

  /** In `[a: b]`, an item is a map without brackets of its own. */
  private finishPairs(list: JsonValue[], span: Span): void {
    if (this.text[span.to - 1] !== ']') return;
    for (const [position, [key, value]] of this.entriesOf(span).entries()) {
      if (!value) continue;
      const offset = startOf(key, this.text);
      list[position] = this.keepsColon(key, value)
        ? this.text.slice(offset, key.to + 1)
        : mapOf([{ key: key.value, value: value.value, offset, isMerge: false }], this.problems);
    }
  }

  /** To kubectl, the colon in `{a:}` or `[a:]` is part of the text. */
  private keepsColon(key: Span, value: Span | undefined): boolean {
    return value?.value === null && /^[^"'\s[\]{},]:[,\]}]/.test(this.text.slice(key.to - 1, key.to + 2));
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
