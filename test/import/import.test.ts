import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import * as assert from 'uvu/assert';
import { readDocuments } from '../../generator/files/documents.js';
import { importCrds } from '../../generator/import/index.js';
import { clusterSuite, onDefaultServer } from '../support/cluster.js';
import { assertGolden } from '../support/golden.js';
import { crdgen, readFiles, temporaryFolder } from '../support/project.js';
import { suite } from '../support/suite.js';
import { builtCrds, essenceOf, typeErrorsIn } from './support.js';

const lamps = fileURLToPath(new URL('fixtures/lamps.yaml', import.meta.url));
const original: any = readDocuments(lamps)[0].value;
const asText = (...values: unknown[]) => values.map((value) => ({ file: 'given.json', text: JSON.stringify(value) }));

const test = suite('import');

for (const to of ['ts', 'json-schema'] as const) {
  test(`writes ${to} that builds the same CRD`, async () => {
    const cwd = temporaryFolder();
    const { files, diagnostics } = await importCrds({ crds: [lamps], to, cwd });
    assert.equal(diagnostics, []);
    if (to === 'ts') assert.equal(typeErrorsIn(files), []);
    const sources = Object.entries(readFiles(path.join(cwd, 'schemas')));
    assertGolden(
      new URL(`golden/lamps.${to}.txt`, import.meta.url),
      sources.map(([file, text]) => `==> ${file}\n${text}`).join('\n'),
    );

    const [built] = await builtCrds(cwd, [original.metadata.name]);
    assert.equal(essenceOf(built), essenceOf(original));
    assert.equal(built.metadata.annotations, { 'example.com/note': 'two words' });
  });
}

test("crdgen's own conditions come back as Condition[]", async () => {
  const source = `import type { Condition } from 'crdgen/schema';

/** @crd example.com/v1 */
export interface Thing {
  conditions?: Condition[];
}
`;
  const crds = await builtCrds(temporaryFolder({ 'schemas/thing.ts': source }), ['things.example.com']);
  const { files } = await importCrds({ crds: asText(...crds), to: 'ts', cwd: temporaryFolder() });
  assert.is(fs.readFileSync(files[0], 'utf8'), source);
});

test('CRDs whose short names clash build again', async () => {
  const rival = structuredClone(original);
  rival.metadata.name = 'torches.light.example.com';
  Object.assign(rival.spec.names, { kind: 'Torch', plural: 'torches' });
  const cwd = temporaryFolder();
  await importCrds({ crds: asText(original, rival), to: 'ts', cwd });
  assert.equal((await builtCrds(cwd, [rival.metadata.name]))[0].spec.names.shortNames, ['lp']);
});

test('a file in the way stops the whole import, unless it is forced', async () => {
  const mine = { 'schemas/light.example.com/v1beta1/lamp.ts': '// Mine.\n' };
  const cwd = temporaryFolder(mine);
  const refused = await importCrds({ crds: [lamps], to: 'ts', cwd });
  assert.equal([refused.diagnostics.map(({ code }) => code), readFiles(cwd)], [['file-exists'], mine]);

  await importCrds({ crds: [lamps], to: 'ts', cwd, force: true });
  assert.match(readFiles(cwd)['schemas/light.example.com/v1beta1/lamp.ts'], '@crd light.example.com/v1beta1');
  assert.equal((await importCrds({ crds: [lamps], to: 'ts', cwd })).diagnostics, []);
});

test('a CRD that the server would refuse writes nothing', async () => {
  const escaping = structuredClone(original);
  escaping.spec.versions[0].name = '../../v1';
  const cwd = temporaryFolder();
  const { diagnostics } = await importCrds({ crds: asText(escaping), to: 'ts', cwd });
  assert.match(diagnostics[0].message, /name/);
  assert.equal(readFiles(cwd), {});
});

test('the command reads standard input, and exits 2 without a CRD', () => {
  const cwd = temporaryFolder({ 'other.yaml': 'kind: Pod\n' });
  const piped = crdgen(['import', '-', '--to', 'json-schema', '--out', 'apis'], {
    cwd,
    input: JSON.stringify(original),
  });
  assert.is(piped.status, 0, piped.stderr);
  assert.match(piped.stdout, 'apis/light.example.com/v1/lamp.yaml');
  const empty = crdgen(['import', 'other.yaml'], { cwd });
  assert.is(empty.status, 2);
  assert.match(empty.stderr, 'the input has no CRDs');
});

test.run();

const onCluster = clusterSuite('import from a cluster', { crds: [lamps] });

onDefaultServer(onCluster)('gives by group what the server holds, and suggests a name', async ({ plane }) => {
  const [cwd, cluster] = [temporaryFolder(), { kubeconfig: plane.kubeconfig }];
  assert.equal((await importCrds({ crds: ['light.example.com'], to: 'ts', cwd, cluster })).diagnostics, []);
  const [built] = await builtCrds(cwd, [original.metadata.name]);
  assert.equal(essenceOf(built), essenceOf(original));
  assert.equal(built.metadata.annotations, { 'example.com/note': 'two words' });

  const refusal = await importCrds({ crds: ['lamps'], to: 'ts', cwd, cluster }).catch((thrown) => thrown);
  assert.is(refusal.diagnostics[0].hint, 'Did you mean lamps.light.example.com?');
});

onCluster.run();
