// The two schema forms of the pipeline: what readers produce, and what lowering makes of it.
import type { PrinterColumn, Schema, SchemaType } from '../../lib/validator/crd.js';
import type { JsonObject, JsonValue } from '../../lib/core/json.js';
import type { Loss, WebhookCheck } from './approximation.js';
import type { SourceLocation } from './diagnostic.js';

/** A symbol key, so that notes follow a node through object spreads and never reach YAML or the validator. */
export const NOTES: unique symbol = Symbol('notes');

/** What a node knows beyond its keywords. */
export interface Notes {
  /** Where the field, or else the type, is declared. */
  at?: SourceLocation;
  /** Where each keyword was written. The nth CEL rule is under `x-kubernetes-validations/n`. */
  keywordAt?: Record<string, SourceLocation>;
  /** The name that the source gave to this node's type. */
  typeName?: string;
  /** That type's own description; the node's may be its field's. */
  typeDescription?: string;
  /** The node is exactly this export of `crdgen/k8s/<module>`, so generated code can import it. */
  builtIn?: { module: string; name: string };
  /** Fields declared as `name?: never`, by which code tells the arms of a union apart. */
  absentFields?: string[];
  /** The member of `allOf` that was written as a `$ref` beside other keywords. */
  refTarget?: SourceSchema;
  /** `@maxDepth` cut the recursion here: the node stands for the enclosing type of the same `typeName`. */
  recursionCut?: true;
  /** On a root: `.` and `\s` in the patterns below have their ECMAScript meaning, as in JSON Schema. */
  ecmaPatterns?: true;
  /** Below `x-approximate`: a schema that holds as well as this node, and that may lead back to it. */
  original?: () => SourceSchema;
  /** Part of such an original, read as plain JSON Schema. */
  isForeign?: true;
  /** The keywords of a foreign node that were dropped, because they could not be read. */
  unread?: { keyword: string; cause: string }[];
  /** Value checks that an approximation has already put in the server's terms. */
  checks?: Schema[];
  /** On an approximated node: what the CRD leaves out, here and below. */
  losses?: Loss[];
  /** What the generated validating webhook holds the value here to. */
  webhookChecks?: WebhookCheck[];
}

/** A column asked for on a field, which supplies the path. */
export type FieldColumn = Partial<Omit<PrinterColumn, 'jsonPath'>>;

type SharedKeywords = Omit<
  Schema,
  | 'type'
  | 'minimum'
  | 'maximum'
  | 'exclusiveMinimum'
  | 'exclusiveMaximum'
  | 'items'
  | 'properties'
  | 'additionalProperties'
  | 'allOf'
  | 'anyOf'
  | 'oneOf'
  | 'not'
>;

/**
 * JSON Schema with its 2020-12 meaning, as a finite tree without `$ref`. Nodes may be shared, so nothing
 * changes one in place. `{}` stands for `true` and `{not: {}}` for `false`. `nullable` admits null whatever
 * else the node says.
 */
export interface SourceSchema extends SharedKeywords {
  [NOTES]?: Notes;
  type?: SchemaType | 'null' | (SchemaType | 'null')[];
  const?: JsonValue;
  deprecated?: boolean;
  minimum?: number | bigint;
  maximum?: number | bigint;
  exclusiveMinimum?: number | bigint;
  exclusiveMaximum?: number | bigint;
  items?: SourceSchema;
  prefixItems?: SourceSchema[];
  contains?: SourceSchema;
  minContains?: number;
  maxContains?: number;
  properties?: Record<string, SourceSchema>;
  additionalProperties?: SourceSchema | boolean;
  /** False refuses a field unless the node itself, or an arm that the value fits, declares it. */
  unevaluatedProperties?: false;
  patternProperties?: Record<string, SourceSchema>;
  propertyNames?: SourceSchema;
  dependentRequired?: Record<string, string[]>;
  dependentSchemas?: Record<string, SourceSchema>;
  allOf?: SourceSchema[];
  anyOf?: SourceSchema[];
  oneOf?: SourceSchema[];
  not?: SourceSchema;
  if?: SourceSchema;
  then?: SourceSchema;
  else?: SourceSchema;
  'x-immutable'?: boolean;
  /** Replaced, before lowering, by a schema that takes all that this one takes and that a CRD can hold. */
  'x-approximate'?: boolean;
  /** Each inner list is one group of field names. */
  'x-exactly-one-of'?: string[][];
  'x-at-most-one-of'?: string[][];
  'x-at-least-one-of'?: string[][];
  'x-print-column'?: FieldColumn;
  'x-selectable'?: boolean;
  /** Cuts descriptions below this node to this many characters; 0 drops them. */
  'x-max-description-length'?: number;
  /** Keywords laid over the lowered node as they are. A `null` removes the keyword. */
  'x-schema'?: JsonObject;
  /** Codes of crdgen's own checks and rewrites that are off here and below. */
  'x-allow'?: string[];
}

/** What lowering keeps of a source that a structural schema cannot say. */
export interface LoweredNotes extends Notes {
  /** The codes allowed at this node, inherited ones included. */
  allow?: string[];
  /** The codes of the rewrites that changed this node. */
  rewrites?: string[];
  /** A union's arms, each a whole schema, so that generated types stay narrowable. */
  arms?: LoweredSchema[];
  deprecated?: boolean;
  printColumn?: FieldColumn;
  selectable?: boolean;
}

/** A structural schema, exactly as it goes into the CRD. Somebody else's CRD has no notes. */
export interface LoweredSchema extends Schema {
  [NOTES]?: LoweredNotes;
  items?: LoweredSchema;
  properties?: Record<string, LoweredSchema>;
  additionalProperties?: LoweredSchema | boolean;
}

/** Where `keyword` was written, or else where its node is. */
export function locationOf(schema: { [NOTES]?: Notes }, keyword?: string): SourceLocation | undefined {
  const notes = schema[NOTES];
  return (keyword === undefined ? undefined : notes?.keywordAt?.[keyword]) ?? notes?.at;
}

export const ONE_SCHEMA = ['items', 'contains', 'additionalProperties', 'propertyNames', 'not', 'if', 'then', 'else'];

export const LIST_OF_SCHEMAS = ['prefixItems', 'allOf', 'anyOf', 'oneOf'];

export const MAP_OF_SCHEMAS = ['properties', 'patternProperties', 'dependentSchemas'];
