// Estimated sizes and costs. They stop growing at 2^64, which also stands for "unknown".

export interface Size {
  min: number;
  max: number;
}

/** The sizes of a list's or a map's entries, known only for literals and what is made of them. */
export interface EntrySizes {
  container: 'list' | 'map';
  key: Size;
  value: Size;
}

export const UNBOUNDED = 2 ** 64;
export const UNKNOWN_SIZE: Size = { min: 0, max: UNBOUNDED };

export const capped = (amount: number): number => Math.min(amount, UNBOUNDED);
export const exactly = (size: number): Size => ({ min: size, max: size });
export const upTo = (max: number): Size => ({ min: 0, max: capped(max) });
export const sumOf = (a: Size, b: Size): Size => ({ min: capped(a.min + b.min), max: capped(a.max + b.max) });
export const eitherOf = (a: Size, b: Size): Size => ({ min: Math.min(a.min, b.min), max: Math.max(a.max, b.max) });

export function eitherEntries(a: EntrySizes | undefined, b: EntrySizes | undefined): EntrySizes | undefined {
  return a && b && { container: a.container, key: eitherOf(a.key, b.key), value: eitherOf(a.value, b.value) };
}

/** The cost of reading this many characters. The product is not exact, and the server's is not either. */
export const scanCost = (size: number): number => Math.ceil(size * 0.1);

/** Up to ten characters cost the same, so short text need not be counted. */
export const isShort = (text: string): boolean => text.length <= 10;

export const regexCost = (textSize: number, patternSize: number): number =>
  scanCost(textSize + 1) * Math.ceil(patternSize * 0.25);
