// Each kind of edit to a schema, with the class and code that it must get. A `!` marks a change with a witness.
import { freeForm, integer, list, map, object, rules, text } from './crds.js';

type Case = [title: string, old: object, next: object, ...wanted: string[]];

/** An edit to the field `spec.a`. */
const field = (title: string, old: object, next: object, ...wanted: string[]): Case => [
  title,
  object({ a: old }),
  object({ a: next }),
  ...wanted,
];
/** The keywords `old` of `base` replaced by `next`. */
const keywords = (title: string, base: object, old: object, next: object, ...wanted: string[]) =>
  field(title, { ...base, ...old }, { ...base, ...next }, ...wanted);

const number = { type: 'number' };
const intOrString = { 'x-kubernetes-int-or-string': true };
const label = { ...text, pattern: '^[a-z]([-a-z0-9]*[a-z0-9])?$' };
const pair = object({ x: text, y: text });
const triple = object({ x: text, y: text, z: text });
const port = object({ name: text, port: integer }, { required: ['name', 'port'] });
const set = { 'x-kubernetes-list-type': 'set' };
const keyedBy = (...keys) => ({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': keys });
const needs = (...names) => names.map((name) => ({ required: [name] }));
const open = { type: 'object', ...freeForm };
const embedded = { 'x-kubernetes-embedded-resource': true };
const mode = (...values) => ({ ...text, enum: values });
const union = object(
  { type: mode('Disk', 'Cloud'), disk: object({}), cloud: object({ region: label }) },
  {
    required: ['type'],
    ...rules("has(self.disk) == (self.type == 'Disk')", "has(self.cloud) == (self.type == 'Cloud')"),
  },
);
const range = object({ min: integer, max: integer }, { required: ['min', 'max'] });

const fields: Case[] = [
  ['a removed field', pair, object({ x: text }), 'breaking! field-removed spec.y'],
  [
    'a removed field that is still kept',
    { ...pair, ...freeForm },
    object({ x: text }, freeForm),
    'risky field-removed spec.y',
  ],
  [
    'a new field with required ones inside',
    object({ x: text }),
    object({ x: text, y: port }),
    'safe field-added spec.y',
  ],
  ['a new required field', object({ x: text }), { ...pair, required: ['y'] }, 'breaking! required-added spec.y'],
  [
    'a new required field with a default',
    object({ x: text }),
    object({ x: text, y: { ...text, default: 'a' } }, { required: ['y'] }),
    'safe field-added spec.y',
  ],
  [
    'a new default that overfills its object',
    object({ x: text }, { maxProperties: 1 }),
    object({ x: text, y: { ...text, default: 'a' } }, { maxProperties: 1 }),
    'breaking! field-added spec.y',
  ],
  ['a new field in free-form data', open, object({ x: text }, freeForm), 'breaking! field-added spec.x'],
  ['a field that becomes required', pair, { ...pair, required: ['x'] }, 'breaking! required-added spec.x'],
  [
    'a field that a rule required already',
    { ...pair, ...rules('has(self.x)') },
    { ...pair, required: ['x'], ...rules('has(self.x)') },
    'risky required-added spec.x',
  ],
  ['a field that becomes optional', { ...pair, required: ['x'] }, pair, 'safe required-removed spec.x'],
  [
    'a required field that loses its default',
    object({ x: { ...text, default: 'a' } }, { required: ['x'] }),
    object({ x: text }, { required: ['x'] }),
    'breaking! required-added spec.x',
    'risky default-changed spec.x',
  ],
  [
    'a field named like a property of every object',
    object({ x: text, constructor: text }),
    object({ x: text }),
    'breaking! field-removed spec.constructor',
  ],
  field('lost free-form data', open, { type: 'object' }, 'breaking! free-form-removed'),
  field('free-form data that becomes a typed map', open, map(text), 'breaking! free-form-removed'),
  field('free-form data that keeps only scalars', open, map(true), 'breaking! free-form-removed'),
  field('gained free-form data', pair, { ...pair, ...freeForm }, 'safe free-form-added'),
  field(
    "a list that stops keeping its items' unknown fields",
    list(pair, freeForm),
    list(pair),
    'breaking! free-form-removed spec.a[*]',
  ),
  field(
    'a map that becomes an object',
    map(text),
    object({ x: text }),
    'breaking! free-form-removed',
    'safe field-added spec.a.x',
  ),
  keywords('an embedded resource', open, {}, embedded, 'breaking! embedded-resource-changed'),
  keywords('a resource that is no longer embedded', pair, embedded, {}, 'breaking! embedded-resource-changed'),
];

const types: Case[] = [
  field('another type', text, integer, 'breaking! type-changed'),
  field('number to integer', number, integer, 'breaking! type-changed'),
  field('integer to number', integer, number, 'risky type-changed'),
  field('int-or-string to string', intOrString, text, 'breaking! type-changed'),
  field('string to int-or-string', text, intOrString, 'risky type-changed'),
  field('any to object', freeForm, open, 'breaking! type-changed'),
  field('an object to a list', pair, list(pair), 'breaking! type-changed'),
  field("a map's values", map(text), map(integer), 'breaking! type-changed spec.a[*]'),
  keywords("int-or-string's arms written out", intOrString, {}, { anyOf: [integer, text] }),
  keywords('no longer nullable', text, { nullable: true }, {}, 'breaking! nullable-removed'),
  keywords('nullable', text, {}, { nullable: true }, 'safe nullable-added'),
  keywords('nullable beside an enum', mode('a'), {}, { nullable: true }, 'breaking! nullable-added'),
  [
    'nullable under a rule',
    { ...pair, ...rules('!has(self.x) || has(self.y)') },
    object({ x: { ...text, nullable: true }, y: text }, rules('!has(self.x) || has(self.y)')),
    'safe nullable-added spec.x',
  ],
];

const limits: Case[] = [
  keywords('a higher minimum', integer, { minimum: 1 }, { minimum: 2 }, 'breaking! limit-tightened'),
  keywords('a lower minimum', integer, { minimum: 2 }, { minimum: 1 }, 'safe limit-loosened'),
  keywords(
    'an exclusive maximum',
    number,
    { maximum: 1 },
    { maximum: 1, exclusiveMaximum: true },
    'breaking! limit-tightened',
  ),
  keywords(
    'the same whole numbers',
    integer,
    { maximum: 9 },
    { maximum: 10, exclusiveMaximum: true },
    'safe limit-loosened',
  ),
  keywords('a maximum that wraps', integer, { maximum: 9 }, { maximum: 2 ** 63 }, 'breaking! limit-tightened'),
  keywords('a maximum beyond 2^53', integer, {}, { maximum: 2 ** 60 }, 'breaking! limit-tightened'),
  keywords('a coarser step', integer, { multipleOf: 2 }, { multipleOf: 4 }, 'breaking! limit-tightened'),
  keywords('a finer step', integer, { multipleOf: 4 }, { multipleOf: 2 }, 'safe limit-loosened'),
  keywords('a shorter label', label, { maxLength: 253 }, { maxLength: 63 }, 'breaking! limit-tightened'),
  keywords('a length that the pattern implies', label, {}, { minLength: 1 }, 'safe limit-tightened'),
  keywords('a length that the enum implies', mode('on', 'off'), {}, { maxLength: 3 }, 'safe limit-tightened'),
  keywords('a shorter timestamp', { ...text, format: 'date-time' }, {}, { maxLength: 40 }, 'breaking! limit-tightened'),
  keywords(
    'fewer keyed items',
    list(port, keyedBy('name')),
    { maxItems: 64 },
    { maxItems: 32 },
    'breaking! limit-tightened',
  ),
  keywords('more items than a set can have', list(mode('a', 'b'), set), {}, { maxItems: 2 }, 'safe limit-tightened'),
  keywords('a list that may not be empty', list(text), {}, { minItems: 1 }, 'breaking! limit-tightened'),
  keywords('fewer keys', map(text), {}, { maxProperties: 3 }, 'breaking! limit-tightened'),
  keywords(
    'limits that say nothing',
    list(text),
    {},
    { minItems: 0, nullable: false, 'x-kubernetes-list-type': 'atomic' },
  ),
  keywords('a removed enum value', text, { enum: ['a', 'b'] }, { enum: ['b'] }, 'breaking! enum-tightened'),
  keywords('a new enum value', text, { enum: ['a'] }, { enum: ['a', 'b'] }, 'risky enum-widened'),
  keywords('a new enum', text, {}, { enum: ['example'] }, 'breaking! enum-tightened'),
  keywords(
    'a tighter pattern',
    text,
    { pattern: '^[a-z]{2,40}$' },
    { pattern: '^[a-z]{2,39}$' },
    'breaking! pattern-changed',
  ),
  keywords(
    'a looser pattern',
    text,
    { pattern: '^[a-z]+$' },
    { pattern: '(?i)^[a-z][a-z0-9]*$' },
    'safe pattern-changed',
  ),
  keywords(
    'a pattern in other words',
    text,
    { pattern: '^[0-9]+$' },
    { pattern: '^\\d\\d*\\z' },
    'safe pattern-changed',
  ),
  keywords(
    'a pattern that loses line breaks',
    text,
    { pattern: '^[^x]*$' },
    { pattern: '^.*$' },
    'breaking! pattern-changed',
  ),
  keywords('a new format', text, {}, { format: 'uuid' }, 'breaking! format-changed'),
  keywords('a narrower format', text, { format: 'uuid' }, { format: 'uuid5' }, 'breaking! format-changed'),
  keywords('a removed format', text, { format: 'uuid' }, {}, 'safe format-changed'),
  keywords(
    'a format that the server does not check',
    integer,
    { format: 'int64' },
    { format: 'int32' },
    'risky format-changed',
  ),
  keywords(
    'a removed format that a rule saw',
    { ...text, ...rules('self == oldSelf') },
    { format: 'duration' },
    {},
    'breaking! format-changed',
  ),
  keywords('a new oneOf', pair, {}, { oneOf: needs('x', 'y') }, 'breaking! union-changed'),
  keywords('a removed arm', pair, { anyOf: needs('x', 'y') }, { anyOf: needs('x') }, 'breaking! union-changed'),
  keywords(
    'a new arm that overlaps',
    triple,
    { oneOf: needs('x', 'y') },
    { oneOf: needs('x', 'y', 'z') },
    'breaking! union-changed',
  ),
  field(
    'a new arm for a new field',
    { ...pair, oneOf: needs('x', 'y') },
    { ...triple, oneOf: needs('x', 'y', 'z') },
    'safe union-changed',
    'safe field-added spec.a.z',
  ),
  keywords(
    'oneOf to anyOf',
    pair,
    { oneOf: needs('x', 'y') },
    { anyOf: needs('x', 'y') },
    'safe union-changed',
    'safe union-changed',
  ),
  keywords('a new not', text, {}, { not: { enum: ['root'] } }, 'breaking! union-changed'),
];

const behaviour: Case[] = [
  keywords('another default', integer, { default: 1 }, { default: 2 }, 'risky default-changed'),
  [
    'a default that a rule refuses',
    object({ x: { ...integer, default: 1 }, y: integer }, rules('!has(self.y) || self.x <= self.y')),
    object({ x: { ...integer, default: 3 }, y: integer }, rules('!has(self.y) || self.x <= self.y')),
    'breaking! default-changed spec.x',
  ],
  keywords(
    'a default for an immutable field',
    { ...text, ...rules('self == oldSelf') },
    {},
    { default: 'a' },
    'breaking! default-changed',
  ),
  keywords('a list to a set', list(text), {}, set, 'breaking! list-type-changed'),
  keywords('a list to a keyed list', list(port), {}, keyedBy('name'), 'breaking! list-type-changed'),
  keywords('fewer keys of a list', list(port), keyedBy('name', 'port'), keyedBy('port'), 'breaking! list-type-changed'),
  keywords('more keys of a list', list(port), keyedBy('name'), keyedBy('name', 'port'), 'risky list-type-changed'),
  keywords('a set to a list', list(text), set, {}, 'risky list-type-changed'),
  keywords('an atomic map', map(text), {}, { 'x-kubernetes-map-type': 'atomic' }, 'risky map-type-changed'),
  keywords('a description', text, { description: 'One.' }, { description: 'Two.' }, 'safe description-changed'),
];

const cel: Case[] = [
  keywords('a rule on a string', text, {}, rules("!self.endsWith('.local')"), 'breaking! rule-added'),
  keywords('a rule on a string with a pattern', label, {}, rules("!self.contains('--')"), 'breaking! rule-added'),
  keywords('a rule between fields', range, {}, rules('self.min <= self.max'), 'breaking! rule-added'),
  keywords(
    'a rule that fails on an absent field',
    pair,
    {},
    rules("self.x != 'a' || self.x != 'b'"),
    'breaking! rule-added',
  ),
  keywords(
    'a rule on keys',
    map(text, { maxProperties: 9 }),
    {},
    rules("self.all(k, !k.startsWith('io.'))"),
    'breaking! rule-added',
  ),
  keywords(
    'a rule for unique items',
    list(port, { maxItems: 9, ...keyedBy('name') }),
    {},
    rules('self.all(p, self.exists_one(q, q.port == p.port))'),
    'breaking! rule-added',
  ),
  keywords(
    'a rule on a duration',
    text,
    rules("duration(self) >= duration('1s')"),
    rules("duration(self) >= duration('5s')"),
    'breaking! rule-changed',
  ),
  keywords(
    'a rule on a quantity',
    { ...text, maxLength: 20 },
    rules('isQuantity(self)'),
    rules("quantity(self).isLessThan(quantity('8Gi'))"),
    'breaking! rule-changed',
  ),
  keywords('a tighter rule', integer, rules('self <= 500'), rules('self < 500'), 'breaking! rule-changed'),
  keywords('a looser rule', integer, rules('self < 500'), rules('self <= 600'), 'safe rule-changed'),
  keywords(
    'a rule with another way out',
    text,
    rules('isURL(self)'),
    rules("self == '' || isURL(self)"),
    'safe rule-changed',
  ),
  keywords(
    'a rule in another layout',
    list(integer, { maxItems: 3 }),
    rules('self.all(x, x>0)'),
    rules('self.all(item, (item > 0))'),
  ),
  keywords('a rule that the pattern implies', label, {}, rules("size(self) > 0 && self != 'None'"), 'safe rule-added'),
  field(
    'a rule that guards a field as it becomes optional',
    list(port, { maxItems: 9, ...rules('self.all(p, self.exists_one(q, q.port == p.port))') }),
    list(
      { ...port, required: ['name'] },
      { maxItems: 9, ...rules('self.all(p, self.exists_one(q, has(q.port) && q.port == p.port))') },
    ),
    'safe rule-changed',
    'safe required-removed spec.a[*].port',
  ),
  keywords('a removed rule', text, rules("self != 'a'"), {}, 'safe rule-removed'),
  keywords(
    'another message',
    text,
    rules("self != 'a'"),
    rules({ rule: "self != 'a'", message: 'Not a.' }),
    'safe rule-message-changed',
  ),
  keywords(
    'a rule that we can neither prove nor break',
    text,
    {},
    rules('self.lowerAscii().size() == self.size()'),
    'risky rule-added',
  ),
  field(
    'a rule on a new field',
    pair,
    { ...triple, ...rules('!has(self.z) || has(self.x)') },
    'safe rule-added',
    'safe field-added spec.a.z',
  ),
  field(
    'a rule on a new enum value',
    list(mode('a'), { maxItems: 5 }),
    list(mode('a', 'b'), { maxItems: 5, ...rules("self.filter(x, x == 'b').size() <= 1") }),
    'risky enum-widened spec.a[*]',
    'safe rule-added',
  ),
  field(
    'a limit under an arm that rules guard',
    union,
    { ...union, properties: { ...union.properties, cloud: object({ region: { ...label, maxLength: 5 } }) } },
    'breaking! limit-tightened spec.a.cloud.region',
  ),
  keywords('an immutable field', text, {}, rules('self == oldSelf'), 'breaking! rule-added'),
  keywords('an immutable object', pair, {}, rules('self == oldSelf'), 'breaking! rule-added'),
  keywords('a field that cannot be removed', pair, {}, rules('!has(oldSelf.y) || has(self.y)'), 'breaking! rule-added'),
  keywords(
    'a number that only grows',
    integer,
    rules('self >= oldSelf - 1'),
    rules('self >= oldSelf'),
    'breaking! rule-changed',
  ),
  keywords(
    'a list that only grows',
    list(integer, { maxItems: 5 }),
    {},
    rules('oldSelf.all(x, x in self)'),
    'breaking! rule-added',
  ),
  field(
    'an immutable field of a keyed item',
    list(port, keyedBy('name')),
    list({ ...port, ...rules('self.port == oldSelf.port') }, { ...keyedBy('name') }),
    'breaking! rule-added spec.a[*]',
  ),
  keywords(
    'a rule that now runs on create',
    text,
    rules('self == oldSelf'),
    rules({ rule: 'oldSelf.hasValue()', optionalOldSelf: true }),
    'breaking! rule-changed',
  ),
];

export const CASES: Case[] = [...fields, ...types, ...limits, ...behaviour, ...cel];

/** A change as the cases write it. The usual path is left out. */
export function brief({ severity, witness, code, path }): string {
  return [severity + (witness ? '!' : ''), code, path === 'spec.a' ? '' : path].filter(Boolean).join(' ');
}
