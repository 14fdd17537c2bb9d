// Walks two schemas side by side.
import { ANY_MEMBER } from '../../../lib/core/path.js';
import type { Schema } from '../../../lib/validator/crd.js';
import { CORRECTIONS } from '../../model/corrections.js';
import { FREE_FORM, typesOf } from '../../values/schema-parts.js';
import { differs, pick, type Keyword } from '../normalize.js';
import { replacementProbe } from '../witness/probes.js';
import { BEHAVIOUR_KEYWORDS, compareBehaviour } from './behaviour.js';
import { compareFields } from './fields.js';
import { below, changeText, findingAt, type Finding, type Place } from '../finding.js';
import { compareLimits, LIMIT_KEYWORDS } from './limits.js';
import { compareRules } from './rules.js';

const INT_OR_STRING = 'x-kubernetes-int-or-string';
const PRESERVE = 'x-kubernetes-preserve-unknown-fields';
const DOCUMENTATION: Keyword[] = ['description', 'title', 'example', 'externalDocs'];
const STRUCTURE: Keyword[] = [
  'type',
  INT_OR_STRING,
  PRESERVE,
  'properties',
  'additionalProperties',
  'required',
  'items',
];
const UNDERSTOOD = new Set<string>([
  ...DOCUMENTATION,
  ...STRUCTURE,
  ...LIMIT_KEYWORDS,
  ...BEHAVIOUR_KEYWORDS,
  'x-kubernetes-validations',
]);

export function* compareSchemas(given: Place): Generator<Finding> {
  if (given.old === given.new) return;
  const place = yield* pastCorrections(given);
  const { old, new: next } = place;
  if (typeText(old) !== typeText(next)) {
    const isWider = typesOf(old).every((type) =>
      typesOf(next).includes(type === 'integer' && next.type === 'number' ? 'number' : type),
    );
    yield typeChanged(place, isWider);
    // What else differs between two unrelated types would only repeat this.
    if (!isWider) return;
  }
  yield* compareLimits(place);
  yield* compareBehaviour(place);
  yield* compareRules(place);
  const keywords = [...new Set([...Object.keys(old), ...Object.keys(next)])] as Keyword[];
  for (const keyword of keywords.filter((name) => !UNDERSTOOD.has(name) && differs(old, next, name))) {
    yield findingAt(place, keyword, {
      code: 'unknown-change',
      severity: 'risky',
      message: changeText(keyword, old[keyword], next[keyword]),
    });
  }
  const reworded = DOCUMENTATION.filter((keyword) => differs(old, next, keyword));
  if (reworded.length > 0) {
    yield findingAt(place, reworded[0], {
      code: 'description-changed',
      severity: 'safe',
      message: `${reworded.join(' and ')} changed`,
    });
  }
  if (typesOf(old).includes('object')) yield* compareFields(place, compareSchemas);
  if (old.items ?? next.items) {
    yield* compareSchemas(below(place, ANY_MEMBER, old.items ?? FREE_FORM, next.items ?? FREE_FORM, 'items'));
  }
}

/** Tells of the corrections that the new node has, and gives the place as if the old one had them too. */
function* pastCorrections(place: Place): Generator<Finding, Place> {
  let { old } = place;
  for (const { correct, refuses } of Object.values(CORRECTIONS)) {
    const corrected = correct(old);
    const changed = (Object.keys(corrected) as Keyword[]).filter((keyword) => corrected[keyword] !== old[keyword]);
    if (changed.length === 0 || !differs(old, place.new, ...changed) || correct(place.new) !== place.new) continue;
    // Where the string has become something else, that is the change to tell.
    if (old.format !== place.new.format || changed.some((keyword) => place.new[keyword] === undefined)) continue;
    if (changed.includes('pattern') && corrected.pattern !== place.new.pattern) continue;
    yield findingAt(place, changed[0], { code: 'corrected', severity: 'safe', message: `now refuses ${refuses}` });
    old = corrected;
  }
  return old === place.old ? place : { ...place, old };
}

function typeText(schema: Schema): string {
  return schema[INT_OR_STRING] ? 'int-or-string' : (schema.type ?? 'any');
}

function typeChanged(place: Place, isWider: boolean): Finding {
  const message = changeText('type', typeText(place.old), typeText(place.new), String);
  if (isWider) {
    return findingAt(place, 'type', {
      code: 'type-changed',
      severity: 'risky',
      message: `${message}, which takes more than clients may expect`,
    });
  }
  const bare: Schema = { ...pick(place.new, ['type', INT_OR_STRING]), [PRESERVE]: true, nullable: true };
  return findingAt(place, 'type', {
    code: 'type-changed',
    severity: 'breaking',
    message,
    probes: [replacementProbe(place, bare)],
  });
}
