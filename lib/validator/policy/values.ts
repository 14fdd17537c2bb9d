// Objects as expressions read them: without a schema, and with holes where only a cluster knows the value.
import { getOwn, setOwn, type JsonValue } from '../../core/json.js';
import { integerIn } from '../cel/run/resource-values.js';
import { List, Mapping } from '../cel/values/collections.js';
import { countVisits } from '../cel/values/meter.js';
import { Unknown, type Failure, type Result, type Value } from '../cel/values/values.js';

export type Seen = JsonValue | Unknown | Seen[] | SeenObject;

export interface SeenObject {
  [key: string]: Seen;
}

export const isSeenObject = (value: Seen | undefined): value is SeenObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Unknown);

export function seenAt(root: Seen | undefined, ...keys: string[]): Seen | undefined {
  return keys.reduce(
    (parent, key) => (parent instanceof Unknown ? parent : isSeenObject(parent) ? getOwn(parent, key) : undefined),
    root,
  );
}

/** A copy in which a text with a placeholder is unknown, and so is a list of such texts, or a map with such a key. */
export function withoutPlaceholders(json: JsonValue, placeholder: RegExp | undefined): Seen {
  if (typeof json === 'string') {
    const found = placeholder?.exec(json);
    return found ? new Unknown(`the value of ${found[0]}`) : json;
  }
  if (typeof json !== 'object' || json === null) return json;
  if (Array.isArray(json)) {
    const items = json.map((item) => withoutPlaceholders(item, placeholder));
    return items.find((item) => item instanceof Unknown) ?? items;
  }
  const copy: SeenObject = {};
  for (const [key, value] of Object.entries(json)) {
    if (placeholder?.test(key)) return withoutPlaceholders(key, placeholder);
    setOwn(copy, key, withoutPlaceholders(value, placeholder));
  }
  return copy;
}

function unknownIn(seen: Seen): Unknown | undefined {
  if (seen instanceof Unknown) return seen;
  if (typeof seen !== 'object' || seen === null) return undefined;
  const members = Object.values(seen) as Seen[];
  countVisits(members.length);
  for (const member of members) {
    const unknown = unknownIn(member);
    if (unknown) return unknown;
  }
  return undefined;
}

const unknownOf = (value: Value): Unknown | undefined =>
  value instanceof SeenList || value instanceof SeenMapping ? unknownIn(value.seen) : undefined;

class SeenList extends List {
  constructor(readonly seen: Seen[]) {
    super();
  }

  get size(): number {
    return this.seen.length;
  }

  at(index: number): Result {
    return celValue(this.seen[index] as Seen);
  }

  override equals(other: Value): boolean | Failure {
    if (!(other instanceof List) || other.size !== this.size) return false;
    return unknownOf(this) ?? unknownOf(other) ?? super.equals(other);
  }
}

class SeenMapping extends Mapping {
  constructor(readonly seen: SeenObject) {
    super();
  }

  get size(): number {
    return this.keys().length;
  }

  keys(): string[] {
    const keys = Object.keys(this.seen);
    countVisits(keys.length);
    return keys;
  }

  find(key: Value): Result | undefined {
    const member = typeof key === 'string' ? getOwn(this.seen, key) : undefined;
    return member === undefined ? undefined : celValue(member);
  }

  override equals(other: Value): boolean | Failure {
    return other instanceof Mapping && (unknownOf(this) ?? unknownOf(other) ?? super.equals(other));
  }
}

export function celValue(seen: Seen): Result {
  if (typeof seen !== 'object' || seen === null) return integerIn(seen) ?? seen;
  if (seen instanceof Unknown) return seen;
  return Array.isArray(seen) ? new SeenList(seen) : new SeenMapping(seen);
}
