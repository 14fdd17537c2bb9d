import * as assert from 'uvu/assert';
import { placesIn } from '../../lib/validator/definition/places.js';
import { createValidator, validateDefinition } from '../../lib/validator/index.js';
import { cloneJson } from '../../lib/core/json.js';
import { assertGolden } from '../support/golden.js';
import { Random } from '../support/random.js';
import { suite } from '../support/suite.js';
import { ACCEPTED_CRDS, REFUSED_CRDS } from './definition-cases.js';
import { randomCrd } from './differential/schemas.js';
import { anyValue, randomValue } from './differential/values.js';
import { crdOf, objectOf, resourceOf, TEXT } from './support.js';

const test = suite('validateDefinition');

for (const [name, crd] of Object.entries(ACCEPTED_CRDS)) {
  test(`accepts ${name}`, () => assert.equal(validateDefinition(crd), []));
}

test('gives the place, cause and fix of each refusal', () => {
  const sections = Object.entries(REFUSED_CRDS).map(([name, crd]) => {
    const lines = validateDefinition(crd).flatMap(({ path, message, hint }) => [
      path,
      `  ${message}`,
      hint && `  fix: ${hint}`,
    ]);
    return `# ${name}\n${lines.filter(Boolean).join('\n')}\n`;
  });
  assertGolden(new URL('golden/definitions.txt', import.meta.url), sections.join('\n'));
});

test('the bounds that a cost hint names make the rule fit', () => {
  for (const cause of ['its input', 'its container', 'both']) {
    const crd = cloneJson(REFUSED_CRDS[`a rule over budget by ${cause}`]);
    const [{ hint }] = validateDefinition(crd);
    for (const [, keyword, bound, name] of hint!.matchAll(/(max\w+) (\d+) on spec\.v((?:\[\*\])*)/g)) {
      // Each of these fields is a chain of lists and maps, which follows the root and `spec`.
      placesIn(crd.spec.versions[0].schema.openAPIV3Schema, [])[2 + name.length / 3].schema[keyword] = Number(bound);
    }
    assert.equal(validateDefinition(crd), [], hint);
  }
});

test('segments lead into the CRD as given, whatever the server calls the place', () => {
  const [{ path, segments }] = validateDefinition(crdOf({}));
  assert.is(path, 'spec.validation.openAPIV3Schema.properties[spec].type');
  assert.equal(segments, ['spec', 'versions', 0, 'schema', 'openAPIV3Schema', 'properties', 'spec', 'type']);
});

test('an older server has no selectable fields', () => {
  const crd = crdOf(objectOf({ a: TEXT }), { version: { selectableFields: [{ jsonPath: '.spec.a' }] } });
  assert.equal(validateDefinition(crd, { kubernetesVersion: '1.31' }), []);
  assert.match(validateDefinition(crd, { kubernetesVersion: '1.30' })[0].message, 'need 1.31');
});

/** Overwrites one value, anywhere in `root`. */
function spoil(random: Random, root: object) {
  const slots: [object, string][] = [];
  const collect = (parent) => {
    for (const key of Object.keys(parent)) {
      slots.push([parent, key]);
      if (typeof parent[key] === 'object' && parent[key] !== null) collect(parent[key]);
    }
  };
  collect(root);
  const [parent, key] = random.pick(slots);
  parent[key] = anyValue(random);
}

test('garbage gives errors and never an exception, as a CRD and as the basis of a validator', () => {
  const cycle: any = {};
  cycle.spec = cycle;
  for (const garbage of [undefined, null, 1, 'a', [], {}, cycle]) assert.ok(validateDefinition(garbage).length > 0);

  const random = new Random(1);
  let refusals = 0;
  for (let i = 0; i < 200; i++) {
    const crd = cloneJson(randomCrd(random, 'example.com'));
    const object = resourceOf(crd, {
      spec: randomValue(random, crd.spec.versions[0].schema.openAPIV3Schema.properties.spec, 0.05),
    });
    for (let edits = 0; edits < 3; edits++) spoil(random, crd);
    if (validateDefinition(crd).length > 0) refusals++;
    assert.type(createValidator(crd).validate(object, { old: object }).valid, 'boolean');
  }
  assert.ok(refusals > 150);
});

test.run();
