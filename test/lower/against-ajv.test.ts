// ajv on a random source and our validator on its lowered CRD must agree on every value.
// SCHEMAS=20000 runs more of them, and SEED picks where to start.
import * as assert from 'uvu/assert';
import { createValidator } from '../../lib/validator/index.js';
import { suite } from '../support/suite.js';
import { randomCase } from './random-cases.js';
import { crdOf, thing } from './support.js';

const SCHEMAS = Number(process.env.SCHEMAS ?? 400);
const FIRST_SEED = Number(process.env.SEED ?? 0);

const test = suite('lowering against ajv');

test('a value is stored whole exactly where the source takes it', async () => {
  const counts = { lowered: 0, accepted: 0, refused: 0 };
  const faults: string[] = [];

  for (let seed = FIRST_SEED; seed < FIRST_SEED + SCHEMAS; seed++) {
    const found = await randomCase(seed, 25).catch((thrown) => void faults.push(thrown.message));
    if (!found) continue;
    counts.lowered++;
    const validator = createValidator(crdOf(found.schema));
    const disagreements = found.values.flatMap((value) => {
      const { valid, stored } = validator.validate(thing(value));
      counts[valid ? 'accepted' : 'refused']++;
      return found.disagreement(value, stored?.spec) ?? [];
    });
    faults.push(...disagreements.slice(0, 1));
  }

  if (process.env.SCHEMAS) console.log(counts, `${faults.length} faults`);
  const shortest = faults.sort((a, b) => a.length - b.length).slice(0, 10);
  assert.ok(faults.length === 0, shortest.join('\n'));
  assert.ok(counts.lowered > SCHEMAS * 0.6, JSON.stringify(counts));
  assert.ok(Math.min(counts.accepted, counts.refused) > counts.lowered * 5, JSON.stringify(counts));
});

test.run();
