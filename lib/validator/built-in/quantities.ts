// Quantities as the fields of built-in kinds hold them.
import { compareQuantities, parseQuantity, type Quantity } from '../quantity.js';

export type Amount = string | number;

const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const LARGEST_EXPONENT = 18;

/** Of a value that has been decoded. */
export const quantityOf = (amount: Amount): Quantity => parseQuantity(String(amount))!;
export const compareAmounts = (a: Amount, b: Amount): number => compareQuantities(quantityOf(a), quantityOf(b));

/** The text that the server answers with, rounded up to 10^`finest`: `0.5` is `500m`, and `1024Mi` is `1Gi`. */
export function canonicalQuantity(text: string, finest: number): string | undefined {
  const quantity = parseQuantity(text);
  if (!quantity) return undefined;
  if (quantity.digits === 0n) return '0';
  const sign = quantity.digits < 0n ? '-' : '';
  let [digits, exponent] = [sign ? -quantity.digits : quantity.digits, quantity.exponent];
  if (exponent > LARGEST_EXPONENT) return text;
  if (exponent < finest) {
    const divisor = 10n ** BigInt(finest - exponent);
    [digits, exponent] = [(digits + divisor - 1n) / divisor, finest];
  }
  const zeros = /0*$/.exec(String(digits).slice(-40))![0].length;
  [digits, exponent] = [digits / 10n ** BigInt(zeros), exponent + zeros];
  if (text.endsWith('i') && exponent >= 0) {
    let [whole, power] = [digits * 10n ** BigInt(exponent), 0];
    for (; whole % 1024n === 0n; power++) whole /= 1024n;
    if (power > 0 || whole >= 1024n) return `${sign}${whole}${BINARY_SUFFIXES[power]}`;
  }
  const step = Math.min(Math.floor(exponent / 3) * 3, LARGEST_EXPONENT);
  const suffix = /[eE][+-]?\d+$/.test(text) && step !== 0 ? `e${step}` : DECIMAL_SUFFIXES[step / 3 + 3];
  return `${sign}${digits * 10n ** BigInt(exponent - step)}${suffix}`;
}
