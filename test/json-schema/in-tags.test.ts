import { execFileSync } from 'node:child_process';
import * as assert from 'uvu/assert';
import { NOTES } from '../../generator/model/schema.js';
import { readKeyword } from '../../generator/sources/typescript/tags/subschema.js';
import { temporaryFolder } from '../support/project.js';
import { suite } from '../support/suite.js';

const test = suite('JSON Schema in tags');
const at = { file: 'a.ts', line: 1, column: 1 };

test('a bad value is told with the keyword that has it', () => {
  const table = [
    [[], 'a list that is not empty for "oneOf"'],
    [[1], 'an object for "oneOf"'],
    [[{ not: { minLength: 1.5 } }], 'a whole number for "minLength"'],
    [[{ properties: { a: { type: ['string', 'int'] } } }], 'a JSON type for "type"'],
    [[{ dependentRequired: { a: [1] } }], 'a string for "dependentRequired"'],
    [[{ multipleOf: 0 }], 'a number above 0 for "multipleOf"'],
  ];
  for (const [given, want] of table) {
    assert.throws(
      () => readKeyword('oneOf', given, at),
      (thrown) => thrown.message === `needs ${want}`,
    );
  }
});

test('a good value keeps its big integers, and gets its position', () => {
  const read = readKeyword('not', { maximum: 2n ** 62n, items: false, additionalProperties: false }, at);
  assert.equal(read, { maximum: 2n ** 62n, items: { not: {} }, additionalProperties: false });
  assert.is(read[NOTES].at, at);
});

test('a build loads ajv only for a tag that holds JSON Schema', () => {
  const loadsAjv = (tag: string) => {
    const cwd = temporaryFolder({
      'schemas/thing.ts': `/** @crd example.com/v1 */\nexport interface Thing { spec: {\n/** ${tag} */\nsize: string } }`,
      'probe.cjs': `process.on('exit', () => console.log(Object.keys(require.cache).some((file) => /ajv.dist/.test(file))));`,
    });
    const command = ['--require', './probe.cjs', `${import.meta.dirname}/../../bin/crdgen.js`, 'build'];
    return execFileSync(process.execPath, command, { cwd, encoding: 'utf8' }).trim().split('\n').at(-1);
  };
  assert.equal([loadsAjv('@minLength 1'), loadsAjv('@not {"enum": ["a"]}')], ['false', 'true']);
});

test.run();
