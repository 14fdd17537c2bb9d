// Walks from a schema to all that it reaches, checking each and resolving each `$ref`. The result is a graph,
// with cycles where the schema is recursive.
import { isJsonObject, type JsonObject, type JsonPath, type JsonValue } from '../../../lib/core/json.js';
import {
  MAX_MARKS,
  MAX_ORIGINAL_SCHEMAS,
  pastLimit,
  TOO_MANY_MARKS,
  TOO_MANY_SCHEMAS,
} from '../../model/approximation.js';
import { error, type Diagnostic } from '../../model/diagnostic.js';
import { LIST_OF_SCHEMAS, MAP_OF_SCHEMAS, ONE_SCHEMA, type SourceSchema } from '../../model/schema.js';
import { isBuiltInReference, resolveBuiltIn } from './built-in-refs.js';
import { Keywords } from './keywords.js';
import type { Library } from './library.js';
import { checkKeywords } from './meta-schema.js';
import { readOriginal } from './original.js';
import { inside, locate, type Place } from './place.js';
import { collidingWords } from './yaml-words.js';

export interface Linked {
  place: Place;
  /** Absent for `true` and `false`, and for a schema with a fault. */
  keywords?: Keywords;
  subschemas: { keyword: string; key?: string | number; schema: Linked }[];
  target?: Linked;
  builtIn?: SourceSchema;
  /** All that a schema with `x-approximate` says. Nothing below it is linked. */
  original?: SourceSchema;
  diagnostics: Diagnostic[];
}

interface Unresolved {
  node: Linked;
  keywords: Keywords;
}

export class Linker {
  private readonly known = new Map<JsonValue, Linked>();
  private readonly unresolved: Unresolved[] = [];
  private readonly marked: Linked[] = [];

  constructor(private readonly library: Library) {}

  async link(place: Place): Promise<Linked> {
    const root = this.visit(place);
    for (let next = this.unresolved.pop(); next; next = this.unresolved.pop()) await this.resolve(next);
    await this.readOriginals(this.marked.splice(0));
    return root;
  }

  /** The limits hold from here, since reading an original is most of what it costs. */
  private async readOriginals(marked: Linked[]): Promise<void> {
    const refuse = ({ place, diagnostics }: Linked, message: string): void =>
      void diagnostics.push(pastLimit(locate(place, 'x-approximate'), message));
    if (marked.length > MAX_MARKS) return refuse(marked[MAX_MARKS]!, TOO_MANY_MARKS);
    let room = MAX_ORIGINAL_SCHEMAS;
    for (const node of marked) {
      const read = await readOriginal(node.place, this.library, room);
      if (!read) return refuse(node, TOO_MANY_SCHEMAS);
      node.original = read.schema;
      node.diagnostics.push(...read.faults);
      room -= read.size;
    }
  }

  private visit(place: Place): Linked {
    const node: Linked = { place, subschemas: [], diagnostics: [] };
    if (!isJsonObject(place.value)) return node;
    const known = this.known.get(place.value);
    if (known) return known;
    this.known.set(place.value, node);
    if (place.value['x-approximate'] === true) {
      this.marked.push(node);
      return node;
    }

    const keywords = new Keywords(place);
    const shallow: JsonObject = { ...keywords.values };
    const follow = (value: JsonValue, keyword: string, key?: string | number): JsonValue => {
      if (!isJsonObject(value) && typeof value !== 'boolean') return value;
      const steps: JsonPath = key === undefined ? keywords.origin(keyword) : keywords.origin(keyword, key);
      node.subschemas.push({ keyword, key, schema: this.visit(inside(place, ...steps)) });
      return true;
    };
    for (const [keyword, value] of Object.entries(shallow)) {
      if (ONE_SCHEMA.includes(keyword)) shallow[keyword] = follow(value, keyword);
      else if (LIST_OF_SCHEMAS.includes(keyword) && Array.isArray(value)) {
        shallow[keyword] = value.map((item, index) => follow(item, keyword, index));
      } else if (MAP_OF_SCHEMAS.includes(keyword) && isJsonObject(value)) {
        shallow[keyword] = Object.fromEntries(
          Object.entries(value).map(([name, item]) => [name, follow(item, keyword, name)]),
        );
      }
    }

    const faults = checkKeywords(shallow).map(({ path: [keyword, ...rest], message, hint }) =>
      error('invalid-schema', locate(place, ...keywords.origin(String(keyword), ...rest)), message, hint),
    );
    node.diagnostics.push(...keywords.diagnostics, ...faults, ...collidingWords(place.document));
    if (faults.length === 0) node.keywords = keywords;
    if (typeof keywords.values.$ref === 'string') this.unresolved.push({ node, keywords });
    return node;
  }

  private async resolve({ node, keywords }: Unresolved): Promise<void> {
    const reference = keywords.values.$ref as string;
    const at = locate(node.place, ...keywords.origin('$ref'));
    if (isBuiltInReference(reference)) {
      const found = await resolveBuiltIn(reference, at);
      if (Array.isArray(found)) node.diagnostics.push(...found);
      else node.builtIn = found;
      return;
    }
    const target = await this.library.resolve(node.place, reference, at);
    if (Array.isArray(target)) node.diagnostics.push(...target);
    else if (isJsonObject(target.value) || typeof target.value === 'boolean') node.target = this.visit(target);
    else node.diagnostics.push(error('unresolved-ref', at, `$ref ${reference} names something that is not a schema`));
  }
}
