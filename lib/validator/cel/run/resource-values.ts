// A resource's JSON as values, converted only as far as a rule reads it.
import { Buffer } from 'node:buffer';
import { equalJson, getOwn, isJsonObject, type JsonObject, type JsonValue } from '../../../core/json.js';
import { parseDuration } from '../../formats/duration.js';
import { FIRST_VERSION } from '../../versions.js';
import { escapeFieldName, unescapeFieldName } from '../field-names.js';
import { parseDate, parseDateTime } from '../library/timestamp-text.js';
import type { TypedSchema } from '../typed-schema.js';
import { ArrayList, List, Mapping } from '../values/collections.js';
import { allowSize, countVisits } from '../values/meter.js';
import { Composite, Duration, Failure, NO_OVERLOAD, sameResult, typeNameOf, unhashable } from '../values/values.js';
import type { Result, Value } from '../values/values.js';

/** A value that `+` put into a resource's list. The server reads it again by that list's schema. */
export class Appended {
  constructor(readonly value: Result) {}
}

type Item = JsonValue | Appended;

const URL_SAFE_BASE64 = /^[\w-]*={0,2}$/;

export function integerIn(json: JsonValue): bigint | undefined {
  if (typeof json === 'bigint') return json;
  return typeof json === 'number' && Number.isInteger(json) && Math.abs(json) < 2 ** 63 ? BigInt(json) : undefined;
}

function wrongType(json: JsonValue, node: TypedSchema): Failure {
  const found = Array.isArray(json) ? 'array' : typeof json;
  return new Failure(`invalid data, expected ${node.shape}, got ${found}`);
}

export function toValue(json: JsonValue, node: TypedSchema): Result {
  if (json === null) {
    return node.schema.nullable ? null : new Failure('invalid data, got null for schema with nullable=false');
  }
  switch (node.shape) {
    case 'string':
      return typeof json === 'string' ? json : wrongType(json, node);
    case 'boolean':
      return typeof json === 'boolean' ? json : wrongType(json, node);
    case 'object':
    case 'map':
      return isJsonObject(json) ? new ResourceObject(json, node) : wrongType(json, node);
    case 'list':
      return Array.isArray(json) ? resourceList(json, node) : wrongType(json, node);
    case 'integer':
      return integerIn(json) ?? wrongType(json, node);
    case 'number':
      return typeof json === 'number' || typeof json === 'bigint' ? Number(json) : wrongType(json, node);
    case 'int-or-string':
      return typeof json === 'string' ? json : (integerIn(json) ?? wrongType(json, node));
    case 'unknown':
      return new FreeForm(json);
    default:
      if (typeof json !== 'string') return wrongType(json, node);
      return parseFormatted(json, node) ?? new Failure(`Invalid ${node.shape} formatted string ${json}`);
  }
}

function parseFormatted(text: string, { shape }: TypedSchema): Value | undefined {
  if (shape === 'date') return parseDate(text);
  if (shape === 'date-time') return parseDateTime(text);
  if (shape === 'byte') {
    // The schema's format wants + and /, while rules decode with - and _.
    const encoded = text.replace(/[\r\n]/g, '');
    return encoded.length % 4 === 0 && URL_SAFE_BASE64.test(encoded) ? Buffer.from(encoded, 'base64url') : undefined;
  }
  const nanoseconds = parseDuration(text);
  return nanoseconds === undefined ? undefined : new Duration(nanoseconds);
}

/** Data without a type. A rule meets it only inside a comparison of its parents. */
class FreeForm extends Composite {
  constructor(readonly json: JsonValue) {
    super();
  }

  get typeName(): string {
    return 'unknown';
  }

  equals(other: Value): boolean {
    return other instanceof FreeForm && equalJson(this.json, other.json);
  }
}

/** An object of a resource, with or without its schema. */
export abstract class JsonMapping extends Mapping {
  constructor(readonly json: JsonObject) {
    super();
  }

  get size(): number {
    return Object.keys(this.json).length;
  }
}

/** A list of a resource that has lost its schema. */
export class UntypedList extends ArrayList {}

export class ResourceObject extends JsonMapping {
  constructor(
    json: JsonObject,
    readonly node: TypedSchema,
  ) {
    super(json);
  }

  keys(): string[] {
    const keys = Object.keys(this.json);
    countVisits(keys.length);
    if (this.node.shape === 'map') return keys;
    return keys.filter((key) => this.node.property(key)).map((key) => escapeFieldName(key) ?? key);
  }

  find(key: Value): Result | undefined {
    return typeof key === 'string' ? new Field(key).of(this) : NO_OVERLOAD;
  }

  override equals(other: Value): boolean | Failure {
    if (!(other instanceof Mapping)) return NO_OVERLOAD;
    const keys = Object.keys(this.json);
    if (keys.length !== other.size) return false;
    countVisits(keys.length);
    for (const key of keys) {
      const same = this.sameEntry(key, other);
      if (same !== true) return same;
    }
    return true;
  }

  private sameEntry(key: string, other: Mapping): boolean | Failure {
    if (this.node.element ?? this.node.property(key)) {
      const [mine, theirs] = [this.find(key), other.find(key)];
      if (mine === undefined && this.node.version < FIRST_VERSION.nullFieldEquality) return false;
      return mine === undefined || theirs === undefined ? mine === theirs : sameResult(mine, theirs);
    }
    // An undeclared field is compared only where both sides have it.
    if (!(other instanceof ResourceObject)) return NO_OVERLOAD;
    return !Object.hasOwn(other.json, key) || equalJson(this.json[key], other.json[key]);
  }
}

/** A name that a rule selects. It mostly meets one schema, so it keeps what it has learned of the last. */
export class Field {
  private parent: TypedSchema | undefined;
  /** The key in the JSON, where the schema has it. */
  private key: string | undefined;
  private node: TypedSchema | undefined;
  private mayBeInherited = false;

  constructor(private readonly name: string) {}

  /** An object's null field counts as absent, and a map's null value does not. */
  of({ json, node: parent }: ResourceObject): Result | undefined {
    if (parent !== this.parent) this.learn(parent);
    const { key, node } = this;
    if (node === undefined) return undefined;
    const value = this.mayBeInherited ? getOwn(json, key!) : json[key!];
    return value === undefined || (value === null && parent.shape !== 'map') ? undefined : toValue(value, node);
  }

  private learn(parent: TypedSchema): void {
    this.parent = parent;
    const isMap = parent.shape === 'map';
    const key = (this.key = isMap ? this.name : unescapeFieldName(this.name));
    this.node = key === undefined ? undefined : isMap ? parent.element : parent.property(key);
    this.mayBeInherited = key !== undefined && key in Object.prototype;
  }
}

function resourceList(items: readonly Item[], node: TypedSchema): List {
  const { listType } = node;
  if (listType === 'set') return new SetList(items, node);
  return listType === 'map' ? new KeyedList(items, node) : new ResourceList(items, node);
}

function reread(value: Result, node: TypedSchema): Result {
  if (value instanceof Failure) return value;
  if (value instanceof JsonMapping) return toValue(value.json, node);
  if (value instanceof UntypedList && node.shape === 'list')
    return resourceList(
      value.items.map((item) => new Appended(item)),
      node,
    );
  if (value instanceof ResourceList && node.shape === 'list') return resourceList(value.items, node);
  const isScalar = typeof value !== 'object' && (typeof value !== 'number' || node.shape === 'number');
  return isScalar
    ? toValue(value, node)
    : new Failure(`invalid data, expected ${node.shape}, got ${typeNameOf(value)}`);
}

export class ResourceList extends List {
  constructor(
    readonly items: readonly Item[],
    protected readonly node: TypedSchema,
  ) {
    super();
  }

  get size(): number {
    return this.items.length;
  }

  at(index: number): Result {
    return this.read(this.items[index] as Item);
  }

  protected read(item: Item): Result {
    return item instanceof Appended ? reread(item.value, this.node.element!) : toValue(item, this.node.element!);
  }

  override contains(value: Value): boolean | Failure {
    let outcome: boolean | Failure = false;
    countVisits(this.size);
    for (const item of this.items) {
      const same = sameResult(this.read(item), value);
      if (same === true) return true;
      outcome ||= same;
    }
    return outcome;
  }

  override concat(other: List): List {
    allowSize(this.size + other.size);
    countVisits(this.size);
    return resourceList(this.merge(other.toArray().map((value) => new Appended(value))), this.node);
  }

  protected merge(added: Appended[]): Item[] {
    return [...this.items, ...added];
  }

  override equals(other: Value): boolean | Failure {
    if (!(other instanceof List)) return NO_OVERLOAD;
    return other.size === this.size && this.sameItems(other.toArray());
  }

  protected sameItems(theirs: Result[]): boolean | Failure {
    for (let i = 0; i < theirs.length; i++) {
      const same = sameResult(this.at(i), theirs[i] as Result);
      if (same !== true) return same;
    }
    return true;
  }
}

/**
 * The server looks up converted values among the items as decoded from JSON. So a whole number in a set of
 * doubles, or any timestamp, is never found, and a set of objects cannot be compared at all.
 */
function memberKey(item: Item): unknown {
  const value = item instanceof Appended ? item.value : typeof item === 'number' ? (integerIn(item) ?? item) : item;
  if (value instanceof Uint8Array) throw unhashable('[]uint8');
  if (value instanceof List || Array.isArray(value)) throw unhashable('[]interface {}');
  if (!(item instanceof Appended) ? isJsonObject(value) : value instanceof Mapping) {
    throw unhashable('map[string]interface {}');
  }
  return item instanceof Appended && value === null ? 'null\ud800' : value;
}

/** `==` ignores order, and `+` is a union. */
class SetList extends ResourceList {
  protected override sameItems(theirs: Result[]): boolean {
    const members = new Set(this.items.map(memberKey));
    return theirs.every((value) => members.has(memberKey(new Appended(value))));
  }

  protected override merge(added: Appended[]): Item[] {
    const members = new Set(this.items.map(memberKey));
    const isNew = (item: Item): boolean => members.size < members.add(memberKey(item)).size;
    return [...this.items, ...added.filter(isNew)];
  }
}

/** `==` ignores order, and `+` replaces the items that have the same keys. */
class KeyedList extends ResourceList {
  /** The server looks keys up by their escaped names, so a key such as `namespace` tells no items apart. */
  private keyOf(item: Item): unknown {
    const json = item instanceof Appended ? item.value instanceof JsonMapping && item.value.json : item;
    if (!isJsonObject(json)) return item;
    const names = this.node.schema['x-kubernetes-list-map-keys'] ?? [];
    const values = names.map((name) => getOwn(json, escapeFieldName(name) ?? name) ?? null);
    return values.map((value) => `${typeof value}:${String(value)}`).join('\ud800');
  }

  private positions(): Map<unknown, number> {
    return new Map(this.items.map((item, i) => [this.keyOf(item), i]));
  }

  protected override sameItems(theirs: Result[]): boolean | Failure {
    const positions = this.positions();
    for (const value of theirs) {
      const position = positions.get(this.keyOf(new Appended(value)));
      const same = position !== undefined && sameResult(this.at(position), value);
      if (same !== true) return same;
    }
    return true;
  }

  protected override merge(added: Appended[]): Item[] {
    const positions = this.positions();
    const merged = [...this.items];
    for (const item of added) merged[positions.get(this.keyOf(item)) ?? merged.length] = item;
    return merged;
  }
}
