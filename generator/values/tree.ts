// Values as trees that are never changed in place, so that their parts can be shared and cached.
import { isJsonObject, setOwn, type JsonObject, type JsonPath, type JsonValue } from '../../lib/core/json.js';
import { valueAt } from '../../lib/core/path.js';

/** A copy of `root` with `value` at `path`, or with nothing there. Missing objects on the way are made. */
export function withValueAt(root: JsonValue | undefined, path: JsonPath, value: JsonValue | undefined): JsonValue {
  const [step, ...rest] = path;
  if (step === undefined) return value ?? null;
  const child = rest.length === 0 ? value : withValueAt(valueAt(root, [step]), rest, value);
  if (typeof step === 'number') {
    const items = Array.isArray(root) ? root : [];
    return child === undefined ? items.toSpliced(step, 1) : items.toSpliced(step, 1, child);
  }
  const copy: JsonObject = isJsonObject(root) ? { ...root } : {};
  if (child === undefined) delete copy[step];
  else setOwn(copy, step, child);
  return copy;
}

export function childrenOf(value: JsonValue | undefined): [string | number, JsonValue][] {
  if (Array.isArray(value)) return [...value.entries()];
  return isJsonObject(value) ? Object.entries(value) : [];
}

const sizes = new WeakMap<object, number>();

/** Roughly the bytes of a value's JSON. */
export function sizeOf(value: JsonValue): number {
  if (typeof value === 'string') return value.length + 3;
  if (typeof value !== 'object' || value === null) return 4;
  let size = sizes.get(value);
  if (size === undefined) {
    size = 2;
    for (const [step, child] of childrenOf(value))
      size += sizeOf(child) + (typeof step === 'string' ? step.length + 3 : 0);
    sizes.set(value, size);
  }
  return size;
}

/** The paths of the parts of `given` that `before` holds as they were given and `after` does not. */
export function* losses(
  given: JsonValue,
  before?: JsonValue,
  after?: JsonValue,
  path: JsonPath = [],
): Generator<JsonPath> {
  if (before === undefined || (given === null && before !== null)) return;
  if (after === undefined) return yield path;
  if (typeof given !== 'object' || given === null) {
    if (before === given && after !== given) yield path;
    return;
  }
  for (const [step, child] of childrenOf(given)) {
    yield* losses(child, valueAt(before, [step]), valueAt(after, [step]), [...path, step]);
  }
}
