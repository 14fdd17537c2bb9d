// The keywords that a JSON Schema source may use.
import { getOwn, type JsonValue } from '../../../lib/core/json.js';
import { closestWord } from '../../../lib/core/suggest.js';
import { LIST_OF_SCHEMAS, MAP_OF_SCHEMAS, ONE_SCHEMA } from '../../model/schema.js';

/** Of JSON Schema 2020-12, whose meta-schema checks their values. */
const STANDARD = `$ref type enum const default title description deprecated format pattern multipleOf minimum maximum
  exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems uniqueItems minContains maxContains
  minProperties maxProperties required dependentRequired unevaluatedProperties`.split(/\s+/);

/** Rewritten to others before anything else looks at them. */
const REWRITTEN = `examples dependencies additionalItems unevaluatedItems x-rule x-rules x-message x-message-expression
  x-reason x-field-path x-optional-old-self`.split(/\s+/);

/** These name schemas, or speak to other tools; none refuses a value. */
export const IGNORED: ReadonlySet<string> = new Set(
  `$schema $id id $anchor $dynamicAnchor $recursiveAnchor $vocabulary $comment $defs definitions readOnly writeOnly
  contentEncoding contentMediaType contentSchema discriminator xml markdownDescription enumDescriptions
  markdownEnumDescriptions deprecationMessage defaultSnippets errorMessage patternErrorMessage x-crd
  x-kubernetes-patch-strategy x-kubernetes-patch-merge-key x-kubernetes-group-version-kind`.split(/\s+/),
);

/** The tags' own names, for what Kubernetes or OpenAPI has a keyword. */
export const ALIASES: Record<string, string> = {
  'x-list-type': 'x-kubernetes-list-type',
  'x-list-map-key': 'x-kubernetes-list-map-keys',
  'x-list-map-keys': 'x-kubernetes-list-map-keys',
  'x-map-type': 'x-kubernetes-map-type',
  'x-preserve-unknown-fields': 'x-kubernetes-preserve-unknown-fields',
  'x-embedded-resource': 'x-kubernetes-embedded-resource',
  'x-nullable': 'nullable',
  'x-example': 'example',
};

/** A list of names may be written as one string. */
export function asWords(value: JsonValue): JsonValue {
  return typeof value === 'string' ? value.trim().split(/[\s,]+/) : value;
}

export const text = { type: 'string' };
export const flag = { type: 'boolean' };
export const words = { type: 'array', items: text };
export const closed = (properties: object, required: string[] = []): object => ({
  type: 'object',
  additionalProperties: false,
  required,
  properties,
});

export const COLUMN_OPTIONS = {
  name: text,
  type: { enum: ['string', 'integer', 'number', 'boolean', 'date'] },
  format: text,
  description: text,
  priority: { type: 'integer', minimum: 0 },
};

const groups = { type: 'array', items: { ...words, minItems: 1 } };
const rule = closed(
  { rule: text, message: text, messageExpression: text, reason: text, fieldPath: text, optionalOldSelf: flag },
  ['rule'],
);

/** OpenAPI's, Kubernetes' and ours, each with the schema of its value. */
export const EXTENSIONS: Record<string, object> = {
  nullable: flag,
  example: {},
  externalDocs: closed({ description: text, url: text }),
  'x-kubernetes-int-or-string': flag,
  'x-kubernetes-preserve-unknown-fields': flag,
  'x-kubernetes-embedded-resource': flag,
  'x-kubernetes-list-type': { enum: ['atomic', 'set', 'map'] },
  'x-kubernetes-list-map-keys': words,
  'x-kubernetes-map-type': { enum: ['atomic', 'granular'] },
  'x-kubernetes-validations': { type: 'array', items: rule },
  'x-immutable': flag,
  'x-approximate': flag,
  'x-exactly-one-of': groups,
  'x-at-most-one-of': groups,
  'x-at-least-one-of': groups,
  'x-print-column': closed(COLUMN_OPTIONS),
  'x-selectable': flag,
  'x-max-depth': { type: 'integer', minimum: 1 },
  'x-max-description-length': { type: 'integer', minimum: 0 },
  'x-schema': { type: 'object' },
  'x-allow': words,
};

export const KEYWORDS: ReadonlySet<string> = new Set([
  ...ONE_SCHEMA,
  ...LIST_OF_SCHEMAS,
  ...MAP_OF_SCHEMAS,
  ...STANDARD,
  ...Object.keys(EXTENSIONS),
]);

const OTHER_SPELLINGS: Record<string, string> = {
  min: 'minimum',
  max: 'maximum',
  regex: 'pattern',
  unique: 'uniqueItems',
  fields: 'properties',
  divisibleBy: 'multipleOf',
  extends: 'allOf',
  'x-validations': 'x-kubernetes-validations',
  'x-int-or-string': 'x-kubernetes-int-or-string',
};

const SPELLINGS = [...KEYWORDS, ...REWRITTEN, ...Object.keys(ALIASES), 'definitions', '$defs', '$schema', '$anchor'];

/** What the author of an unknown keyword probably meant. */
export function suggestionFor(keyword: string): string | undefined {
  const kebab = keyword
    .replace(/^x[-_]/, '')
    .replace(/_|(?<=[a-z])(?=[A-Z])/g, '-')
    .toLowerCase();
  const ours = SPELLINGS.find((known) => known === `x-${kebab}`);
  const isVendors = keyword.startsWith('x-');
  const near = closestWord(
    keyword,
    SPELLINGS.filter((known) => known.startsWith('x-') === isVendors),
  );
  return getOwn(OTHER_SPELLINGS, keyword) ?? ours ?? near;
}
