import * as assert from 'uvu/assert';
import { compareSchemas } from '../../generator/diff/compare/schema.js';
import { normalized } from '../../generator/diff/normalize.js';
import { uncorrected } from '../../generator/model/corrections.js';
import { createValidator } from '../../lib/validator/index.js';
import { parseGoDuration } from '../../lib/validator/formats/duration.js';
import { cloneJson } from '../../lib/core/json.js';
import { buildFiles, schemaSource } from '../build/support.js';
import { Random } from '../support/random.js';
import { suite } from '../support/suite.js';
import { crdOf, lowerSpec, thing } from './support.js';

const test = suite('corrected strings');

const alias = (name: string) => ({ $ref: `crdgen/schema#/${name}` });
const OFF = { 'x-allow': ['formatted-list', 'unparsable-text', 'mixed-format'] };
const specOf = async (source, rest = {}) => cloneJson((await lowerSpec(source, rest)).schema!.properties!.spec);
const changes = (old, next) => [
  ...compareSchemas({ old: normalized(old), new: normalized(next), schemaPath: [], path: '' } as any),
];

for (const name of ['Quantity', 'Time', 'Duration']) {
  test(`a corrected ${name} is safe for diff, and plain for import`, async () => {
    const [old, next] = [await specOf(alias(name), OFF), await specOf(alias(name))];
    const found = changes(old, next).map(({ severity, code }) => `${severity} ${code}`);
    assert.equal([...new Set(found)], ['safe corrected']);
    assert.equal(uncorrected(next), old);
    assert.ok(changes(old, { ...next, maxLength: 3 }).some(({ severity }) => severity !== 'safe'));
  });
}

test("the docs and the editor's schema give the CRD's own pattern for a Quantity", async () => {
  const source = schemaSource({ type: 'object', properties: { size: alias('Quantity') } });
  const { output } = await buildFiles({ 'schemas/thing.json': source });
  const textIn = (folder) => Object.entries(output).find(([file]) => new RegExp(`^${folder}.*thing`).test(file))[1];
  const { pattern } = JSON.parse(textIn('json-schema')).properties.spec.properties.size;
  assert.is(pattern, (await specOf(alias('Quantity'))).pattern);
  assert.not.match('2e1.5', new RegExp(pattern));
  assert.match(textIn('docs').replaceAll('\\|', '|'), pattern);
});

test('every Duration that is stored fits in 64 bits', async () => {
  const validator = createValidator(crdOf((await lowerSpec(alias('Duration'))).schema));
  const random = new Random(1);
  const digits = () => random.list(1, random.pick([4, 8, 20]), () => random.pick([...'0129'])).join('');
  const term = () => digits() + random.pick(['', '.9']) + random.pick(['h', 'm', 's', 'ms', 'us', 'ns']);
  const texts = Array.from({ length: 2000 }, () => random.list(1, 4, term).join(''));
  const stored = texts.filter((text) => validator.validate(thing(text)).valid);
  assert.equal(
    stored.filter((text) => parseGoDuration(text) === undefined),
    [],
  );
  assert.ok(stored.length > 500 && texts.some((text) => parseGoDuration(text) === undefined));
});

test('a bare fraction for a Quantity is told what to write', async () => {
  const { errors } = createValidator(crdOf((await lowerSpec(alias('Quantity'))).schema)).validate(thing(0.5));
  assert.ok(errors.some(({ hint }) => hint?.includes('write "0.5"')));
});

test('two schemas that depend on one field are refused, so that neither is lost', async () => {
  const [older, newer] = [{ a: { required: ['b'] } }, { a: { required: ['c'] } }];
  const { diagnostics } = await lowerSpec({ type: 'object', dependencies: older, dependentSchemas: newer });
  assert.match(diagnostics[0].message, 'dependencies and dependentSchemas both have an entry for "a"');
});

test('a list is warned of wherever its source refuses a null that the server takes', async () => {
  const codesFor = async (items) => (await lowerSpec({ type: 'array', items })).diagnostics.map(({ code }) => code);
  assert.equal(await codesFor({ not: { type: 'null' } }), ['null-item']);
  // Null matches both arms.
  assert.equal(await codesFor({ oneOf: [{ type: ['number', 'null'] }, {}] }), ['null-item']);
  assert.equal(await codesFor({ 'x-kubernetes-preserve-unknown-fields': true }), []);
});

test.run();
