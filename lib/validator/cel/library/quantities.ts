import { addQuantities, compareQuantities, MAX_QUANTITY_DIGITS, negateQuantity } from '../../quantity.js';
import { parseQuantity, type Quantity, quantityAsDouble, quantityAsInteger } from '../../quantity.js';
import { BOOL, DOUBLE, INT, namedType, STRING } from '../types.js';
import { Failure, NO_OVERLOAD, orderOf, type Result, type Value } from '../values/values.js';
import { KubernetesValue, orderMethods } from './kubernetes-value.js';
import { func, method, type Overload, SCANNING_FIRST } from './overload.js';

const QUANTITY = namedType('object', 'kubernetes.Quantity');

class QuantityValue extends KubernetesValue {
  constructor(
    /** Shared where the server's quantities share their digits. */
    readonly cell: { amount: Quantity },
    private readonly isSum = false,
  ) {
    super(QUANTITY);
  }

  get amount(): Quantity {
    return this.cell.amount;
  }

  /** The server does not recognise the result of `add` or `sub` on the right of `==`. */
  override equals(other: Value): boolean | Failure {
    return other instanceof QuantityValue && other.isSum ? NO_OVERLOAD : super.equals(other);
  }

  protected sameAs(other: this): boolean {
    return compareQuantities(this.amount, other.amount) === 0;
  }
}

function toQuantity(text: string): Result {
  const amount = parseQuantity(text);
  if (amount) return new QuantityValue({ amount });
  return new Failure("quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'");
}

function sum(isSubtraction: boolean): (a: QuantityValue, b: QuantityValue | bigint) => Result {
  return (a, b) => {
    const amount = typeof b === 'bigint' ? { digits: b, exponent: 0, isCompact: true } : b.amount;
    const total = addQuantities(a.amount, isSubtraction ? negateQuantity(amount) : amount);
    if (!total) return new Failure(`the sum has more than ${MAX_QUANTITY_DIGITS} digits`);
    if (a.amount.isCompact) return new QuantityValue({ amount: total }, true);
    // The server adds to any other quantity in place, so a macro's variable changes with it.
    a.cell.amount = total;
    return new QuantityValue(a.cell, true);
  };
}

/** On the server, a comparison with a quantity that is not compact leaves the left one so too. */
function compare(a: QuantityValue, b: QuantityValue): number {
  if (!b.amount.isCompact) a.cell.amount = { ...a.amount, isCompact: false };
  return compareQuantities(a.amount, b.amount);
}

export const quantities: Overload[] = [
  func('quantity', [STRING], QUANTITY, toQuantity, SCANNING_FIRST),
  func('isQuantity', [STRING], BOOL, (text: string) => parseQuantity(text) !== undefined, SCANNING_FIRST),
  func('sign', [QUANTITY], INT, ({ amount }: QuantityValue) => BigInt(orderOf(amount.digits, 0n))),
  method('isInteger', [QUANTITY], BOOL, ({ amount }: QuantityValue) => quantityAsInteger(amount) !== undefined),
  method('asInteger', [QUANTITY], INT, ({ amount }: QuantityValue) => {
    return quantityAsInteger(amount) ?? new Failure('cannot convert value to integer');
  }),
  method('asApproximateFloat', [QUANTITY], DOUBLE, ({ amount }: QuantityValue) => quantityAsDouble(amount)),
  ...orderMethods(QUANTITY, compare),
  ...[QUANTITY, INT].flatMap((other) => [
    method('add', [QUANTITY, other], QUANTITY, sum(false)),
    method('sub', [QUANTITY, other], QUANTITY, sum(true)),
  ]),
];
