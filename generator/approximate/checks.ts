// Adds to each place what its structure does not say, as far as it fits, and notes the rest as lost.
import { LimitExceeded } from '../../lib/core/limit.js';
import type { Schema } from '../../lib/validator/crd.js';
import { toKeywords } from '../lower/conditions/to-keywords.js';
import { Run } from '../lower/scope.js';
import type { Types } from '../lower/types.js';
import type { LossKind } from '../model/approximation.js';
import { Conditions, onlyOn } from './conditions.js';
import type { Node } from './graph.js';
import { demandsOf } from './kinds.js';
import { bytesOf, type Place } from './place.js';

/** Each attempt at a check looks less deep than the one before. */
const DEPTHS = [8, 3, 2, 1, 0];
const STEPS_PER_ATTEMPT = 10_000;
/** Once these are spent, only small checks are still tried. */
const MAX_STEPS = 1_000_000;
const STEPS_OF_SMALL_CHECK = 200;
/** One check may take this share of the bytes that are left. */
const SHARE = 0.25;

const KIND_OF_KEYWORD: [RegExp, LossKind][] = [
  [/^(anyOf|oneOf|not|if|dependent.*)$/, 'logic'],
  [/^(properties|required|propertyNames|.*Properties)$/, 'keys'],
  [/^(items|contains|.*Items)$/, 'list'],
  [/^pattern$/, 'pattern'],
  [/format$/i, 'format'],
];

type Keyword = keyof Node & string;

export function checksOf(places: readonly Place[]): Map<Place, Schema[]> {
  let steps = 0;
  const attempt = (place: Place, part: Node, keyword: Keyword, kind: Types, depth: number): Attempt | undefined => {
    const allowed = steps < MAX_STEPS ? STEPS_PER_ATTEMPT : STEPS_OF_SMALL_CHECK;
    const conditions = new Conditions(place.work, allowed);
    try {
      const condition = onlyOn(
        kind,
        place.types,
        conditions.ofKeyword(part, keyword, kind, { place, doubt: true, depth }),
      );
      const isExact = conditions.doubts === 0;
      if (condition === true) return { isExact };
      // With the status subresource, the server takes no checks at the root.
      const check = place.path.length > 0 ? toKeywords(condition, new Run(true, undefined)) : undefined;
      return check && place.afford(bytesOf(check) + 12, place.work.bytes * (1 - SHARE))
        ? { check, isExact }
        : undefined;
    } catch (thrown) {
      if (thrown instanceof LimitExceeded) return undefined;
      throw thrown;
    } finally {
      steps += allowed - conditions.stepsLeft;
    }
  };

  const found = new Map<Place, Schema[]>();
  for (const place of places.filter(({ isCut, schema }) => !isCut && !schema.enum)) {
    const checks: Schema[] = [];
    for (const { part, keyword, kind } of demandsAt(place)) {
      let best: Attempt | undefined;
      for (const depth of DEPTHS) best ??= attempt(place, part, keyword, kind, depth);
      if (best?.check) checks.push(best.check);
      if (best?.isExact) continue;
      if (place.work.projections.isMade(part)) place.hasLosses = true;
      else place.lose(lossKindOf(keyword), part, keyword, nameOf(part, keyword));
    }
    if (checks.length > 0) found.set(place, checks);
  }
  return found;
}

interface Attempt {
  check?: Schema;
  isExact: boolean;
}

/** A union that stems from one further out is left to the check there, unless that fell short. */
function demandsAt(place: Place): { part: Node; keyword: Keyword; kind: Types }[] {
  const isBelowLoss = (inner: Place | undefined): boolean => !!inner && (inner.hasLosses || isBelowLoss(inner.parent));
  return place.kinds.flatMap((kind) =>
    [...place.view(kind).parts]
      .filter((part) => !place.work.projections.isMade(part) || isBelowLoss(place.parent))
      .flatMap((part) => demandsOf(part).map((keyword) => ({ part, keyword, kind }))),
  );
}

function lossKindOf(keyword: string): LossKind {
  return KIND_OF_KEYWORD.find(([pattern]) => pattern.test(keyword))?.[1] ?? 'value';
}

function nameOf(part: Node, keyword: Keyword): string {
  return keyword === 'format' || keyword === 'serverFormat' ? `format ${part[keyword]}` : keyword;
}
