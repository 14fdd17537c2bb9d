// The real server on lowered schemas. Many go into one CRD, each as a field of `spec`, since a CRD is slow to install.
// SCHEMAS=2000 tries more random ones.
import * as assert from 'uvu/assert';
import { clusterSuite } from '../support/cluster.js';
import { behaviours } from './behaviours.js';
import { randomCase } from './random-cases.js';
import { crdOf, thing } from './support.js';

const SCHEMAS = Number(process.env.SCHEMAS ?? 40);
const SCHEMAS_PER_CRD = 100;

const test = clusterSuite('lowered schemas on the server');

/** Installs the schemas, and returns a way to store a value under the nth. That gives undefined for a refusal. */
async function install(plane, group: string, schemas: any[]) {
  const properties = Object.fromEntries(schemas.map((schema, index) => [`field${index}`, schema.properties.spec]));
  await plane.installCrds(crdOf({ type: 'object', properties: { spec: { type: 'object', properties } } }, group));
  const things = `/apis/${group}/v1/things`;
  let count = 0;

  return async (index: number, value: unknown, old?: unknown) => {
    const name = `thing-${count++}`;
    const holding = (inner: unknown) => thing({ [`field${index}`]: inner }, group, name);
    let [method, path, object] = ['POST', things, holding(value)];
    if (old !== undefined) {
      const created = await plane.request('POST', things, holding(old));
      assert.is(created.status, 201, created.body.message);
      [method, path, object] = ['PUT', `${things}/${name}`, { ...created.body, spec: object.spec }];
    }
    const { status, body } = await plane.request(method, `${path}?dryRun=All&fieldValidation=Strict`, object);
    assert.ok([200, 201, 400, 422].includes(status), body.message);
    return status < 400 ? body.spec[`field${index}`] : undefined;
  };
}

test('each behaviour holds', async ({ plane }) => {
  const store = await install(plane, 'table.example.com', await Promise.all(behaviours.map(({ lower }) => lower())));
  for (const [index, { name, attempts }] of behaviours.entries()) {
    const results = await Promise.all(attempts.map(({ spec, old }) => store(index, spec, old)));
    assert.equal(
      results,
      attempts.map(({ stored }) => stored),
      name,
    );
  }
});

test('the server agrees with ajv on random sources', async ({ plane }) => {
  const faults: string[] = [];
  let tried = 0;
  for (let first = 0; first < SCHEMAS; first += SCHEMAS_PER_CRD) {
    const seeds = Array.from({ length: Math.min(SCHEMAS_PER_CRD, SCHEMAS - first) }, (_, index) => first + index);
    const cases = [];
    for (const seed of seeds) cases.push(...[await randomCase(seed, 10)].filter(Boolean));
    const store = await install(
      plane,
      `random${first}.example.com`,
      cases.map(({ schema }) => schema),
    );
    for (const [index, { values, disagreement }] of cases.entries()) {
      const stored = await Promise.all(values.map((value) => store(index, value)));
      faults.push(...values.flatMap((value, i) => disagreement(value, stored[i]) ?? []).slice(0, 1));
      tried += values.length;
    }
  }
  if (process.env.SCHEMAS) console.log(`${tried} values, ${faults.length} faults`);
  assert.ok(faults.length === 0, faults.join('\n'));
  assert.ok(tried > SCHEMAS * 5);
});

test.run();
