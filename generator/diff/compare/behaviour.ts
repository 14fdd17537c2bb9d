// Changes to what the server does with a value beyond checking it: defaults, nulls, merging.
import { isJsonObject } from '../../../lib/core/json.js';
import { ANY_MEMBER } from '../../../lib/core/path.js';
import { nodeOf } from '../../../lib/validator/schema/node.js';
import { checkListTypes } from '../../../lib/validator/schema/list-types.js';
import { decodeValue } from '../../../lib/validator/schema/index.js';
import { isValid } from '../../values/judge.js';
import { armsOf } from '../../values/schema-parts.js';
import { differs, pick, without, type Keyword } from '../normalize.js';
import { created, listsWithRepeats, varietyOf, withMember } from '../witness/candidates.js';
import {
  hasTransitionRules,
  nameOf,
  nullProbe,
  replacementProbe,
  sideEffectProbes,
  watches,
  withChild,
} from '../witness/probes.js';
import { changeText, findingAt, type Finding, type Place, type Probe, type Step } from '../finding.js';

const LIST_TYPE: Keyword[] = ['x-kubernetes-list-type', 'x-kubernetes-list-map-keys'];
const MAP_TYPE = 'x-kubernetes-map-type';
const EMBEDDED = 'x-kubernetes-embedded-resource';

export const BEHAVIOUR_KEYWORDS: Keyword[] = ['default', 'nullable', ...LIST_TYPE, MAP_TYPE, EMBEDDED];

export function* compareBehaviour(place: Place): Generator<Finding> {
  const { old, new: next } = place;
  if (differs(old, next, 'default')) yield compareDefault(place);
  if (differs(old, next, 'nullable')) yield next.nullable ? nullableAdded(place) : nullableRemoved(place);
  if (differs(old, next, ...LIST_TYPE)) yield compareListType(place);
  if (differs(old, next, MAP_TYPE)) {
    const message = changeText('map type', old[MAP_TYPE] ?? 'granular', next[MAP_TYPE] ?? 'granular', String);
    yield findingAt(place, MAP_TYPE, {
      code: 'map-type-changed',
      severity: 'risky',
      message: `${message}, so server-side apply merges it differently`,
    });
  }
  if (differs(old, next, EMBEDDED)) yield compareEmbedded(place);
}

/** The old node with the new one's `keywords`. */
function withOnly({ old, new: next }: Place, ...keywords: Keyword[]): Place['old'] {
  return { ...without(old, keywords), ...pick(next, keywords) };
}

function compareDefault(place: Place): Finding {
  const { parent, step, old, new: next } = place;
  const message = changeText('default', old.default, next.default);
  const wasFilledIn = next.default === undefined && typeof step === 'string' && parent!.old.required?.includes(step);
  // Where the field is required and has lost its default, `required-added` has the witness.
  const changed = parent && withChild(parent.old, step!, withOnly(place, 'default'));
  const meetsOwnChecks = hasTransitionRules(old) || (next.default !== undefined && !isValid(next, next.default));
  const probes = wasFilledIn || !changed ? [] : sideEffectProbes(parent, changed, [step!], meetsOwnChecks);
  if (parent?.old.type === 'array' && next.default === undefined && !old.nullable) probes.unshift(nullProbe(place));
  return findingAt(place, 'default', { code: 'default-changed', severity: 'risky', message, probes });
}

function nullableRemoved(place: Place): Finding {
  // An enum refuses null whatever `nullable` says.
  const finding: Finding = {
    code: 'nullable-removed',
    severity: 'risky',
    message: 'may no longer be null',
    tightens: true,
  };
  return findingAt(
    place,
    undefined,
    isValid(place.old, null) ? { ...finding, probes: [nullProbe(place)] } : { ...finding, severity: 'safe' },
  );
}

/** A null used to be dropped or defaulted before any check. Now the checks see it. */
function nullableAdded(place: Place): Finding {
  const finding = findingAt(place, 'nullable', {
    code: 'nullable-added',
    severity: 'safe',
    message: 'may now be null',
  });
  if (!place.parent) return finding;
  const isNeeded = place.parent.old.type === 'array' || place.parent.old.required?.includes(place.step as string);
  // Such a null was refused.
  if (isNeeded && place.old.default === undefined) return finding;
  if (!isValid(place.new, null)) {
    return {
      ...finding,
      severity: 'risky',
      message: 'a null is no longer dropped, and its enum refuses it',
      probes: [nullProbe(place)],
    };
  }
  const hadDefault = place.old.default !== undefined;
  const watchers = sideEffectProbes(place, withOnly(place, 'nullable'), []).filter(
    (probe) => hadDefault || seesNull(place, probe.place),
  );
  if (!hadDefault && watchers.length === 0) return finding;
  const message = `a null is now kept, and no longer ${hadDefault ? 'replaced by the default' : 'dropped'}`;
  return { ...finding, severity: 'risky', message, probes: watchers };
}

/** To a rule that names it, a declared field that is null is absent. */
function seesNull(place: Place, watcher: Place): boolean {
  const steps: Step[] = [];
  for (let here = place; here !== watcher; here = here.parent!) steps.unshift(here.step!);
  if (place.step === ANY_MEMBER || armsOf(watcher.old).length > 0) return true;
  // Only a check that looks at the whole of the object around the field would see an unnamed field there too.
  return (
    watches(watcher.old, [...steps.slice(0, -1), '']) ||
    watches(without(watcher.old, ['x-kubernetes-validations']), steps)
  );
}

function compareListType(place: Place): Finding {
  const textOf = ({
    'x-kubernetes-list-type': type = 'atomic',
    'x-kubernetes-list-map-keys': keys,
  }: Place['old']): string => (keys ? `${type} by ${keys.join(', ')}` : type);
  const keys = place.new['x-kubernetes-list-map-keys'] ?? [];
  const unique = nodeOf({ type: 'array', ...pick(place.new, LIST_TYPE) });
  const repeats: Probe = {
    place,
    candidates: () => created(listsWithRepeats(place.old, keys, nameOf(place))),
    breaks: (value) => checkListTypes(unique, decodeValue(place.new, value).value).length > 0,
  };
  const message = changeText('list type', textOf(place.old), textOf(place.new), String);
  return findingAt(place, LIST_TYPE[0], {
    code: 'list-type-changed',
    severity: 'risky',
    message: `${message}, which changes what it takes and how server-side apply merges it`,
    probes: unique.hasUniqueLists && place.old.type === 'array' ? [repeats] : [],
    tightens: true,
  });
}

function compareEmbedded(place: Place): Finding {
  const isEmbedded = place.new[EMBEDDED] === true;
  const header = ['apiVersion', 'kind', 'metadata'];
  const declared = Object.entries(place.old.properties ?? {}).filter(([name]) => isEmbedded || !header.includes(name));
  const kept = Object.entries(place.new.properties ?? {}).filter(([name]) => !isEmbedded && header.includes(name));
  const changed = { ...withOnly(place, EMBEDDED), properties: Object.fromEntries([...declared, ...kept]) };
  function* values(): ReturnType<typeof varietyOf> {
    yield* [...varietyOf(place.old, nameOf(place))].filter(isJsonObject);
    yield withMember(place.old, 'metadata', { name: 'example', labels: { key: 'example' } });
    yield withMember(place.old, 'apiVersion', 'a/b/c');
  }
  return findingAt(place, EMBEDDED, {
    code: 'embedded-resource-changed',
    severity: 'risky',
    message: isEmbedded ? 'must now be a resource, with an apiVersion and a kind' : 'is no longer an embedded resource',
    probes: [replacementProbe(place, changed, values)],
  });
}
