// How kubectl makes an object of a YAML map.
import { isJsonObject, setOwn, type JsonObject, type JsonValue } from '../../lib/core/json.js';
import { duplicateKey, Refusal, type Problem } from './parsed.js';

interface Entry {
  key: JsonValue;
  value: JsonValue;
  offset: number;
  /** The key is an unquoted `<<`. */
  isMerge: boolean;
}

/** A merge replaces the keys written above it, and of several merged maps the first wins. */
export function mapOf(entries: Entry[], problems: Problem[]): JsonObject {
  const object: JsonObject = {};
  const written = new Set<string>();
  for (const { key, value, offset, isMerge } of entries) {
    if (typeof key === 'object') {
      const hint = 'Quote it if it is a string. A template such as {{ .name }} must be rendered first.';
      throw new Refusal('invalid-yaml', offset, 'a key must be a string, a number or a boolean', hint);
    }
    if (isMerge) {
      for (const map of Array.isArray(value) ? value.toReversed() : [value]) {
        if (!isJsonObject(map)) throw new Refusal('invalid-yaml', offset, '<< takes a map or a list of maps');
        for (const [name, merged] of Object.entries(map)) setOwn(object, name, merged);
      }
      continue;
    }
    const name = String(key);
    if (written.has(name)) problems.push(duplicateKey(offset, name));
    written.add(name);
    setOwn(object, name, value);
  }
  return object;
}
