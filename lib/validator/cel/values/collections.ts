// Lists and maps, and the kinds of them that a rule builds itself.
import { allowSize, countVisits } from './meter.js';
import { Composite, Duration, equal, equalAsLeft, Failure, numberIn, Timestamp, TypeValue, Uint } from './values.js';
import { type Result, unhashable, type Value } from './values.js';

export abstract class List extends Composite {
  get typeName(): string {
    return 'list';
  }

  abstract override get size(): number;

  abstract at(index: number): Result;

  toArray(): Result[] {
    const { size } = this;
    countVisits(size);
    const items: Result[] = [];
    for (let i = 0; i < size; i++) items.push(this.at(i));
    return items;
  }

  contains(value: Value): boolean | Failure {
    return this.toArray().some((item) => !(item instanceof Failure) && equalAsLeft(value, item) === true);
  }

  concat(other: List): List {
    if (this.size === 0) return other;
    return other.size === 0 ? this : new JoinedList(this, other);
  }

  equals(other: Value): boolean | Failure {
    if (!(other instanceof List) || other.size !== this.size) return false;
    return this.toArray().every((item, i) => !differs(item, other.at(i)));
  }
}

/** Inside a list or map that a rule built, items that fail to compare count as equal. */
function differs(a: Result, b: Result): boolean {
  if (a instanceof Failure) return false;
  return b instanceof Failure || equal(a, b) === false;
}

export class ArrayList extends List {
  constructor(readonly items: Result[]) {
    super();
  }

  get size(): number {
    return this.items.length;
  }

  at(index: number): Result {
    return this.items[index] as Result;
  }
}

/** A macro's result while it is gathered, so that each step appends in place. */
export class GrowingList extends ArrayList {
  override concat(other: List): List {
    for (let i = 0; i < other.size; i++) this.items.push(other.at(i));
    return this;
  }
}

/** `+` costs 1 whatever the sizes, so it must not copy. */
export class JoinedList extends List {
  private readonly length: number;

  constructor(
    private readonly first: List,
    private readonly second: List,
  ) {
    super();
    allowSize((this.length = first.size + second.size));
  }

  get size(): number {
    return this.length;
  }

  at(index: number): Result {
    return index < this.first.size ? this.first.at(index) : this.second.at(index - this.first.size);
  }

  override contains(value: Value): boolean | Failure {
    const inFirst = this.first.contains(value);
    if (inFirst === true) return true;
    const inSecond = this.second.contains(value);
    return inSecond === true || inFirst === false ? inSecond : inFirst;
  }
}

export abstract class Mapping extends Composite {
  get typeName(): string {
    return 'map';
  }

  abstract override get size(): number;

  abstract keys(): Value[];

  /** Undefined where the key is absent. */
  abstract find(key: Value): Result | undefined;

  equals(other: Value): boolean | Failure {
    if (!(other instanceof Mapping) || other.size !== this.size) return false;
    return this.keys().every((key) => {
      const theirs = other.find(key);
      return theirs !== undefined && !differs(this.find(key) as Result, theirs);
    });
  }
}

/** Lists and maps are keys by identity. */
function hashKey(key: Value): unknown {
  if (typeof key === 'string') return key;
  if (key instanceof Uint8Array) throw unhashable('types.Bytes');
  // No text holds a lone surrogate, so these cannot clash with a string.
  if (key instanceof Duration || key instanceof Timestamp) return `\ud800${key.typeName}${key.nanoseconds}`;
  if (key instanceof TypeValue) return `\ud800${key.name}`;
  return key instanceof Uint ? `\ud800uint${key.value}` : key;
}

export class BuiltMap extends Mapping {
  private readonly entries = new Map<unknown, [key: Value, value: Result]>();

  get size(): number {
    return this.entries.size;
  }

  keys(): Value[] {
    countVisits(this.size);
    return Array.from(this.entries.values(), ([key]) => key);
  }

  find(key: Value): Result | undefined {
    if (this.size === 0) return undefined;
    const entry = this.entries.get(hashKey(key));
    const number = entry ? undefined : numberIn(key);
    if (number === undefined || !Number.isInteger(Number(number))) return entry?.[1];
    // Any whole number finds an int or a uint, but only a double finds a double.
    return (this.entries.get(BigInt(number)) ?? this.entries.get(hashKey(new Uint(BigInt(number)))))?.[1];
  }

  set(key: Value, value: Result): void {
    this.entries.set(hashKey(key), [key, value]);
  }

  delete(key: Value): void {
    this.entries.delete(hashKey(key));
  }
}
