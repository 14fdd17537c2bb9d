// Our verdicts beside the real server's. For a long run: DIFFERENTIAL_CASES=21000 DIFFERENTIAL_SEED=11.
import * as assert from 'uvu/assert';
import { validateDefinition } from '../../lib/validator/index.js';
import { cloneJson } from '../../lib/core/json.js';
import { clusterSuite, onDefaultServer } from '../support/cluster.js';
import { ACCEPTED_CRDS, REFUSED_CRDS } from './definition-cases.js';
import { compareCostEdges } from './differential/cost.js';
import { compareDefinitions, faultOf } from './differential/definitions.js';
import { compareResources } from './differential/resources.js';
import {
  assertAgreement,
  collectionPath,
  CRDS,
  DRY_RUN,
  inParallel,
  install,
  isAccepted,
} from './differential/server.js';
import { compareColumnPaths, compareFormats } from './differential/text.js';
import { RESOURCE_CASES } from './resource-cases.js';
import { crdOf, FREE, objectOf, resourceOf } from './support.js';

const cases = Number(process.env.DIFFERENTIAL_CASES ?? 500);
const seed = Number(process.env.DIFFERENTIAL_SEED ?? 1);

const suite = clusterSuite('the validator beside the server');
const test = onDefaultServer(suite);

test('the resource cases say what the server does', async ({ plane }) => {
  const crd = crdOf(objectOf(Object.fromEntries(RESOURCE_CASES.map(({ schema }, i) => [`v${i}`, schema]))));
  const loose = crdOf(FREE, { version: { name: 'loose', storage: false } }).spec.versions[0];
  crd.spec.versions.push(loose);
  await install(plane, crd);
  await inParallel([...RESOURCE_CASES.entries()], 64, async ([i, { name, value, old, refused, stored }]) => {
    const resource = (v) => resourceOf(crd, { metadata: { name: `case-${i}` }, spec: { [`v${i}`]: v } });
    const before =
      old !== undefined &&
      (await plane.request('POST', collectionPath(crd, 'loose'), {
        ...resource(old),
        apiVersion: 'example.com/loose',
      }));
    const answer = before
      ? await plane.request('PUT', `${collectionPath(crd)}/case-${i}${DRY_RUN}`, {
          ...resource(value),
          metadata: before.body.metadata,
        })
      : await plane.request('POST', collectionPath(crd) + DRY_RUN, resource(value));
    assert.is(isAccepted(answer), !refused, `${name}: ${answer.body.message}`);
    for (const path of refused ?? [])
      assert.match(answer.body.message, path === '<nil>' ? path : `spec.v${i}${path}`, name);
    if (stored !== undefined) assert.equal(answer.body.spec[`v${i}`], stored, name);
  });
});

test('the definition cases say what the server does', async ({ plane }) => {
  for (const [name, given] of Object.entries({ ...ACCEPTED_CRDS, ...REFUSED_CRDS })) {
    // In a group where nothing is installed.
    const crd = JSON.parse(JSON.stringify(given).replaceAll('example.com', 'example.org'));
    const answer = await plane.request('POST', CRDS + DRY_RUN, crd);
    assert.is(isAccepted(answer), name in ACCEPTED_CRDS, name);
    assert.not.ok(faultOf(answer, validateDefinition(crd)), `${name}: ${answer.body.message}`);
  }
});

test('an installed CRD keeps its scope, kind and stored versions', async ({ plane }) => {
  const old = crdOf(FREE, { group: 'updates.example.com' });
  await install(plane, old);
  const edits = {
    'spec.scope': ({ spec }) => (spec.scope = 'Cluster'),
    'spec.names.kind': ({ spec }) => (spec.names.kind = 'Other'),
    'status.storedVersions[0]': ({ spec }) => (spec.versions[0].name = 'v2'),
  };
  for (const [path, edit] of Object.entries(edits)) {
    const crd = cloneJson(old);
    edit(crd);
    const { body } = await plane.request('PATCH', `${CRDS}/${old.metadata.name}${DRY_RUN}`, { spec: crd.spec });
    assert.equal(
      body.details.causes.map(({ field }) => field),
      [path],
    );
    assert.equal(
      validateDefinition(crd, { old }).map((error) => error.path),
      [path],
    );
  }
});

suite('random writes', ({ plane }) =>
  assertAgreement((report) => compareResources(plane, report, seed, cases, cases > 2000 ? 80 : 40)),
);

test('random CRDs', ({ plane }) => assertAgreement((report) => compareDefinitions(plane, report, seed, cases / 2)));

test('costs at the edge of the budgets', ({ plane }) =>
  assertAgreement((report) => compareCostEdges(plane, report, seed, cases / 40)));

test('formats', async ({ plane }) => assert.equal(await compareFormats(plane, seed, Math.min(cases / 5, 2000)), []));

test('column paths', async ({ plane }) =>
  assert.equal(await compareColumnPaths(plane, seed, Math.min(cases / 10, 1000)), []));

suite.run();
