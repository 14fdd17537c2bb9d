// Changes to which keys an object has, keeps and needs.
import { ANY_MEMBER, pathText } from '../../../lib/core/path.js';
import type { Schema } from '../../../lib/validator/crd.js';
import { getOwn } from '../../../lib/core/json.js';
import { RESOURCE_FIELDS } from '../../../lib/validator/schema/node.js';
import { problemsOf } from '../../values/judge.js';
import { FREE_FORM, valuesOf } from '../../values/schema-parts.js';
import { pick, without } from '../normalize.js';
import { implies } from '../proof/keywords.js';
import {
  absenceProbe,
  nullProbe,
  presenceProbe,
  replacementProbe,
  sideEffectProbes,
  withChild,
} from '../witness/probes.js';
import { below, findingAt, stepsTo, type Finding, type Place } from '../finding.js';

type Compare = (place: Place) => Iterable<Finding>;

const EMBEDDED = 'x-kubernetes-embedded-resource';

export function* compareFields(place: Place, compare: Compare): Generator<Finding> {
  const { old, new: next } = place;
  // `embedded-resource-changed` speaks for the fields that come and go with it.
  const isImplied = (name: string): boolean => old[EMBEDDED] !== next[EMBEDDED] && RESOURCE_FIELDS.has(name);
  for (const name of new Set([...Object.keys(old.properties ?? {}), ...Object.keys(next.properties ?? {})])) {
    const [before, after] = [getOwn(old.properties, name), getOwn(next.properties, name)];
    if (before && after) yield* compare(below(place, name, before, after, 'properties', name));
    else if (!isImplied(name))
      yield* before ? fieldRemoved(place, name, before, compare) : fieldAdded(place, name, after!, compare);
  }
  for (const name of new Set([...(old.required ?? []), ...(next.required ?? [])])) {
    if (!isImplied(name)) yield* compareRequired(place, name);
  }
  yield* compareUndeclared(place, compare);
}

/** Whether the schema says nothing of a value but that it is kept, or its scalars are. */
function isUndescribed(schema: Schema): boolean {
  const rest = without(schema, [
    'x-kubernetes-preserve-unknown-fields',
    'description',
    'title',
    'example',
    'externalDocs',
  ]);
  return rest.nullable === true && Object.keys(rest).length === 1;
}

function* fieldRemoved(parent: Place, name: string, old: Schema, compare: Compare): Generator<Finding> {
  const keeper = valuesOf(parent.new);
  const place = below(parent, name, old, keeper ?? {}, 'properties');
  if (!keeper) {
    const message = 'field removed: what is stored in it is hidden at once, and lost on the next write';
    yield findingAt(place, undefined, {
      code: 'field-removed',
      severity: 'breaking',
      message,
      probes: [presenceProbe(place)],
    });
    return;
  }
  const probes = keeper === FREE_FORM ? [] : [replacementProbe(place, keeper)];
  const message = 'field is no longer declared: the object keeps unknown keys, and typed clients lose it';
  yield findingAt(place, undefined, {
    code: 'field-removed',
    severity: 'risky',
    message,
    probes: isUndescribed(keeper) ? probes : [],
  });
  if (!isUndescribed(keeper)) yield* compare(place);
}

function* fieldAdded(parent: Place, name: string, next: Schema, compare: Compare): Generator<Finding> {
  const kept = valuesOf(parent.old);
  const place = below(parent, name, kept ?? {}, next, 'properties', name);
  const hasDefault = next.default !== undefined;
  const finding = findingAt(place, undefined, { code: 'field-added', severity: 'safe', message: 'field added' });
  if (kept && !isUndescribed(kept)) return yield* [finding, ...compare(place)];
  if (kept && !(isUndescribed(next) && next['x-kubernetes-preserve-unknown-fields'])) {
    const probes = [replacementProbe(place, next), ...(next.nullable ? [] : [nullProbe(place)])];
    yield { ...finding, severity: 'risky', message: 'field added where any value was kept', probes };
    return;
  }
  if (!hasDefault) {
    // One line is enough for a field that is both new and required.
    if (!parent.new.required?.includes(name)) yield finding;
    return;
  }
  const probes = sideEffectProbes(parent, withChild(parent.old, name, next), [name]);
  const passesItsRules = problemsOf(next, next.default!, next.default).length === 0;
  if (probes.length === 0 && passesItsRules) yield { ...finding, message: 'field added, with a default' };
  else yield { ...finding, severity: 'risky', message: 'field added, with a default that other checks see', probes };
}

function* compareRequired(place: Place, name: string): Generator<Finding> {
  const [before, after] = [getOwn(place.old.properties, name), getOwn(place.new.properties, name)];
  const [wasRequired, isRequired] = [place.old, place.new].map(({ required }) => required?.includes(name));
  const at = {
    path: pathText([...stepsTo(place), name]),
    at: [...place.schemaPath, ...(after ? ['properties', name] : ['required'])],
  };
  if (!isRequired) {
    if (after) yield { ...at, code: 'required-removed', severity: 'safe', message: 'is no longer required' };
    return;
  }
  const [hadDefault, hasDefault] = [before?.default !== undefined, after?.default !== undefined];
  if (wasRequired && (hasDefault || !hadDefault)) return;
  const finding: Finding = {
    ...at,
    code: 'required-added',
    severity: 'safe',
    message: 'is now required, and has a default',
  };
  if (hasDefault) return yield* before ? [finding] : [];
  const unions = pick(place.old, [
    'type',
    'properties',
    'additionalProperties',
    'x-kubernetes-preserve-unknown-fields',
    'allOf',
    'anyOf',
    'oneOf',
    'not',
  ]);
  if (!hadDefault && implies(unions, { required: [name] }))
    return yield { ...finding, message: 'is now required, as a union already demanded' };
  const message = !before
    ? 'required field added, without a default'
    : wasRequired
      ? 'is required, and has lost its default'
      : 'is now required';
  // No old object has a field that is new, so there it takes no witness to know.
  const severity = before || valuesOf(place.old) ? 'risky' : 'breaking';
  yield { ...finding, severity, message, probes: [absenceProbe(place, name)], tightens: true };
}

function* compareUndeclared(parent: Place, compare: Compare): Generator<Finding> {
  const [before, after] = [valuesOf(parent.old), valuesOf(parent.new)];
  if (before === after) return;
  const place = below(parent, ANY_MEMBER, before ?? {}, after ?? {}, 'additionalProperties');
  const about = (finding: Finding): Finding => findingAt(parent, undefined, finding);
  if (!after) {
    const message = 'no longer keeps undeclared keys: they are hidden at once, and lost on the next write';
    yield about({ code: 'free-form-removed', severity: 'breaking', message, probes: [presenceProbe(place)] });
  } else if (!before || (after === FREE_FORM && isUndescribed(before))) {
    yield about({ code: 'free-form-added', severity: 'safe', message: 'now keeps undeclared keys' });
  } else if (
    (isUndescribed(before) && !isUndescribed(after)) ||
    (before === FREE_FORM && !after['x-kubernetes-preserve-unknown-fields'])
  ) {
    const probes = [replacementProbe(place, after), ...(after.nullable ? [] : [nullProbe(place)])];
    yield about({
      code: 'free-form-removed',
      severity: 'risky',
      message: 'no longer keeps any value under undeclared keys',
      probes,
      tightens: true,
    });
  } else yield* compare(place);
}
