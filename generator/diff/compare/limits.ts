// Changes to the keywords that only narrow down which values a node takes.
import type { Schema } from '../../../lib/validator/crd.js';
import { shown } from '../../../lib/core/words.js';
import { knownFormat } from '../../../lib/validator/formats/index.js';
import { valueKey } from '../../model/order.js';
import { rulesOf } from '../../values/schema-parts.js';
import type { ChangeCode } from '../change.js';
import { differs, pick, type Keyword } from '../normalize.js';
import { implies } from '../proof/keywords.js';
import { TYPED_FORMATS } from '../proof/terms.js';
import { keywordProbe, sideEffectProbes } from '../witness/probes.js';
import { changeText, findingAt, listText, type Finding, type Place } from '../finding.js';
import { lateFormatProbes, limitsOutsideFormat } from './servers.js';

/** Each limit, with the keyword that qualifies it. */
const LIMITS: Keyword[][] = [
  ['minimum', 'exclusiveMinimum'],
  ['maximum', 'exclusiveMaximum'],
  ['multipleOf'],
  ['minLength'],
  ['maxLength'],
  ['minItems'],
  ['maxItems'],
  ['minProperties'],
  ['maxProperties'],
];
const UNIONS: Keyword[] = ['allOf', 'anyOf', 'oneOf', 'not'];
/** The widest number formats, which no client's type is too small for. */
const WIDE_FORMATS = ['int64', 'double'];

export const LIMIT_KEYWORDS: Keyword[] = [...LIMITS.flat(), ...UNIONS, 'enum', 'pattern', 'format'];

export function* compareLimits(place: Place): Generator<Finding> {
  const { old, new: next } = place;
  for (const keywords of LIMITS) if (differs(old, next, ...keywords)) yield compareLimit(place, keywords);
  if (differs(old, next, 'enum')) yield* compareEnum(place);
  if (differs(old, next, 'pattern')) {
    const message = changeText('pattern', old.pattern, next.pattern, (pattern) => `/${pattern as string}/`);
    yield judged(place, 'pattern', pick(next, ['pattern']), 'pattern-changed', message);
  }
  if (differs(old, next, 'format')) yield compareFormat(place);
  yield* limitsOutsideFormat(place);
  for (const union of UNIONS.filter((keyword) => differs(old, next, keyword))) {
    const verb = old[union] === undefined ? 'added' : next[union] === undefined ? 'removed' : 'changed';
    yield judged(place, union, pick(next, [union]), 'union-changed', `${union} ${verb}`);
  }
}

/** Safe where the old node provably asked at least as much as `demand` does. */
function judged(place: Place, keyword: Keyword, demand: Schema, code: ChangeCode, message: string): Finding {
  if (implies(withNewDefaults(place), demand)) return findingAt(place, keyword, { code, severity: 'safe', message });
  return findingAt(place, keyword, {
    code,
    severity: 'risky',
    message,
    probes: [keywordProbe(place, demand)],
    tightens: true,
  });
}

/** A field that is new and has a default is in every object by the time that the checks run. */
function withNewDefaults({ old, new: next }: Place): Schema {
  const added = Object.entries(next.properties ?? {}).filter(
    ([name, field]) => field.default !== undefined && !Object.hasOwn(old.properties ?? {}, name),
  );
  if (added.length === 0) return old;
  // What the old unions and counts said was said of objects without those fields.
  const { type, required, additionalProperties, 'x-kubernetes-preserve-unknown-fields': preserves } = old;
  const properties = { ...old.properties, ...Object.fromEntries(added) };
  return { type, required, additionalProperties, 'x-kubernetes-preserve-unknown-fields': preserves, properties };
}

function compareLimit(place: Place, [limit, exclusive]: Keyword[]): Finding {
  const textOf = (schema: Schema): string | undefined => {
    if (schema[limit!] === undefined) return undefined;
    return shown(schema[limit!]) + (exclusive && schema[exclusive] ? ' (exclusive)' : '');
  };
  const message = changeText(limit!, textOf(place.old), textOf(place.new), String);
  const demand = pick(place.new, exclusive ? [limit!, exclusive] : [limit!]);
  const finding = judged(place, limit!, demand, 'limit-tightened', message);
  if (finding.severity !== 'safe') return finding;
  const [before, after] = [place.old[limit!], place.new[limit!]].map(Number) as [number, number];
  const isLooser =
    Number.isNaN(after) || (limit!.startsWith('min') || limit === 'multipleOf' ? after < before : after > before);
  if (isLooser || (after === before && place.old[exclusive!])) return { ...finding, code: 'limit-loosened' };
  return { ...finding, message: `${message}, which every old value meets` };
}

function* compareEnum(place: Place): Generator<Finding> {
  const [before, after] = [place.old.enum, place.new.enum];
  const missingFrom = (values: unknown[], others: unknown[]): unknown[] => {
    const keys = new Set(others.map(valueKey));
    return values.filter((value) => !keys.has(valueKey(value)));
  };
  const removed = before && after && missingFrom(before, after);
  if (after && (!removed || removed.length > 0)) {
    const message = removed ? `no longer allows ${listText(removed)}` : `now allows only ${listText(after)}`;
    yield judged(place, 'enum', { enum: after }, 'enum-tightened', message);
  }
  const added = before && after && missingFrom(after, before);
  if (before && (!added || added.length > 0)) {
    const message = added ? `now also allows ${listText(added)}` : `is no longer limited to ${listText(before)}`;
    yield findingAt(place, 'enum', {
      code: 'enum-widened',
      severity: 'risky',
      message: `${message}, which clients may not expect`,
    });
  }
}

function compareFormat(place: Place): Finding {
  const { old, new: next } = place;
  const message = changeText('format', old.format, next.format, String);
  const isChecked = knownFormat(next.format) !== undefined;
  const finding = judged(place, 'format', isChecked ? pick(next, ['format']) : {}, 'format-changed', message);
  if (finding.severity !== 'safe') return finding;

  if (TYPED_FORMATS.includes(old.format) || TYPED_FORMATS.includes(next.format)) {
    // Rules see a date, a duration or bytes where the format says so.
    const { format: _, ...unformatted } = old;
    const probes = sideEffectProbes(place, { ...unformatted, ...pick(next, ['format']) }, [], rulesOf(old).length > 0);
    if (probes.length > 0)
      return { ...finding, severity: 'risky', message: `${message}, so rules see another type`, probes };
  }
  if (isChecked || next.format === undefined || WIDE_FORMATS.includes(next.format)) return finding;
  const probes = [keywordProbe(place, pick(next, ['type', 'format'])), ...lateFormatProbes(place)];
  return { ...finding, severity: 'risky', message: `${message}, which clients may act on`, probes };
}
