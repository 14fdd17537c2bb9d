// The server strips an optional's content to plain data whenever the optional is read from a variable, chosen by a
// conditional or selected from. So under `optionalOldSelf`, `oldSelf.value()` has lost its schema: timestamps are
// strings again, whole doubles are ints, names are not escaped, and sets are ordered lists.
import { getOwn, isJsonObject, type JsonValue } from '../../../core/json.js';
import { KubernetesValue } from '../library/kubernetes-value.js';
import { ArrayList, JoinedList } from '../values/collections.js';
import { countVisits } from '../values/meter.js';
import { Appended, integerIn, JsonMapping, ResourceList, ResourceObject, UntypedList } from './resource-values.js';
import { Failure, Optional, type Result, TypeValue, type Value } from '../values/values.js';

class UntypedObject extends JsonMapping {
  keys(): string[] {
    countVisits(this.size);
    return Object.keys(this.json);
  }

  find(key: Value): Result | undefined {
    const json = typeof key === 'string' ? getOwn(this.json, key) : undefined;
    return json === undefined ? undefined : untyped(json);
  }
}

function untyped(json: JsonValue | Appended): Result {
  if (json instanceof Appended) return stripped(json.value);
  if (Array.isArray(json)) return untypedList(json);
  if (isJsonObject(json)) return new UntypedObject(json);
  return integerIn(json) ?? json;
}

function untypedList(items: readonly (JsonValue | Appended)[]): Result {
  countVisits(items.length);
  return new UntypedList(items.map(untyped));
}

function stripped(value: Result): Result {
  if (typeof value !== 'object') return value;
  if (value instanceof ResourceObject) return new UntypedObject(value.json);
  if (value instanceof ResourceList) return untypedList(value.items);
  if (value instanceof JoinedList) return new ArrayList(value.toArray().map(stripped));
  if (value instanceof Optional) return value.value === undefined ? null : stripped(value.value);
  if (value instanceof TypeValue) return value.name;
  const isLost = value instanceof KubernetesValue && value.typeName !== 'kubernetes.NamedFormat';
  return isLost ? new Failure(`unsupported conversion to ref.Val: ${value.typeName}`) : value;
}

export function withoutSchema(value: Result): Result {
  return value instanceof Optional && value.value !== undefined ? new Optional(stripped(value.value)) : value;
}
