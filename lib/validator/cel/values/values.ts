// Values while a rule runs. An int is a bigint, a double is a number, and bytes are a Uint8Array.
import { codePointLength } from './text.js';

export type Value = null | boolean | bigint | number | string | Uint8Array | Composite;

/** Errors are values, not exceptions, because `&&` and `||` can discard them. */
export class Failure {
  constructor(readonly message: string) {}
}

/** A value that only a cluster knows, such as the user in a policy. Its message names it. */
export class Unknown extends Failure {}

export type Result = Value | Failure;

export const NO_OVERLOAD = new Failure('no such overload');

/** Ends the evaluation at once: a limit was passed, or the server would panic here. */
export class Abort extends Error {
  constructor(
    readonly kind: 'cost-limit' | 'other',
    message: string,
  ) {
    super(message);
  }
}

export function unhashable(goType: string): Abort {
  return new Abort('other', `internal error: runtime error: hash of unhashable type ${goType}`);
}

export abstract class Composite {
  abstract get typeName(): string;

  abstract equals(other: Value): boolean | Failure;

  /** What costs are measured by. */
  get size(): number {
    return 1;
  }
}

export class Uint extends Composite {
  constructor(readonly value: bigint) {
    super();
  }

  get typeName(): string {
    return 'uint';
  }

  equals(other: Value): boolean {
    return compareNumbers(this, other) === 0;
  }
}

export class TypeValue extends Composite {
  constructor(readonly name: string) {
    super();
  }

  get typeName(): string {
    return 'type';
  }

  equals(other: Value): boolean {
    return other instanceof TypeValue && other.name === this.name;
  }
}

export class Optional extends Composite {
  static readonly NONE = new Optional(undefined);

  /** It holds a failure where a resource's value does not fit its schema. */
  constructor(readonly value: Result | undefined) {
    super();
  }

  get typeName(): string {
    return 'optional_type';
  }

  override get size(): number {
    return this.value === undefined ? 1 : sizeOf(this.value);
  }

  equals(other: Value): boolean | Failure {
    if (!(other instanceof Optional)) return false;
    if (this.value === undefined || other.value === undefined) return this.value === other.value;
    return sameResult(this.value, other.value);
  }
}

export class Duration extends Composite {
  constructor(readonly nanoseconds: bigint) {
    super();
  }

  get typeName(): string {
    return 'google.protobuf.Duration';
  }

  equals(other: Value): boolean {
    return other instanceof Duration && other.nanoseconds === this.nanoseconds;
  }
}

export class Timestamp extends Composite {
  constructor(
    /** Since 1970. */
    readonly nanoseconds: bigint,
    /** East of UTC, as it was written. Only `string()` shows it. */
    readonly offsetMinutes = 0,
  ) {
    super();
  }

  get typeName(): string {
    return 'google.protobuf.Timestamp';
  }

  equals(other: Value): boolean {
    return other instanceof Timestamp && other.nanoseconds === this.nanoseconds;
  }
}

export function typeNameOf(value: Value): string {
  switch (typeof value) {
    case 'string':
      return 'string';
    case 'bigint':
      return 'int';
    case 'boolean':
      return 'bool';
    case 'number':
      return 'double';
    default:
      if (value === null) return 'null_type';
      return value instanceof Composite ? value.typeName : 'bytes';
  }
}

export function sizeOf(value: Result | undefined): number {
  if (typeof value === 'string') return codePointLength(value);
  if (typeof value !== 'object') return 1;
  if (value instanceof Composite) return value.size;
  return value instanceof Uint8Array ? value.length : 1;
}

export function numberIn(value: Value): bigint | number | undefined {
  if (typeof value === 'bigint' || typeof value === 'number') return value;
  return value instanceof Uint ? value.value : undefined;
}

export const orderOf = <T extends bigint | number | string>(a: T, b: T): number => (a < b ? -1 : a > b ? 1 : 0);

/** NaN where either is NaN, and undefined where either is no number. An integer meets a double as a double. */
export function compareNumbers(a: Value, b: Value): number | undefined {
  const [x, y] = [numberIn(a), numberIn(b)];
  if (x === undefined || y === undefined) return undefined;
  if (typeof x === 'bigint' && typeof y === 'bigint') return orderOf(x, y);
  return Number.isNaN(x) || Number.isNaN(y) ? NaN : orderOf(Number(x), Number(y));
}

/** `==`. A resource's lists and objects, and the Kubernetes types, fail against a value of another type. */
export function equal(a: Value, b: Value): boolean | Failure {
  return b === null ? a === null : equalAsLeft(a, b);
}

/** As `equal`, but `a` alone decides, even against null. */
export function equalAsLeft(a: Value, b: Value): boolean | Failure {
  if (typeof a !== 'object' || a === null) {
    return a === b || (typeof a !== typeof b && compareNumbers(a, b) === 0);
  }
  if (a instanceof Composite) return a.equals(b);
  return b instanceof Uint8Array && a.length === b.length && a.every((byte, i) => byte === b[i]);
}

export function sameResult(a: Result, b: Result): boolean | Failure {
  if (a instanceof Failure) return a;
  return b instanceof Failure ? false : equalAsLeft(a, b);
}
