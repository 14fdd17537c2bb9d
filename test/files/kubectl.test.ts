// kubectl is the judge of what YAML means.
import { deepStrictEqual } from 'node:assert';
import { toYaml } from '../../generator/emit/yaml.js';
import { parseDocuments } from '../../generator/files/documents.js';
import { parseManifests } from '../../generator/files/manifests.js';
import { clusterSuite } from '../support/cluster.js';
import { Random } from '../support/random.js';
import { awkwardValue, TRICKY_SCALARS } from './awkward.js';

const test = clusterSuite('YAML in kubectl');
const HEAD = 'apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\n';

async function readByKubectl(plane, body) {
  const json = await plane.kubectl(['label', '--local', '-f', '-', 'a=b', '-o', 'json'], { input: HEAD + body });
  return (parseDocuments(json, 'a.json')[0].value as any).spec;
}

async function assertReadAlike(plane, body) {
  const expected = await readByKubectl(plane, body);
  for (const [document] of [parseDocuments(body, 'a.yaml'), parseManifests(body, 'a.yaml')])
    deepStrictEqual((document.value as any)?.spec, expected);
}

test('we read plain scalars as kubectl does', ({ plane }) =>
  assertReadAlike(plane, `spec:\n${TRICKY_SCALARS.map((text) => `  "is ${text}": ${text}\n`).join('')}`));

test('we read keys, tags, aliases and merges as kubectl does', ({ plane }) =>
  assertReadAlike(
    plane,
    `spec:
  keys: {on: 1, n: 2, 012: 3, 1.5: 4, 0x10: 5, "off": 6}
  tags: [!!str 12, !!int "12", !!binary aGk=, !custom on, !!float 1]
  one: &one {a: 1, b: 1}
  two: &two {b: 2, c: 2}
  before: {a: 0, <<: *one}
  after: {<<: *one, a: 0}
  several: {<<: [*one, *two]}
  quoted: {"<<": 1}
  twice: {a: 1, a: 2}
  empty:
  brackets: [
    a, b,
  ]
`,
  ));

test('kubectl reads what we write as we meant it', async ({ plane }) => {
  const random = new Random(3);
  const spec = [...TRICKY_SCALARS, { ['k'.repeat(2000)]: 1 }, ...random.list(600, 600, () => awkwardValue(random))];
  deepStrictEqual(await readByKubectl(plane, toYaml({ spec })), spec);
});

test.run();
