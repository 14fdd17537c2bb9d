// Changes that hurt only on some versions of Kubernetes.
import type { JsonValue } from '../../../lib/core/json.js';
import type { CustomResourceDefinition } from '../../../lib/validator/crd.js';
import { knownFormat } from '../../../lib/validator/formats/index.js';
import { createValidator } from '../../../lib/validator/index.js';
import { checkKeywords } from '../../../lib/validator/schema/keywords.js';
import { limitsOutOfRange, rangeOf } from '../../../lib/validator/schema/numbers.js';
import { DEFAULT_VERSION, FIRST_VERSION, minorVersion } from '../../../lib/validator/versions.js';
import { AWKWARD_STRINGS } from '../../values/strings.js';
import type { Evidence } from '../change.js';
import { findingAt, type Finding, type Place, type Probe } from '../finding.js';
import { created, valuesAgainst, varietyOf } from '../witness/candidates.js';
import { nameOf, presenceProbe } from '../witness/probes.js';

const PAST_THE_RANGES = [2 ** 31, -(2 ** 31) - 1, 3.5e38, -3.5e38];

const checksRanges = ({ newestMinor = DEFAULT_VERSION }: Place): boolean => newestMinor >= FIRST_VERSION.numberFormats;

/** For values that the new format refuses on the newest server, where the default one ignores that format. */
export function lateFormatProbes(place: Place): Probe[] {
  const { old, new: next, newestMinor } = place;
  const isRange = checksRanges(place) && rangeOf(next) !== undefined;
  if (!isRange && (knownFormat(next.format) || !knownFormat(next.format, newestMinor))) return [];
  const demand = { type: next.type!, format: next.format! };
  const values = (): JsonValue[] => [
    ...(isRange ? PAST_THE_RANGES : AWKWARD_STRINGS),
    ...[...valuesAgainst(old, demand, nameOf(place)), ...varietyOf(old, nameOf(place))].filter(
      (value) => value !== undefined,
    ),
  ];
  const breaks = (value: JsonValue): boolean => checkKeywords(demand, value, undefined, newestMinor).length > 0;
  return [{ place, candidates: () => created(values()), breaks }];
}

export function* limitsOutsideFormat(place: Place): Generator<Finding> {
  const [keyword] = checksRanges(place) && limitsOutOfRange(place.old).length === 0 ? limitsOutOfRange(place.new) : [];
  if (!keyword) return;
  const message = `${keyword} does not fit the format ${place.new.format}, so from Kubernetes 1.${FIRST_VERSION.numberFormats} every value is refused`;
  yield findingAt(place, keyword, {
    code: 'limit-tightened',
    severity: 'risky',
    message,
    probes: [presenceProbe(place)],
    tightens: true,
  });
}

/** The end of a change's message, if a stored copy of its witness could no longer have its status written. */
export function statusRemark(
  { witness, witnessOld, effect }: Evidence,
  crd: CustomResourceDefinition,
  oldest: string,
): string {
  const since = FIRST_VERSION.statusRatcheting;
  if (effect !== 'refused' || witnessOld || minorVersion(oldest) >= since) return '';
  const isWritable = (kubernetesVersion: string): boolean =>
    createValidator(crd).validate(witness, {
      old: witness,
      subresource: 'status',
      fieldValidation: 'Ignore',
      kubernetesVersion,
    }).valid;
  return isWritable(`1.${since}`) && !isWritable(oldest)
    ? `; before Kubernetes 1.${since} it also blocks writes to the status of stored objects`
    : '';
}
