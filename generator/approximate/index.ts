// Builds a kind that has marked schemas, as exactly as the server takes it.
//
//   graph.ts        the original, with what could not be read loosened away
//   projection.ts   what it demands of one field, whichever alternative a value takes
//   structure.ts    types, fields and plain limits, from the top down while there is room
//   checks.ts       unions and conditions, as far as the server can check them
//   defaults.ts     the defaults that can do no harm
//   original.ts     the original as the webhook gets it
import { LimitExceeded } from '../../lib/core/limit.js';
import { encodedSize } from '../../lib/validator/apply/client-side.js';
import type { Assembled } from '../lower/assemble/index.js';
import { MAX_MARKS, pastLimit, TOO_MANY_MARKS } from '../model/approximation.js';
import { hasErrors } from '../model/diagnostic.js';
import type { ResourceSource } from '../model/resource.js';
import { locationOf, NOTES, type SourceSchema } from '../model/schema.js';
import { placeKey, type Refusals } from './annotations.js';
import { Approximation, type Room } from './approximation.js';
import { hasMark, replaceMarks } from './marks.js';

/** A little less than client-side `kubectl apply` can record. */
export const TARGET_BYTES = 255_000;
/** What the marked schemas of a kind get even where the rest of it is past the target. */
const MIN_BYTES = 20_000;
const MAX_ATTEMPTS = 8;

/** `build` makes and checks the CRD, and is called again while that is too large or the server refuses a part. */
export function buildApproximated(
  sources: readonly ResourceSource[],
  maxDescriptionLength: number | undefined,
  build: (sources: readonly ResourceSource[]) => Assembled,
): Assembled {
  if (!sources.some(({ schema }) => hasMark(schema))) return build(sources);
  let at = sources[0]!.at;
  try {
    const approximations: Approximation[] = [];
    for (const { schema } of sources) {
      replaceMarks(schema, (marked, path) => {
        at = locationOf(marked, 'x-approximate') ?? at;
        if (approximations.push(new Approximation(marked, path, !schema[NOTES]?.ecmaPatterns)) <= MAX_MARKS)
          return marked;
        throw new LimitExceeded(TOO_MANY_MARKS);
      });
    }
    return fitted(approximations, maxDescriptionLength, (schemas) => {
      const left = [...schemas];
      const replaced = ({ schema }: ResourceSource): SourceSchema => {
        const root = replaceMarks(schema, () => left.shift()!);
        return { ...root, [NOTES]: { ...root[NOTES], ecmaPatterns: schema[NOTES]?.ecmaPatterns } };
      };
      return build(sources.map((source) => ({ ...source, schema: replaced(source) })));
    });
  } catch (thrown) {
    if (!(thrown instanceof LimitExceeded)) throw thrown;
    return { diagnostics: [pastLimit(at, thrown.message)] };
  }
}

function fitted(
  approximations: Approximation[],
  maxDescriptionLength: number | undefined,
  build: (schemas: SourceSchema[]) => Assembled,
): Assembled {
  const refusals: Refusals = { rules: new Set(), extras: false };
  let bytes = TARGET_BYTES - 5000;
  let beforeExtras: Assembled | undefined;
  for (let attempt = 1; ; attempt++) {
    const made = shared(approximations, { bytes, refusals, maxDescriptionLength });
    const built = build(made.map(({ schema }) => schema));
    const errors = built.diagnostics.filter(({ severity }) => severity === 'error');
    const costly = errors.filter((it) => /estimated cost/.test(it.message) && !refusals.rules.has(placeKey(it)));
    const excess = built.api ? encodedSize(built.api.crd) / TARGET_BYTES : 0;
    const used = made.reduce((sum, each) => sum + each.bytes, 0);

    if (attempt === MAX_ATTEMPTS) return built;
    if (excess > 1 && used > MIN_BYTES) {
      // The estimate may be short, or the rest of the kind large: the first calls for a share, the second for all.
      const lessAll = used - (excess - 1) * TARGET_BYTES - 2000;
      bytes = Math.max(MIN_BYTES, attempt === 1 ? (0.98 * used) / excess : lessAll);
    } else if (costly.length > 0) costly.forEach((it) => refusals.rules.add(placeKey(it)));
    else if (!refusals.extras && errors.some(({ code }) => code === 'invalid-default' || code === 'invalid-crd')) {
      [refusals.extras, beforeExtras] = [true, built];
    } else return hasErrors(errors) ? (beforeExtras ?? built) : built;
  }
}

/** Each gets an equal share, and those that fill theirs get what the others leave. */
function shared(approximations: Approximation[], room: Room): ReturnType<Approximation['within']>[] {
  const share = room.bytes / approximations.length;
  const made = approximations.map((each) => each.within({ ...room, bytes: share }));
  const isCramped = made.map(({ bytes }) => bytes > share * 0.7);
  const spare = made.reduce((sum, { bytes }, index) => sum + (isCramped[index] ? 0 : share - bytes), 0);
  const bytes = share + spare / isCramped.filter(Boolean).length;
  return made.map((first, i) => (spare > 0 && isCramped[i] ? approximations[i]!.within({ ...room, bytes }) : first));
}
