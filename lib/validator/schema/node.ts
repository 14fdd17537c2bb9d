import type { Schema } from '../crd.js';
import { dottedPath, NO_PATH } from '../field-error.js';
import { hasNull, type JsonPath, type JsonValue } from '../../core/json.js';

/** The fields that a resource has whatever its schema says. */
export const RESOURCE_FIELDS: ReadonlySet<string> = new Set(['apiVersion', 'kind', 'metadata']);

/** A schema's structure, prepared once so that each walk over a value can skip what does not concern it. */
export class SchemaNode {
  readonly properties = new Map<string, SchemaNode>();
  /** The schema of a map's values. */
  readonly values: SchemaNode | undefined;
  readonly items: SchemaNode | undefined;
  readonly default: JsonValue | undefined;
  readonly nullable: boolean;
  readonly preservesUnknown: boolean;
  readonly isEmbedded: boolean;
  /** Whether undeclared keys survive pruning, as they do under any `additionalProperties`, even `false`. */
  readonly isMap: boolean;
  readonly listType: Schema['x-kubernetes-list-type'];
  readonly listKeys: readonly string[];
  readonly defaulted: { name: string; node: SchemaNode }[] = [];

  // Each of these holds for the node or for one below it.
  readonly hasDefaults: boolean;
  readonly hasNullInDefault: boolean;
  readonly hasRules: boolean;
  readonly hasUniqueLists: boolean;
  readonly hasEmbedded: boolean;

  constructor(readonly schema: Schema) {
    const { additionalProperties } = schema;
    for (const [name, property] of Object.entries(schema.properties ?? {})) {
      const child = nodeOf(property);
      this.properties.set(name, child);
      if (child.default !== undefined) this.defaulted.push({ name, node: child });
    }
    this.values = typeof additionalProperties === 'object' ? nodeOf(additionalProperties) : undefined;
    this.items = schema.items && nodeOf(schema.items);
    this.default = schema.default ?? undefined;
    this.nullable = schema.nullable === true;
    this.preservesUnknown = schema['x-kubernetes-preserve-unknown-fields'] === true;
    this.isEmbedded = schema['x-kubernetes-embedded-resource'] === true;
    this.isMap = additionalProperties !== undefined;
    this.listType = schema['x-kubernetes-list-type'];
    this.listKeys = schema['x-kubernetes-list-map-keys'] ?? [];

    const children = [...this.properties.values(), this.values, this.items];
    this.hasDefaults = this.default !== undefined || children.some((child) => child?.hasDefaults);
    this.hasNullInDefault = hasNull(this.default ?? false) || children.some((child) => child?.hasNullInDefault);
    this.hasRules = Boolean(schema['x-kubernetes-validations']?.length) || children.some((child) => child?.hasRules);
    this.hasUniqueLists =
      this.listType === 'set' || this.listType === 'map' || children.some((child) => child?.hasUniqueLists);
    this.hasEmbedded = this.isEmbedded || children.some((child) => child?.hasEmbedded);
  }

  field(key: string): SchemaNode | undefined {
    return this.properties.get(key) ?? this.values;
  }

  /** `spec.limits[cpu].max`: the spelling of every check but those of JSON Schema's own keywords. */
  keyedPath(segments: JsonPath): string {
    const [step, ...rest] = segments;
    if (step === undefined) return NO_PATH;
    const child = typeof step === 'number' ? this.items : this.field(step);
    const head = child && child === this.values ? `[${step}]` : dottedPath([step]);
    if (rest.length === 0) return head;
    const tail = child ? child.keyedPath(rest) : dottedPath(rest);
    return head + (tail.startsWith('[') ? '' : '.') + tail;
  }
}

const nodes = new WeakMap<Schema, SchemaNode>();

/** The schema must not change afterwards: nodes are cached by its identity. */
export function nodeOf(schema: Schema): SchemaNode {
  let node = nodes.get(schema);
  if (!node) nodes.set(schema, (node = new SchemaNode(schema)));
  return node;
}

/** Calls `visit` on each value whose node is `wanted`, parents first. `at` is reused between calls. */
export function visitValues(
  node: SchemaNode | undefined,
  value: JsonValue,
  wanted: (node: SchemaNode) => boolean,
  visit: (node: SchemaNode, value: JsonValue, at: JsonPath) => void,
  at: (string | number)[] = [],
): void {
  if (!node || typeof value !== 'object' || value === null || !wanted(node)) return;
  visit(node, value, at);
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) {
      at.push(i);
      visitValues(node.items, value[i]!, wanted, visit, at);
      at.pop();
    }
    return;
  }
  for (const key in value) {
    const child = value[key]!;
    if (typeof child !== 'object') continue;
    at.push(key);
    visitValues(node.field(key), child, wanted, visit, at);
    at.pop();
  }
}
