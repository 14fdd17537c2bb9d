import { readFileSync } from 'node:fs';
import path from 'node:path';
import * as assert from 'uvu/assert';
import { stretchesOf } from '../../generator/files/documents.js';
import { validate } from '../../generator/validate/index.js';
import { thingCrd } from '../support/crd.js';
import { blocksOf } from '../support/examples.js';
import { crdgen, repositoryRoot, temporaryFolder } from '../support/project.js';
import { suite } from '../support/suite.js';

const test = suite('crdgen validate on long inputs');

const COUNT = 900;
const guide = readFileSync(path.join(repositoryRoot, 'docs/guides/test-admission-policies.md'), 'utf8');
const [POLICIES, WEB] = blocksOf(guide).flatMap(({ language, text }) => (language === 'yaml' ? [text] : []));

function crdOf(group, size) {
  const rules = [{ rule: 'self.size >= oldSelf.size', message: 'only grows' }];
  const spec = { type: 'object', required: ['size'], properties: { size }, 'x-kubernetes-validations': rules };
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec } } };
  return JSON.stringify(thingCrd(group, 'Namespaced', [{ name: 'v1', served: true, storage: true, schema }]));
}

/** Seven lines, and long enough that the stream is many batches. */
const thing = (group, index, size) =>
  `apiVersion: ${group}/v1\nkind: Thing\nmetadata:\n  name: t${index}\nspec:\n  size: ${size}\n# ${'x'.repeat(500)}\n`;
const things = (group, sizeAt) => Array.from({ length: COUNT }, (_, i) => thing(group, i, sizeAt(i))).join('---\n');
const codes = ({ errors, warnings }) => [...errors, ...warnings].map(({ code }) => code).join();

test('threads give what one thread gives, with every kind of input', async () => {
  const cwd = temporaryFolder({
    'repo/a.yaml': things('a.example.com', (i) => ({ 500: 'many', 600: 1, 700: '[', 800: '${SIZE}' })[i] ?? 5),
    'repo/b.yaml': things('b.example.com', () => 5),
    'repo/c-crd.json': crdOf('a.example.com', { type: 'integer' }),
    'repo/d-settings.yaml': Array(100)
      .fill(`colour: ${'x'.repeat(500)}\n`)
      .join('---\n'),
    'repo/e.yaml': Buffer.of(0xff, 0x41),
    'repo/f/kustomization.yaml': 'patches: [{path: patch.yaml}]',
    'repo/f/patch.yaml': thing('a.example.com', 0, 'none'),
    'repo/g.yaml': `${WEB}---\n${POLICIES}`,
    'unsound.json': crdOf('b.example.com', { type: 'integer', uniqueItems: true }),
    'old.yaml': thing('a.example.com', 600, 9007199254740993n),
  });
  const run = (threads) => validate({ files: ['repo'], crds: ['unsound.json'], old: ['old.yaml'], cwd, threads });
  const { results } = await run(3);
  assert.equal(results, (await run(1)).results);

  const notable = results.filter((result) => codes(result) !== '');
  assert.equal(
    notable.map((result) => `${path.basename(result.file)} ${result.document} ${codes(result)}`),
    [
      'a.yaml 501 invalid-resource',
      'a.yaml 601 invalid-resource',
      'a.yaml 701 invalid-yaml',
      'b.yaml 1 unsound-crd',
      'e.yaml 1 not-utf-8',
      'g.yaml 1 policy-denied',
    ],
  );
  assert.is(notable[0].errors[0].line, 500 * 8 + 6);
  assert.is(notable[3].warnings[0].file, path.join(cwd, 'unsound.json'));
  const reasons = results.flatMap(({ skipReason }) => skipReason ?? []);
  assert.equal(reasons, ['variables', ...Array(100).fill('not-a-manifest'), 'kustomize-patch']);
});

test('piped input keeps its order, and the names that Helm gave it', () => {
  const cwd = temporaryFolder({ 'crd.json': crdOf('a.example.com', { type: 'integer' }) });
  const rendered = (file) => `---\n# Source: ${file}\n${things('a.example.com', () => 1)}`;
  const input = rendered('chart/crds/all.yaml') + rendered('chart/templates/all.yaml');
  const args = ['validate', '-', '--crds', 'crd.json', '--format', 'json', '--threads', '2'];
  const { status, stdout } = crdgen(args, { cwd, input });
  const { results } = JSON.parse(stdout);
  assert.is(status, 0);
  assert.ok(results.every(({ document, name }, i) => document === i + 1 && name === `t${i % COUNT}`));
  assert.equal(
    results.map(({ file }) => file),
    [...Array(COUNT).fill('chart/crds/all.yaml'), 'chart/templates/all.yaml', ...Array(COUNT - 1).fill('<stdin>')],
  );
});

test('a stream is cut only before a separator, and nothing is lost', () => {
  assert.equal(stretchesOf('a: 1\nb: 2\n---\nc: 3\n--- # d\n\ne: 5', 3), [
    { text: 'a: 1\nb: 2\n', line: 1 },
    { text: '---\nc: 3\n', line: 3 },
    { text: '--- # d\n\ne: 5', line: 5 },
  ]);
});

test('a number of threads that is no count is wrong usage', () => {
  const cwd = temporaryFolder({ 'a.yaml': thing('a.example.com', 0, 1) });
  const { status, stderr } = crdgen(['validate', 'a.yaml', '--threads', 'many'], { cwd });
  assert.is(status, 2);
  assert.match(stderr, 'must be a whole number');
});

test.run();
