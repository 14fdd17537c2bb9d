import { fileURLToPath } from 'node:url';
import * as assert from 'uvu/assert';
import { readDocuments } from '../../generator/files/documents.js';
import { lowerSchema } from '../../generator/lower/index.js';
import { REWRITES } from '../../generator/lower/rewrites.js';
import { locationOf, NOTES, type SourceSchema } from '../../generator/model/schema.js';
import { QUANTITY_PATTERN } from '../../generator/model/well-known.js';
import { cloneJson } from '../../lib/core/json.js';
import { suite } from '../support/suite.js';
import { assertGoldenFaults, lowerSpec, lowerText } from './support.js';

const test = suite('rewrites');

async function lowered(given: unknown) {
  const { schema, diagnostics } = await lowerSpec(given);
  assert.equal(diagnostics, []);
  return schema!.properties!.spec;
}

const table = readDocuments(fileURLToPath(new URL('fixtures/rewrites.yaml', import.meta.url)))[0].value as any[];
for (const { name, given, want } of table) test(name, async () => assert.equal(cloneJson(await lowered(given)), want));

const text = { type: 'string' };
const intOrString = [{ type: 'integer' }, text];

test('a structural schema without a trap comes through unchanged', async () => {
  const structural = [
    {
      type: 'object',
      properties: { a: text, b: text },
      oneOf: [{ not: { anyOf: [{ required: ['a'] }] } }, { required: ['a'] }],
    },
    {
      type: 'integer',
      minimum: 1,
      exclusiveMinimum: true,
      allOf: [{ maximum: 9, exclusiveMaximum: true }, { multipleOf: 2 }],
    },
    { type: 'string', nullable: true, anyOf: [{ enum: ['a'] }] },
    { type: 'number', minimum: -0.5, maximum: 1.5 },
    { 'x-kubernetes-int-or-string': true },
    { 'x-kubernetes-int-or-string': true, allOf: [{ anyOf: intOrString }, { pattern: '^a' }] },
    { 'x-kubernetes-preserve-unknown-fields': true, properties: { a: text } },
    { type: 'object', 'x-kubernetes-embedded-resource': true, properties: { metadata: { type: 'object' } } },
    { type: 'object', additionalProperties: false },
  ];
  for (const schema of structural) {
    const result = await lowered(schema);
    assert.equal(cloneJson(result), schema);
    assert.is(result[NOTES]!.rewrites, undefined);
  }
});

const immutable = {
  type: 'string',
  'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'field is immutable' }],
};
const defaulted = { type: 'string', default: 'a' };

/** For each rewrite, a schema that it acts on, and what is left with it off if that is not the schema itself. */
const TRAPPED: Record<keyof typeof REWRITES, [object, object?]> = {
  'free-form': [{ type: 'object', additionalProperties: true }],
  logic: [{ type: 'number', anyOf: [{ minimum: 0.5 }, { maximum: -9 }] }],
  'missing-keyword': [{ type: 'string', const: 'a' }],
  'nullable-enum': [{ type: 'string', nullable: true, enum: ['a', null] }],
  'loose-enum': [{ type: 'number', enum: [1, 2] }],
  'fractional-limit': [{ type: 'number', minimum: 0.5 }],
  'large-limit': [{ type: 'integer', maximum: 1e19 }],
  'fractional-multiple': [{ type: 'number', multipleOf: 0.5 }],
  'union-default': [
    { type: 'object', properties: { a: defaulted, b: text }, oneOf: [{ required: ['a'] }, { required: ['b'] }] },
  ],
  'hidden-rule': [{ 'x-kubernetes-preserve-unknown-fields': true, properties: { a: immutable } }],
  'default-children': [{ type: 'object', default: {}, required: ['a'], properties: { a: defaulted } }],
  'immutable-removal': [
    { properties: { a: { ...text, 'x-immutable': true } } },
    { type: 'object', properties: { a: immutable } },
  ],
  'mixed-format': [{ type: 'boolean', format: 'uri' }],
  'formatted-list': [{ type: 'string', format: 'uri' }],
  'unparsable-text': [{ 'x-kubernetes-int-or-string': true, pattern: QUANTITY_PATTERN }],
  'ecma-pattern': [{ type: 'string', pattern: '^.\\s' }],
};

for (const code of Object.keys(REWRITES)) {
  test(`x-allow turns off ${code}`, async () => {
    const [given, want = given] = TRAPPED[code];
    assert.equal(cloneJson(await lowered({ ...given, 'x-allow': [code] })), want);
    const { schema, diagnostics } = await lowerSpec(given);
    if (diagnostics.length > 0) assert.is(diagnostics[0].code, code);
    else assert.not.equal(cloneJson(schema!.properties!.spec), want);
  });
}

test('arms keep their names and their own fields', async () => {
  const $defs = {
    git: { properties: { url: text }, required: ['url'] },
    oci: { properties: { image: text }, required: ['image'] },
    source: { properties: { name: text }, oneOf: [{ $ref: '#/$defs/git' }, { $ref: '#/$defs/oci' }] },
  };
  const { schema } = await lowerSpec({ anyOf: [{ $ref: '#/$defs/source' }, { type: 'null' }] }, { $defs });
  const { typeName, arms } = schema!.properties!.spec[NOTES]!;
  assert.is(typeName, 'Source');
  assert.equal(
    arms!.map((arm) => [arm[NOTES]!.typeName, Object.keys(arm.properties!), arm.required]),
    [
      ['Git', ['name', 'url'], ['url']],
      ['Oci', ['name', 'image'], ['image']],
    ],
  );
});

test('each rule, written or added, knows its line', async () => {
  const { schema } = await lowerText(`x-crd: {apiVersion: example.com/v1, kind: Thing}
properties:
  spec:
    allOf:
      - x-rule: has(self.a)
      - properties:
          a:
            type: string
            x-immutable: true
    x-rule: has(self.a) || true
`);
  const spec = schema!.properties!.spec;
  const lines = spec['x-kubernetes-validations']!.map(
    (_, i) => locationOf(spec, `x-kubernetes-validations/${i}`)!.line,
  );
  assert.equal(lines, [5, 10, 9]);
});

test('checks at the root become rules only beside the status subresource', () => {
  const root: SourceSchema = {
    properties: { a: { type: 'string' }, b: { type: 'string' }, status: { type: 'string' } },
    'x-exactly-one-of': [['a', 'b']],
  };
  assert.equal(lowerSchema(root).schema['x-kubernetes-validations'], [
    { rule: '(has(self.a) ? 1 : 0) + (has(self.b) ? 1 : 0) == 1', message: 'exactly one of a, b must be set' },
  ]);
  assert.equal(lowerSchema(root, { statusSubresource: false }).schema.oneOf, [
    { required: ['a'] },
    { required: ['b'] },
  ]);
});

test('a shared node is lowered once, and is refused where it doubles without end', () => {
  const doubled = (levels: number): SourceSchema => {
    const inner: SourceSchema = levels === 0 ? { type: 'string' } : doubled(levels - 1);
    return { properties: { a: inner, b: inner } };
  };
  const { properties } = lowerSchema(doubled(10)).schema;
  assert.is(properties!.a, properties!.b);
  assert.equal(
    lowerSchema(doubled(80)).diagnostics.map(({ message }) => message),
    ['the schema expands past the limit of 200000 fields'],
  );
});

test('each fault is told with its place and a way out', () => assertGoldenFaults(import.meta.url));

test.run();
