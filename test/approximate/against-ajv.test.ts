// ajv on a random schema is the judge of its approximation. SCHEMAS=5000 runs more, and SEED picks where to start.
import * as assert from 'uvu/assert';
import { equalJson } from '../../lib/core/json.js';
import { jsonSchemaValidator } from '../../lib/runtime/index.js';
import { suite } from '../support/suite.js';
import { foreignCase } from './foreign-schemas.js';
import { approximate, holds } from './support.js';

const SCHEMAS = Number(process.env.SCHEMAS ?? 100);
const FIRST_SEED = Number(process.env.SEED ?? 0);

const test = suite('approximation against ajv');

test('what the source takes is stored whole, and the CRD and the webhook together store nothing else', async () => {
  const counts = { valid: 0, defaulted: 0, refusedByCrd: 0, refusedByWebhook: 0 };
  const faults: string[] = [];

  for (let seed = FIRST_SEED; seed < FIRST_SEED + SCHEMAS; seed++) {
    const { schema, values, isValid } = foreignCase(seed, 25);
    const { errors, original, stored: store } = await approximate(schema);
    const webhook = original && jsonSchemaValidator(original)['~standard'];
    const faultOf = async (value: unknown) => {
      const stored = store(value);
      const isAdmitted = stored !== undefined && !(await webhook?.validate(stored))?.issues;
      if (isValid(value)) {
        counts.valid++;
        if (!holds(stored, value)) return `is stored as ${JSON.stringify(stored)}`;
        if (!equalJson(stored, value)) counts.defaulted++;
        if (!isAdmitted) return 'is refused by the webhook';
      } else if (!isAdmitted) counts[stored === undefined ? 'refusedByCrd' : 'refusedByWebhook']++;
      return isAdmitted && !isValid(stored) && `is admitted as the invalid ${JSON.stringify(stored)}`;
    };
    let fault = errors[0]?.message;
    for (const value of values) {
      const found = fault === undefined && (await faultOf(value));
      if (found) fault = `${JSON.stringify(value)} ${found}`;
    }
    if (fault !== undefined) faults.push(`seed ${seed}: ${JSON.stringify(schema)}\n  ${fault}`);
  }

  if (process.env.SCHEMAS) console.log(counts, `${faults.length} faults`);
  const shortest = faults.sort((a, b) => a.length - b.length).slice(0, 10);
  assert.ok(faults.length === 0, shortest.join('\n'));
  assert.ok(Math.min(counts.valid, counts.refusedByCrd) > SCHEMAS * 5, JSON.stringify(counts));
  assert.ok(counts.defaulted > 0 && counts.refusedByWebhook > 0, JSON.stringify(counts));
  assert.ok(counts.refusedByCrd > counts.refusedByWebhook * 2, JSON.stringify(counts));
});

test.run();
