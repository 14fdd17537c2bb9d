import path from 'node:path';
import * as assert from 'uvu/assert';
import { diff } from '../../generator/diff/index.js';
import { faultsOf, inBatches } from '../../scripts/diff/on-server.js';
import { clusterSuite, eventually } from '../support/cluster.js';
import { temporaryFolder } from '../support/project.js';
import { Random } from '../support/random.js';
import { brief, CASES } from './support/cases.js';
import { CRD_CASES } from './support/crd-cases.js';
import { changesBetween, crdOf, crdWith, integer, object, text, version, widget } from './support/crds.js';
import { randomEdit } from './support/random-edits.js';

const spec = object({ size: integer, colour: text });
const installed = crdOf([version('v1', spec), version('v1beta1', spec, { storage: false })]);
const bystander = crdOf([version('v1', spec)], { names: { kind: 'Gadget', plural: 'gadgets' } });
const test = clusterSuite('diff: on a real server');
const SEEDS = Number(process.env.DIFF_SEEDS ?? 40);

test('the server accepts each witness under the old CRD, and refuses or strips it under the new', async ({ plane }) => {
  const random = Array.from({ length: SEEDS }, (_, seed) => randomEdit(new Random(seed)));
  const edits = [...CASES.map(([, old, next]) => ({ old, new: next })), ...random];
  // Installing a CRD is what takes time, so many edits share one.
  const side = (some, name) =>
    crdWith(object(Object.fromEntries(some.map((edit, i) => [`edit${i}`, object({ spec: edit[name] })]))));
  const pairs = CRD_CASES.map(([, old, next]) => ({ old, new: next }));
  for (let i = 0; i < edits.length; i += 50)
    pairs.push({ old: side(edits.slice(i, i + 50), 'old'), new: side(edits.slice(i, i + 50), 'new') });
  const witnessed = pairs
    .map((pair) => ({ ...pair, evidence: changesBetween(pair.old, pair.new).filter(({ witness }) => witness) }))
    .filter(({ evidence }) => evidence.length > 0);
  assert.ok(witnessed.flatMap(({ evidence }) => evidence).length > 80);
  const faults = await inBatches(witnessed, 40, (pair) => faultsOf(plane, pair, pair.evidence));
  assert.equal(faults.flat(), []);
});

test('that check fails for a witness that is none', async ({ plane }) => {
  const tighter = crdWith(object({ size: { ...integer, maximum: 5 } }));
  const evidence = [widget({ size: 5 }), widget({ size: 'six' })].map((witness) => ({
    witness,
    effect: 'refused' as const,
  }));
  const faults = await faultsOf(plane, { old: crdWith(spec), new: tighter }, evidence);
  assert.match(faults[0], /^under the new CRD it is kept/);
  assert.match(faults[1], /^the old CRD refuses it/);
});

function againstCluster(plane, crd, options = {}) {
  const cwd = temporaryFolder({ 'new.json': JSON.stringify(crd) });
  return diff({ old: 'cluster:', new: 'new.json', cwd, kubeconfig: plane.kubeconfig, ...options });
}

test('an installed CRD equals its manifest, and other CRDs are no concern', async ({ plane }) => {
  await plane.installCrds(
    {
      ...installed,
      spec: { ...installed.spec, versions: [version('v1', spec, { storage: false }), version('v1beta1', spec)] },
    },
    bystander,
  );
  await plane.installCrds(installed);
  assert.equal((await againstCluster(plane, installed)).changes, []);
});

test('a version that was once stored cannot be removed', async ({ plane }) => {
  const { changes } = await againstCluster(plane, crdWith(spec));
  assert.equal(changes.map(brief), ['breaking version-removed', 'breaking stored-version-removed']);
});

test("the cluster's objects are hit as we say", async ({ plane }) => {
  const widgets = '/apis/example.com/v1/namespaces/default/widgets';
  const specs = { fine: { size: 1 }, large: { size: 9 }, red: { colour: 'red' } };
  for (const [name, value] of Object.entries(specs))
    assert.is((await plane.request('POST', widgets, widget(value, name))).status, 201);
  const next = crdOf([version('v1', object({ size: { ...integer, maximum: 5 } })), installed.spec.versions[1]]);

  const { resources } = await againstCluster(plane, next);
  assert.is(resources!.checked, 3);
  assert.equal(
    resources!.affected.map(({ namespace, name, path, effect }) => `${namespace}/${name} ${path} ${effect}`),
    ['default/large spec.size ratcheted', 'default/red spec.colour stripped'],
  );

  await plane.installCrds(next);
  const patch = async (name, body) => (await plane.request('PATCH', `${widgets}/${name}`, body)).status;
  await eventually(async () => (await plane.request('GET', `${widgets}/red`)).body.spec.colour === undefined);
  assert.equal(
    [await patch('large', { metadata: { labels: { a: 'b' } } }), await patch('large', { spec: { size: 8 } })],
    [200, 422],
  );
});

test('a version that managedFields name cannot be removed', async ({ plane }) => {
  const names = { kind: 'Gizmo', plural: 'gizmos' };
  const withOld = (served) => crdOf([version('v2', spec), version('v1', spec, { storage: false, served })], { names });
  const without = crdOf([version('v2', spec)], { names });
  const apply = (name, manager) =>
    plane.kubectl(['apply', '--server-side', `--field-manager=${manager}`, '-f', '-'], {
      input: JSON.stringify({ ...widget({ size: 1 }), kind: 'Gizmo', apiVersion: `example.com/${name}` }),
    });
  await plane.installCrds(withOld(false));
  assert.equal((await againstCluster(plane, without)).changes.map(brief), ['safe version-removed']);

  await plane.installCrds(withOld(true));
  await eventually(async () => Boolean(await apply('v1', 'old-client')));
  await plane.installCrds(withOld(false));
  const { changes, resources, failed } = await againstCluster(plane, without);
  assert.equal([changes.map(brief), failed], [['breaking owned-version-removed'], true]);
  assert.match(changes[0].message, 'crdgen migrate gizmos.example.com');
  assert.match(resources!.affected[0].message, 'old-client owns fields in v1');

  await plane.installCrds(without);
  await eventually(() =>
    apply('v2', 'new-client').then(
      () => false,
      ({ message }) => /example\.com\/v1/.test(message),
    ),
  );
});

test('a cluster that cannot be read is a clear error', async ({ plane }) => {
  const kubeconfig = path.join(temporaryFolder(), 'missing');
  const thrown = await againstCluster(plane, installed, { kubeconfig }).catch((error) => error);
  assert.is(thrown.diagnostics[0].code, 'cluster-unreadable');
});

test.run();
