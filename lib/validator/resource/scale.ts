// The scale subresource, whose fields the server checks on every write.
import type { ScaleSubresource } from '../crd.js';
import { described } from '../../core/words.js';
import { invalid, type FieldError } from '../field-error.js';
import { cloneJson, getOwn, isJsonObject, setOwn, type JsonObject, type JsonValue } from '../../core/json.js';

const MAX_REPLICAS = 2 ** 31 - 1;

const stepsOf = (path: string): string[] => path.replace(/^\./, '').split('.');

export function replicasProblem(value: JsonValue): string | undefined {
  if (typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= MAX_REPLICAS) return undefined;
  return `must be a whole number of replicas from 0 to ${MAX_REPLICAS}, not ${described(value)}`;
}

function selectorProblem(value: JsonValue): string | undefined {
  return typeof value === 'string' ? undefined : `must be a label selector as a string, not ${described(value)}`;
}

function checkField(object: JsonObject, path: string | undefined, problemOf: typeof replicasProblem): FieldError[] {
  if (!path) return [];
  const steps = stepsOf(path);
  let value: JsonValue | undefined = object;
  for (const step of steps) {
    if (value === undefined || value === null) return [];
    if (!isJsonObject(value)) return [{ ...invalid(steps, `lies inside ${described(value)}, not an object`), path }];
    value = getOwn(value, step);
  }
  const problem = value === undefined ? undefined : problemOf(value);
  return problem ? [{ ...invalid(steps, problem), path }] : [];
}

export function checkScaleSpec(object: JsonObject, scale: ScaleSubresource | undefined): FieldError[] {
  return checkField(object, scale?.specReplicasPath, replicasProblem);
}

export function checkScaleStatus(object: JsonObject, scale: ScaleSubresource | undefined): FieldError[] {
  return [
    ...checkField(object, scale?.statusReplicasPath, replicasProblem),
    ...checkField(object, scale?.labelSelectorPath, selectorProblem),
  ];
}

/** The server reads the stored object as a Scale before it writes one, and fails where a type does not fit. */
export function checkReadableAsScale(old: JsonObject, scale: ScaleSubresource): FieldError[] {
  const isWhole = (value: JsonValue): boolean => typeof value === 'bigint' || Number.isSafeInteger(value);
  const problemOf = (value: JsonValue): string | undefined =>
    isWhole(value) ? undefined : `is stored as ${described(value)}, so the object cannot be scaled`;
  return checkField(old, scale.specReplicasPath, problemOf);
}

/** A copy of `object` with that many replicas, or nothing if a value on the way to them is no object. */
export function withReplicas(
  object: JsonObject,
  scale: Pick<ScaleSubresource, 'specReplicasPath'>,
  replicas: JsonValue,
): JsonObject | undefined {
  const copy = cloneJson(object);
  const steps = stepsOf(scale.specReplicasPath);
  let parent = copy;
  for (const step of steps.slice(0, -1)) {
    if (!Object.hasOwn(parent, step)) setOwn(parent, step, {});
    const child = parent[step];
    if (!isJsonObject(child)) return undefined;
    parent = child;
  }
  setOwn(parent, steps.at(-1)!, replicas);
  return copy;
}
