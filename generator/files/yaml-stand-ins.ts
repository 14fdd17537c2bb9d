// What kubectl reads and js-yaml does not. Where js-yaml stops at one of these, it is shown a noncharacter of Unicode
// instead, which keeps every place in the text.
const ODDITIES = [
  // A lone dash between brackets, as in `[-f, -]`.
  { standIn: '\ufdd0', meaning: '-', pattern: /(?<=[[{,\s])-[,\]}]/y, back: 0 },
  // A value between brackets that ends with a colon.
  { standIn: '\ufdd1', meaning: ':', pattern: /(?<=[^\s"'\]}]):[,\]}]/y, back: 0 },
  // The escape `\'`.
  { standIn: '\ufdd2', meaning: '', pattern: /\\'/y, back: 1 },
];

export const MAX_STAND_INS = 100;

/** The text with a stand-in for the oddity at which js-yaml stopped, if it is one. */
export function withStandIn(text: string, stoppedAt: number): string | undefined {
  for (const { standIn, pattern, back } of ODDITIES) {
    const at = (pattern.lastIndex = stoppedAt - back);
    if (pattern.test(text)) return text.slice(0, at) + standIn + text.slice(at + 1);
  }
  return undefined;
}

export function withoutStandIns(value: string): string {
  return ODDITIES.reduce((text, { standIn, meaning }) => text.replaceAll(standIn, meaning), value);
}
