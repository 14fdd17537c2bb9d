// ajv on a random source and our validator on its lowered CRD must agree on every value.
// SCHEMAS=20000 runs more of them, and SEED picks where to start.
import { isDeepStrictEqual } from 'node:util';
import { Ajv2020 } from 'ajv/dist/2020.js';
import * as assert from 'uvu/assert';
import { createValidator, validateDefinition } from '../../validator/index.js';
import { Random } from '../support/random.js';
import { suite } from '../support/suite.js';
import { RandomSchemas } from './random-schemas.js';
import { crdOf, lowerSpec, thing } from './support.js';

const SCHEMAS = Number(process.env.SCHEMAS ?? 400);
const FIRST_SEED = Number(process.env.SEED ?? 0);
const VALUES_PER_SCHEMA = 25;

/** What lowering may answer instead of a CRD. `null-item` says that the CRD is weaker. */
const REFUSALS = ['not-enforceable', 'contradiction', 'fractional-multiple', 'null-item'];

const test = suite('lowering against ajv');

test('a value is stored whole exactly where the source takes it', async () => {
  const counts = { lowered: 0, refused: 0, overBudget: 0, accepted: 0, rejected: 0 };
  const faults: string[] = [];

  for (let seed = FIRST_SEED; seed < FIRST_SEED + SCHEMAS; seed++) {
    const make = new RandomSchemas(new Random(seed));
    const source = make.schema(1 + (seed % 3));
    const { schema, diagnostics } = await lowerSpec(source);
    const fault = (text: string) =>
      faults.push(`seed ${seed}: ${text}\n  ${JSON.stringify(source)}\n  ${JSON.stringify(schema?.properties?.spec)}`);
    if (diagnostics.some(({ code }) => REFUSALS.includes(code))) {
      counts.refused++;
      continue;
    }
    const unexpected = diagnostics.find(({ severity }) => severity === 'error');
    const [invalid] = unexpected ? [unexpected] : validateDefinition(crdOf(schema));
    if (invalid) {
      if (/budget/.test(invalid.message)) counts.overBudget++;
      else fault(invalid.message);
      continue;
    }

    counts.lowered++;
    const takes = new Ajv2020({ strict: false, meta: false, validateSchema: false }).compile(source);
    const validator = createValidator(crdOf(schema));
    for (let i = 0; i < VALUES_PER_SCHEMA; i++) {
      const value = make.value(source);
      const { valid, stored, errors } = validator.validate(thing(value));
      const isStoredWhole = valid && isDeepStrictEqual(stored!.spec, value);
      counts[isStoredWhole ? 'accepted' : 'rejected']++;
      // The server drops a null that it does not take, and what is left has to fit the source.
      if (isStoredWhole === takes(value) && (!valid || takes(stored!.spec))) continue;
      fault(`${JSON.stringify(value)} is ${valid ? 'accepted' : `refused: ${errors[0].message}`}`);
      break;
    }
  }

  if (process.env.SCHEMAS) console.log(counts, `${faults.length} faults`);
  assert.is(
    faults
      .sort((a, b) => a.length - b.length)
      .slice(0, 8)
      .join('\n'),
    '',
  );
  assert.ok(counts.lowered > SCHEMAS * 0.7, JSON.stringify(counts));
  assert.ok(Math.min(counts.accepted, counts.rejected) > counts.lowered * 5, JSON.stringify(counts));
});

test.run();
