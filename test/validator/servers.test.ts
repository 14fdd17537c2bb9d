// The commands, under `--as`, `--kubernetes-version` and the config's range.
import * as assert from 'uvu/assert';
import { build } from '../../generator/build.js';
import { diff } from '../../generator/diff/index.js';
import { toYaml } from '../../generator/emit/yaml.js';
import { validate } from '../../generator/validate/index.js';
import { createValidator } from '../../lib/validator/index.js';
import { crdgen, temporaryFolder } from '../support/project.js';
import { suite } from '../support/suite.js';
import { crdOf, INTEGER, objectOf, resourceOf, rules, TEXT } from './support.js';

const test = suite('ways of applying and versions');

const INT32 = { ...INTEGER, format: 'int32' };
const RANGE = 'kubernetesVersion: 1.31\nnewestKubernetesVersion: v1.36.2\n';
const crd = crdOf(objectOf({ size: INT32 }));
const project = (spec: object, config = '') =>
  temporaryFolder({
    'generated/crds/a.yaml': toYaml(crd),
    'a.yaml': toYaml(resourceOf(crd, { spec })),
    'crdgen.config.yaml': config,
  });

test('a null passes a create with a warning, and fails a server-side apply', () => {
  const cwd = project({ size: null });
  const run = (...flags: string[]) => crdgen(['validate', 'a.yaml', ...flags], { cwd });
  const byDefault = run();
  assert.is(byDefault.status, 0);
  assert.match(byDefault.stderr, 'server-side apply would refuse this: spec.size: must be an integer, not null');
  assert.equal([run('--as', 'create').stderr, run('--as', 'server-side-apply').status], ['', 1]);
});

test('built-in kinds and CRDs get the warning too', async () => {
  const map = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { generateName: 'a-' } };
  const files = [map, crdOf({ ...TEXT, ...rules('true', 'true') })].map((value) => ({
    file: 'a',
    text: toYaml(value),
  }));
  const { results } = await validate({ files, cwd: temporaryFolder() });
  assert.equal(
    results.map(({ valid, warnings }) => [valid, warnings.map(({ code }) => code)]),
    Array(2).fill([true, ['refused-by-apply']]),
  );
});

test("a document must pass on the config's whole range, unless the flag names one server", () => {
  const cwd = project({ size: 2 ** 31 }, RANGE);
  const run = (...flags: string[]) => crdgen(['validate', 'a.yaml', ...flags], { cwd });
  assert.match(run().stderr, '2147483648 does not fit the format int32 (on Kubernetes 1.36)');
  assert.equal(
    ['v1.35.1-gke.2', '1.29'].map((version) => run('--kubernetes-version', version).status),
    [0, 2],
  );
});

test('a range that ends before it starts is refused', async () => {
  const cwd = project({}, 'kubernetesVersion: "1.33"\nnewestKubernetesVersion: "1.30"');
  const thrown = await validate({ files: ['a.yaml'], cwd }).catch((error) => error);
  assert.match(thrown.message, 'is older than kubernetesVersion 1.33');
});

test('ranges are ratcheted, and a limit outside the range refuses every value', () => {
  const isValid = (schema: object, spec: number, old?: number) => {
    const numbers = crdOf(schema);
    const options = { kubernetesVersion: '1.36', old: old && resourceOf(numbers, { spec: old }) };
    return createValidator(numbers).validate(resourceOf(numbers, { spec }), options).valid;
  };
  const float = { type: 'number', format: 'float' };
  assert.equal(
    [isValid(INT32, 2 ** 31 - 1), isValid(INT32, 2 ** 31, 2 ** 31), isValid(float, 3.4e38)],
    [true, true, true],
  );
  assert.equal(
    [isValid(INT32, -(2 ** 31) - 1), isValid({ ...INT32, maximum: 2 ** 32 }, 1), isValid(float, 3.5e38)],
    [false, false, false],
  );
});

test('a build is right on the whole range', async () => {
  const codesOf = async (fields: string, config: string) => {
    const source = `import type { Integer } from 'crdgen/schema';\n/** @crd example.com/v1 */\nexport interface Thing { spec: {\n${fields}\n} }`;
    const cwd = temporaryFolder({
      'schemas/thing.ts': source,
      'crdgen.config.yaml': `${config}\noutputs: {clients: false, samples: false, docs: false}`,
    });
    return (await build({ cwd })).diagnostics.map(({ code }) => code);
  };
  const cases = {
    'limit-outside-format': '/** @format int32\n * @maximum 4294967295 */ asn: Integer',
    'invalid-default': '/** @format int32\n * @default 4294967295 */ asn?: Integer',
    'frozen-by-null': '/** @immutable */ source: { url: string | null }',
  };
  for (const [code, fields] of Object.entries(cases)) {
    assert.equal([await codesOf(fields, ''), [...new Set(await codesOf(fields, RANGE))]], [[], [code]]);
  }
  const named = '/** @format k8s-short-name */ name: string';
  assert.equal(
    [await codesOf(named, RANGE), await codesOf(named, 'kubernetesVersion: "1.35"')],
    [['unknown-format'], []],
  );
});

test('diff judges a change on the servers that are named', async () => {
  const changesOf = async (before: object, after: object, config: string, object?: object) => {
    const root = { properties: { status: objectOf({ a: TEXT }) } };
    const [old, next] = [before, after].map((size) =>
      toYaml(crdOf(objectOf({ size }), { root, version: { subresources: { status: {} } } })),
    );
    const live = toYaml(resourceOf(crd, object));
    const cwd = temporaryFolder({ 'old.yaml': old, 'new.yaml': next, 'live.yaml': live, 'crdgen.config.yaml': config });
    return diff({ old: 'old.yaml', new: 'new.yaml', resources: ['live.yaml'], cwd });
  };
  const late = [
    [INTEGER, INT32],
    [TEXT, { ...TEXT, format: 'k8s-short-name' }],
    [
      { ...INT32, maximum: 9 },
      { ...INT32, maximum: 2 ** 32 },
    ],
  ];
  for (const [before, after] of late) {
    assert.equal(
      [(await changesOf(before, after, '')).failed, (await changesOf(before, after, RANGE)).failed],
      [false, true],
    );
  }
  const tightened = async (config: string) => {
    const { changes, resources } = await changesOf(INTEGER, { ...INTEGER, ...rules('self < 5') }, config, {
      spec: { size: 9 },
      status: { a: 'a' },
    });
    return [
      changes[0].message.includes('blocks writes to the status'),
      resources!.affected.map(({ effect }) => effect),
    ];
  };
  assert.equal(
    [await tightened(''), await tightened(RANGE)],
    [
      [false, ['ratcheted']],
      [true, ['refused']],
    ],
  );
});

test.run();
