import * as assert from 'uvu/assert';
import { importCrds } from '../../generator/import/index.js';
import { createValidator } from '../../lib/validator/index.js';
import { buildFiles, schemaSource } from '../build/support.js';
import { thing } from '../lower/support.js';
import { suite } from '../support/suite.js';
import { sourceWith } from './read.js';

const test = suite('what a built TypeScript source enforces');

const CLIENT = 'clients/example.com/v1/thing.client.ts';
const built = (declarations: string) => buildFiles({ 'schemas/thing.ts': sourceWith(declarations) });

const CASES = {
  'an object that arms share has the fields of one': {
    source: `type Spec = { t: 'a'; list: { x?: string }[] } | { t: 'b'; list: { y?: string }[] };`,
    accept: [{ t: 'a', list: [{ x: 'a' }] }],
    reject: [{ t: 'a', list: [{ x: 'a', y: 'b' }] }],
  },
  'a field that is never there is refused beside an index signature': {
    source: `type Spec = { a?: never } & Record<string, string>;`,
    accept: [{ b: 'x' }],
    reject: [{ a: 'x' }],
  },
  'a field that is never there is refused where unknown ones are kept': {
    source: `/** @preserveUnknownFields */\ninterface Spec { a?: never; b?: string }`,
    accept: [{ c: 1 }],
    reject: [{ a: 1 }],
  },
  'the bounds of a quantity hold for its strings': {
    source: `interface Spec {\n/** @exclusiveMinimum 0 @maximum 1.5 */\ncpu: Quantity }`,
    accept: [{ cpu: '100m' }, { cpu: 1 }, { cpu: '1500m' }],
    reject: [{ cpu: '0' }, { cpu: 0 }, { cpu: 2 }, { cpu: '1Gi' }],
  },
  'a rule waits for the fields that Partial made optional': {
    source: `/** @rule self.min <= self.max */\ninterface Range { min: Integer; max: Integer }\ntype Spec = Partial<Range>;`,
    accept: [{}, { min: 2 }, { min: 1, max: 2 }],
    reject: [{ min: 2, max: 1 }],
  },
  'a constant that satisfies a utility type keeps its literals': {
    source: `const MODES = { a: 1 } as const satisfies Record<string, number>;\ninterface Spec { mode: keyof typeof MODES; one?: typeof MODES.a }`,
    accept: [{ mode: 'a' }],
    reject: [{ mode: 'b' }],
  },
  'any as the key of a Record is every string': {
    source: `type Spec = Record<any, string>;`,
    accept: [{ a: 'x' }],
    reject: [{ a: 1 }],
  },
};

for (const [name, { source, accept, reject }] of Object.entries(CASES)) {
  test(name, async () => {
    const { codes, crd } = await built(source);
    assert.equal(codes, []);
    const validator = createValidator(crd());
    const isValid = (spec) => validator.validate(thing(spec)).valid;
    assert.equal([...accept, ...reject].filter(isValid), accept);
  });
}

test('generated types keep never fields, and import a built-in type that may be null', async () => {
  const { output } = await built(`import type { LabelSelector } from 'crdgen/k8s/meta/v1';
    interface Spec { from: { a: string; b?: never } | { b: string; a?: never }; selector: LabelSelector | null }`);
  assert.match(output[CLIENT], 'b?: never;');
  assert.match(output[CLIENT], 'selector: (metaV1.LabelSelector | null);');
});

test('metadata may require what the server always sets', async () => {
  const codesOf = async (metadata: string, tags = '') => {
    const source = `import type { ObjectMeta } from 'crdgen/k8s/meta/v1';
      /** @crd example.com/v1 ${tags} */
      export interface Thing { metadata: ${metadata}; spec: { a: string } }`;
    return (await buildFiles({ 'schemas/thing.ts': source })).codes;
  };
  assert.equal(await codesOf('ObjectMeta & { name: string; namespace: string; uid: string }'), []);
  assert.equal(await codesOf('{ namespace: string }', '@scope Cluster'), ['root-metadata']);
  assert.equal(await codesOf('{ labels: Record<string, string> }'), ['root-metadata']);
});

test('a one-of tag over two required fields is an error', async () => {
  const { codes } = await built('/** @exactlyOneOf a b */\ninterface Spec { a: string; b: string }');
  assert.equal(codes, ['contradiction']);
});

test('a default for one key of a map is one error, which says so', async () => {
  const { diagnostics } = await built('interface Spec {\n/** @default x */\na: string; [key: string]: string }');
  assert.is(diagnostics.length, 1);
  assert.match(diagnostics[0].message, 'cannot give a key a default');
});

test('keeping unknown fields on a map warns that its values are still pruned', async () => {
  const { codes } = await built('/** @preserveUnknownFields */\ntype Spec = Record<string, { a?: string }>;');
  assert.equal(codes, ['ignored-tag']);
});

test('no default is suggested for the field that picks an arm', async () => {
  const { codes } = await built('type Spec = { s3: {\n/** @default 1 */\nretries?: Integer } } | { disk: string };');
  assert.equal(codes, []);
});

test('allowing logic leaves a $ref below it alone', async () => {
  const spec = { 'x-allow': ['logic'], type: 'object', properties: { a: { $ref: '#/$defs/text', maxLength: 2 } } };
  const { crd } = await buildFiles({
    'schemas/thing.json': schemaSource(spec, {}, { $defs: { text: { type: 'string' } } }),
  });
  const { a } = crd().spec.versions[0].schema.openAPIV3Schema.properties.spec.properties;
  assert.equal(a, { type: 'string', maxLength: 2 });
});

test('the CRD of mixed types and free-form arms can be imported again', async () => {
  const { cwd } = await built(`interface Spec {
    /** @maxLength 2 */
    names: string | string[];
    steps: ({ t: 'a'; v: unknown } | { t: 'b'; v?: string })[];
  }`);
  for (const to of ['ts', 'json-schema'] as const) {
    assert.equal((await importCrds({ cwd, crds: ['generated/crds'], to, out: to })).diagnostics, []);
  }
});

test.run();
