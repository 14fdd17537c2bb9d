// Converts an object that lacks fields. To work out what a manager owns, server-side apply cuts fields out of an object
// and has the rest converted, and a field that is still in the answer counts as one that was not cut out.
//
// The handler runs several times, with other stand-ins in the gaps each time. What differs between its answers came of
// a stand-in, and is left out.
import { equalJson, getOwn, isJsonObject, setOwn, type JsonObject, type JsonValue } from '../../core/json.js';
import type { Outline } from '../outline.js';
import {
  COMMON_TEXT_VARIANTS,
  fieldsOf,
  filled,
  gapsIn,
  variantsOf,
  watchArms,
  withOtherScalars,
  type Gap,
  type Variant,
} from './conversion-stand-ins.js';

/** May edit its argument. */
export type Handler = (object: JsonObject) => Promise<JsonObject>;

type Maybe = JsonValue | undefined;

/** One place in the answers to several calls. */
interface Answers {
  /** For each variant. */
  varied: Maybe[];
  /** For each variant of the required fields alone. */
  withDefaults: Maybe[];
  /** For the first variant, with other values in the fields that the object does have. */
  forOtherData: Maybe;
  /** What the object itself has at this place. */
  given: Maybe;
}

/** How V8 words the use of a field that is not there. */
const ABOUT_UNDEFINED = /undefined|not iterable/;

export async function convertPruned(
  object: JsonObject,
  from: Outline,
  to: Outline,
  handler: Handler,
): Promise<JsonObject> {
  const gaps = gapsIn(object, from);
  const needed = new Set<Outline>();
  const trial = new Trial(object, from, needed, handler);
  if (gaps.length === 0) {
    const whole = await trial.answer({ index: 0 });
    if (needed.size === 0) return whole;
  }

  const allGaps = [...gaps, ...needed];
  const count = allGaps.reduce((most, gap) => Math.max(most, variantsOf(gap)), 0);
  let answered = await trial.answers(Array.from({ length: count }, (_, index) => ({ index })));
  if (answered.size < 2) answered = new Map([...answered, ...(await trial.answers(COMMON_TEXT_VARIANTS))]);
  // The fault is in the object's own data, or the handler is one that expects gaps.
  if (answered.size < 2) return handler(object);

  const variants = [...answered.keys()];
  const withDefaults = await trial.answers(variants.map((variant) => ({ ...variant, keepsDefaults: true })));
  const other = new Trial(withOtherData(object, from), from, needed, handler);
  const [forOtherData] = (await other.answers([{ ...variants[0]!, keepsDefaults: true }])).values();
  const answers = {
    varied: [...answered.values()],
    withDefaults: [...(withDefaults.size < 2 ? answered : withDefaults).values()],
    forOtherData,
    given: object,
  };
  return new Sieve(allGaps, forOtherData !== undefined).fields(answers, to);
}

function withOtherData(object: JsonObject, outline: Outline): JsonObject {
  const metadata = { ...(object.metadata as JsonObject), name: 'other', labels: {}, annotations: {} };
  return { ...object, ...(withOtherScalars(fieldsOf(object), outline) as JsonObject), metadata };
}

/** Calls of the handler for one object. */
class Trial {
  constructor(
    private readonly object: JsonObject,
    private readonly outline: Outline,
    private readonly needed: Set<Outline>,
    private readonly handler: Handler,
  ) {}

  /** Without the variants that the handler refuses. */
  async answers(variants: Variant[]): Promise<Map<Variant, JsonValue>> {
    const answers = new Map<Variant, JsonValue>();
    for (const variant of variants) {
      try {
        answers.set(variant, asData(await this.answer(variant)));
      } catch {
        // Another variant may suit it.
      }
    }
    return answers;
  }

  /** The type of a union promises the fields of the chosen arm. Those are found by seeing what the handler trips on. */
  async answer(variant: Variant): Promise<JsonObject> {
    const input = (): JsonObject => filled(this.object, this.outline, variant, this.needed);
    for (;;) {
      try {
        return await this.handler(input());
      } catch (error) {
        if (!(error instanceof TypeError && ABOUT_UNDEFINED.test(error.message))) throw error;
        const reads: Outline[] = [];
        const watched = input();
        watchArms(watched, this.outline, (field) => reads.push(field));
        await this.handler(watched).catch(() => {});
        const last = reads.at(-1);
        if (!last || this.needed.has(last)) throw error;
        this.needed.add(last);
      }
    }
  }
}

/** Keeps of the answers what came of the object's own data. */
class Sieve {
  /** Otherwise the object is valid, and lacks only scalars that have defaults. */
  private readonly lacksStructure: boolean;

  constructor(
    gaps: Gap[],
    private readonly knowsOtherData: boolean,
  ) {
    this.lacksStructure = gaps.some(({ promised, values }) => promised !== 'default' || !values);
  }

  fields(answers: Answers, outline: Outline | undefined): JsonObject {
    const kept: JsonObject = {};
    for (const key of Object.keys(answers.withDefaults[0] as JsonObject)) {
      const below = descend(answers, (value) => (isJsonObject(value) ? getOwn(value, key) : undefined));
      const value = this.value(below, getOwn(outline?.fields, key) ?? outline?.members);
      if (value !== undefined) setOwn(kept, key, value);
    }
    return kept;
  }

  private value(answers: Answers, outline: Outline | undefined): Maybe {
    const { varied, withDefaults, forOtherData, given } = answers;
    const [first] = withDefaults;
    if (first === undefined || allEqual(varied)) return varied[0];
    if (withDefaults.every(isJsonObject)) {
      const kept = this.fields(answers, outline);
      // What is left would be there whatever the object held, so it came with a stand-in.
      const isConstant = Object.keys(kept).length === 0 || isPartOf(kept, forOtherData);
      if (!isConstant || !this.lacksStructure) return kept;
      return isJsonObject(given) ? kept : undefined;
    }
    if (withDefaults.every((value) => Array.isArray(value))) return this.items(answers, outline);
    // Made of a default and of the object's own data, as `host:port` is. The server would fill in that default too.
    const isMixed = this.knowsOtherData && allEqual(withDefaults) && !equalJson(first, forOtherData);
    return isMixed ? first : undefined;
  }

  private items(answers: Answers, outline: Outline | undefined): Maybe {
    const lists = [...answers.withDefaults, ...answers.varied].map((list) => (Array.isArray(list) ? list : []));
    const first = lists[0]!;
    const items = lists.every(({ length }) => length === first.length)
      ? first.map((_, index) => {
          const below = descend(answers, (list) => (Array.isArray(list) ? list[index] : undefined));
          return this.value(below, outline?.items);
        })
      : first.filter((item) => lists.every((list) => list.some((other) => equalJson(item, other))));
    // The server cannot read a list whose item lacks a key.
    const keys = (outline?.keys ?? []).filter((key) => getOwn(outline?.items?.fields, key)?.promised !== 'default');
    const kept = items.filter(
      (item): item is JsonValue => item !== undefined && keys.every((key) => isJsonObject(item) && key in item),
    );
    return kept.length > 0 ? kept : undefined;
  }
}

/** As it would be sent, except that NaN stays: it equals nothing, so it is left out like a stand-in. */
function asData(value: unknown): JsonValue {
  if (value instanceof Date) return value.toJSON();
  if (Array.isArray(value)) return value.map(asData);
  if (!isJsonObject(value)) return value as JsonValue;
  const entries = Object.entries(value).filter(([, field]) => field !== undefined);
  return Object.fromEntries(entries.map(([key, field]) => [key, asData(field)]));
}

function descend({ varied, withDefaults, forOtherData, given }: Answers, step: (value: Maybe) => Maybe): Answers {
  return {
    varied: varied.map(step),
    withDefaults: withDefaults.map(step),
    forOtherData: step(forOtherData),
    given: step(given),
  };
}

function allEqual(values: Maybe[]): boolean {
  return values.every((value) => equalJson(value, values[0]));
}

function isPartOf(part: JsonValue, whole: Maybe): boolean {
  if (!isJsonObject(part) || !isJsonObject(whole)) return equalJson(part, whole);
  return Object.entries(part).every(([key, value]) => isPartOf(value, getOwn(whole, key)));
}
