// What the server accepts and then gets wrong.
import * as assert from 'uvu/assert';
import { TRAPS } from '../../generator/check/codes.js';
import { suite } from '../support/suite.js';
import { buildFiles, schemaSource } from './support.js';

const test = suite('traps');

const text = { type: 'string' };
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const list = (items, more = {}) => ({ type: 'array', items, ...more });
const map = (values) => ({ type: 'object', additionalProperties: values });
const SPEC = object({ name: text, size: { type: 'integer' }, ports: list(object({ port: text })), free: {} });
const unchanged = { ...text, maxLength: 9, 'x-kubernetes-validations': [{ rule: 'self == oldSelf' }] };

// A case gives the sources, each as the arguments of `schemaSource`.
const field = (schema) => [[object({ a: schema })]];
const column = (jsonPath, type?) => [[SPEC, { printColumns: [{ name: 'C', jsonPath, type }] }]];
const versions = (stored, other, header = {}) => [
  [stored, { storage: true }],
  [other, { apiVersion: 'example.com/v2', ...header }],
];
const scale = (specReplicasPath) => [
  [
    SPEC,
    { scale: { specReplicasPath, statusReplicasPath: '.status.size' } },
    { properties: { spec: SPEC, status: SPEC } },
  ],
];

const CAUGHT: Record<keyof typeof TRAPS, any[][][]> = {
  'dropped-field': [
    versions(object({ a: text }), object({ a: text, b: text })),
    versions(object({ a: list(object({ b: text })) }), object({ a: list(object({ b: text, c: text })) })),
    versions(object({ a: object({ b: text }) }), object({ a: map(text) })),
    versions(object({ a: object({ b: text }) }), object({ a: { type: 'object' } })),
  ],
  'required-in-status': [
    [[SPEC, {}, { properties: { spec: SPEC, status: object({ phase: text }, { required: ['phase'] }) } }]],
  ],
  'top-level-items': [[[SPEC, {}, { properties: { spec: SPEC, items: list(text) } }]]],
  'type-differs': [versions(object({ a: text }), object({ a: { type: 'integer' } }))],
  'lost-on-update': [versions(object({ a: text, b: text }), object({ a: text }))],
  'column-path': [
    '.spec.nmae',
    '.spec.ports.port',
    '.spec.name[0]',
    '.spec.ports[?(@.prot=="a")].port',
    '.spec.ports[',
    '.metadata.labels.a.b/c',
  ].map((path) => column(path)),
  'column-type': [column('.spec.name', 'integer'), column('.spec.size', 'date')],
  'wildcard-column': [column('.spec.ports[*].port')],
  'scale-path': [scale('.spec.replicas'), scale('.spec.name')],
  'name-clash': [
    [
      [SPEC, { shortNames: ['t'] }],
      [SPEC, { kind: 'Other', shortNames: ['t'] }],
    ],
    [[SPEC], [SPEC, { kind: 'Other', shortNames: ['thing'] }]],
    [[SPEC], [SPEC, { kind: 'ThingList' }]],
  ],
  'impossible-bounds': [
    field({ type: 'integer', minimum: 5, maximum: 1 }),
    field({ type: 'integer', exclusiveMinimum: 1, exclusiveMaximum: 2 }),
    field({ type: 'number', minimum: 1.5, maximum: 0.5 }),
    field({ ...text, minLength: 3, maxLength: 2 }),
    field(list(text, { minItems: 3, maxItems: 2 })),
    field(object({ b: text }, { minProperties: 2 })),
  ],
  'enum-type': [field({ ...text, enum: ['a', true] }), field({ type: 'integer', enum: [1, 1.5] })],
  'undeclared-required': [field(object({ name: text }, { required: ['nmae'] }))],
  'too-large-for-apply': [field({ ...text, description: '<'.repeat(44_000) })],
  'optional-spec': [[[object({ a: text }, { required: ['a'] }), {}, { required: [] }]]],
  'unreachable-default': [field(object({ b: { ...text, default: 'x' } }))],
  'duplicate-rule': [
    field({ ...text, 'x-kubernetes-validations': ['a', 'b'].map((message) => ({ rule: "self != ''", message })) }),
  ],
  'removable-immutable': [field(unchanged)],
};

const SOUND = [
  versions(object({ a: text }), object({ b: text }), { conversion: 'webhook' }),
  versions(object({ a: text }), object({ b: text }), { served: false }),
  ...['.spec.free.any[0].thing', '.metadata.labels.a\\.b/c', '.spec.ports[0].port', '.spec.ports', '.kind'].map(
    (path) => column(path),
  ),
  scale('.spec.size'),
  [
    [SPEC, { shortNames: ['t'] }],
    [SPEC, { apiVersion: 'other.example.com/v1', shortNames: ['t'] }],
  ],
  field({ type: 'number', exclusiveMinimum: 1, exclusiveMaximum: 2 }),
  field({ ...map(text), required: ['key'] }),
  field({ ...text, description: 'a'.repeat(44_000) }),
  field(object({ b: { ...text, default: 'x' } }, { default: {} })),
  field({ ...text, maxLength: 9, 'x-immutable': true }),
  [[object({ a: unchanged }, { required: ['a'] })]],
];

const buildCase = (sources, root = {}) =>
  buildFiles(
    Object.fromEntries(
      sources.map(([spec, header, more], i) => [`schemas/${i}.json`, schemaSource(spec, header, { ...more, ...root })]),
    ),
  );

for (const [code, cases] of Object.entries(CAUGHT)) {
  test(`${code} is found at a line, and can be allowed`, async () => {
    for (const [index, sources] of cases.entries()) {
      const { found } = await buildCase(sources);
      assert.ok(found.length > 0, `case ${index}`);
      for (const line of found)
        assert.match(line, new RegExp(`^schemas/\\d.json:\\d+ ${TRAPS[code]} ${code}$`), `case ${index}: ${line}`);
    }
    assert.equal((await buildCase(cases[0], { 'x-allow': [code] })).found, []);
  });
}

test('sound sources get no diagnostic', async () => {
  for (const sources of SOUND) {
    // A new conversion stub is reported in its own file until it is written.
    const inSources = (await buildCase(sources)).found.filter(
      (line) => !/^webhooks\/.* conversion-unwritten$/.test(line),
    );
    assert.equal(inSources, [], JSON.stringify(sources).slice(0, 300));
  }
});

test('an allowance covers only its own field', async () => {
  const impossible = { type: 'integer', minimum: 5, maximum: 1 };
  const { diagnostics } = await buildCase([
    [object({ a: { ...impossible, 'x-allow': ['impossible-bounds'] }, b: impossible })],
  ]);
  assert.equal(
    diagnostics.map(({ message }) => /spec\.\w/.exec(message)?.[0]),
    ['spec.b'],
  );
});

test("somebody else's CRD gets clients, a sample and docs, and one warning for all its traps", async () => {
  const { output } = await buildCase(
    [[object({ a: { type: 'integer', minimum: 5, maximum: 1 }, b: { ...text, enum: [1] } })]],
    {
      'x-allow': ['impossible-bounds', 'enum-type'],
    },
  );
  const theirs = await buildFiles({ 'schemas/crd.yaml': output['crds/example.com_things.yaml'] });
  assert.equal(theirs.found, ['schemas/crd.yaml:2 warning flawed-crd']);
  assert.match(theirs.diagnostics[0].message, '1 impossible-bounds, 1 enum-type');
  assert.equal(
    [...new Set(Object.keys(theirs.output).map((name) => name.split('/')[0]))],
    ['.crdgen-files', 'clients', 'docs', 'json-schema', 'samples'],
  );
  assert.equal(theirs.stubs, []);
});

test.run();
