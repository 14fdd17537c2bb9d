import { BOOL, INT, type Type } from '../types.js';
import { Composite, type Failure, NO_OVERLOAD, type Value } from '../values/values.js';
import { method, type Overload } from './overload.js';

/** A value of one of Kubernetes' own types. Comparing it with another type is an error, not false. */
export abstract class KubernetesValue extends Composite {
  constructor(private readonly type: Type) {
    super();
  }

  get typeName(): string {
    return this.type.name;
  }

  protected abstract sameAs(other: this): boolean;

  equals(other: Value): boolean | Failure {
    return other instanceof KubernetesValue && other.type === this.type ? this.sameAs(other as this) : NO_OVERLOAD;
  }
}

/** `compare` gives -1, 0 or 1. */
export function orderMethods<T>(type: Type, compare: (a: T, b: T) => number): Overload[] {
  return [
    method('isGreaterThan', [type, type], BOOL, (a: T, b: T) => compare(a, b) > 0),
    method('isLessThan', [type, type], BOOL, (a: T, b: T) => compare(a, b) < 0),
    method('compareTo', [type, type], INT, (a: T, b: T) => BigInt(compare(a, b))),
  ];
}
