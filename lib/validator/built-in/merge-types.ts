// The built-in types as server-side apply knows them.
import { getOwn } from '../../core/json.js';
import { ANY_VALUE, listKeysOf, RESOURCE_TYPES, scalarType, type MergeType } from '../apply/merge-type.js';
import { schemaOfType, type TypeSchema } from './types.js';

/** Every other key defaults to its zero value, and an item without it is refused for that alone. */
const KEY_DEFAULTS = { protocol: 'TCP', name: '' };

function typeOf(schema: TypeSchema): MergeType {
  const { ref, type, format, items, additionalProperties } = schema;
  if (ref) return mergeTypeOf(ref);
  const keyDefaults = items?.ref === 'core/v1/ObjectReference' ? {} : KEY_DEFAULTS;
  if (items) return { list: { items: typeOf(items), keys: listKeysOf(schema), keyDefaults } };
  if (additionalProperties) {
    const values = typeOf(additionalProperties);
    return { map: { names: [], field: () => values, isAtomic: schema['x-kubernetes-map-type'] === 'atomic' } };
  }
  return type && type !== 'object' ? scalarType(type, format) : ANY_VALUE;
}

const types = new Map([['meta/v1/ObjectMeta', RESOURCE_TYPES.metadata!]]);

export function mergeTypeOf(name: string): MergeType {
  let type = types.get(name);
  if (!type) {
    const { properties, 'x-kubernetes-map-type': mapType } = schemaOfType(name);
    const fields = new Map<string, MergeType>();
    const field = (key: string): MergeType | undefined => {
      const schema = fields.has(key) ? undefined : getOwn(properties, key);
      if (schema) fields.set(key, typeOf(schema));
      return fields.get(key);
    };
    types.set(name, (type = { map: { names: Object.keys(properties), field, isAtomic: mapType === 'atomic' } }));
  }
  return type;
}
