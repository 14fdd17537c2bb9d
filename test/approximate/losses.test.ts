// What an approximation keeps, what it says that it lost, and where it gives up.
import * as assert from 'uvu/assert';
import { encodedSize } from '../../lib/validator/apply/client-side.js';
import { NOTES } from '../../generator/model/schema.js';
import { jsonSchemaValidator } from '../../lib/runtime/index.js';
import { suite } from '../support/suite.js';
import { approximate, holds, MARK } from './support.js';

const test = suite('approximation');

const text = { type: 'string' };
const object = (properties: object, more = {}) => ({ type: 'object', properties, ...more });
const closed = (properties: object, more = {}) => object(properties, { additionalProperties: false, ...more });
const many = (count: number, make: (index: number) => unknown) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`f${index}`, make(index)]));

interface Row {
  schema: object;
  /** Each as `kind path`. */
  losses: string[];
  stores?: unknown[];
  crdRefuses?: unknown[];
  webhookRefuses?: unknown[];
}

const ROWS: Record<string, Row> = {
  'an object is open unless the source closes it': {
    schema: object({ open: object({ a: text }), shut: closed({ a: text }) }),
    losses: [],
    stores: [{ more: { b: null }, open: { b: [1] } }],
    crdRefuses: [{ open: { a: 1 } }, { shut: { b: 1 } }],
  },
  'a default that would trip a not is dropped': {
    schema: object({ a: { ...text, default: 'x' }, b: text }, { not: { required: ['a', 'b'] } }),
    losses: ['default spec.a'],
    stores: [{ b: 'y' }],
  },
  'a tagged union is exact': {
    schema: { oneOf: ['a', 'b'].map((tag) => closed({ tag: { const: tag }, [tag]: text }, { required: ['tag'] })) },
    losses: [],
    stores: [{ tag: 'a', a: 'x' }],
    crdRefuses: [{ tag: 'a', b: 'x' }, { tag: 'c' }, { tag: 'b', b: 1 }],
  },
  'a remote reference in a oneOf refuses nothing': {
    schema: object({ a: { oneOf: [{ $ref: 'https://example.com/x.json' }, text] }, b: { not: { $ref: '#/gone' } } }),
    losses: ['unread spec.a', 'unread spec.b'],
    stores: [{ a: 'x', b: 1 }, { a: { deep: 1 } }],
  },
  'flawed keywords are dropped, and unknown ones mean nothing': {
    schema: object({
      a: { ...text, required: true, maxlength: 1, format: 'colour' },
      b: { pattern: '(' },
      c: 'string',
    }),
    losses: ['unread spec.a', 'unread spec.b', 'unread spec.c'],
    stores: [{ a: 'long', b: 'x', c: 1 }],
    crdRefuses: [{ a: 1 }],
  },
  'draft 4': {
    schema: object(
      { n: { type: 'number', minimum: 0, exclusiveMinimum: true }, t: { items: [text, { type: 'integer' }] } },
      { $schema: 'http://json-schema.org/draft-04/schema#', dependencies: { n: ['t'] } },
    ),
    losses: ['list spec.t'],
    stores: [{ n: 0.5, t: ['a', 1, {}] }],
    crdRefuses: [{ n: 0, t: [] }, { n: 1 }],
    webhookRefuses: [{ t: [1] }],
  },
  'unevaluated fields and a dynamic reference': {
    schema: {
      ...{ $dynamicAnchor: 'node', type: 'object', unevaluatedProperties: false },
      allOf: [object({ next: { $dynamicRef: '#node' } })],
      anyOf: [object({ a: text }, { required: ['a'] }), object({ b: text }, { required: ['b'] })],
      'x-max-depth': 2,
    },
    losses: ['keys spec', 'recursion spec.next.next'],
    stores: [{ a: 'x', next: { b: 'x', next: { a: 'x' } } }],
    crdRefuses: [
      { a: 'x', c: 1 },
      { a: 'x', next: {} },
    ],
    webhookRefuses: [
      { a: 'x', b: 1 },
      { a: 'x', next: { a: 'x', next: {} } },
    ],
  },
  'a schema that refers to itself in place': {
    schema: object({ a: { ...text, anyOf: [{ $ref: '#/properties/a' }] } }),
    losses: ['unread spec.a'],
    stores: [{ a: 'x' }],
    crdRefuses: [{ a: 1 }],
  },
  'formats that the server reads otherwise': {
    schema: object({ wait: { ...text, format: 'duration' }, day: { ...text, format: 'date' } }),
    losses: ['format spec.wait'],
    stores: [{ wait: 'P1D', day: '2024-01-02' }],
    crdRefuses: [{ day: 'soon' }],
    webhookRefuses: [{ wait: '1h' }],
  },
  'a rule over budget goes, and a cheap one stays': {
    schema: object({
      all: { type: 'array', items: text, 'x-rule': 'self.all(a, self.all(b, a.contains(b)))' },
      n: { type: 'integer', 'x-rule': 'self != 3' },
    }),
    losses: ['extension spec.all'],
    stores: [{ all: ['a'], n: 2 }],
    crdRefuses: [{ n: 3 }],
  },
};

for (const [name, row] of Object.entries(ROWS)) {
  test(name, async () => {
    const { errors, warnings, losses, stored, original } = await approximate(row.schema);
    assert.equal([...errors, ...warnings], []);
    assert.equal(losses.map(({ kind, path }) => `${kind} ${path}`).sort(), row.losses);
    const issues = async (value: unknown) =>
      (await jsonSchemaValidator(original ?? {})['~standard'].validate(value)).issues;
    for (const value of row.stores ?? []) assert.equal([stored(value), await issues(value)], [value, undefined]);
    for (const value of row.crdRefuses ?? []) assert.is(stored(value), undefined, JSON.stringify(value));
    for (const value of row.webhookRefuses ?? []) assert.ok(await issues(stored(value)), JSON.stringify(value));
  });
}

test('only a default that can do no harm is kept', async () => {
  const { losses, stored } = await approximate(
    object(
      { good: { ...text, default: 'a' }, bad: { ...text, default: 1 }, tls: { type: 'boolean', default: true } },
      { if: { required: ['tls'] }, then: { required: ['key'] } },
    ),
  );
  assert.equal(stored({}), { good: 'a' });
  assert.equal(
    losses.map(({ path, at }) => [path, at.file]),
    ['spec.bad', 'spec.tls'].map((path) => [path, '/schemas/theirs.json']),
  );
});

test('a schema that explodes is cut to fit kubectl apply, from the bottom', async () => {
  const level = (index: number) => closed(many(12, () => (index < 9 ? { $ref: `#/$defs/f${index + 1}` } : text)));
  const { errors, warnings, crd, losses, stored } = await approximate({ $ref: '#/$defs/f0', $defs: many(10, level) });
  assert.equal([...errors, ...warnings], []);
  assert.ok(encodedSize(crd) > 100_000 && encodedSize(crd) < 262_144, String(encodedSize(crd)));
  assert.ok(losses.every(({ kind }) => kind === 'size') && losses.length > 0);
  const deep = Array.from({ length: 10 }).reduce((inner) => ({ f11: inner }), 'x');
  assert.ok(holds(stored(deep), deep));
  assert.is(stored({ f11: { f11: 1 } }), undefined);
});

test('descriptions give way before checks do', async () => {
  const field = () => ({ ...text, description: 'Says <much>. '.repeat(100) });
  const { warnings, losses, schema } = await approximate(object(many(300, field)));
  assert.equal([warnings, losses.map(({ kind }) => kind)], [[], ['description']]);
  assert.ok(schema.properties.f299.description.startsWith('Says <much>.'));
});

test('what is outside the mark stays exact, and a mark in a union counts for the union', async () => {
  const theirs = object({ a: text });
  const outside = await approximate(theirs, object({ config: MARK }));
  assert.equal(outside.stored({ config: { b: 1 } }), { config: { b: 1 } });
  assert.is(outside.stored({ other: 1 }), undefined);
  const union = await approximate(theirs, { anyOf: [MARK, text] });
  assert.equal([{ b: 1 }, 'x', { a: 1 }, 1].map(union.stored), [{ b: 1 }, 'x', undefined, undefined]);
});

test('a marked field keeps its checks and losses where another part of the source adds to it', async () => {
  const theirs = object({ a: { ...text, format: 'uri' } }, { not: { required: ['b'] } });
  const addition = { properties: { config: { required: ['a'] } } };
  for (const spec of [
    { allOf: [object({ config: MARK }), addition] },
    object({ config: MARK, on: text }, { anyOf: [addition, { required: ['on'] }] }),
  ]) {
    const { errors, schema, stored } = await approximate(theirs, spec);
    const { losses, webhookChecks } = schema.properties.config[NOTES];
    assert.equal([errors, losses.length, webhookChecks.length], [[], 1, 1]);
    const configs = [{ a: 'x', c: 1 }, { a: 'x', b: 1 }, {}];
    assert.equal(
      configs.map((config) => stored({ config })?.config),
      [configs[0], undefined, undefined],
    );
  }
});

test('a small schema that recurs in many ways does not fill the CRD', async () => {
  const { crd, stored } = await approximate(object({ name: text, ...many(8, () => ({ $ref: '#' })) }));
  assert.ok(encodedSize(crd) < 50_000, String(encodedSize(crd)));
  assert.is(stored({ f7: { name: 1 } }), undefined);
});

test('the reference beside the mark must resolve', async () => {
  const { errors } = await approximate({}, { ...MARK, $ref: 'thiers.json' });
  assert.equal(
    errors.map(({ code }) => code),
    ['unresolved-ref'],
  );
});

const chain = (length: number) => ({
  $ref: '#/$defs/f0',
  $defs: many(length, (index) => (index < length - 1 ? { $ref: `#/$defs/f${index + 1}` } : text)),
});
const marks = (count: number) => object(many(count, () => MARK));
const wide = (fields: number) => object(many(fields, () => ({})));

test('up to its limits, a schema is approximated', async () => {
  assert.equal((await approximate(chain(390))).errors, []);
  assert.equal((await approximate(text, marks(200))).errors, []);
});

const PAST_LIMITS: Record<string, () => [theirs: object, spec: object]> = {
  'limit of 400': () => [chain(500), MARK],
  'limit of 200 approximated fields': () => [wide(5000), marks(201)],
  'limit of 200000 subschemas': () => [wide(200_000), MARK],
};

for (const [limit, make] of Object.entries(PAST_LIMITS)) {
  test(`past the ${limit}, the build is refused at the mark`, async () => {
    const { errors } = await approximate(...make());
    assert.equal(
      errors.map(({ code, file }) => [code, file]),
      [['approximation-limit', '/schemas/thing.json']],
    );
    assert.match(errors[0].message, limit);
  });
}

test('a document with too many objects is refused before its schemas are read', async () => {
  const { errors } = await approximate({ examples: Array.from({ length: 1_000_000 }, () => []) });
  assert.equal(
    errors.map(({ code, file }) => [code, file]),
    [['file-too-large', '/schemas/theirs.json']],
  );
});

test.run();
