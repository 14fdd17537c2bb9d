// Doubles to and from text, as Go writes and reads them.

/** The digits of the shortest text that reads back as `value`, and the power of ten of the first. */
function shortestDigits(value: number): { digits: string; exponent: number } {
  const [mantissa, exponent] = Math.abs(value).toExponential().split('e');
  return { digits: mantissa!.replace('.', ''), exponent: Number(exponent) };
}

export const signOf = (value: number): string => (value < 0 || Object.is(value, -0) ? '-' : '');

export function formatNonFinite(value: number): string {
  return Number.isNaN(value) ? 'NaN' : `${value < 0 ? '-' : '+'}Inf`;
}

/** The shortest text, without an exponent. */
export function formatPlain(value: number): string {
  const { digits, exponent } = shortestDigits(value);
  if (exponent < 0) return `${signOf(value)}0.${'0'.repeat(-exponent - 1)}${digits}`;
  const fraction = digits.slice(exponent + 1);
  return signOf(value) + digits.slice(0, exponent + 1).padEnd(exponent + 1, '0') + (fraction && `.${fraction}`);
}

/** The shortest text, with an exponent from a million up and below 0.0001. */
export function formatDouble(value: number): string {
  if (!Number.isFinite(value)) return formatNonFinite(value);
  const { exponent } = shortestDigits(value);
  if (exponent >= -4 && exponent < 6) return formatPlain(value);
  return value.toExponential().replace(/e([+-])(\d)$/, 'e$10$2');
}

/** |value| × 10^places as a whole number, computed exactly, with a tie going to the even one. */
export function scaledAndRounded(value: number, places: number): bigint {
  let [whole, denominator] = [Math.abs(value), 1n];
  for (; !Number.isInteger(whole); whole *= 2) denominator *= 2n;
  const numerator = BigInt(whole) * 10n ** BigInt(Math.max(places, 0));
  denominator *= 10n ** BigInt(Math.max(-places, 0));
  const [quotient, twiceRest] = [numerator / denominator, 2n * (numerator % denominator)];
  return twiceRest > denominator || (twiceRest === denominator && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** No double has more decimal places. */
export const MAX_PLACES = 1100;

/** Without a sign. */
export function formatFixed(value: number, places: number): string {
  const digits = String(scaledAndRounded(value, places)).padStart(places + 1, '0');
  return places === 0 ? digits : `${digits.slice(0, -places)}.${digits.slice(-places)}`;
}

const DECIMAL = /^(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const HEXADECIMAL = /^0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/i;

function parseFinite(text: string): number | undefined {
  const isHexadecimal = /^0x/i.test(text);
  const plain = text.replace(isHexadecimal ? /(?<=[\da-fx])_(?=[\da-f])/gi : /(?<=\d)_(?=\d)/g, '');
  if (!isHexadecimal) return DECIMAL.test(plain) ? Number(plain) : undefined;
  const [, whole, fraction = '', exponent] = HEXADECIMAL.exec(plain) ?? [];
  if (exponent === undefined) return undefined;
  const mantissa = Number(`0x${whole}${fraction}`);
  const halfScale = 2 ** Math.trunc((Number(exponent) - 4 * fraction.length) / 2);
  const oddScale = 2 ** ((Number(exponent) - 4 * fraction.length) % 2);
  return mantissa === 0 ? 0 : mantissa * halfScale * oddScale * halfScale;
}

export function parseDouble(text: string): number | undefined {
  if (/^nan$/i.test(text)) return NaN;
  const sign = text.startsWith('-') ? -1 : 1;
  const unsigned = text.replace(/^[+-]/, '');
  if (/^inf(?:inity)?$/i.test(unsigned)) return sign * Infinity;
  const value = parseFinite(unsigned);
  return value !== undefined && Number.isFinite(value) ? sign * value : undefined;
}
