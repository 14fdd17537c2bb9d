// The rows of the tag table that describe a field or a type.
import type { ValidationRule } from '../../../../lib/validator/crd.js';
import { isJsonObject, type JsonObject } from '../../../../lib/core/json.js';
import { knownFormat } from '../../../../lib/validator/formats/index.js';
import type { SourceSchema } from '../../../model/schema.js';
import {
  ArgumentError,
  choiceOf,
  countOf,
  flagOf,
  jsonOf,
  jsonStringIn,
  lineOf,
  namesOf,
  numberOf,
  textOf,
  wordOf,
} from './arguments.js';
import { fieldColumnOf } from './columns.js';
import type { Fit, TagDefinition } from './doc.js';
import { readKeyword } from './subschema.js';

type Read = TagDefinition['read'];
type Keyword = Extract<keyof SourceSchema, string>;
type Parse = (argument: string) => unknown;

const RULES = 'x-kubernetes-validations';

function sets(keyword: Keyword, parse: Parse): Read {
  return ({ argument, at }, doc) => {
    Object.assign(doc.keywords, { [keyword]: parse(argument) });
    doc.keywordAt[keyword] = at;
  };
}

function appends(keyword: Keyword, parse: (argument: string) => unknown[]): Read {
  return ({ argument, at }, doc) => {
    const list = [...((doc.keywords[keyword] as unknown[] | undefined) ?? []), ...parse(argument)];
    Object.assign(doc.keywords, { [keyword]: list });
    doc.keywordAt[keyword] ??= at;
    doc.keywordAt[`${keyword}/${list.length - 1}`] = at;
  };
}

/** A flag that leaves no keyword when it is false. */
function switchesOn(keyword: Keyword): Read {
  return (tag, doc) => (flagOf(tag.argument) ? sets(keyword, () => true)(tag, doc) : undefined);
}

const holdsValue: Read = (tag, doc) => {
  textOf(tag.argument);
  if (!doc.values.some(({ name }) => name === tag.name)) doc.values.push(tag);
};

function limit(name: Keyword, fits: Fit, summary: string): TagDefinition {
  const isNumber = fits === 'number';
  return {
    name,
    syntax: isNumber ? 'NUMBER' : 'COUNT',
    summary,
    fits,
    read: sets(name, isNumber ? numberOf : countOf),
  };
}

/** A keyword whose value is written as JSON. */
function json(name: Keyword, syntax: string, summary: string, fits?: Fit): TagDefinition {
  const read: Read = (tag, doc) => sets(name, (argument) => readKeyword(name, jsonOf(argument), tag.at))(tag, doc);
  return { name, syntax, summary, fits, read };
}

function fieldGroup(name: string, keyword: Keyword, summary: string): TagDefinition {
  const read = appends(keyword, (argument) => [namesOf(argument)]);
  return { name, syntax: 'FIELD...', summary, fits: 'object', repeats: true, read };
}

function stepOf(argument: string): number {
  const step = Number(numberOf(argument));
  if (step <= 0) throw new ArgumentError('takes a number above 0');
  return step;
}

function jsonObjectOf(argument: string): JsonObject {
  const value = jsonOf(argument);
  if (!isJsonObject(value)) throw new ArgumentError('takes a JSON object');
  return value;
}

/** The server checks its formats on strings alone. Formats that it does not know can describe anything. */
export function fitOfFormat(format: string): Fit | undefined {
  return knownFormat(format) ? 'string' : undefined;
}

/** Prose, in which `*\/` stands for the end of a comment. */
export function descriptionOf(text: string): string {
  return text.replaceAll('*\\/', '*/');
}

export const VALUE_TAGS: TagDefinition[] = [
  {
    name: 'description',
    syntax: 'TEXT',
    summary: "Replaces the comment's prose as the description.",
    freeText: true,
    repeats: true,
    read: ({ argument }, doc) => {
      const text = jsonStringIn(argument) ?? descriptionOf(argument);
      doc.description = doc.description === undefined ? text : `${doc.description}\n${text}`;
    },
  },
  { name: 'title', syntax: 'TEXT', summary: 'A short heading.', read: sets('title', lineOf) },
  { name: 'default', syntax: 'VALUE', summary: 'What the server stores when the field is absent.', read: holdsValue },
  {
    name: 'example',
    syntax: 'VALUE',
    summary: 'The value in samples. The first counts.',
    repeats: true,
    read: holdsValue,
  },
  { name: 'const', syntax: 'VALUE', summary: 'The only value allowed.', read: holdsValue },
  json('enum', '[VALUE, ...]', 'The values allowed, where a union of literals cannot say them.'),
  {
    name: 'nullable',
    syntax: '',
    summary: 'The same as a union with `null`.',
    read: ({ argument }, doc) => void (doc.nullable = flagOf(argument)),
  },
  {
    name: 'format',
    syntax: 'NAME',
    summary:
      'A format, such as `uuid`, `ipv4`, `byte` or `date`. A bare `int32` is range-checked only from Kubernetes 1.36: use `Int32`.',
    read: (tag, doc) => {
      sets('format', wordOf)(tag, doc);
      const fit = fitOfFormat(doc.keywords.format!);
      if (fit) doc.fits.push({ tag, fit });
    },
  },
  {
    name: 'deprecated',
    syntax: '[TEXT]',
    summary: 'Marks the field as deprecated in generated code.',
    freeText: true,
    read: sets('deprecated', () => true),
  },
  json('externalDocs', '{"url": URL}', 'A link to more documentation.'),
  limit('minimum', 'number', 'The least value.'),
  limit('maximum', 'number', 'The greatest value.'),
  limit('exclusiveMinimum', 'number', 'Values must be above this.'),
  limit('exclusiveMaximum', 'number', 'Values must be below this.'),
  { ...limit('multipleOf', 'number', 'Values are multiples of this.'), read: sets('multipleOf', stepOf) },
  limit('minLength', 'string', 'The fewest characters.'),
  limit('maxLength', 'string', 'The most characters.'),
  {
    name: 'pattern',
    syntax: 'REGEX',
    summary: 'An RE2 expression that must match somewhere in the value.',
    fits: 'string',
    freeText: true,
    read: sets('pattern', textOf),
  },
  limit('minItems', 'array', 'The fewest items.'),
  limit('maxItems', 'array', 'The most items.'),
  { name: 'uniqueItems', syntax: '', summary: 'No item repeats.', fits: 'array', read: switchesOn('uniqueItems') },
  json('items', 'SCHEMA', "Every item fits this schema. Tags on an alias of the item's type do the same.", 'array'),
  json('contains', 'SCHEMA', 'Some item fits this schema.', 'array'),
  limit('minContains', 'array', 'The fewest items that fit `@contains`.'),
  limit('maxContains', 'array', 'The most items that fit `@contains`.'),
  limit('minProperties', 'object', 'The fewest keys.'),
  limit('maxProperties', 'object', 'The most keys.'),
  {
    name: 'required',
    syntax: 'FIELD...',
    summary: 'Keys that must be present, such as those of a map. A field is required unless it has a `?`.',
    fits: 'object',
    repeats: true,
    read: appends('required', namesOf),
  },
  {
    name: 'additionalProperties',
    syntax: 'true|false',
    summary: 'With `true`, the same as `@preserveUnknownFields`.',
    fits: 'object',
    read: switchesOn('x-kubernetes-preserve-unknown-fields'),
  },
  json('propertyNames', 'SCHEMA', 'Every key fits this schema.', 'object'),
  json('patternProperties', '{REGEX: SCHEMA}', 'Values under matching keys fit the schema.', 'object'),
  json('dependentRequired', '{FIELD: [FIELD, ...]}', 'Fields that one field needs.', 'object'),
  json('dependentSchemas', '{FIELD: SCHEMA}', 'A schema that holds where a field is present.', 'object'),
  json('allOf', '[SCHEMA, ...]', 'The value fits every schema.'),
  json('anyOf', '[SCHEMA, ...]', 'The value fits at least one schema.'),
  json('oneOf', '[SCHEMA, ...]', 'The value fits exactly one schema.'),
  json('not', 'SCHEMA', 'The value does not fit the schema.'),
  json('if', 'SCHEMA', 'Chooses between `@then` and `@else`.'),
  json('then', 'SCHEMA', 'Holds where `@if` does.'),
  json('else', 'SCHEMA', 'Holds where `@if` does not.'),
];

export const KUBERNETES_TAGS: TagDefinition[] = [
  {
    name: 'immutable',
    syntax: '',
    summary: 'Once set, the value cannot be changed or removed.',
    read: switchesOn('x-immutable'),
  },
  {
    name: 'listType',
    syntax: 'atomic|set|map',
    summary: 'How the list is merged. A set refuses repeated items, and a map repeated keys.',
    fits: 'array',
    read: sets('x-kubernetes-list-type', (argument) => choiceOf(argument, ['atomic', 'set', 'map'])),
  },
  {
    name: 'listMapKey',
    syntax: 'FIELD...',
    summary: 'The keys of a `@listType map`. Each is a scalar that is required or has a default.',
    fits: 'array',
    repeats: true,
    read: appends('x-kubernetes-list-map-keys', namesOf),
  },
  {
    name: 'mapType',
    syntax: 'atomic|granular',
    summary: 'Whether server-side apply replaces the object whole or merges its fields.',
    fits: 'object',
    read: sets('x-kubernetes-map-type', (argument) => choiceOf(argument, ['atomic', 'granular'])),
  },
  fieldGroup('exactlyOneOf', 'x-exactly-one-of', 'Exactly one of these fields is set.'),
  fieldGroup('atMostOneOf', 'x-at-most-one-of', 'No two of these fields are set.'),
  fieldGroup('atLeastOneOf', 'x-at-least-one-of', 'At least one of these fields is set.'),
  {
    name: 'preserveUnknownFields',
    syntax: '',
    summary: 'Keeps fields that the type does not declare.',
    read: switchesOn('x-kubernetes-preserve-unknown-fields'),
  },
  {
    name: 'embeddedResource',
    syntax: '',
    summary: 'The value is a whole resource, whose `apiVersion`, `kind` and `metadata` the server checks.',
    fits: 'object',
    read: switchesOn('x-kubernetes-embedded-resource'),
  },
  {
    name: 'maxDepth',
    syntax: 'COUNT',
    summary: 'Checks this many levels of a recursive type, here and below. Deeper data is kept unchecked.',
    read: ({ argument }, doc) => void (doc.maxDepth = countOf(argument, 1)),
  },
  {
    name: 'maxDescriptionLength',
    syntax: 'COUNT',
    summary: 'Cuts the descriptions below this point to this many characters; 0 drops them.',
    read: sets('x-max-description-length', countOf),
  },
  {
    name: 'printColumn',
    syntax: '[NAME] [priority=1 type=date format=NAME description="TEXT"]',
    summary: 'Shows this field as a column of `kubectl get`.',
    read: sets('x-print-column', fieldColumnOf),
  },
  {
    name: 'selectable',
    syntax: '',
    summary: 'Lets `--field-selector` name this field.',
    read: switchesOn('x-selectable'),
  },
];

function ruleOption(name: keyof ValidationRule, syntax: string, summary: string, parse: Parse): TagDefinition {
  const read: Read = ({ argument }, doc) => {
    const rule = doc.keywords[RULES]?.at(-1);
    if (!rule) throw new ArgumentError('must come after the @rule that it belongs to');
    if (name in rule) throw new ArgumentError('is given twice for one @rule');
    Object.assign(rule, { [name]: parse(argument) });
  };
  return { name, syntax, summary, repeats: true, read };
}

/** The server wants a message for a rule of several lines, so lines are joined unless that changes the meaning. */
function expressionOf(argument: string): string {
  return /\/\/|'''|"""/.test(argument) ? textOf(argument) : lineOf(argument);
}

const REASONS = ['FieldValueInvalid', 'FieldValueForbidden', 'FieldValueRequired', 'FieldValueDuplicate'];

export const RULE_TAGS: TagDefinition[] = [
  {
    name: 'rule',
    syntax: 'CEL',
    summary:
      'An expression over `self` and `oldSelf` that must be true. The tags below belong to the rule before them.',
    freeText: true,
    repeats: true,
    read: appends(RULES, (argument) => [{ rule: expressionOf(argument) }]),
  },
  { ...ruleOption('message', 'TEXT', 'What a refusal says.', lineOf), freeText: true },
  { ...ruleOption('messageExpression', 'CEL', 'An expression that makes the message.', expressionOf), freeText: true },
  ruleOption('reason', REASONS.join('|'), 'The reason in a refusal.', (argument) => choiceOf(argument, REASONS)),
  ruleOption('fieldPath', 'PATH', 'The field that a refusal names, such as `.max`.', textOf),
  ruleOption('optionalOldSelf', '', 'Runs the rule without an old value too; `oldSelf` is then an optional.', flagOf),
];

export const ESCAPE_TAGS: TagDefinition[] = [
  {
    name: 'approximate',
    syntax: '',
    summary: 'Stores every value of the type whole, and leaves to the webhook what a CRD cannot check.',
    read: switchesOn('x-approximate'),
  },
  {
    name: 'schema',
    syntax: '{KEYWORD: VALUE}',
    summary: 'Raw keywords, laid over the finished schema as they are. A `null` removes the keyword.',
    repeats: true,
    read: (tag, doc) =>
      sets('x-schema', (argument) => ({ ...doc.keywords['x-schema'], ...jsonObjectOf(argument) }))(tag, doc),
  },
  {
    name: 'allow',
    syntax: 'CODE...',
    summary: "Turns off one of crdgen's own checks or rewrites, here and below.",
    repeats: true,
    read: appends('x-allow', namesOf),
  },
];
