// A schema as rules see it: its static type, and the sizes that cost estimates assume.
import { Buffer } from 'node:buffer';
import { ANY_MEMBER, stepText, type PathStep } from '../../core/path.js';
import type { Schema } from '../crd.js';
import { getOwn, type JsonPath } from '../../core/json.js';
import { closestWord, suggest } from '../../core/suggest.js';
import { BOOL, BYTES, DOUBLE, DURATION, DYN, INT, STRING, TIMESTAMP } from './types.js';
import { listOf, mapOf, type Type } from './types.js';
import { escapeFieldName, unescapeFieldName } from './field-names.js';
import { MAX_REQUEST_BYTES } from '../limits.js';
import { DEFAULT_VERSION, FIRST_VERSION } from '../versions.js';

interface LeafFacts {
  type: Type;
  /** The fewest bytes that a value takes in JSON. */
  minBytes: number;
  /** Where no bound changes it. */
  size?: number;
}

const LEAVES = {
  boolean: { type: BOOL, minBytes: 4, size: 0 },
  integer: { type: INT, minBytes: 1, size: 0 },
  number: { type: DOUBLE, minBytes: 1, size: 0 },
  string: { type: STRING, minBytes: 2 },
  byte: { type: BYTES, minBytes: 2 },
  duration: { type: DURATION, minBytes: 3, size: 32 },
  date: { type: TIMESTAMP, minBytes: 12, size: 12 },
  'date-time': { type: TIMESTAMP, minBytes: 21, size: 32 },
  'int-or-string': { type: DYN, minBytes: 1 },
} satisfies Record<string, LeafFacts>;

export type Shape = keyof typeof LEAVES | 'list' | 'map' | 'object' | 'unknown';
export type BoundKeyword = 'maxItems' | 'maxProperties' | 'maxLength';

export interface Footprint {
  shape: Shape;
  size: number;
  element: Footprint | undefined;
  fields: { name: string; footprint: Footprint | undefined }[];
}

/** A shape is one of our own strings, which compare faster than those that were read from a file. */
const SCALAR_TYPES = ['boolean', 'integer', 'number'] as const;
const TYPED_FORMATS = ['byte', 'duration', 'date', 'date-time'] as const;
/** A request, less the brackets or quotes around its one value. */
const MAX_CONTENT_BYTES = MAX_REQUEST_BYTES - 2;
const TEXT: Schema = { type: 'string' };
const RESOURCE_FIELDS: Record<string, Schema> = {
  apiVersion: TEXT,
  kind: TEXT,
  metadata: { type: 'object', properties: { name: TEXT, generateName: TEXT } },
};

const NAME: Schema = { type: 'string', maxLength: 253 };
const BOUNDED_METADATA: Schema = { type: 'object', properties: { name: NAME, generateName: NAME } };

function shapeOf(schema: Schema): Shape {
  if (schema['x-kubernetes-int-or-string']) return 'int-or-string';
  switch (schema.type) {
    case 'array':
      return schema.items ? 'list' : 'unknown';
    case 'object':
      return schema.additionalProperties && schema.additionalProperties !== true ? 'map' : 'object';
    case 'string':
      return TYPED_FORMATS.find((format) => format === schema.format) ?? 'string';
    default:
      return SCALAR_TYPES.find((type) => type === schema.type) ?? 'unknown';
  }
}

/** A resource's own bounds on these fields count only where it declares all four. */
function withResourceFields(properties: Schema['properties'], version: number): Record<string, Schema> {
  const metadata = properties?.metadata?.type === 'object' ? properties.metadata.properties : undefined;
  const declared = [properties?.apiVersion, properties?.kind, metadata?.name, metadata?.generateName];
  if (declared.every((field) => field?.type === 'string')) return properties!;
  return {
    ...properties,
    ...RESOURCE_FIELDS,
    ...(version >= FIRST_VERSION.boundedNames && { metadata: BOUNDED_METADATA }),
  };
}

/** Children are made when a rule first reaches them, so a rule on a large schema is cheap to compile. */
export class TypedSchema {
  readonly shape: Shape;
  /** Undefined for an atomic list. */
  readonly listType: 'set' | 'map' | undefined;
  readonly properties: Readonly<Record<string, Schema>> | undefined;
  private readonly leaf: LeafFacts | undefined;
  private children: Map<string, TypedSchema> | undefined;
  /** Every field that was asked for, found or not. */
  private askedFields: Map<string, TypedSchema | undefined> | undefined;
  private cachedElement: TypedSchema | undefined;
  private cachedType: Type | undefined;

  constructor(
    readonly schema: Schema,
    isResourceRoot: boolean,
    /** The server's minor version. */
    readonly version = DEFAULT_VERSION,
    /** As a reader would write it: `self.ports[*].name`. Also the name of an object's type. */
    readonly name = 'self',
    readonly schemaPath: JsonPath = [],
  ) {
    this.shape = shapeOf(schema);
    this.listType = (['set', 'map'] as const).find((type) => type === schema['x-kubernetes-list-type']);
    this.leaf = getOwn<LeafFacts>(LEAVES, this.shape);
    this.properties = isResourceRoot ? withResourceFields(schema.properties, version) : schema.properties;
  }

  private child(schema: Schema, step: PathStep, ...steps: string[]): TypedSchema {
    const isResource = schema['x-kubernetes-embedded-resource'] === true;
    return new TypedSchema(schema, isResource, this.version, this.name + stepText(step), [
      ...this.schemaPath,
      ...steps,
    ]);
  }

  /** A list's items or a map's values. */
  get element(): TypedSchema | undefined {
    if (this.cachedElement || (this.shape !== 'list' && this.shape !== 'map')) return this.cachedElement;
    const keyword = this.shape === 'list' ? 'items' : 'additionalProperties';
    return (this.cachedElement = this.child(this.schema[keyword] as Schema, ANY_MEMBER, keyword));
  }

  /** By its name in JSON. */
  property(name: string): TypedSchema | undefined {
    return this.children?.get(name) ?? this.newProperty(name);
  }

  private newProperty(name: string): TypedSchema | undefined {
    const schema = getOwn(this.properties, name);
    const node = schema && this.child(schema, name, 'properties', name);
    if (node) (this.children ??= new Map()).set(name, node);
    return node;
  }

  /** By its escaped name, and only where rules can see it. */
  field(escapedName: string): TypedSchema | undefined {
    const name = this.shape === 'object' ? unescapeFieldName(escapedName) : undefined;
    const node = name !== undefined && escapeFieldName(name) === escapedName ? this.property(name) : undefined;
    const visible = node?.type ? node : undefined;
    (this.askedFields ??= new Map()).set(escapedName, visible);
    return visible;
  }

  /** All that has been learned from this schema so far. */
  footprint(): Footprint {
    const fields = [...(this.askedFields ?? [])].map(([name, node]) => ({ name, footprint: node?.footprint() }));
    return { shape: this.shape, size: this.maxSize(this.bound), element: this.element?.footprint(), fields };
  }

  /** Whether this schema would give the same answers. */
  matches({ shape, size, element, fields }: Footprint): boolean {
    if (shape !== this.shape || size !== this.maxSize(this.bound)) return false;
    if (element && !this.element!.matches(element)) return false;
    return fields.every(({ name, footprint }) =>
      footprint ? this.field(name)?.matches(footprint) : !this.field(name),
    );
  }

  /** Undefined for free-form data, and for lists and maps of it: rules cannot see those. */
  get type(): Type | undefined {
    return (this.cachedType ??= this.leaf?.type ?? this.compositeType());
  }

  private compositeType(): Type | undefined {
    if (this.shape === 'object') {
      const fields = {
        typeOf: (name: string) => this.field(name)?.type,
        hintFor: (name: string) => this.missingFieldHint(name),
      };
      return { kind: 'object', name: this.name, parameters: [], fields };
    }
    const element = this.element?.type;
    return element && (this.shape === 'list' ? listOf(element) : mapOf(STRING, element));
  }

  private missingFieldHint(name: string): string | undefined {
    if (this.property(name)?.type === undefined && this.property(name)) {
      return `${this.name}.${name} holds free-form data, which rules cannot see. Give it a type.`;
    }
    const names = Object.keys(this.properties ?? {}).flatMap((property) => escapeFieldName(property) ?? []);
    const closest = closestWord(name, names) ?? names.find((escaped) => escaped.startsWith(`${name}__`));
    if (closest) return suggest(closest);
    if (this.schema === RESOURCE_FIELDS.metadata || this.schema === BOUNDED_METADATA)
      return 'Of metadata, rules see only name and generateName.';
    return this.schema['x-kubernetes-preserve-unknown-fields'] ? 'Rules see only declared fields.' : undefined;
  }

  /** The fewest bytes that a value takes in JSON. */
  get minBytes(): number {
    if (this.shape !== 'object') return this.leaf?.minBytes ?? 2;
    let bytes = 2;
    for (const name of new Set(this.schema.required)) {
      const node = this.property(name);
      if (node?.type && node.schema.default == null) bytes += Buffer.byteLength(name) + node.minBytes + 4;
    }
    return bytes;
  }

  /** The keyword that bounds this value's estimated size, if one does. */
  get boundKeyword(): BoundKeyword | undefined {
    if (this.shape === 'list') return 'maxItems';
    if (this.shape === 'map') return 'maxProperties';
    if (this.shape === 'int-or-string' && this.version < FIRST_VERSION.boundedIntOrString) return undefined;
    return this.leaf && this.leaf.size === undefined ? 'maxLength' : undefined;
  }

  get bound(): number | undefined {
    const bound = this.boundKeyword && this.schema[this.boundKeyword];
    return bound == null ? undefined : Math.max(Number(bound), 0);
  }

  /** The size that estimates assume under `bound`. Text counts four bytes to a character. */
  maxSize(bound: number | undefined): number {
    if (!this.boundKeyword) return this.leaf ? (this.leaf.size ?? MAX_CONTENT_BYTES) : 0;
    if (bound !== undefined) return this.shape === 'string' || this.shape === 'int-or-string' ? bound * 4 : bound;
    if (this.element) return Math.floor(MAX_CONTENT_BYTES / (this.element.minBytes + (this.shape === 'list' ? 1 : 6)));
    if (this.shape !== 'string' || !this.schema.enum?.length) return MAX_CONTENT_BYTES;
    const lengths = this.schema.enum.map((value) => (typeof value === 'string' ? Buffer.byteLength(value) : 0));
    return lengths.reduce((longest, length) => Math.max(longest, length));
  }
}
