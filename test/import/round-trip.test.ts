import * as assert from 'uvu/assert';
import { importCrds } from '../../generator/import/index.js';
import { validateDefinition } from '../../lib/validator/index.js';
import { stringifyJson } from '../../lib/core/json.js';
import { temporaryFolder } from '../support/project.js';
import { Random } from '../support/random.js';
import { suite } from '../support/suite.js';
import { randomCrd } from './random-crd.js';
import { builtCrds, essenceOf, typeErrorsIn } from './support.js';

const test = suite('import of random CRDs');

const random = new Random(Number(process.env.SEED ?? 1));
const count = Number(process.env.ROUNDS ?? 80);
const crds = random
  .list(count, count, (index) => randomCrd(random, index))
  .filter((crd) => validateDefinition(crd).length === 0);

for (const to of ['ts', 'json-schema'] as const) {
  test(`each builds again from ${to}`, async () => {
    assert.ok(crds.length > count / 2);
    const cwd = temporaryFolder();
    const texts = crds.map((crd) => ({ file: crd.metadata.name, text: stringifyJson(crd) }));
    const { files, diagnostics } = await importCrds({ crds: texts, to, cwd });
    assert.equal(
      diagnostics.map(({ message }) => message),
      [],
    );

    const built = await builtCrds(
      cwd,
      crds.map(({ metadata }) => metadata.name),
    );
    for (const [index, crd] of crds.entries()) {
      assert.equal([built[index].metadata, essenceOf(built[index])], [crd.metadata, essenceOf(crd)], crd.metadata.name);
    }
    if (to === 'ts') assert.equal(typeErrorsIn(files), []);
  });
}

test.run();
