// What a patch makes of a stored object.
import { applyPatch, type Operation } from 'rfc6902';
import { cloneJson, getOwn, isJsonObject, setOwn, type JsonValue } from '../../core/json.js';
import { ApiError } from '../../runtime/client/errors.js';

export function mergePatched(target: JsonValue | undefined, patch: JsonValue): JsonValue {
  if (!isJsonObject(patch)) return patch;
  const result = isJsonObject(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else setOwn(result, key, mergePatched(getOwn(result, key), value));
  }
  return result;
}

export function jsonPatched(target: JsonValue, patch: unknown): JsonValue {
  const result = cloneJson(target);
  const failure = applyPatch(result, patch as Operation[]).find((error) => error !== null);
  if (failure) throw new ApiError({ code: 422, reason: 'Invalid', message: `The patch failed: ${failure.message}` });
  return result;
}
