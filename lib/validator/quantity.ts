// Kubernetes quantities, such as `500m`, `1.5Gi` and `2e3`.

/** `digits` × 10^`exponent`. */
export interface Quantity {
  digits: bigint;
  exponent: number;
  /** Whether the server holds it in 64 bits. Only then can it count as an integer: `1536Mi` does, `1.5Gi` does not. */
  isCompact: boolean;
}

/** Sums that need more digits than this are refused. Ours: the server would try to write them all out. */
export const MAX_QUANTITY_DIGITS = 10_000;

const SYNTAX = /^([+-]?)(\d*)(?:\.(\d*))?(?:([KMGTPE])i|([numkMGTPE]?)|[eE]([+-]?\d+))$/;
const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const NANO = -9;
const INT64_MAX = 2n ** 63n - 1n;

const fitsInt64 = (value: bigint): boolean => BigInt.asIntN(64, value) === value;
const signOf = (value: bigint): number => (value < 0n ? -1 : value > 0n ? 1 : 0);
const digitCount = (value: bigint): number => String(value < 0n ? -value : value).length;
const shifted = (value: bigint, places: number): bigint => (value === 0n ? 0n : value * 10n ** BigInt(places));

/** The server is lenient: `Ki`, `+` and `.` are all zero. It rounds up to a billionth. */
export function parseQuantity(text: string): Quantity | undefined {
  const match = text === '' ? null : SYNTAX.exec(text);
  if (!match) return undefined;
  const [, sign, whole = '', fraction = '', binarySuffix, decimalSuffix = '', exponentText] = match;
  if (exponentText !== undefined && !(Math.abs(Number(exponentText)) < 2 ** 64 && fitsInt64(BigInt(exponentText)))) {
    return undefined;
  }
  const suffixExponent = exponentText
    ? Number(BigInt.asIntN(32, BigInt(exponentText)))
    : 3 * DECIMAL_SUFFIXES.indexOf(decimalSuffix) + NANO;
  const binaryPower = binarySuffix ? 'KMGTPE'.indexOf(binarySuffix) + 1 : 0;
  const exponent = suffixExponent - fraction.length;
  const digits = BigInt(whole + fraction) << BigInt(10 * binaryPower);

  const length = (whole.replace(/^0+/, '').length || 1) + fraction.length;
  const isCompact = binarySuffix ? fraction === '' && length + 3 * binaryPower <= 14 : length <= 18 && exponent >= NANO;
  if (!isCompact && whole + fraction === '') return undefined;
  let quantity = isCompact ? { digits, exponent, isCompact } : inBillionths(digits, exponent);
  const largestBinary = { digits: INT64_MAX, exponent: 0, isCompact: false };
  if (binarySuffix && compareQuantities(quantity, largestBinary) > 0) quantity = largestBinary;
  return sign === '-' ? negateQuantity(quantity) : quantity;
}

function inBillionths(digits: bigint, exponent: number): Quantity {
  if (digits === 0n || exponent > MAX_QUANTITY_DIGITS) return { digits, exponent, isCompact: false };
  if (exponent >= NANO) return { digits: shifted(digits, exponent - NANO), exponent: NANO, isCompact: false };
  const divisor = shifted(1n, Math.min(NANO - exponent, digitCount(digits)));
  return { digits: (digits + divisor - 1n) / divisor, exponent: NANO, isCompact: false };
}

export function negateQuantity(quantity: Quantity): Quantity {
  return { ...quantity, digits: quantity.isCompact ? BigInt.asIntN(64, -quantity.digits) : -quantity.digits };
}

/** -1, 0 or 1. */
export function compareQuantities(a: Quantity, b: Quantity): number {
  const sign = signOf(a.digits);
  if (sign === 0 || sign !== signOf(b.digits)) return Math.sign(sign - signOf(b.digits));
  const magnitudes = digitCount(a.digits) + a.exponent - (digitCount(b.digits) + b.exponent);
  if (magnitudes !== 0) return sign * Math.sign(magnitudes);
  const exponent = Math.min(a.exponent, b.exponent);
  return signOf(shifted(a.digits, a.exponent - exponent) - shifted(b.digits, b.exponent - exponent));
}

/** Undefined past MAX_QUANTITY_DIGITS. */
export function addQuantities(a: Quantity, b: Quantity): Quantity | undefined {
  const areCompact = a.isCompact && b.isCompact;
  if (areCompact && b.digits === 0n) return a;
  if (areCompact && a.digits === 0n) return b;
  if (Math.abs(a.exponent - b.exponent) > MAX_QUANTITY_DIGITS) return undefined;
  const exponent = Math.min(a.exponent, b.exponent);
  const [x, y] = [shifted(a.digits, a.exponent - exponent), shifted(b.digits, b.exponent - exponent)];
  return { digits: x + y, exponent, isCompact: areCompact && [x, y, x + y].every(fitsInt64) };
}

/** Undefined where the server does not take it for an integer, as with `1000m`. */
export function quantityAsInteger({ digits, exponent, isCompact }: Quantity): bigint | undefined {
  if (!isCompact || exponent < 0) return undefined;
  const value = shifted(digits, Math.min(exponent, 19));
  return fitsInt64(value) ? value : undefined;
}

/** With the server's rounding: it builds a power of ten from two factors. */
export function quantityAsDouble({ digits, exponent }: Quantity): number {
  const rest = Math.abs(exponent) % 32;
  const coarse = Number(`1e${exponent - Math.sign(exponent) * rest}`);
  const fine = Number(`1e${rest}`);
  return Number(digits) * (exponent < 0 ? coarse / fine : coarse * fine);
}
