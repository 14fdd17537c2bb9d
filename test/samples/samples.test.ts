import * as assert from 'uvu/assert';
import { createValidator } from '../../lib/validator/index.js';
import { crdOf, crdWith, integer, list, map, object, rules, text, version, widget } from '../diff/support/crds.js';
import { randomEdit, randomValue } from '../diff/support/random-edits.js';
import { assertGolden } from '../support/golden.js';
import { Random } from '../support/random.js';
import { suite } from '../support/suite.js';
import { DEMANDING, samplesOf } from './support.js';

const test = suite('samples');
const specOf = (schema, rest = {}) => samplesOf(crdWith(schema, rest)).objects[0].spec;

test('a sample shows examples, defaults and descriptions, and no status', () => {
  const spec = object(
    {
      image: { ...text, description: 'What to run.\nAny registry will do.\n\nA second paragraph.', example: 'redis:7' },
      replicas: { ...integer, default: 3 },
      paused: { type: 'boolean' },
      oldName: { ...text, description: 'Deprecated: use image.' },
      ports: list(object({ port: { ...integer, description: 'Where it listens.' } }), { minItems: 2 }),
      labels: map(text),
      storage: { 'x-kubernetes-int-or-string': true, pattern: '^[0-9]+([KMG]i)?$' },
    },
    { description: 'What is wanted.' },
  );
  const root = { description: 'A widget.', properties: { status: object({ ready: integer }) } };
  const { files } = samplesOf(crdWith(spec, { root }), { outputs: { 'json-schema': true } });
  assert.is(files[0].path, 'samples/example.com_v1_widget.yaml');
  assertGolden(new URL('golden/widget.yaml', import.meta.url), files[0].text);
  assert.not.match(samplesOf(crdWith(spec)).files[0].text, /yaml-language-server/);
});

for (const [name, schema] of Object.entries(DEMANDING)) {
  test(`finds values for ${name}`, () => {
    const crd = crdWith(schema, { root: { required: ['spec'] } });
    const { objects, diagnostics } = samplesOf(crd);
    assert.equal(diagnostics, []);
    assert.equal(createValidator(crd).validate(objects[0]).errors, []);
  });
}

test('each served version has one, with its own apiVersion', () => {
  const versions = [version('v1', object({ a: text })), version('v2', object({ a: text }), { storage: false })];
  const { objects } = samplesOf(crdOf([...versions, { ...versions[1], name: 'v3', served: false }]));
  assert.equal(
    objects.map(({ apiVersion }) => apiVersion),
    ['example.com/v1', 'example.com/v2'],
  );
});

test('a name meets the rules on names', () => {
  const { objects } = samplesOf(crdWith(object({ a: text }), { root: rules("self.metadata.name == 'cluster'") }));
  assert.is(objects[0].metadata.name, 'cluster');
});

test('a large schema shows what is required, what has a default and what has an example', () => {
  const many = Object.fromEntries(Array.from({ length: 50 }, (_, i) => [`field${i}`, text]));
  const deep = object({ shown: { ...text, example: 'yes' }, hidden: text });
  const spec = specOf(object({ ...many, size: { ...integer, default: 2 }, deep }, { required: ['field7'] }));
  assert.equal(spec, { field7: 'example', size: 2, deep: { shown: 'yes' } });
});

test('of fields that exclude each other, the one with an example is shown', () => {
  const schema = object(
    { a: text, b: { ...text, example: 'chosen' } },
    { oneOf: [{ required: ['a'] }, { required: ['b'] }] },
  );
  assert.equal(specOf(schema), { b: 'chosen' });
});

test('an example of the whole resource is used, and an invalid one is not', () => {
  const schema = object({ size: { ...integer, maximum: 5, example: 6 } });
  assert.equal(specOf(schema, { root: { example: { spec: { size: 4 } } } }), { size: 4 });
  assert.equal(specOf(schema, { root: { example: { spec: { size: 7 } } } }), { size: 1 });
});

const puzzle = { ...integer, ...rules('self * 7 % 1009 == 5') };
const needing = (schema) => crdWith(object({ code: schema }, { required: ['code'] }), { root: { required: ['spec'] } });

test('where no value is found there is no file, and a warning at the field asks for an example', () => {
  const { files, diagnostics } = samplesOf(needing(puzzle));
  assert.equal([files, diagnostics.map(({ severity, code }) => `${severity} ${code}`)], [[], ['warning no-sample']]);
  assert.match(diagnostics[0].message, 'spec.code');
  assert.match(diagnostics[0].hint!, '@example');
  assert.match(diagnostics[0].file!, /properties\/spec\/properties\/code$/);
  assert.equal(samplesOf(needing({ ...puzzle, example: 289 })).objects[0].spec, { code: 289 });
});

test('an optional spec for which no value is found is warned of too', () => {
  const { objects, diagnostics } = samplesOf(crdWith(object({ code: puzzle }, { required: ['code'] })));
  assert.equal([objects, diagnostics.map(({ code }) => code)], [[], ['no-sample']]);
});

test("somebody else's CRD gets one line", () => {
  const [first] = needing(puzzle).spec.versions;
  const { diagnostics } = samplesOf(crdOf([first, { ...first, name: 'v2', storage: false }]), { ours: false });
  assert.equal(
    diagnostics.map(({ message }) => message),
    ['no valid sample was found for Widget v1, v2'],
  );
});

test('sizes that multiply are given up on', () => {
  const huge = [1, 2, 3, 4].reduce((items) => list(items, { minItems: 1000 }), text);
  for (const schema of [huge, { ...text, minLength: 2 ** 40 }, map(text, { minProperties: 2 ** 40 })]) {
    assert.equal(samplesOf(needing(schema)).files, []);
  }
});

test('a random schema has a valid sample wherever chance finds a valid value', () => {
  const missed: number[] = [];
  for (let seed = 0; seed < 150; seed++) {
    const random = new Random(seed);
    const schema = randomEdit(random).new;
    const crd = crdWith(schema, { root: { required: ['spec'] } });
    const isValid = (resource) => createValidator(crd).validate(resource).valid;
    const [sample] = samplesOf(crd).objects;
    if (sample) assert.ok(isValid(sample), `seed ${seed}`);
    else if (random.list(50, 50, () => widget(randomValue(random, schema))).some(isValid)) missed.push(seed);
  }
  assert.equal(missed, []);
});

test.run();
