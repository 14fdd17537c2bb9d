// The committed example APIs, through kubectl on a real server.
import fs from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { build } from '../../generator/index.js';
import { clusterSuite, eventually, onDefaultServer } from '../support/cluster.js';
import { repositoryRoot } from '../support/project.js';

const test = clusterSuite('the example APIs');
const generated = (name) => path.join(repositoryRoot, 'generated', name);
const table = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => line.split(/ {3,}/));

const COLUMNS = {
  simplemaths: ['NAME', 'NUMBER1', 'OPERATION', 'NUMBER2', 'RESULT', 'AGE'],
  ng: ['NAME', 'DESIRED', 'IMAGE', 'CURRENT', 'AGE'],
  boxes: ['NAME', 'SHELF', 'STATE', 'CURRENT', 'AGE'],
  emp: ['NAME', 'FULL NAME', 'DEPARTMENT', 'CONFIGMAP', 'AGE'],
  idx: ['NAME', 'READY', 'REASON', 'TABLE', 'UNIQUE', 'AGE'],
  webapps: ['NAME', 'READY', 'IMAGE', 'HOST', 'AGE'],
};

test('generated/ is current', async () => {
  assert.equal((await build({ cwd: repositoryRoot, check: true })).diagnostics, []);
});

test('the CRDs install without a warning', async ({ plane }) => {
  await plane.kubectl(['apply', '--warnings-as-errors', '-k', generated('crds')]);
  await plane.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
});

onDefaultServer(test)('the server keeps all that they say', async ({ plane }) => {
  assert.is(await plane.kubectl(['diff', '-k', generated('crds')]), '');
});

test('the samples are accepted, and kubectl shows the columns', async ({ plane }) => {
  // Box v1alpha1 needs its conversion webhook, and is tried with the operator that serves it.
  const samples = fs.readdirSync(generated('samples')).filter((name) => name.includes('_v1_'));
  assert.is(samples.length, Object.keys(COLUMNS).length);
  await Promise.all(
    samples.map((name) => eventually(() => plane.kubectl(['apply', '-f', generated(`samples/${name}`)]))),
  );
  for (const [resource, columns] of Object.entries(COLUMNS))
    assert.equal(table(await plane.kubectl(['get', resource]))[0], columns);
  assert.equal(table(await plane.kubectl(['get', 'simplemaths']))[1].slice(1, 4), ['6', 'add', '3']);
});

test('kubectl scale works', async ({ plane }) => {
  await plane.kubectl(['scale', 'ng', '--all', '--replicas=4']);
  assert.is(table(await plane.kubectl(['get', 'ng']))[1][1], '4');
});

onDefaultServer(test)('field selectors work', async ({ plane }) => {
  const onShelf = (shelf) => plane.kubectl(['get', 'boxes', '-o', 'name', `--field-selector=spec.shelf=${shelf}`]);
  assert.match(await onShelf('a1'), 'box.boxes.example.com/');
  assert.is(await onShelf('z9'), '');
});

test.run();
