import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { importSource, temporaryProject } from '../support/project.js';
import { suite } from '../support/suite.js';
import { apiOf, generate, integer, object, string } from './support.js';

const test = suite('generated validate and applyDefaults');

const spec = object(
  {
    size: { ...integer, minimum: 1, default: 2 },
    description: { ...string, pattern: "^\\w+'$", description: 'A field that is named like a keyword.' },
    ['__proto__']: { ...integer, default: 2n ** 60n },
  },
  { 'x-kubernetes-validations': [{ rule: 'self.size >= oldSelf.size', message: 'cannot shrink' }] },
);
const thing = (fields) => ({ apiVersion: 'example.com/v1', kind: 'Thing', metadata: { name: 'a' }, spec: fields });

async function load(without?: string) {
  const folder = temporaryProject(await generate(apiOf('Thing', { spec })));
  if (without) fs.rmSync(path.join(folder, without));
  return importSource(folder, 'index.ts');
}

test("they give the validator's answers", async () => {
  const { validateThing, applyThingDefaults } = await load();
  const pathsOf = async (...call) => (await validateThing(...call)).errors.map((error) => error.path).sort();

  assert.equal(await pathsOf(thing({ description: "ok'" })), []);
  assert.equal(await pathsOf(thing({ size: 0, description: 'no' })), ['spec.description', 'spec.size']);
  assert.equal(await pathsOf(thing({ size: 1 }), { old: thing({ size: 3 }) }), ['spec']);

  const defaults = [
    ['size', 2],
    ['__proto__', 2n ** 60n],
  ];
  assert.equal(Object.entries((await applyThingDefaults(thing({}))).spec), defaults);
  assert.equal(Object.entries((await validateThing(thing({}))).stored.spec), defaults);
});

test('the schema is not loaded with the client', async () => {
  const { Thing, validateThing } = await load('thing.validator.ts');
  assert.is(Thing.plural, 'things');
  assert.match(await validateThing(thing({})).catch((error) => error.message), 'thing.validator');
});

test.run();
