// One kind of probe for each way in which a change can hurt a value.
import { ANY_MEMBER, valueAt } from '../../../lib/core/path.js';
import { childSchemas } from '../../../lib/core/walk.js';
import { compileRule } from '../../../lib/validator/cel/index.js';
import type { Schema, ValidationRule } from '../../../lib/validator/crd.js';
import { isJsonObject, type JsonValue } from '../../../lib/core/json.js';
import { decodeValue } from '../../../lib/validator/schema/index.js';
import { Clues, cluesOf, readRule } from '../../values/clues.js';
import { isValid, meetsKeywords, problemsOf } from '../../values/judge.js';
import { smallestValue } from '../../values/make.js';
import { rulesOf } from '../../values/schema-parts.js';
import { losses, withValueAt } from '../../values/tree.js';
import { stepsTo, type Place, type Probe, type Step } from '../finding.js';
import { created, exploration, updates, valuesAgainst, varietyOf, withMember } from './candidates.js';

export function nameOf(place: Place): string {
  return stepsTo(place).findLast((step) => typeof step === 'string') ?? '';
}

/** The value as the new schema's checks see it: pruned and defaulted. */
function asChecked(place: Place, value: JsonValue): JsonValue {
  return decodeValue(place.new, value, !place.parent).value;
}

/** For values that do not meet `demand`, which holds some of the new node's plain keywords. */
export function keywordProbe(place: Place, demand: Schema): Probe {
  return {
    place,
    candidates: () => created(valuesAgainst(place.old, demand, nameOf(place))),
    breaks: (value) => !meetsKeywords(demand, asChecked(place, value)),
  };
}

/** For values that `next`, which stands in for the old node, refuses or does not keep whole. */
export function replacementProbe(place: Place, next: Schema, values?: () => Iterable<JsonValue | undefined>): Probe {
  const isStripped = (value: JsonValue): boolean =>
    !losses(value, decodeValue(place.old, value).value, decodeValue(next, value).value).next().done;
  return {
    place,
    candidates: () => created(values?.() ?? varietyOf(place.old, nameOf(place))),
    breaks: (value) => !isValid(next, value) || isStripped(value),
  };
}

/** For any value at all, where the new schema keeps none. */
export function presenceProbe(place: Place): Probe {
  return { place, candidates: () => created(varietyOf(place.old, nameOf(place))), breaks: (value) => value !== null };
}

export function nullProbe(place: Place): Probe {
  return { place, candidates: () => [{ value: null }], breaks: (value) => value === null };
}

/** For an object without a field that is now required, or with a null there that is dropped. */
export function absenceProbe(place: Place, name: string): Probe {
  return {
    place,
    candidates: () => created([smallestValue(place.old, nameOf(place)), withMember(place.old, name, undefined)]),
    breaks: (value) => isJsonObject(value) && !Object.hasOwn(value, name),
  };
}

export function ruleProbe(place: Place, rule: ValidationRule): Probe[] {
  const isResourceRoot = !place.parent || place.new['x-kubernetes-embedded-resource'] === true;
  const { program, usesOldSelf } = compileRule(place.new, rule, { isResourceRoot });
  if (!program) return [];
  const clues = readRule(rule.rule, new Clues());
  const fails = (value: JsonValue, old?: JsonValue): boolean =>
    value !== null &&
    old !== null &&
    program.evaluate(asChecked(place, value), old === undefined ? old : asChecked(place, old)).value !== true;
  const onCreate: Probe = {
    place,
    candidates: () => created(exploration(place.old, clues, nameOf(place))),
    breaks: (value) => fails(value),
  };
  const onUpdate: Probe = {
    place,
    candidates: () => updates(place.old, clues, nameOf(place)),
    breaks: (value, old) => old !== undefined && fails(value, old),
  };
  if (!usesOldSelf) return [onCreate];
  return rule.optionalOldSelf ? [onCreate, onUpdate] : [onUpdate];
}

/** `parent` with `child` at `step`. */
export function withChild(parent: Schema, step: Step, child: Schema): Schema {
  if (step !== ANY_MEMBER) return { ...parent, properties: { ...parent.properties, [step]: child } };
  return parent.type === 'array' ? { ...parent, items: child } : { ...parent, additionalProperties: child };
}

/** Whether the node's own checks can tell what is at `steps` below it. */
export function watches(schema: Schema, steps: Step[]): boolean {
  const counts = steps.length === 1 && (schema.minProperties ?? schema.maxProperties) !== undefined;
  const keys = schema['x-kubernetes-list-map-keys']?.includes(steps[1] as string);
  if (counts || keys || schema.enum || schema['x-kubernetes-list-type'] === 'set') return true;
  let reached = [cluesOf(schema)];
  for (const step of steps) {
    if (
      reached.some(({ isCompared, literals }) => isCompared || literals.some((literal) => typeof literal === 'object'))
    )
      return true;
    const isSized = step === ANY_MEMBER && step === steps.at(-1) && reached.some(({ literals }) => literals.length > 0);
    if (isSized) return true;
    reached = reached.flatMap(({ each, fields }) =>
      step === ANY_MEMBER ? [...fields.values(), ...(each ? [each] : [])] : (fields.get(step) ?? []),
    );
  }
  return reached.length > 0;
}

/**
 * For a change, such as a default, that makes another value of the same input. `changed` is the old node at `place`
 * with only that change, and `steps` lead from there to the value. There is a probe for each check that can tell.
 */
export function sideEffectProbes(place: Place, changed: Schema, steps: Step[], isAlwaysSeen = false): Probe[] {
  const probes: Probe[] = [];
  if (isAlwaysSeen || (steps.length > 0 && watches(place.old, steps))) {
    const clues = new Clues().add(cluesOf(place.old));
    steps.reduce((here, step) => (step === ANY_MEMBER ? here.item() : here.field(step)), clues);
    const isWorse = (value: JsonValue, old?: JsonValue): boolean => {
      const before = problemsOf(place.old, value, old).map(({ path, message }) => path + message);
      return problemsOf(changed, value, old).some(({ path, message }) => !before.includes(path + message));
    };
    const values = (): Iterable<JsonValue | undefined> =>
      alsoWithNull(exploration(place.old, clues, nameOf(place)), steps);
    probes.push({ place, candidates: () => created(values()), breaks: isWorse });
    if (hasTransitionRules(place.old))
      probes.push({ place, candidates: () => updates(place.old, clues, nameOf(place)), breaks: isWorse });
  }
  const { parent, step } = place;
  return parent
    ? [...probes, ...sideEffectProbes(parent, withChild(parent.old, step!, changed), [step!, ...steps])]
    : probes;
}

/** Each value, and the same with a null at `steps` wherever the object around that is present. */
function* alsoWithNull(values: Iterable<JsonValue | undefined>, steps: Step[]): Generator<JsonValue | undefined> {
  const path = steps.map((step) => (step === ANY_MEMBER ? 0 : step));
  for (const value of values) {
    yield value;
    if (path.length > 0 && isJsonObject(valueAt(value, path.slice(0, -1)))) yield withValueAt(value, path, null);
  }
}

export function hasTransitionRules(schema: Schema): boolean {
  return rulesOf(schema).some(({ rule }) => rule?.includes('oldSelf')) || childSchemas(schema).some(hasTransitionRules);
}
