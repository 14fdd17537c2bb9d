// Conversions of the objects that server-side apply prunes.
import path from 'node:path';
import * as assert from 'uvu/assert';
import { createLogger } from '../../lib/runtime/log.js';
import { decode, decodeBatch } from '../../lib/runtime/webhook/conversion-codec.js';
import { convertOnce } from '../../lib/runtime/webhook/conversion-step.js';
import { assertRoundTrip } from '../../lib/testing/index.js';
import { clusterSuite } from '../support/cluster.js';
import { importSource } from '../support/project.js';
import { suite } from '../support/suite.js';
import { kilograms } from './gadget.js';
import { applier, CONVERSION_FILE, service, serviceProject, specV1, specV2 } from './service.js';

const project = serviceProject();
const { default: conversion } = await importSource(project, CONVERSION_FILE);
const test = suite('pruned objects');

async function converted(fields, through = conversion, direction: any = 'fromStorage') {
  const result = await convertOnce(through, direction, { ...service('v1', 'a'), ...fields });
  return JSON.parse(JSON.stringify({ ...result, apiVersion: undefined, kind: undefined, metadata: undefined }));
}

test('answers with what the object holds, and nothing that came of a stand-in', async () => {
  const { image, pace } = specV2;
  const cases = [
    [{}, {}],
    [{ spec: null, status: { phase: 'Up' } }, { status: { state: 'Up' } }],
    [{ spec: { note: 'n' } }, { spec: { remark: 'n' } }],
    [{ spec: { image: 'web:one', seconds: 2 } }, { spec: { image, milliseconds: 2000 } }],
    [{ spec: { port: 81, speed: 'fast' } }, { spec: { pace } }],
    [{ spec: specV1 }, { spec: specV2 }],
    [{ spec: { ...specV1, env: [{ name: 'A' }] } }, { spec: { ...specV2, variables: [{ key: 'A' }] } }],
    [{ spec: { ...specV1, source: { type: 'git' } } }, { spec: specV2 }],
  ];
  for (const [given, wanted] of cases) {
    const answer = await converted(given);
    assert.equal(answer, wanted, JSON.stringify(given));
  }
});

test('reports a fault in the data or in the handler, and does not hide it behind stand-ins', async () => {
  assert.match(await converted({ spec: { image: 'untagged' } }).catch(String), 'could not become v2');
  const faulty = { ...conversion, fromStorage: ({ spec }) => ({ spec: { remark: spec.missing.note } }) };
  assert.match(await converted({ spec: specV1 }, faulty).catch(String), "reading 'note'");
});

test('converts an object without a spec through descriptors that have no outline', async () => {
  assert.equal(await converted({}, kilograms), {});
});

test('assertRoundTrip tries each field pruned', async () => {
  const spec = { ...specV1, port: 1, seconds: 2, note: 'n', env: [{ name: 'A', value: 'a' }] };
  const object = service('v1', 'a', { ...spec, source: { type: 'oci', oci: { ref: 'r' } } });
  await assertRoundTrip(conversion, object);

  const withRemark = (remarkOf) => ({
    ...conversion,
    fromStorage: (stored) => ({ spec: { ...conversion.fromStorage(stored).spec, remark: remarkOf(stored.spec) } }),
  });
  const inventing = withRemark(({ note }) => note ?? 'none');
  assert.match(await assertRoundTrip(inventing, object).catch(String), "without /spec/note: it came back as 'none'");
  const refusing = withRemark(({ note }) => note ?? assert.unreachable('no note'));
  assert.match(await assertRoundTrip(refusing, object).catch(String), /without \/spec\/note: .*no note/);
});

test('cuts a review into its objects, whatever their text holds', () => {
  const objects = Array.from({ length: 3000 }, (_, index) => ({ a: '}],"\\', b: [{ é: '\\' }, index] }));
  const review = { other: { x: [[1]] }, request: { objects, uid: '[{' } };
  const { request } = decode(Buffer.from(JSON.stringify(review, null, 1))) as any;
  assert.equal([request.uid, request.objects.flatMap(decodeBatch)], ['[{', objects]);
  assert.ok(request.objects.length > 1);
});

test.run();

const onServer = clusterSuite('server-side apply across versions', { crds: [path.join(project, 'generated/crds')] });
onServer.before(async ({ plane }) => {
  await plane.serveWebhooks([conversion], { log: await createLogger({ level: 'silent' }) });
});

onServer('a manager changes its version', async ({ plane }) => {
  const apply = applier(plane);
  await apply('one', service('v1', 'moves', { ...specV1, note: 'n', colour: 'red', seconds: 5 }));
  const moved = await apply('one', service('v2', 'moves', { ...specV2, remark: 'm' }));
  assert.equal(moved.spec, { ...specV2, remark: 'm', milliseconds: 30000 });
  const back = await apply('one', service('v1', 'moves', specV1));
  assert.equal(back.spec, { ...specV1, port: 80, seconds: 30 });
});

onServer('two managers in different versions each own, and can remove, their own fields', async ({ plane }) => {
  const apply = applier(plane);
  const asOld = (spec) => apply('old', service('v1', 'shared', { ...specV1, ...spec }));
  const asNew = (spec) => apply('new', service('v2', 'shared', spec));
  const [a, b] = [
    { name: 'A', value: 'a' },
    { key: 'B', text: 'b' },
  ];
  await asOld({ note: 'n', env: [a], seconds: 5, source: { type: 'git', git: { url: 'u' } } });
  await asNew({ look: { colour: 'red' }, variables: [b] });

  assert.match(await asNew({ remark: 'other' }).catch(String), /conflict with "old".*\.spec\.note/);
  assert.match(await asOld({ colour: 'blue' }).catch(String), /conflict with "new".*\.spec\.look\.colour/);

  const base = { ...specV1, port: 80, seconds: 30 };
  assert.equal((await asOld({ env: [a] })).spec, { ...base, colour: 'red', env: [a, { name: 'B', value: 'b' }] });
  assert.equal((await asNew({ variables: [b] })).spec.look, undefined);
  assert.equal((await asOld({})).spec, { ...base, env: [{ name: 'B', value: 'b' }] });
  assert.equal((await asNew(undefined)).spec, { ...specV2, milliseconds: 30000 });
});

onServer.run();
