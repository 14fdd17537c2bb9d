// The original as one self-contained JSON Schema, and ajv's verdict on its parts.
import { createRequire } from 'node:module';
import type { Ajv2020 } from 'ajv/dist/2020.js';
import type { FormatsPlugin } from 'ajv-formats';
import { setOwn, type JsonObject, type JsonValue } from '../../lib/core/json.js';
import { forAjv, newAjv } from '../../lib/runtime/webhook/ajv-setup.js';
import { withinTime } from '../../lib/runtime/webhook/time-limit.js';
import { ANYTHING, LISTS, MAPS, NOTHING, ONE, subschemasOf, type Node } from './graph.js';
import { coreOf, demandsOf, takesAll, typesOf } from './kinds.js';

const VERDICT_MILLISECONDS = 20_000;
/** ajv compiles what is nested by recursion, and each definition on its own. */
const MAX_INLINE_DEPTH = 12;

const isAmong = (keywords: readonly string[], keyword: string): boolean => keywords.includes(keyword);

export class Original {
  /** Only what can refuse a value. What is used twice is under `$defs`. */
  readonly jsonSchema: JsonObject;
  private readonly names = new Map<Node, string>();
  private readonly uses = new Map<Node, number>();
  private readonly $defs: JsonObject = {};
  private readonly validators = new Map<Node, (value: unknown) => unknown>();
  private ajv?: Ajv2020;

  constructor(root: Node) {
    this.uses.set(coreOf(root), 2);
    for (const [node] of this.uses) {
      for (const inner of subschemasOf(node).map(coreOf)) this.uses.set(inner, (this.uses.get(inner) ?? 0) + 1);
    }
    const top = this.refer(root, 0, '#');
    for (const [node, name] of this.names) this.$defs[name] = this.written(node, 0, '#');
    this.jsonSchema = { allOf: [top], $defs: this.$defs };
  }

  /** Undefined where ajv cannot tell, in the time or with the stack that it has. */
  takes(node: Node, value: JsonValue): boolean | undefined {
    if (takesAll(node)) return true;
    try {
      const validate = this.validators.get(coreOf(node)) ?? this.compile(coreOf(node));
      return withinTime(VERDICT_MILLISECONDS, () => validate(forAjv(value)) === true);
    } catch {
      this.validators.set(coreOf(node), () => {
        throw new Error('ajv has failed on this schema before');
      });
      return undefined;
    }
  }

  private compile(node: Node): (value: unknown) => unknown {
    if (!this.ajv) {
      const require = createRequire(import.meta.url);
      const loaded = require('ajv/dist/2020.js') as { Ajv2020: typeof Ajv2020 };
      this.ajv = newAjv(loaded.Ajv2020, require('ajv-formats') as FormatsPlugin);
      this.ajv.addSchema({ $defs: this.$defs }, 'original');
    }
    const validate = this.ajv.compile(this.refer(node, 0, 'original#') as object | boolean);
    this.validators.set(node, validate);
    return validate;
  }

  private refer(reference: Node, depth: number, base: string): JsonValue {
    const node = coreOf(reference);
    if (node === ANYTHING || takesAll(node)) return true;
    if (node === NOTHING || typesOf(node) === 0) return false;
    const isShort = demandsOf(node).join() === 'type';
    const isDefined = !isShort && ((this.uses.get(node) ?? 0) > 1 || depth > MAX_INLINE_DEPTH);
    // Once the definitions are written, no further ones can be added.
    if (isDefined && base === '#' && !this.names.has(node)) this.names.set(node, `s${this.names.size}`);
    const name = this.names.get(node);
    return name === undefined ? this.written(node, depth + 1, base) : { $ref: `${base}/$defs/${name}` };
  }

  private written(node: Node, depth: number, base: string): JsonObject {
    const inner = (schema: Node): JsonValue => this.refer(schema, depth, base);
    const json: JsonObject = {};
    for (const keyword of demandsOf(node).filter((each) => each !== 'nullable')) {
      const value = node[keyword];
      if (isAmong(ONE, keyword)) json[keyword] = inner(value as Node);
      else if (isAmong(LISTS, keyword)) json[keyword] = (value as Node[]).map(inner);
      else if (isAmong(MAPS, keyword)) {
        const map = (json[keyword] = {});
        for (const [name, schema] of Object.entries(value as Record<string, Node>)) setOwn(map, name, inner(schema));
      } else json[keyword] = forAjv(value as JsonValue);
    }
    if (node.enum?.length === 0) return { type: 'null' };
    return node.nullable ? { if: { type: 'null' }, else: json } : json;
  }
}
