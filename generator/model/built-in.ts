// The schemas behind `crdgen/k8s/<module>`, for sources that embed Kubernetes' own types.
import { KINDS, SCHEMAS } from '../../lib/k8s/schemas.js';
import type { Schema } from '../../lib/validator/crd.js';
import { getOwn, type JsonValue } from '../../lib/core/json.js';
import { NOTES, type SourceSchema } from './schema.js';
import { WELL_KNOWN } from './well-known.js';

/** A node as `lib/k8s/schemas.ts` holds it. */
export interface StoredSchema extends Pick<Schema, PlainKeyword> {
  /** Another built-in type: `core/v1/Container`. */
  ref?: string;
  wellKnown?: 'Quantity' | 'IntOrString';
  /** Defaults that the items of this keyed list need here, and nowhere else. */
  keyDefaults?: Record<string, JsonValue>;
  items?: StoredSchema;
  properties?: Record<string, StoredSchema>;
  additionalProperties?: StoredSchema;
}

type PlainKeyword = 'type' | 'format' | 'enum' | 'required' | 'default' | Extract<keyof Schema, `x-${string}`>;

/** Where a type contains itself, the data is kept unchecked. */
const RECURSION_CUT: SourceSchema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
/** Where two groups have a name, a class without its group's prefix comes from one of these. */
const CLIENT_NODE_PREFERRED = ['core/v1', 'meta/v1'];

const expanded = new Map<string, SourceSchema>();
let clientNodeTypes: Map<string, [module: string, name: string]> | undefined;

export function builtInModules(): string[] {
  return Object.keys(SCHEMAS);
}

/** The types that a module exports, or undefined if there is no such module. */
export function builtInNames(module: string): string[] | undefined {
  const schemas = getOwn(SCHEMAS, module);
  return schemas && Object.keys(schemas).flatMap((name) => (isKind(module, name) ? [name, `${name}Input`] : [name]));
}

/** The schema of an export of `crdgen/k8s/<module>`. Its nodes are shared: never change one. */
export function builtInSchema(module: string, name: string): SourceSchema | undefined {
  const kind = name.replace(/Input$/, '');
  if (kind !== name && isKind(module, kind)) return builtInSchema(module, kind);

  const key = `${module}/${name}`;
  const known = expanded.get(key);
  if (known) return known;
  const text = getOwn(getOwn(SCHEMAS, module), name);
  if (text === undefined) return undefined;

  // Inside another object, a kind has none of the fields that its exported type demands, so it is not that type.
  const notes = isKind(module, name) ? {} : { [NOTES]: { builtIn: { module, name } } };
  expanded.set(key, { ...RECURSION_CUT, ...notes });
  const schema = { ...expand(JSON.parse(text) as StoredSchema), ...notes };
  expanded.set(key, schema);
  return schema;
}

/** The schema of a class of `@kubernetes/client-node`, such as `V1PodTemplateSpec` or `EventsV1Event`. */
export function clientNodeSchema(className: string): SourceSchema | undefined {
  const type = clientNodeTable().get(className);
  return type && builtInSchema(...type);
}

export function clientNodeNames(): string[] {
  return [...clientNodeTable().keys()];
}

function isKind(module: string, name: string): boolean {
  return KINDS.includes(`${module}/${name}`);
}

function expand(stored: StoredSchema): SourceSchema {
  const { ref, wellKnown, keyDefaults, items, properties, additionalProperties, ...keywords } = stored;
  const schema: SourceSchema = { ...(wellKnown ? WELL_KNOWN[wellKnown] : ref && referenced(ref)), ...keywords };
  if (items) schema.items = withDefaults(expand(items), keyDefaults);
  if (additionalProperties) schema.additionalProperties = expand(additionalProperties);
  if (properties) {
    schema.properties = Object.fromEntries(Object.entries(properties).map(([name, child]) => [name, expand(child)]));
  }
  return schema;
}

function referenced(ref: string): SourceSchema | undefined {
  const slash = ref.lastIndexOf('/');
  return builtInSchema(ref.slice(0, slash), ref.slice(slash + 1));
}

function withDefaults(schema: SourceSchema, defaults: StoredSchema['keyDefaults']): SourceSchema {
  if (!defaults) return schema;
  const properties = { ...schema.properties };
  for (const [key, value] of Object.entries(defaults)) properties[key] = { ...properties[key], default: value };
  return { ...schema, properties };
}

function clientNodeTable(): NonNullable<typeof clientNodeTypes> {
  if (clientNodeTypes) return clientNodeTypes;
  const capitalized = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);
  clientNodeTypes = new Map();
  for (const module of [...builtInModules(), ...CLIENT_NODE_PREFERRED]) {
    const [group = '', version = ''] = module.split('/').map(capitalized);
    for (const name of Object.keys(SCHEMAS[module] ?? {})) {
      clientNodeTypes.set(version + name, [module, name]).set(group + version + name, [module, name]);
    }
  }
  return clientNodeTypes;
}
