// Turns any value into a well-typed CRD, as the server's decoder does, so that the checks can trust types.
import type { CrdConversion, CrdNames, CrdVersion, Schema } from '../crd.js';
import { fieldError, type FieldError } from '../field-error.js';
import { isJsonObject } from '../../core/json.js';
import { checkLimits } from '../limits.js';
import { metadataShape, time, type Metadata } from '../metadata.js';
import { anything, explicit, flag, float, int32, int64, listOf, malformed, mapOf } from '../shape.js';
import { scalar, struct, text, type Decoding, type Shape } from '../shape.js';

export type DecodedVersion = Partial<Omit<CrdVersion, 'schema'>> & { schema?: { openAPIV3Schema?: Schema } };

export interface DecodedSpec {
  group?: string;
  names?: Partial<CrdNames>;
  scope?: string;
  conversion?: Partial<CrdConversion>;
  preserveUnknownFields?: boolean;
  versions?: DecodedVersion[];
}

/** Any field may be absent, even one that its type requires. Empty and false ones are. */
export interface DecodedCrd {
  apiVersion?: string;
  kind?: string;
  metadata?: Metadata;
  spec?: DecodedSpec;
  status?: { storedVersions?: string[] };
}

const schema: Shape = { zero: {}, keepsEmpty: true, decode: (value, decoding) => schemaFields.decode(value, decoding) };

/** Below `items` and `additionalProperties`, the server drops unknown keywords without a word. */
function decodeLeniently(value: unknown, decoding: Decoding): ReturnType<Shape['decode']> {
  return schema.decode(value, { ...decoding, strict: false });
}

const items = explicit({
  zero: {},
  decode(value, decoding) {
    if (Array.isArray(value) && value.length > 0) {
      const hint = 'A CRD has no tuples: give all items one schema, or use an object.';
      decoding.errors.push(
        fieldError('FieldValueForbidden', decoding.at, 'items must be one schema, not a list', hint),
      );
    }
    return isJsonObject(value) ? decodeLeniently(value, decoding) : undefined;
  },
});

const schemaOrFlag = explicit({
  zero: {},
  decode(value, decoding) {
    if (isJsonObject(value)) return decodeLeniently(value, decoding);
    return typeof value === 'boolean' ? value : malformed(value, 'a schema, true or false', decoding);
  },
});

function withHint(shape: Shape, hint: string): Shape {
  return {
    ...shape,
    decode(value, decoding) {
      const decoded = shape.decode(value, decoding);
      if (decoded === undefined) decoding.errors.at(-1)!.hint = hint;
      return decoded;
    },
  };
}

const schemaFields: Shape = struct({
  id: text,
  $schema: text,
  $ref: explicit(text),
  description: text,
  title: text,
  type: withHint(
    text,
    'A CRD takes one type. For null add nullable: true; for mixed values see x-kubernetes-int-or-string.',
  ),
  format: text,
  nullable: flag,
  default: anything,
  example: anything,
  externalDocs: struct({ description: text, url: text }),
  enum: explicit(listOf(anything)),
  minimum: explicit(float),
  maximum: explicit(float),
  exclusiveMinimum: withHint(flag, 'Put the number in minimum, with exclusiveMinimum: true beside it.'),
  exclusiveMaximum: withHint(flag, 'Put the number in maximum, with exclusiveMaximum: true beside it.'),
  multipleOf: explicit(float),
  minLength: explicit(int64),
  maxLength: explicit(int64),
  pattern: text,
  minItems: explicit(int64),
  maxItems: explicit(int64),
  uniqueItems: flag,
  items,
  additionalItems: schemaOrFlag,
  minProperties: explicit(int64),
  maxProperties: explicit(int64),
  required: withHint(listOf(text), 'List the required fields by name, on the object that has them.'),
  properties: explicit(mapOf(schema)),
  additionalProperties: schemaOrFlag,
  patternProperties: explicit(mapOf(schema)),
  dependencies: explicit(mapOf(anything)),
  definitions: explicit(mapOf(schema)),
  allOf: explicit(listOf(schema)),
  anyOf: explicit(listOf(schema)),
  oneOf: explicit(listOf(schema)),
  not: schema,
  'x-kubernetes-int-or-string': flag,
  'x-kubernetes-preserve-unknown-fields': explicit(flag),
  'x-kubernetes-embedded-resource': flag,
  'x-kubernetes-list-type': explicit(text),
  'x-kubernetes-list-map-keys': explicit(listOf(text)),
  'x-kubernetes-map-type': explicit(text),
  'x-kubernetes-validations': listOf(
    struct({
      rule: text,
      message: text,
      messageExpression: text,
      reason: explicit(text),
      fieldPath: text,
      optionalOldSelf: explicit(flag),
    }),
  ),
});

const names = struct({
  kind: text,
  listKind: text,
  plural: text,
  singular: text,
  shortNames: listOf(text),
  categories: listOf(text),
});

const version = struct({
  name: text,
  served: flag,
  storage: flag,
  deprecated: flag,
  deprecationWarning: explicit(text),
  schema: struct({ openAPIV3Schema: schema }),
  subresources: struct({
    status: struct({}),
    scale: struct({ specReplicasPath: text, statusReplicasPath: text, labelSelectorPath: text }),
  }),
  additionalPrinterColumns: listOf(
    struct({ name: text, type: text, format: text, description: text, priority: int32, jsonPath: text }),
  ),
  selectableFields: listOf(struct({ jsonPath: text })),
});

const base64 = scalar('base64 text', '', (value) => {
  const letters = typeof value === 'string' ? value.replace(/[\r\n]/g, '') : '?';
  return letters.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(letters);
});

const conversion = struct({
  strategy: text,
  webhook: struct({
    conversionReviewVersions: listOf(text),
    clientConfig: struct({
      url: explicit(text),
      caBundle: base64,
      service: struct({ namespace: text, name: text, path: text, port: explicit(int32) }),
    }),
  }),
});

const definition = struct({
  apiVersion: text,
  kind: text,
  metadata: metadataShape,
  spec: struct({ group: text, names, scope: text, versions: listOf(version), conversion, preserveUnknownFields: flag }),
  status: struct({
    acceptedNames: names,
    storedVersions: listOf(text),
    conditions: listOf(struct({ type: text, status: text, lastTransitionTime: time, reason: text, message: text })),
  }),
});

export function decodeDefinition(given: unknown): { crd: DecodedCrd; errors: FieldError[] } {
  const overLimit = checkLimits(given);
  if (overLimit) return { crd: {}, errors: [overLimit] };
  const decoding: Decoding = { at: [], errors: [], strict: true };
  return { crd: (definition.decode(given, decoding) ?? {}) as DecodedCrd, errors: decoding.errors };
}
