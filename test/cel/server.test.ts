// Holds the engine to a real API server. CEL_CASES sets how many random rules each test tries, from CEL_SEED on.
import fs from 'node:fs';
import * as assert from 'uvu/assert';
import { clusterSuite } from '../support/cluster.js';
import { Random } from '../support/random.js';
import { randomExpression, randomRule } from '../support/random-rules.js';
import { conformanceCases, conformanceFailure } from './support/conformance.js';
import { costCases } from './support/cost-cases.js';
import { nestings } from './support/nestings.js';
import {
  actualCostDisagreements,
  estimateDisagreements,
  outcomeDisagreements,
  serverOutcomes,
} from './support/oracle.js';
import { integer, object, probeSchema } from './support/probe.js';
import { randomParsingExpression } from './support/random-text.js';
import { recordedCases, recordedFiles } from './support/recorded.js';

const test = clusterSuite('rules on a real API server', { version: '1.34.3' });

const CASES = Number(process.env.CEL_CASES ?? 300);
const FIRST_SEED = Number(process.env.CEL_SEED ?? 0);

const seeded = <T>(count: number, make: (random: Random) => T) =>
  Array.from({ length: count }, (_, i) => make(new Random(FIRST_SEED + i)));
const mistakes = (random: Random) => (random.chance(0.2) ? 0.1 : 0);
const expression = (random: Random) =>
  randomExpression(random, probeSchema, { transition: random.chance(0.25), mistakes: mistakes(random) });

test('the recorded outcomes are its own', async ({ plane }) => {
  // The server finds named time zones in the machine's files.
  const isAnswerable = ({ expression }) =>
    !expression.includes('America/') || fs.existsSync('/usr/share/zoneinfo/America');
  const cases = recordedFiles.flatMap(recordedCases).filter(isAnswerable);
  const outcomes = await serverOutcomes(
    plane,
    cases.map((recorded) => recorded.expression),
  );
  assert.equal(
    cases,
    cases.map((recorded, i) => ({ ...recorded, outcome: outcomes[i] })),
  );
});

test('it fails the conformance cases that we fail, in the same way', async ({ plane }) => {
  const failing = conformanceCases.filter((testCase) => !testCase.typeEnv && conformanceFailure(testCase));
  assert.equal(
    await outcomeDisagreements(
      plane,
      failing.map(({ expr }) => expr),
    ),
    [],
  );
});

test('the stated estimates and depths are its own', async ({ plane }) => {
  const costs = costCases.map(([schema, rule]) => ({ schema, rule }));
  const depths = nestings.flatMap(([nest, deepest]) =>
    [deepest, deepest + 1].map((n) => ({ schema: integer(), rule: nest(n) })),
  );
  assert.equal(await estimateDisagreements(plane, [...costs, ...depths]), []);
});

test('random expressions are refused, fail or have a value alike', async ({ plane }) => {
  assert.equal(await outcomeDisagreements(plane, seeded(CASES, expression)), []);
});

test('random text is parsed alike', async ({ plane }) => {
  assert.equal(await outcomeDisagreements(plane, seeded(CASES, randomParsingExpression)), []);
});

test("random rules have the same estimate, at the budget's edge", async ({ plane }) => {
  const fields = Object.entries(probeSchema.properties).filter(([, field]) => field.type);
  const cases = seeded(CASES, (random) => {
    const schema = random.chance(0.5)
      ? random.pick(fields)[1]
      : object(Object.fromEntries(random.shuffled(fields).slice(0, 8)));
    return { schema, rule: randomRule(random, schema, { depth: random.integer(1, 4), mistakes: mistakes(random) }) };
  });
  assert.equal(await estimateDisagreements(plane, cases), []);
});

test("random expressions have the same actual cost, at the limit's edge", async ({ plane }) => {
  assert.equal(await actualCostDisagreements(plane, seeded(Math.ceil(CASES / 6), expression)), []);
});

test('each macro costs the same wherever it stops, and where an item fails', async ({ plane }) => {
  const predicates = ['x == 1', 'x == 2', 'x == 3', 'x != 1', 'x != 3', 'x > 0', 'x < 0', '6 / (x - 2) == 6'];
  const expressions = ['all', 'exists', 'exists_one', 'filter'].flatMap((macro) =>
    predicates.map((predicate) => `[1, 2, 3].${macro}(x, ${predicate})`),
  );
  assert.equal(await actualCostDisagreements(plane, expressions), []);
});

test.run();
