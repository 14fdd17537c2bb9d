import { capped, scanCost, type Size, upTo } from './size.js';
import { sizeOf } from '../values/values.js';
import { type ActualCost, type Costs, type Operand, REGEX_SEARCH, scanOfFirst } from './overload.js';

const twoScans: ActualCost = (text) => scanCost(2 * sizeOf(text));

export const AFFIX: Costs = { estimate: (_text, affix) => ({ cost: scanCost(affix.max) }), actual: scanOfFirst };

export const CONTAINING: Costs = {
  estimate: (text, part) => ({ cost: scanCost(text.max) * scanCost(part.max) }),
  actual: (text, part) => scanOfFirst(text) * scanOfFirst(part),
};

/** The result is no longer than the text. */
export const REWRITING: Costs = {
  estimate: ({ min, max }) => ({ cost: scanCost(max), size: { min, max } }),
  actual: scanOfFirst,
};

export const QUOTING: Costs = {
  estimate: ({ min, max }) => ({ cost: scanCost(max), size: { min: min + 2, max: capped(2 * max + 2) } }),
  actual: scanOfFirst,
};

export const FINDING: Costs = {
  ...REGEX_SEARCH,
  estimate: (text, pattern) => ({ ...REGEX_SEARCH.estimate(text, pattern), size: upTo(text.max) }),
};

export const SPLITTING: Costs = {
  estimate: (text, _separator, limit?: Operand) => {
    const pieces = typeof limit?.literal === 'bigint' ? Number(BigInt.asUintN(64, limit.literal)) : text.max;
    return { cost: scanCost(2 * text.max), size: upTo(pieces) };
  },
  actual: twoScans,
};

/** The length when every `old` becomes `replacement`, or the text's own where `isKept`. */
function replacedLength(text: number, old: number, replacement: number, isKept: boolean): number {
  if (old === 0) return capped((text + 1) * replacement + text);
  return isKept ? text : capped(Math.ceil(text / old) * replacement);
}

export const REPLACING: Costs = {
  estimate: (text, old, replacement) => ({
    cost: scanCost(2 * text.max),
    size: {
      min: replacedLength(text.min, old.max, replacement.min, old.max <= replacement.min),
      max: replacedLength(text.max, old.min, replacement.max, replacement.max <= old.min),
    },
  }),
  actual: twoScans,
};

export const JOINING: Costs = {
  estimate: (list, separator?: Operand) => {
    const length = (end: keyof Size): number => {
      const items = list.type.parameters.length > 0 ? list[end] * list.itemSize()[end] : 0;
      return capped(items + Math.max(list[end] - 1, 0) * (separator?.[end] ?? 0));
    };
    return { cost: scanCost(length('max')), size: { min: length('min'), max: length('max') } };
  },
  ofResult: (text) => scanCost(2 * sizeOf(text)),
};
