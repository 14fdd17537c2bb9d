import path from 'node:path';
import * as assert from 'uvu/assert';
import { readDocuments } from '../../generator/files/documents.js';
import { lowerSchema } from '../../generator/lower/index.js';
import { locationOf, NOTES } from '../../generator/model/schema.js';
import { readJsonSchemas } from '../../generator/sources/json-schema/index.js';
import { cloneJson } from '../../lib/core/json.js';
import { assertGoldenFaults, HEADER, lowerSpec } from '../lower/support.js';
import { temporaryFolder } from '../support/project.js';
import { suite } from '../support/suite.js';

const test = suite('JSON Schema sources');

/** The files under `schemas/` are the sources. */
async function read(files: Record<string, unknown>) {
  const texts = Object.entries(files).map(([file, value]) => [
    file,
    typeof value === 'string' ? value : JSON.stringify(value),
  ]);
  const folder = temporaryFolder(Object.fromEntries(texts));
  const sources = Object.keys(files).filter((file) => file.startsWith('schemas/'));
  return { folder, ...(await readJsonSchemas(sources.flatMap((file) => readDocuments(path.join(folder, file))))) };
}

async function fieldsOf(files: Record<string, unknown>) {
  const { resources, diagnostics } = await read(files);
  assert.equal(diagnostics, []);
  return lowerSchema(resources[0].schema).schema.properties!;
}

const thing = (properties: object, rest = {}) => ({ 'schemas/thing.json': { 'x-crd': HEADER, properties, ...rest } });
const upTo = (maximum: number) => ({ type: 'integer', maximum });

test('a reference finds its schema by path, pointer, $id and anchor', async () => {
  const references = {
    path: 'lib/one.json',
    escaped: 'lib/two.yaml#/$defs/a~1b%20c',
    anchor: 'lib/two.yaml#three',
    id: 'https://example.org/four',
    legacy: 'http://example.org/old#five',
    outside: '../api.yaml#/components/schemas/Six',
    throughId: 'https://example.org/seven',
  };
  const fields = await fieldsOf({
    ...thing(Object.fromEntries(Object.entries(references).map(([name, $ref]) => [name, { $ref }]))),
    'schemas/lib/one.json': upTo(1),
    'schemas/lib/two.yaml': {
      $id: 'https://example.org/two',
      $defs: {
        'a/b c': upTo(2),
        three: { $anchor: 'three', ...upTo(3) },
        four: { $id: 'four', $ref: '#/$defs/three', $defs: { three: upTo(4) } },
        seven: { $id: 'seven', $ref: 'next-door.json' },
      },
    },
    'schemas/lib/next-door.json': upTo(7),
    'schemas/old.json': { id: 'http://example.org/old#', definitions: { a: { id: '#five', ...upTo(5) } } },
    'api.yaml': { openapi: '3.0.3', components: { schemas: { Six: { $ref: '#/components/schemas/B' }, B: upTo(6) } } },
  });
  assert.equal(
    Object.values(fields).map(({ maximum }) => maximum),
    [1, 2, 3, 4, 5, 6, 7],
  );
});

test('two files with one $id each keep to their own definitions', async () => {
  const version = (maximum: number) => ({
    $id: 'https://example.org/thing',
    'x-crd': HEADER,
    properties: { size: { $ref: '#/$defs/size' } },
    $defs: { size: upTo(maximum) },
  });
  const { resources } = await read({ 'schemas/a.json': version(1), 'schemas/b.json': version(2) });
  assert.equal(
    resources.map(({ schema }) => schema.properties!.size.maximum),
    [1, 2],
  );
});

test("siblings narrow a reference's limits and replace its description", async () => {
  const $defs = { port: { ...upTo(9), description: 'A port.', default: 1 } };
  const field = { $ref: '#/$defs/port', maximum: 99, minimum: 2, default: 3, description: 'Ours.' };
  const { port } = await fieldsOf(thing({ port: field }, { $defs }));
  assert.equal(cloneJson(port), { ...upTo(9), minimum: 2, default: 3, description: 'Ours.' });
  assert.equal([port[NOTES]!.typeName, port[NOTES]!.typeDescription], ['Port', 'A port.']);
});

test('files that were read or missed are listed, and a fault in a shared one is told once', async () => {
  const source = { 'x-crd': HEADER, properties: { a: { $ref: '../broken.json' }, b: { $ref: '../missing.json' } } };
  const { folder, files, diagnostics } = await read({
    'schemas/a.json': source,
    'schemas/b.json': source,
    'broken.json': '{"type": }',
  });
  assert.equal(files.map((file) => path.basename(file)).sort(), ['a.json', 'b.json', 'broken.json', 'missing.json']);
  assert.equal(
    diagnostics.map(({ file, code }) => `${path.relative(folder, file!)} ${code}`),
    ['broken.json invalid-json', 'schemas/a.json unresolved-ref', 'schemas/b.json unresolved-ref'],
  );
});

test('older drafts and short forms come to one spelling', async () => {
  const table = [
    [
      { minimum: 1, exclusiveMinimum: true, maximum: 2, exclusiveMaximum: false },
      { exclusiveMinimum: 1, maximum: 2 },
    ],
    [
      { items: [true], additionalItems: false },
      { prefixItems: [{}], items: { not: {} } },
    ],
    [{ dependencies: { a: ['b'], b: {} } }, { dependentRequired: { a: ['b'] }, dependentSchemas: { b: {} } }],
    [{ dependencies: { a: ['b'] }, dependentRequired: { a: ['c'] } }, { dependentRequired: { a: ['c', 'b'] } }],
    [
      { unevaluatedProperties: false, examples: [1, 2], $comment: 'a' },
      { additionalProperties: false, example: 1 },
    ],
    [{ 'x-rule': 'a', 'x-message': 'b' }, { 'x-kubernetes-validations': [{ rule: 'a', message: 'b' }] }],
    [
      { 'x-list-map-key': 'a b', 'x-at-most-one-of': ['a', 'b'] },
      { 'x-kubernetes-list-map-keys': ['a', 'b'], 'x-at-most-one-of': [['a', 'b']] },
    ],
    [{ 'x-print-column': 'Size' }, { 'x-print-column': { name: 'Size' } }],
    [
      { default: { $ref: 'data' }, properties: { $ref: {}, $id: {} } },
      { default: { $ref: 'data' }, properties: { $ref: {}, $id: {} } },
    ],
  ];
  for (const [given, want] of table) {
    const { resources, diagnostics } = await read(thing({ given }));
    assert.equal(diagnostics, []);
    assert.equal(cloneJson(resources[0].schema.properties!.given), want);
  }
});

test('a file that names its draft is held to it', async () => {
  const { diagnostics } = await lowerSpec({ items: [{}] }, { $schema: 'https://json-schema.org/draft/2020-12/schema' });
  assert.equal(
    diagnostics.map(({ hint }) => hint),
    ['In draft 2020-12, a tuple is written with prefixItems.'],
  );
});

test("YAML's boolean words stay words where a boolean makes no sense", async () => {
  const { point } = await fieldsOf({
    'schemas/thing.yaml': `x-crd: {apiVersion: example.com/v1, kind: Thing}
properties:
  point:
    required: [y]
    properties:
      y: {type: string, enum: [on, off], default: off}
      n: {type: [boolean, null], default: yes}
`,
  });
  assert.equal(cloneJson(point), {
    type: 'object',
    required: ['y'],
    properties: {
      y: { type: 'string', enum: ['on', 'off'], default: 'off' },
      n: { type: 'boolean', nullable: true, default: true },
    },
  });
  assert.is(locationOf(point.properties!.n)!.line, 7);
});

test('the header takes the names and forms of the tags', async () => {
  const { resources } = await read({
    'schemas/thing.yaml': `x-crd:
  apiVersion: example.com/v1
  kind: Thing
  scope: cluster
  shortName: no
  category: all things
  label: tier=gold
  printColumn:
    - Size .spec.size priority=1
    - {name: Up, path: .status.up}
  selectable: .spec.size
  scale: .spec.size .status.size
  deprecated: true
  deprecationWarning: Use v2.
`,
  });
  assert.equal(resources[0].header, {
    ...HEADER,
    scope: 'Cluster',
    shortNames: ['no'],
    categories: ['all', 'things'],
    labels: { tier: 'gold' },
    printColumns: [
      { name: 'Size', jsonPath: '.spec.size', priority: 1 },
      { name: 'Up', jsonPath: '.status.up' },
    ],
    selectableFields: ['.spec.size'],
    scale: { specReplicasPath: '.spec.size', statusReplicasPath: '.status.size' },
    deprecated: 'Use v2.',
  });
  assert.is(resources[0].headerAt['printColumns/1'].line, 10);
});

test('a misspelled header is not taken for a file of definitions', async () => {
  const { diagnostics } = await read({ 'schemas/a.json': { 'x-CRD': HEADER }, 'schemas/b.json': { 'x-other': 1 } });
  assert.equal(
    diagnostics.map(({ hint }) => hint),
    ['Did you mean x-crd?'],
  );
});

test('types are named after their definition, title or file', async () => {
  const object = { properties: {} };
  const fields = await fieldsOf({
    ...thing(
      {
        a: { $ref: '#/$defs/retry-policy' },
        b: { ...object, title: 'Health check' },
        c: { $ref: 'tls_config.schema.json' },
        d: { ...object, title: 'What this is all about' },
      },
      { $defs: { 'retry-policy': { ...object, title: 'Other' } } },
    ),
    'schemas/tls_config.schema.json': object,
  });
  assert.equal(
    Object.values(fields).map((field) => field[NOTES]!.typeName),
    ['RetryPolicy', 'HealthCheck', 'TlsConfig', undefined],
  );
});

test('built-in types are referred to by their module', async () => {
  const { selector, conditions } = await fieldsOf(
    thing({
      selector: { $ref: 'crdgen/k8s/meta/v1#/LabelSelector', description: 'Which.' },
      conditions: { items: { $ref: 'crdgen/schema#/Condition' } },
    }),
  );
  assert.equal(selector[NOTES]!.builtIn, { module: 'meta/v1', name: 'LabelSelector' });
  assert.equal(conditions['x-kubernetes-list-map-keys'], ['type']);
});

test("x-max-depth beside a reference comes before its target's", async () => {
  const $defs = {
    node: { 'x-max-depth': 3, properties: { next: { $ref: '#/$defs/other' } } },
    other: { properties: { back: { $ref: '#/$defs/node' } } },
  };
  const { a, b } = await fieldsOf(
    thing({ a: { $ref: '#/$defs/node' }, b: { $ref: '#/$defs/node', 'x-max-depth': 1 } }, { $defs }),
  );
  const levels = (node) => (node[NOTES].recursionCut ? 0 : 1 + levels(node.properties.next.properties.back));
  assert.equal([levels(a), levels(b)], [3, 1]);
});

test('references that double, or go on too long, are refused by name', async () => {
  const chain = (length: number, link: (next: object) => object) => ({
    $defs: Object.fromEntries(
      Array.from({ length }, (_, i) => [i, i === length - 1 ? {} : link({ $ref: `#/$defs/${i + 1}` })]),
    ),
  });
  const messageFor = async (rest: object) => (await lowerSpec({ $ref: '#/$defs/0' }, rest)).diagnostics[0].message;
  assert.match(
    await messageFor(chain(64, (next) => ({ properties: { a: next, b: next } }))),
    'limit of 200000 schemas',
  );
  assert.match(await messageFor(chain(64, (next) => ({ allOf: [next, next] }))), 'limit of 200000 schemas');
  assert.match(await messageFor(chain(500, (next) => next)), 'limit of 400 levels');
});

test('each fault is told with its place and a way out', () => assertGoldenFaults(import.meta.url));

test.run();
