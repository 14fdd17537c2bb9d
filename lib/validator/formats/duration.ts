// Durations, in nanoseconds.

const SECOND = 1_000_000_000n;
const HOUR = 3600n * SECOND;
const INT64_MAX = 2n ** 63n - 1n;

const GO_UNITS: Record<string, bigint> = {
  ns: 1n,
  us: 1000n,
  µs: 1000n,
  μs: 1000n,
  ms: 1_000_000n,
  s: SECOND,
  m: 60n * SECOND,
  h: HOUR,
};
const GO_TERM = /(?=\.?\d)(\d*)(?:\.(\d*))?(ns|[uµμ]s|ms|s|m|h)/y;

/** Go's notation, such as `-1h30.5m`. */
export function parseGoDuration(text: string): bigint | undefined {
  const terms = text.replace(/^[+-]/, '');
  if (terms === '0') return 0n;
  let total = 0n;
  GO_TERM.lastIndex = 0;
  do {
    const [, whole, fraction = '', unit] = GO_TERM.exec(terms) ?? [];
    if (unit === undefined || Number(whole) > 2 ** 64) return undefined;
    const digits = fraction.slice(0, 18);
    const size = GO_UNITS[unit]!;
    total += BigInt(whole!) * size + BigInt(Math.trunc(Number(digits) * (Number(size) / 10 ** digits.length)));
  } while (GO_TERM.lastIndex < terms.length);
  const signed = text.startsWith('-') ? -total : total;
  return BigInt.asIntN(64, signed) === signed ? signed : undefined;
}

const SPOKEN_UNITS: [RegExp, bigint][] = [
  [/^(?:ns$|nano)/i, 1n],
  [/^(?:[uµ]s$|micro)/i, 1000n],
  [/^(?:ms$|milli)/i, 1_000_000n],
  [/^(?:s$|sec)/i, SECOND],
  [/^(?:m$|min)/i, 60n * SECOND],
  [/^(?:hr?$|hour)/i, HOUR],
  [/^(?:d$|day)/i, 24n * HOUR],
  [/^(?:wk?$|week)/i, 7n * 24n * HOUR],
];

/** The `duration` format: Go's notation, or any text with a count and a unit somewhere in it, such as `3 days`. */
export function parseDuration(text: string): bigint | undefined {
  let total = parseGoDuration(text);
  if (total !== undefined) return total;
  for (const [, digits, word] of text.matchAll(/(?<!\d)(\d+)[ \t\n\f\r]*([A-Za-zµ]+)/g)) {
    if (Number(digits) > 2 ** 64 || BigInt(digits!) > INT64_MAX) return undefined;
    const size = SPOKEN_UNITS.find(([spelling]) => spelling.test(word!))?.[1];
    if (size !== undefined) total = BigInt.asIntN(64, (total ?? 0n) + BigInt(digits!) * size);
  }
  return total;
}
