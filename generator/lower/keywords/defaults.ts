// The server checks a default as it is written, without filling in the defaults of its fields.
import { getOwn, isJsonObject, setOwn, type JsonObject, type JsonValue } from '../../../lib/core/json.js';
import { selection } from '../conditions/cel-text.js';
import type { Draft } from '../draft.js';
import type { Shape } from '../shape.js';

export function lowerDefault(draft: Draft): void {
  const written = draft.flat.default;
  if (written === undefined || written === null) return;
  const filled = withNeededDefaults(written, draft.shape);
  draft.schema.default = filled !== written && draft.rewrite('default-children') ? filled : written;
}

/** `value` itself where it lacks nothing. */
function withNeededDefaults(value: JsonValue, shape: Shape | undefined): JsonValue {
  if (!shape) return value;
  if (Array.isArray(value)) {
    const items = value.map((item) => withNeededDefaults(item, shape.items));
    return items.some((item, index) => item !== value[index]) ? items : value;
  }
  if (!isJsonObject(value)) return value;
  const filled: JsonObject = {};
  for (const [name, field] of Object.entries(value)) {
    setOwn(filled, name, withNeededDefaults(field, shape.fields.get(name) ?? shape.values));
  }
  for (const [name, { schema }] of shape.fields) {
    if (schema.default !== undefined && !Object.hasOwn(value, name) && isNeeded(name, shape))
      setOwn(filled, name, schema.default);
  }
  return Object.keys(filled).some((name) => filled[name] !== getOwn(value, name)) ? filled : value;
}

/** Required, or read by a rule that counts on its default. */
function isNeeded(name: string, { schema }: Shape): boolean {
  if (schema.required?.includes(name)) return true;
  const path = selection('self', name);
  const reads = (rule: string): boolean =>
    rule.match(/\bself\.\w+/g)?.includes(path!) === true && !rule.includes(`has(${path})`);
  return path !== undefined && (schema['x-kubernetes-validations']?.some(({ rule }) => reads(rule)) ?? false);
}
