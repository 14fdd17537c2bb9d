import * as assert from 'uvu/assert';
import { createValidator, validateDefinition } from '../../lib/validator/index.js';
import { suite } from '../support/suite.js';
import { behaviours } from './behaviours.js';
import { crdOf, thing } from './support.js';

const test = suite('lowered schemas in our validator');

for (const { name, lower, attempts } of behaviours) {
  test(name, async () => {
    const crd = crdOf(await lower());
    assert.equal(validateDefinition(crd, { kubernetesVersion: '1.30' }), []);
    const validator = createValidator(crd);
    for (const { spec, old, stored } of attempts) {
      const result = validator.validate(thing(spec), { old: old && thing(old) });
      assert.equal(result.stored?.spec, stored, `${JSON.stringify(spec)}: ${result.errors[0]?.message ?? 'accepted'}`);
    }
  });
}

test.run();
