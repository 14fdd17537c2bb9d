import * as assert from 'uvu/assert';
import { createValidator } from '../../lib/validator/index.js';
import { cloneJson } from '../../lib/core/json.js';
import { MAX_NESTING, MAX_REQUEST_BYTES } from '../../lib/validator/limits.js';
import { knownFormat } from '../../lib/validator/formats/index.js';
import { validateValue } from '../../lib/validator/schema/index.js';
import { suite } from '../support/suite.js';
import { FORMAT_EXAMPLES } from './differential/formats.js';
import { RESOURCE_CASES } from './resource-cases.js';
import { crdOf, FREE, INTEGER, listOf, objectOf, resourceOf, rules, TEXT } from './support.js';

const test = suite('createValidator');

const pathsOf = ({ errors }) => errors.map(({ path }) => path);

for (const { name, schema, value, old, refused = [], stored } of RESOURCE_CASES) {
  test(name, () => {
    const crd = crdOf(objectOf({ v: schema }));
    const resource = (v) => resourceOf(crd, { spec: { v } });
    const result = createValidator(crd).validate(resource(value), { old: old === undefined ? old : resource(old) });
    assert.equal(
      pathsOf(result),
      refused.map((path) => (path === '<nil>' ? path : `spec.v${path}`)),
    );
    if (stored !== undefined) assert.equal(result.stored?.spec, { v: stored });
  });
}

const scalable = crdOf(objectOf({ replicas: { ...INTEGER, maximum: 5, default: 1 } }), {
  root: {
    properties: {
      status: objectOf({ replicas: INTEGER, kind: { ...TEXT, maxLength: 1 } }, { default: { replicas: 0 } }),
    },
  },
  version: {
    subresources: { status: {}, scale: { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' } },
  },
});
const validator = createValidator(scalable);
const thing = (fields = {}) => resourceOf(scalable, { spec: {}, ...fields });

test('a create loses its status, an update keeps the old one, and a status write keeps the rest', () => {
  const [old, next] = [thing({ status: { replicas: 1 } }), thing({ spec: { replicas: 2 }, status: { replicas: 2 } })];
  const replicasAfter = (options) => {
    const { spec, status } = validator.validate(next, options).stored as any;
    return [spec.replicas, status.replicas];
  };
  assert.equal([{}, { old }, { old, subresource: 'status' }].map(replicasAfter), [
    [2, 0],
    [2, 1],
    [1, 2],
  ]);
});

test('a status write never spares a field named kind', () => {
  const old = thing({ status: { kind: 'long' } });
  const result = validator.validate(thing({ status: { kind: 'long', replicas: 1 } }), { old, subresource: 'status' });
  assert.equal(pathsOf(result), ['status.kind']);
});

test('a scale write is held to the schema and to the range of replicas', () => {
  const scaleTo = (replicas) => validator.validate({ spec: { replicas } }, { old: thing(), subresource: 'scale' });
  assert.equal(scaleTo(3).stored?.spec, { replicas: 3 });
  assert.equal([pathsOf(scaleTo(6)), pathsOf(scaleTo(-1))], [['spec.replicas'], ['.spec.replicas']]);
  assert.throws(() => validator.validate(thing(), { subresource: 'status' }), /needs the stored object/);
});

test('checks metadata', () => {
  const pathsFor = (metadata, old?) => pathsOf(validator.validate(thing({ metadata }), { old }));
  assert.equal(pathsFor({ name: undefined }), ['metadata.name']);
  assert.equal(pathsFor({ name: undefined, generateName: 'a-' }), []);
  assert.equal(pathsFor({ generateName: 'a_-' }), []);
  assert.equal(pathsFor({ generateName: 'aé-' }), ['metadata.generateName']);
  assert.equal(pathsFor({ name: 'A', namespace: 'a.b' }), ['metadata.name', 'metadata.namespace']);
  assert.equal(pathsFor({ labels: { a: 1 } }), ['metadata.labels.a']);
  assert.equal(pathsFor({ annotations: { a: 'a'.repeat(256 * 1024) } }), ['metadata.annotations']);
  assert.equal(pathsFor({ uid: 'b' }, thing({ metadata: { uid: 'a' } })), ['metadata.uid']);
  const deleted = thing({ metadata: { deletionTimestamp: '2024-01-02T03:04:05Z', finalizers: ['a.io/a'] } });
  assert.equal(pathsFor({ finalizers: ['a.io/b'] }, deleted), ['metadata.finalizers']);
});

test('an object is read back through the storage version', () => {
  const crd = crdOf(objectOf({ both: TEXT, newer: TEXT }), { version: { storage: false } });
  crd.spec.versions.push(
    crdOf(objectOf({ both: { ...TEXT, default: 'b' } }), { version: { name: 'v0' } }).spec.versions[0],
  );
  assert.equal(createValidator(crd).validate(resourceOf(crd, { spec: { newer: 'n' } })).stored?.spec, { both: 'b' });
});

test('a failed rule has its reason, and the best message that can be had', () => {
  const entries = [
    { rule: 'false', message: 'fixed', messageExpression: "'not ' + self", reason: 'FieldValueForbidden' },
    { rule: 'false', message: 'fixed', messageExpression: "['a'][1]" },
    { rule: 'false', messageExpression: "'two\\nlines'" },
  ];
  const errors = validateValue({ ...TEXT, ...rules(...entries) } as any, 'this');
  const expected = ['FieldValueForbidden not this', 'FieldValueInvalid fixed', 'FieldValueInvalid failed rule: false'];
  assert.equal(
    errors.map(({ type, message }) => `${type} ${message}`),
    expected,
  );
});

test('the rules of one resource share a budget', () => {
  const row = listOf(INTEGER, rules('self.all(a, self.all(b, a + b >= 0))'));
  const errors = validateValue(listOf(row) as any, Array(30).fill(Array(300).fill(1)));
  assert.equal(
    errors.map(({ message }) => message.includes('cost limit of one resource')),
    [true],
  );
});

test('neither validating nor defaulting changes its input, or shares a default', () => {
  const given = thing({ spec: { replicas: null, other: 1 } });
  const before = cloneJson(given);
  validator.validate(given, { fieldValidation: 'Ignore', old: given });
  validator.applyDefaults(given).status.replicas = 7;
  assert.equal(given, before);
  assert.equal(validator.applyDefaults(given), thing({ spec: { replicas: 1, other: 1 }, status: { replicas: 0 } }));
});

test('refuses what is no resource of the CRD, too deep or too large', () => {
  const crd = crdOf(FREE);
  const messageFor = (object) => createValidator(crd).validate(object).errors[0].message;
  const deep = Array.from({ length: 20_000 }).reduce((inner) => [inner], []);
  const doubling = Array.from({ length: 60 }).reduce((inner) => [inner, inner], []);
  assert.match(messageFor(null), 'must be an object');
  assert.match(messageFor(resourceOf(crd, { apiVersion: 'example.com/v2' })), '"example.com/v1"');
  assert.match(messageFor(resourceOf(crd, { spec: deep })), `${MAX_NESTING} levels`);
  assert.match(messageFor(resourceOf(crd, { spec: doubling })), `${MAX_REQUEST_BYTES} bytes`);
  assert.match(messageFor(resourceOf(crd, { spec: 'é'.repeat(MAX_REQUEST_BYTES / 2) })), `${MAX_REQUEST_BYTES} bytes`);
});

test("each format's example has the format, and long near misses are refused", () => {
  const formats = Object.keys(FORMAT_EXAMPLES).filter((name) => knownFormat(name) && name !== 'password');
  for (const name of formats) {
    const { test: fits, example } = knownFormat(name)!;
    assert.ok(fits(example), name);
    for (const unit of ['a', '1', 'a.', ' ', '"', '(']) assert.not.ok(fits(`${unit.repeat(100_000)}\0`), name);
  }
});

test.run();
